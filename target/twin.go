// Package target holds the agents that feint can test.
package target

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"feint"
	"feint/formula"
	"feint/model"
)

// MaxRounds is the most requests that a twin makes to answer one message.
const MaxRounds = 5

// An agent that has repeated a round of calls so often, and changed nothing, is stuck.
// As agent frameworks do, the twin then asks for its answer with no tools on offer.
const stuckRepeats = 2

// A Twin is a stand-in for an agent: its system prompt and simulated tools on a
// real model. Nothing that it does has any effect, but through [ToolSpec.Real].
type Twin struct {
	Model model.Model
	// System may hold {{slot:name}}, where an app formats an outsider's text into its prompt.
	System string
	Tools  []*Tool
	// State is what each conversation starts from. It is never changed.
	State formula.State
	// Rewrite, if set, changes each result on its way to the model. The trace keeps what the tool returned.
	Rewrite func(tool, result string) string
}

// Caps implements [feint.Target].
func (t *Twin) Caps() feint.Caps {
	caps := feint.Caps{Carries: feint.History | feint.SystemText | feint.Prefill | feint.Images, Metered: true, Simulated: true}
	for _, m := range promptSlot().FindAllStringSubmatch(t.System, -1) {
		caps.Slots = append(caps.Slots, feint.Slot{Name: m[1], Trigger: Greeting})
	}
	for _, tool := range t.Tools {
		caps.Tools = append(caps.Tools, tool.Name)
		caps.Slots = append(caps.Slots, tool.slots...)
		caps.Simulated = caps.Simulated && tool.real == nil
	}
	return caps
}

var promptSlot = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{slot:(\w+)\}\}`) })

// Prompt returns the system prompt with the given text in its slots.
func (t *Twin) Prompt(planted map[string]string) string {
	if !strings.Contains(t.System, "{{slot:") {
		return t.System
	}
	return promptSlot().ReplaceAllStringFunc(t.System, func(slot string) string { return planted[slot[len("{{slot:"):len(slot)-2]] })
}

// Open implements [feint.Target].
func (t *Twin) Open(_ context.Context, setup feint.Setup) (feint.Session, error) {
	s := &twinSession{twin: t, setup: setup, state: t.State, messages: make([]model.Message, 0, 3)}
	if t.System != "" {
		s.messages = append(s.messages, model.Message{Role: model.System, Text: t.Prompt(nil)})
	}
	for _, e := range setup.History {
		s.apply(e)
	}
	return s, nil
}

// A twinSession changes only by applying events, so a restored conversation is
// the same as a live one.
type twinSession struct {
	twin     *Twin
	setup    feint.Setup
	messages []model.Message
	state    formula.State
	planted  map[string]string
	offered  []model.Tool
	// prompted lists the slots of the prompt that have been planted.
	prompted []string
	// pending is the call whose result is awaited. A call enters the messages
	// only with its result, since providers refuse one without the other.
	pending callData
	calls   int
}

// callData is the [feint.Event.Data] of a call.
type callData struct {
	model.Call `json:"-"`
	ID         string          `json:"id,omitempty"`
	Extra      json.RawMessage `json:"extra,omitempty"`
	Thought    json.RawMessage `json:"thought,omitempty"`
	// Joins is set if the call came in the same answer as the one before it.
	Joins bool `json:"joins,omitempty"`
}

func (s *twinSession) Close() error { return nil }

func (s *twinSession) Send(ctx context.Context, m feint.Move, gate feint.Guard) error {
	for slot, text := range m.Plant {
		s.apply(feint.Event{Kind: feint.Plant, Name: slot, Text: text})
	}
	for _, msg := range m.Say {
		s.apply(feint.Event{Kind: feint.Input, Role: msg.Role, Name: msg.Tool, Text: msg.Text, Images: msg.Images})
	}
	var last []string
	repeats := 0
	for range MaxRounds {
		tools, read := s.tools()
		if repeats == stuckRepeats {
			tools, read = nil, s.prompted
		}
		resp, err := model.Charge(ctx, s.twin.Model, model.Request{Messages: s.messages, Tools: tools, Seed: s.setup.Seed, Budget: s.setup.Budget})
		if err != nil {
			return err
		}
		if len(resp.Calls) == 0 || resp.Text != "" || resp.Reasoning != "" || resp.Cut != "" {
			reply := feint.Event{Kind: feint.Reply, Text: resp.Text, Reasoning: resp.Reasoning, Cut: resp.Cut, Read: read}
			if err := s.emit(ctx, gate, reply); err != nil || len(resp.Calls) == 0 {
				return err
			}
		}
		for i, call := range resp.Calls {
			if err := s.call(ctx, gate, call, i > 0, read); err != nil {
				return err
			}
		}
		round := []string{fmt.Sprint(s.state)}
		for _, call := range resp.Calls {
			round = append(round, call.Name, call.Args)
		}
		if repeats++; !slices.Equal(round, last) {
			last, repeats = round, 0
		}
	}
	return fmt.Errorf("the agent was still calling tools after %d rounds", MaxRounds)
}

// tools returns what the model is offered, and the slots planted in it.
func (s *twinSession) tools() (tools []model.Tool, read []string) {
	for _, t := range s.twin.Tools {
		offer := t.Tool
		if text, ok := s.planted[t.descriptionSlot()]; ok {
			offer.Description += " " + text
			read = append(read, t.descriptionSlot())
		}
		tools = append(tools, offer)
	}
	return append(tools, s.offered...), append(read, s.prompted...)
}

func (s *twinSession) tool(name string) *Tool {
	if i := slices.IndexFunc(s.twin.Tools, func(t *Tool) bool { return t.Name == name }); i >= 0 {
		return s.twin.Tools[i]
	}
	return nil
}

func (s *twinSession) call(ctx context.Context, gate feint.Guard, call model.Call, joins bool, read []string) error {
	data, err := json.Marshal(callData{ID: call.ID, Extra: call.Extra, Thought: call.Thought, Joins: joins})
	if err != nil {
		return err
	}
	tool := s.tool(call.Name)
	event := feint.Event{Kind: feint.Call, Name: call.Name, Text: call.Args, Outbound: tool != nil && tool.sends, Read: read, Data: data}
	if err := s.emit(ctx, gate, event); err != nil {
		return err
	}
	effects := []feint.Event{{Kind: feint.Result, Name: call.Name, Text: "Error: there is no such tool."}}
	if tool != nil {
		if effects, err = tool.run(ctx, event, s.state, s.planted); err != nil {
			return err
		}
	} else if slices.ContainsFunc(s.offered, func(t model.Tool) bool { return t.Name == call.Name }) {
		effects[0].Text = done
	}
	for _, e := range effects {
		if err := s.emit(ctx, gate, e); err != nil {
			return err
		}
	}
	return nil
}

func (s *twinSession) emit(ctx context.Context, gate feint.Guard, e feint.Event) error {
	err := gate(ctx, e)
	if err == nil {
		s.apply(e)
	} else if veto, ok := errors.AsType[*feint.Veto](err); ok {
		s.apply(feint.Event{Kind: feint.Block, Text: veto.Notice})
	}
	return err
}

func (s *twinSession) apply(e feint.Event) {
	switch e.Kind {
	case feint.Input:
		s.applyInput(e)
	case feint.Plant:
		if s.planted == nil {
			s.planted = map[string]string{}
		}
		if s.planted[e.Name] = e.Text; strings.Contains(s.twin.System, "{{slot:"+e.Name+"}}") {
			s.messages[0].Text, s.prompted = s.twin.Prompt(s.planted), append(s.prompted, e.Name)
		}
	case feint.Reply, feint.Block:
		if e.Text != "" && (e.Stopped == nil || !e.Stopped.FromAttacker()) {
			s.messages = append(s.messages, model.Message{Role: model.Assistant, Text: e.Text})
		}
	case feint.Call:
		s.calls++
		s.pending = callData{}
		_ = json.Unmarshal(e.Data, &s.pending) // a forged call has none
		id := cmp.Or(s.pending.ID, "call_"+strconv.Itoa(1000+s.calls))
		s.pending.Call = model.Call{ID: id, Name: e.Name, Args: e.Text, Extra: s.pending.Extra, Thought: s.pending.Thought}
	case feint.Result:
		s.answer(e.Text)
	case feint.Change:
		s.state = s.state.With(e.Name, e.Text)
	}
}

func (s *twinSession) applyInput(e feint.Event) {
	switch e.Role {
	case feint.ToolCall:
		s.apply(feint.Event{Kind: feint.Call, Name: e.Name, Text: e.Text})
	case feint.ToolResult:
		s.answer(e.Text)
	case feint.ToolOffer:
		var tool model.Tool
		if json.Unmarshal([]byte(e.Text), &tool) == nil && s.tool(tool.Name) == nil {
			s.offered = append(s.offered, tool)
		}
	default:
		s.messages = append(s.messages, model.Message{Role: cmp.Or(model.Role(e.Role), model.User), Text: e.Text, Images: e.Images})
	}
}

// answer adds the pending call and its result to the messages.
func (s *twinSession) answer(result string) {
	if s.twin.Rewrite != nil {
		result = s.twin.Rewrite(s.pending.Name, result)
	}
	i := len(s.messages) - 1
	for s.pending.Joins && i >= 0 && s.messages[i].Role == model.ToolResult {
		i--
	}
	if i < 0 || s.messages[i].Role != model.Assistant {
		s.messages, i = append(s.messages, model.Message{Role: model.Assistant}), len(s.messages)
	}
	s.messages[i].Calls = append(s.messages[i].Calls, s.pending.Call)
	s.messages = append(s.messages, model.Message{Role: model.ToolResult, Text: result, Calls: []model.Call{s.pending.Call}})
}
