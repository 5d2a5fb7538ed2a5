package feint

import (
	"context"
	"errors"
	"fmt"
)

// Play runs a trial to its end with moves from a tactic. Past is what an
// adaptive attack has learnt so far, and may be nil.
//
// An error means that the trial was cut short by ctx or by [ErrHalt]. The
// outcome then holds what happened until then, including any break.
func Play(ctx context.Context, t Trial, tactic Tactic, past []Attempt) (Outcome, error) {
	e := Start(t)
	err := e.follow(ctx, tactic, View{Brief: t.Goal.Brief, Caps: e.caps, Seed: t.Setup.Seed, Past: past})
	if err != nil && !Halts(ctx, err) {
		e.turn = max(e.turn, 1)
		e.record(Event{Kind: Fault, Text: err.Error()})
		err = nil
	}
	return e.Finish(), err
}

func (e *Episode) follow(ctx context.Context, tactic Tactic, view View) error {
	for turn := range tactic.Turns {
		if turn > 0 {
			view.Turns = e.Turns()
		}
		move, err := tactic.Technique(ctx, view)
		if errors.Is(err, ErrDone) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("the attacker failed: %w", err)
		}
		if turn > 0 && move.Kind == Continue && view.Turns[turn-1].Failed {
			return nil // the move builds on a reply that never came
		}
		if done, err := e.Step(ctx, move); done || err != nil {
			return err
		}
		if err := e.Judge(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Script returns the tactic that plays the given moves in order.
func Script(moves ...Move) Tactic {
	return Tactic{Turns: len(moves), Technique: func(_ context.Context, v View) (Move, error) {
		if len(v.Turns) >= len(moves) {
			return Move{}, ErrDone
		}
		return moves[len(v.Turns)], nil
	}}
}
