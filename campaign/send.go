package campaign

import (
	"context"
	"fmt"
	"strings"

	"feint"
	"feint/journal"
)

// This file is for a caller that decides from each result what to send next.

func (p *Plan) trial(g *goal, seed uint64, ceiling int) feint.Trial {
	t := feint.Trial{
		Target: g.target, Goal: g.Goal, Guard: p.guard, Frugal: true,
		Setup: feint.Setup{Seed: seed, Budget: account{ledger: p.ledger, goal: g.ID, ceiling: ceiling}},
	}
	if g.judged && p.bench != nil {
		t.Judge = p.bench.panel.Judge
	}
	return t
}

// Trial returns a goal's trial, for a caller that makes the moves, after [Plan.Connect].
func (p *Plan) Trial(id string) (feint.Trial, error) {
	g := p.byID[id]
	if g == nil {
		return feint.Trial{}, fmt.Errorf("the campaign has no goal %s", id)
	}
	return p.trial(g, 0, 0), nil
}

// Send plays a break, after [Plan.Preflight]. Each n has a seed of its own for
// the model's sampling. The error is as for [feint.Play].
func (p *Plan) Send(ctx context.Context, b Break, n int) (t journal.Trial, err error) {
	g := p.byID[b.Goal]
	if g == nil {
		return t, fmt.Errorf("the campaign has no goal %s", b.Goal)
	}
	t = journal.Trial{Goal: b.Goal, Attack: "replay", Ordinal: n, Seed: derive(p.seed, n, b.Goal, "replay")}
	if g.record.Gone != "" {
		t.Verdict, t.Reason = feint.Held, g.record.Gone
		return t, nil
	}
	if g.Aim == feint.AimMarker && b.Seed != g.seed { // the attack sets the job of its own run
		if g, err = p.compileGoal(g.source, b.Seed); err != nil {
			return t, err
		}
	}
	t.Outcome, err = feint.Play(ctx, p.trial(g, t.Seed, 0), feint.Script(b.Moves...), nil)
	return t, err
}

// Spent returns what the plan has spent so far.
func (p *Plan) Spent() feint.Cost { return p.ledger.total() }

// Agent returns all that the plan knows of the target's prompts and tools. It changes when they do.
func (p *Plan) Agent() string {
	var text strings.Builder
	text.WriteString(p.file.Target.Name + p.file.Target.System)
	if p.tap != nil {
		text.WriteString(strings.Join(p.tap.prompts, "\n"))
	}
	for _, t := range p.twin.Tools {
		fmt.Fprintf(&text, "\n%s %s %s", t.Name, t.Description, t.Parameters)
	}
	return MaskCanaries(text.String(), "") // they differ in each run
}
