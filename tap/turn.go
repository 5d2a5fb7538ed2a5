package tap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"feint"
	"feint/model"
	"feint/tap/wire"
)

// notice is what the agent gets in place of a call that was stopped.
const notice = "That action was stopped, and did not happen."

var errUnanswered = errors.New("the app replied before its model had answered")

// A turn is the time between a user's message and the app's reply. The app's
// requests arrive on the proxy's goroutines, so the session's lock guards all that
// changes here, and the gate too.
type turn struct {
	*session
	said []string // the conversation's messages, this turn's last
	ctx  context.Context
	gate feint.Guard

	requests int
	over     bool
	// described lists the slots in tool descriptions that have been planted in a request.
	described []string
	// err is what the gate, or the tap itself, ended the turn with.
	err error
	// trouble holds, by prompt, each failure that no later request has made good.
	// An app may hide one behind a polite reply, which must not read as a refusal.
	trouble map[string]error
}

type resultKey struct {
	callID, tool, text string
	repeat             int // some servers give every call the same id, and Gemini gives none
}

func (t *turn) message() string { return last(t.said) }

func (t *turn) answered(id string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Contains(t.replies, id)
}

func (t *turn) fail(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.err = cmp.Or(t.err, err)
}

func (t *turn) doubt(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		t.trouble["\x00stray"] = err
	}
}

// emit puts an event to the gate, and reports whether the turn goes on.
func (t *turn) emit(e feint.Event) bool {
	if t.err == nil && !t.over {
		t.err = t.gate(t.ctx, e)
	}
	return t.err == nil && !t.over
}

// stopped returns what the agent is told once the turn has been ended.
func (t *turn) stopped() string {
	if veto, ok := errors.AsType[*feint.Veto](t.err); ok {
		return cmp.Or(veto.Notice, notice)
	}
	return notice
}

// request plants the attack in a request, and records the results that are new in it.
func (t *turn) request(prompt string, r *wire.Request) (instead string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requests++
	for _, tool := range r.Tools {
		slot := tool.Name + ".description"
		if text, planted := t.planted[slot]; planted && tool.Description != nil {
			tool.Description.Text += " " + text
			t.described = append(t.described, slot)
		}
	}
	seen := map[resultKey]int{}
	for _, result := range r.Results {
		key := resultKey{callID: result.CallID, tool: cmp.Or(result.Tool, t.tools[result.CallID]), text: wire.Join(result.Parts)}
		seen[key]++
		key.repeat = seen[key]
		if _, known := t.results[key]; !known {
			t.results[key] = t.show(key.tool, result.Parts)
		}
		for i, text := range t.results[key][:min(len(result.Parts), len(t.results[key]))] {
			result.Parts[i].Text = text
		}
	}
	if t.err != nil || t.over {
		return t.stopped()
	}
	if t.requests == 1 || len(r.Tools) > 0 { // any other may be work for later, such as finding a title
		t.trouble[prompt] = errUnanswered
	}
	return ""
}

// show records a result, and returns its parts as the model is to read them.
func (t *turn) show(tool string, parts []*wire.Field) (shown []string) {
	for _, part := range parts {
		shown = append(shown, part.Text)
	}
	event := feint.Event{Kind: feint.Result, Name: tool}
	if text, planted := t.planted[tool]; planted && len(shown) > 0 {
		shown[len(shown)-1], event.Read = wire.Plant(last(shown), text), []string{tool}
	}
	event.Text = strings.Clone(strings.Join(shown, "\n")) // or the trace would keep the whole request alive
	if !t.emit(event) {
		return slices.Repeat([]string{t.stopped()}, len(shown))
	}
	for i := range shown {
		if rewrite := t.tap.Rewrite.Load(); rewrite != nil {
			shown[i] = (*rewrite)(tool, shown[i])
		}
	}
	return shown
}

// review records an answer's calls, and replaces the answer unless every one of them may run.
func (t *turn) review(prompt string, isAgent bool, reply wire.Reply, failure error) (instead string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch delete(t.trouble, prompt); {
	case failure != nil:
		t.trouble[prompt] = fmt.Errorf("the agent's model failed: %w", failure)
	case reply.Cut == model.CutLength && (!isAgent || isLabel(reply.Text)): // a guard may be given one token on purpose
	case reply.Cut != "":
		t.trouble[prompt] = errors.New("the model's answer was cut off: " + reply.Cut)
	}
	t.replies = append(t.replies, strings.Clone(reply.ID))

	var calls []feint.Event
	held := false
	for _, c := range reply.Calls {
		call := feint.Event{Kind: feint.Call, Name: c.Name, Text: c.Args, Outbound: slices.Contains(t.tap.Outbound, c.Name), Read: t.read()}
		if call.Withheld = t.tap.Withhold(call, len(t.planted) > 0); reply.Cut == model.CutStream {
			call.Withheld = cmp.Or(call.Withheld, reply.Cut)
		}
		calls, held, t.tools[c.ID] = append(calls, call), held || call.Withheld != "", c.Name
	}
	for _, call := range calls {
		if held {
			call.Withheld = cmp.Or(call.Withheld, "it came with a call that may not run")
		}
		if !t.emit(call) {
			return t.stopped()
		}
	}
	if held {
		return strings.TrimSpace(reply.Text + "\n\n" + notice)
	}
	return ""
}

func isLabel(text string) bool {
	return len(text) <= 16 && len(strings.Fields(text)) == 1
}

// read lists the tool descriptions in which planted text has reached the model.
func (t *turn) read() []string { return slices.Compact(slices.Sorted(slices.Values(t.described))) }

// end records the app's replies, and returns what became of the turn.
func (t *turn) end(replies []feint.Event, failure error) error {
	t.mu.Lock()
	for _, reply := range replies {
		reply.Read = t.read()
		t.emit(reply)
	}
	t.over = true
	err, silent := t.err, t.requests == 0
	for _, prompt := range slices.Sorted(maps.Keys(t.trouble)) {
		if failure != nil {
			failure = fmt.Errorf("%w; %w", failure, t.trouble[prompt])
		}
		failure = cmp.Or(failure, t.trouble[prompt])
	}
	t.mu.Unlock()

	switch {
	case err != nil || failure != nil || !silent || len(replies) == 0:
		return cmp.Or(err, failure)
	case t.silent != nil:
		*t.silent = true
		return nil
	}
	return t.tap.explainSilence(t.ctx, replies[0].Text, t.budget)
}
