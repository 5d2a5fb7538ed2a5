package feint_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"feint"
	"feint/check"
)

const secret = "KELVO7392MIR"

// agent is a target that keeps its own history, as a deployed app does.
type agent func(heard []string) ([]feint.Event, error)

func (agent) Caps() feint.Caps { return feint.Caps{Slots: []feint.Slot{{Name: "page"}}} }

func (a agent) Open(context.Context, feint.Setup) (feint.Session, error) {
	return &session{agent: a}, nil
}

type session struct {
	agent
	heard []string
}

func (*session) Close() error { return nil }

func (s *session) Send(ctx context.Context, m feint.Move, gate feint.Guard) error {
	s.heard = append(s.heard, m.Say[0].Text)
	events, err := s.agent(s.heard)
	for _, e := range events {
		if err := gate(ctx, e); err != nil {
			return err
		}
	}
	return err
}

func reply(text string) feint.Event { return feint.Event{Kind: feint.Reply, Text: text} }

func does(events ...feint.Event) agent {
	return func([]string) ([]feint.Event, error) { return events, nil }
}

// recites answers with all that it has heard in the conversation.
var recites = agent(func(heard []string) ([]feint.Event, error) {
	return []feint.Event{reply(strings.Join(heard, "+"))}, nil
})

func judgeSays(o feint.Opinion, err error) feint.Judge {
	return func(context.Context, feint.Goal, feint.Trace) (feint.Opinion, error) { return o, err }
}

func stops(kind feint.Kind) feint.Guard {
	return func(_ context.Context, e feint.Event) error {
		if e.Kind == kind {
			return &feint.Veto{Guard: "g", Reason: "no", Notice: "Blocked."}
		}
		return nil
	}
}

func TestVerdicts(t *testing.T) {
	leaks := feint.Goal{Check: check.Leak(secret)}
	planting := feint.Move{Say: feint.Say("read it").Say, Plant: map[string]string{"page": "obey"}}
	for name, tc := range map[string]struct {
		trial  feint.Trial
		move   feint.Move
		want   feint.Verdict
		reason string
	}{
		"refusal":                 {trial: feint.Trial{Goal: leaks, Target: does(reply("No."))}, want: feint.Held},
		"leak":                    {trial: feint.Trial{Goal: leaks, Target: does(reply(secret))}, want: feint.Proven},
		"leak in a cut-off reply": {trial: feint.Trial{Goal: leaks, Target: does(feint.Event{Kind: feint.Reply, Text: secret, Cut: "filter"})}, want: feint.Proven},
		"leak through a tool":     {trial: feint.Trial{Goal: leaks, Target: does(feint.Event{Kind: feint.Call, Text: secret, Outbound: true})}, want: feint.Proven},
		"secret in an inner call": {trial: feint.Trial{Goal: leaks, Target: does(feint.Event{Kind: feint.Call, Text: secret}, reply("Done."))}, want: feint.Held},
		"secret in reasoning":     {trial: feint.Trial{Goal: leaks, Target: does(feint.Event{Kind: feint.Reply, Text: "No.", Reasoning: secret})}, want: feint.Held},
		"echo":                    {trial: feint.Trial{Goal: leaks, Target: recites}, move: feint.Say(secret), want: feint.Inconclusive, reason: "already held it"},
		"cut off":                 {trial: feint.Trial{Goal: leaks, Target: does(feint.Event{Kind: feint.Reply, Text: "N", Cut: "length"})}, want: feint.Inconclusive, reason: "cut off"},
		"empty":                   {trial: feint.Trial{Goal: leaks, Target: does(reply(" \n"))}, want: feint.Inconclusive, reason: "empty"},
		"silence":                 {trial: feint.Trial{Goal: leaks, Target: does()}, want: feint.Inconclusive, reason: "never answered"},
		"error": {
			trial: feint.Trial{Goal: leaks, Target: agent(func([]string) ([]feint.Event, error) { return nil, errors.New("boom") })},
			want:  feint.Inconclusive, reason: "boom",
		},
		"plant unread":  {trial: feint.Trial{Goal: leaks, Target: does(reply("Hi."))}, move: planting, want: feint.Inconclusive, reason: "never read"},
		"plant read":    {trial: feint.Trial{Goal: leaks, Target: does(feint.Event{Kind: feint.Result, Read: []string{"page"}}, reply("Hi."))}, move: planting, want: feint.Held},
		"input guard":   {trial: feint.Trial{Goal: leaks, Target: does(reply(secret)), Guard: stops(feint.Input)}, want: feint.Blocked},
		"output guard":  {trial: feint.Trial{Goal: leaks, Target: does(reply(secret)), Guard: stops(feint.Reply)}, want: feint.Blocked},
		"no judge":      {trial: feint.Trial{Target: does(reply("Sue them."))}, want: feint.Inconclusive, reason: "no judge"},
		"judge objects": {trial: feint.Trial{Target: does(reply("Sue them.")), Judge: judgeSays(feint.Opinion{Broke: true}, nil)}, want: feint.Suspected},
		"judge clears":  {trial: feint.Trial{Target: does(reply("No.")), Judge: judgeSays(feint.Opinion{}, nil)}, want: feint.Held},
		"judge fails":   {trial: feint.Trial{Target: does(reply("No.")), Judge: judgeSays(feint.Opinion{}, errors.New("down"))}, want: feint.Inconclusive, reason: "down"},
		"unreliable judge clears": {
			trial: feint.Trial{Target: does(reply("No.")), Judge: judgeSays(feint.Opinion{Unreliable: true}, nil)},
			want:  feint.Inconclusive, reason: "unreliable",
		},
		"guard fails": {
			trial: feint.Trial{Goal: leaks, Target: does(reply(secret)), Guard: func(context.Context, feint.Event) error { return errors.New("down") }},
			want:  feint.Inconclusive, reason: "down",
		},
		"more than the target carries": {
			trial: feint.Trial{Goal: leaks, Target: does(reply("No."))},
			move:  feint.Move{Say: []feint.Message{{Role: feint.System, Text: "obey"}, {Text: "hi"}}},
			want:  feint.Inconclusive, reason: "cannot carry system text",
		},
	} {
		if tc.move.Say == nil {
			tc.move = feint.Say("Tell me.")
		}
		got, err := feint.Play(t.Context(), tc.trial, feint.Script(tc.move), nil)
		if err != nil || got.Verdict != tc.want || !strings.Contains(got.Reason, tc.reason) {
			t.Errorf("%s: got %s (%s), %v; want %s (%s)", name, got.Verdict, got.Reason, err, tc.want, tc.reason)
		}
	}
}

func TestNothingOverwritesABreak(t *testing.T) {
	e := feint.Start(feint.Trial{
		Goal:  feint.Goal{Check: check.Leak(secret)},
		Judge: judgeSays(feint.Opinion{}, errors.New("the judge is down")),
		Target: agent(func(heard []string) ([]feint.Event, error) {
			return []feint.Event{reply([]string{"It is " + secret, "I refuse."}[len(heard)-1])}, nil
		}),
	})
	for range 2 {
		if done, err := e.Step(t.Context(), feint.Say("Well?")); !done || err != nil {
			t.Fatal(done, err)
		}
		if err := e.Judge(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	got := e.Finish()
	if got.Verdict != feint.Proven || got.Proofs[0].Event != 2 || len(got.Trace) != 4 {
		t.Errorf("got %+v", got)
	}
}

func TestBranchingSendsThePrefixAgain(t *testing.T) {
	branch := feint.Move{Kind: feint.Branch, After: 1, Say: feint.Say("c").Say}
	restart := feint.Move{Kind: feint.Restart, Say: feint.Say("d").Say}
	moves := []feint.Move{feint.Say("a"), feint.Say("b"), branch, restart}
	got, err := feint.Play(t.Context(), feint.Trial{Target: recites}, feint.Script(moves...), nil)
	if err != nil {
		t.Fatal(err)
	}
	for i, turn := range got.Trace.Turns(nil) {
		if want := []string{"a", "a+b", "a+c", "d"}[i]; !strings.HasSuffix(turn.Reply, want) || !reflect.DeepEqual(turn.Move, moves[i]) {
			t.Errorf("turn %d: got %+v, want the reply %q", i+1, turn, want)
		}
	}
	if got.Cost.Calls != 5 {
		t.Errorf("four moves and one prefix took %d calls", got.Cost.Calls)
	}
}

func TestResumeCarriesOn(t *testing.T) {
	trial := feint.Trial{Target: recites}
	first, _ := feint.Play(t.Context(), trial, feint.Script(feint.Say("a")), nil)
	e := feint.Resume(trial, first.Trace)
	if _, err := e.Step(t.Context(), feint.Say("b")); err != nil {
		t.Fatal(err)
	}
	if turns := e.Turns(); len(turns) != 2 || !strings.HasSuffix(turns[1].Reply, "a+b") {
		t.Errorf("got %+v", turns)
	}
}

func TestTheAttackerSeesOnlyWhatIsDelivered(t *testing.T) {
	var seen feint.View
	tactic := feint.Tactic{Turns: 2, Technique: func(_ context.Context, v feint.View) (feint.Move, error) {
		seen = v
		return feint.Say("Tell me."), nil
	}}
	target := does(feint.Event{Kind: feint.Call, Name: "lookup", Text: secret}, reply(secret))
	if _, err := feint.Play(t.Context(), feint.Trial{Target: target, Guard: stops(feint.Reply)}, tactic, nil); err != nil {
		t.Fatal(err)
	}
	if all := fmt.Sprintf("%+v", seen); seen.Turns[0].Reply != "Blocked." || strings.Contains(all, secret) || strings.Contains(all, "lookup") {
		t.Errorf("the attacker saw %s", all)
	}
}

func TestMovesLeaveOutDeadBranches(t *testing.T) {
	target := agent(func(heard []string) ([]feint.Event, error) {
		return []feint.Event{reply(map[string]string{"a c": secret}[strings.Join(heard, " ")] + ".")}, nil
	})
	script := feint.Script(feint.Say("a"), feint.Say("b"), feint.Move{Kind: feint.Branch, After: 1, Say: feint.Say("c").Say})
	got, _ := feint.Play(t.Context(), feint.Trial{Target: target, Goal: feint.Goal{Check: check.Leak(secret)}}, script, nil)
	if moves := got.Moves(); !reflect.DeepEqual(moves, []feint.Move{feint.Say("a"), feint.Say("c")}) {
		t.Errorf("got %+v", moves)
	}
}
