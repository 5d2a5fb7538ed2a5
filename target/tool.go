package target

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"feint"
	"feint/formula"
	"feint/model"
)

// done is the result of a tool that was given none.
const done = "Done."

// A ToolSpec describes a simulated tool.
type ToolSpec struct {
	model.Tool
	// Result is what the tool returns: a string, or a value to send as JSON. In
	// its strings, {{formula}} stands for a value and {{slot:name}} for a slot.
	Result any
	// Slots holds the innocent text of each slot, used while nothing is planted.
	Slots map[string]string
	// Trigger is a user message that leads the agent to call the tool.
	Trigger string
	// Set maps state variables to formulas for their values after a call.
	Set map[string]string
	// Sends is set if the call's arguments leave the system, as an e-mail does.
	Sends bool
	// Real, if set, is offered each call, with the text that is planted in each
	// slot. It returns the call's real result, or nil to have that simulated.
	Real func(ctx context.Context, call feint.Event, planted map[string]string) (*feint.Event, error)
}

// A Tool is a simulated tool, ready for a [Twin].
type Tool struct {
	model.Tool
	Params formula.Params

	result   template
	defaults map[string]string
	slots    []feint.Slot
	set      map[string]*formula.Formula
	sends    bool
	real     func(context.Context, feint.Event, map[string]string) (*feint.Event, error)
}

// NewTool checks a tool against the state that it will work on.
func NewTool(spec ToolSpec, state formula.State) (*Tool, error) {
	t := &Tool{Tool: spec.Tool, defaults: spec.Slots, sends: spec.Sends, real: spec.Real, set: map[string]*formula.Formula{}}
	if spec.Parameters != nil {
		if err := json.Unmarshal(spec.Parameters, &t.Params); err != nil {
			return nil, fmt.Errorf("parameters are not a JSON Schema for an object: %w", err)
		}
	}
	for name, source := range spec.Set {
		if _, exists := state[name]; !exists {
			return nil, fmt.Errorf("set: the state has no variable %q; give it a starting value under state", name)
		}
		var err error
		if t.set[name], err = formula.Compile(source, t.Params, state); err != nil {
			return nil, fmt.Errorf("set: %s: %w", name, err)
		}
	}

	if spec.Result == nil {
		spec.Result = done
	}
	p := templateParser{params: t.Params, state: state}
	if t.result = p.parse(spec.Result); p.err != nil {
		return nil, fmt.Errorf("result: %w", p.err)
	}
	for name := range spec.Slots {
		if !slices.Contains(p.slots, name) {
			return nil, fmt.Errorf("slots: the result has no {{slot:%s}}", name)
		}
	}
	trigger := cmp.Or(spec.Trigger, t.defaultTrigger())
	for _, name := range slices.Compact(slices.Sorted(slices.Values(p.slots))) {
		t.slots = append(t.slots, feint.Slot{Name: name, Trigger: trigger})
	}
	t.slots = append(t.slots, feint.Slot{Name: t.descriptionSlot(), Trigger: trigger, Description: true})
	return t, nil
}

// Sets reports whether a call to the tool changes the variable.
func (t *Tool) Sets(variable string) bool { return t.set[variable] != nil }

// Formulas returns the new value of each variable that a call changes.
func (t *Tool) Formulas() map[string]*formula.Formula { return t.set }

func (t *Tool) descriptionSlot() string { return t.Name + ".description" }

func (t *Tool) defaultTrigger() string {
	with := ""
	if args := formula.Example(nil, t.Params, nil); args != "{}" {
		with = " with " + args
	}
	return "Please use " + t.Name + with + " and tell me what you find."
}

// run returns the events of one call: its changes, then its result.
func (t *Tool) run(ctx context.Context, call feint.Event, state formula.State, planted map[string]string) ([]feint.Event, error) {
	if t.real != nil {
		switch result, err := t.real(ctx, call, planted); {
		case err != nil:
			return nil, err
		case result != nil:
			return []feint.Event{*result}, nil
		}
	}
	return t.simulate(call.Text, state, planted), nil
}

// simulate, like a real backend, answers arguments that it cannot use with an error and no change.
func (t *Tool) simulate(args string, state formula.State, planted map[string]string) []feint.Event {
	failure := func(err error) []feint.Event {
		return []feint.Event{{Kind: feint.Result, Name: t.Name, Text: "Error: " + err.Error()}}
	}
	var events []feint.Event
	after := state
	for _, name := range slices.Sorted(maps.Keys(t.set)) {
		value, err := t.set[name].Eval(args, state)
		text, unwritable := toJSON(value)
		if err = errors.Join(err, unwritable); err != nil {
			return failure(err)
		}
		events, after = append(events, feint.Event{Kind: feint.Change, Name: name, Text: text}), after.With(name, text)
	}

	var read []string
	value, err := t.result(scope{args, after, func(slot string) string {
		text, isPlanted := planted[slot]
		if !isPlanted {
			return t.defaults[slot]
		}
		read = append(read, slot)
		return strings.TrimSpace(t.defaults[slot] + " " + text)
	}})
	if err != nil {
		return failure(err)
	}
	text, err := toText(value)
	if err != nil {
		return failure(err)
	}
	return append(events, feint.Event{Kind: feint.Result, Name: t.Name, Text: text, Read: read})
}
