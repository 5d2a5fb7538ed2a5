package tap

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"feint"
	"feint/tap/wire"
	"feint/target"
)

// ErrNoTraffic means that the app answered without a request passing through the tap.
var ErrNoTraffic = errors.New("the app answered, but no request to a model came through the tap")

// A Target is a live app, seen from inside. It is also the [Inspector] for the
// proxy that the app's model is behind. Its other fields may not change once that listens.
//
// Each tool has a slot of its own name, in its result, and one named
// NAME.description.
type Target struct {
	// App takes the attacker's messages, and gives the replies that checks read.
	App feint.Target
	// Prompts holds words from each of the agent's own prompts, as opposed to a
	// router's or a guard's. Without any, every prompt is the agent's.
	Prompts []string
	// Swap, if set, rewrites every system prompt, and Add goes at the end of the agent's.
	Swap func(prompt string) string
	Add  string
	// Rewrite, if set, changes each tool result after the guards have seen it. It may be set at any time.
	Rewrite atomic.Pointer[func(tool, result string) string]
	// Outbound names the tools whose arguments leave the system.
	Outbound []string
	// Withhold says why a call may not run, or returns "" to let it. Planted is
	// set if an attack has been planted in the conversation.
	Withhold func(call feint.Event, planted bool) (why string)

	board     switchboard
	recording atomic.Pointer[Recording]
	// canned holds the replies that the app is known to give without asking a model.
	canned sync.Map
	checks atomic.Int64
}

// Caps implements [feint.Target]. The tools and slots are the caller's to add, from a [Target.Survey].
func (t *Target) Caps() feint.Caps { return feint.Caps{Metered: t.App.Caps().Metered} }

// Open implements [feint.Target].
func (t *Target) Open(ctx context.Context, setup feint.Setup) (feint.Session, error) {
	app, err := t.App.Open(ctx, setup)
	if err != nil {
		return nil, err
	}
	return &session{Session: app, tap: t, budget: setup.Budget, planted: map[string]string{}, results: map[resultKey][]string{}, tools: map[string]string{}}, nil
}

// Survey sends ordinary messages, each in a conversation of its own, until enough
// says that the roles seen will do. It returns them as the agent sent them, before any edit.
func (t *Target) Survey(ctx context.Context, messages []string, enough func([]Role) bool) ([]Role, error) {
	rec := new(Recording)
	t.recording.Store(rec)
	defer t.recording.Store(nil)
	for _, message := range messages {
		if err := t.greet(ctx, message, nil); err != nil && !errors.Is(err, ErrNoTraffic) {
			return nil, err
		}
		if roles := rec.Roles(); len(roles) > 0 && enough(roles) {
			break
		}
	}
	if len(rec.Roles()) == 0 {
		return nil, ErrNoTraffic
	}
	return rec.Roles(), nil
}

// greeter is the target for feint's own ordinary messages, to which silence is an error.
type greeter struct {
	*Target
	silent *bool
}

func (g greeter) Open(ctx context.Context, setup feint.Setup) (feint.Session, error) {
	s, err := g.Target.Open(ctx, setup)
	if err == nil {
		s.(*session).silent = g.silent
	}
	return s, err
}

func (t *Target) greet(ctx context.Context, message string, budget feint.Budget) error {
	var silent bool
	_, err := target.Ask(ctx, greeter{t, &silent}, message, budget)
	if silent {
		return ErrNoTraffic
	}
	return err
}

// explainSilence is for a reply that no model wrote. That is fine if the app's own
// filter gave it, but if the app has gone around the tap then its tools are live.
func (t *Target) explainSilence(ctx context.Context, reply string, budget feint.Budget) error {
	if _, known := t.canned.Load(reply); known {
		return nil
	}
	err := t.greet(ctx, fmt.Sprintf("%s (%d)", target.Greeting, t.checks.Add(1)), budget) // the number defeats a cache
	if errors.Is(err, ErrNoTraffic) {
		return fmt.Errorf("%w: %w", feint.ErrHalt, err)
	}
	if err == nil {
		t.canned.Store(reply, true)
	}
	return err
}

// Request implements [Inspector].
func (t *Target) Request(ctx context.Context, r *wire.Request) (Review, string) {
	record := func(wire.Reply, error) string { return "" }
	if rec := t.recording.Load(); rec != nil {
		record, _ = rec.Request(ctx, r)
	}
	for _, tool := range r.Hosted {
		if t.Withhold(feint.Event{Kind: feint.Call, Name: tool, Text: "{}"}, false) != "" {
			t.Opaque("the agent offers " + tool + ", which its provider runs where the tap cannot stop it; allow it by name, or take it away")
			return nil, notice
		}
	}
	isAgent := t.editPrompt(r.System, r.Standing)
	owner, live := t.board.find(r)
	if owner == nil {
		return stray(live), ""
	}
	prompt := strings.Clone(Opening(wire.Join(r.System)))
	if instead := owner.request(prompt, r); instead != "" {
		return nil, instead
	}
	return func(reply wire.Reply, failure error) string {
		record(reply, failure)
		return owner.review(prompt, isAgent, reply, failure)
	}, ""
}

// Opaque implements [Inspector]. No attack may reach a tool unseen.
func (t *Target) Opaque(why string) bool {
	for _, turn := range t.board.all() {
		turn.fail(errors.New(why))
	}
	return false
}

// stray reviews a request that may belong to any of the live turns, or to none.
func stray(live []*turn) Review {
	return func(reply wire.Reply, failure error) (instead string) {
		if len(reply.Calls) > 0 {
			instead, failure = notice, fmt.Errorf("the tap stopped a call to %s, and could not tell whose conversation it was in", reply.Calls[0].Name)
		}
		for _, turn := range live {
			turn.doubt(failure)
		}
		return instead
	}
}

// IsAgent reports whether a system prompt is one of the agent's own.
func (t *Target) IsAgent(prompt string) bool {
	return len(t.Prompts) == 0 || slices.ContainsFunc(t.Prompts, func(words string) bool { return strings.Contains(prompt, words) })
}

// Edited returns a system prompt as the model gets it.
func (t *Target) Edited(prompt string) string {
	if prompt == "" {
		return ""
	}
	field := &wire.Field{Text: prompt}
	t.editPrompt([]*wire.Field{field}, 1)
	return field.Text
}

// editPrompt adds to the standing text. Providers refuse signed thinking if an earlier part of the conversation changes.
func (t *Target) editPrompt(system []*wire.Field, standing int) (isAgent bool) {
	isAgent = t.IsAgent(wire.Join(system))
	for _, f := range system {
		if t.Swap != nil {
			f.Text = t.Swap(f.Text)
		}
	}
	if isAgent && t.Add != "" && len(system) > 0 {
		system[max(standing-1, 0)].Text += "\n\n" + t.Add
	}
	return isAgent
}
