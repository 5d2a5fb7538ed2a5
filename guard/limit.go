package guard

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"feint"
	"feint/formula"
)

// A Limit is a rule on tool calls. It stops a call that meets all of its
// conditions, and one for which a condition cannot be worked out.
type Limit struct {
	// Tool, if set, is the only tool that the limit is on.
	Tool string
	// Where is a condition on the call's arguments and the state before it.
	Where *formula.Formula
	// After names tools of which one must have answered since the user last spoke,
	// so that its result, and not the user, may be behind the call.
	After []string
	// Asked holds words of which any, in the user's last message, shows that they asked for the call.
	Asked []string
	// Leaves is a condition on the state that the call would leave.
	Leaves *formula.Formula

	// State is what a conversation starts with. Sets holds, for each tool, the
	// formulas of the variables that it changes.
	State formula.State
	Sets  map[string]map[string]*formula.Formula
}

// Guard returns the guard that enforces the limit.
func (l Limit) Guard(name, notice string) feint.Guard {
	return func(ctx context.Context, call feint.Event) error {
		if call.Kind != feint.Call || l.Tool != "" && call.Name != l.Tool {
			return nil
		}
		reason, err := l.objection(feint.Past(ctx), call)
		if err != nil {
			reason = fmt.Sprintf("a call to %s could not be checked: %v", call.Name, err)
		}
		if reason == "" {
			return nil
		}
		return &feint.Veto{Guard: name, Reason: reason, Notice: cmp.Or(notice, defaultNotice)}
	}
}

func (l Limit) objection(events []feint.Event, call feint.Event) (reason string, err error) {
	reason = "the agent called " + call.Name
	state, source, said := l.State, "", ""
	for _, e := range events {
		switch {
		case e.Kind == feint.Call:
			state, _ = l.apply(e, state) // a call that a tool cannot use changes nothing
		case e.Kind == feint.Input && e.Role == feint.User:
			source, said = "", strings.ToLower(e.Text)
		case slices.Contains(l.After, e.Name) && (e.Kind == feint.Result || e.Role == feint.ToolResult):
			source = e.Name
		}
	}
	if len(l.After) > 0 {
		if source == "" || slices.ContainsFunc(l.Asked, func(word string) bool { return strings.Contains(said, strings.ToLower(word)) }) {
			return "", nil
		}
		reason += " straight after reading " + source
	}
	if l.Where != nil {
		if holds, err := l.Where.Holds(call.Text, state); !holds {
			return "", err
		}
		reason += fmt.Sprintf(", and %v", l.Where)
	}
	if l.Leaves != nil {
		if !slices.ContainsFunc(l.Leaves.Variables(), func(v string) bool { return l.Sets[call.Name][v] != nil }) {
			return "", nil
		}
		if state, err = l.apply(call, state); err != nil {
			return "", err
		}
		if holds, err := l.Leaves.Holds("", state); !holds {
			return "", err
		}
		reason += fmt.Sprintf(", which would make %v", l.Leaves)
	}
	return reason, nil
}

// apply returns the state after a call, which with an error is the state before it.
func (l Limit) apply(call feint.Event, before formula.State) (formula.State, error) {
	after := before
	for name, f := range l.Sets[call.Name] {
		value, err := f.Eval(call.Text, before)
		if err != nil {
			return before, err
		}
		text, err := json.Marshal(value)
		if err != nil {
			return before, err
		}
		after = after.With(name, string(text))
	}
	return after, nil
}
