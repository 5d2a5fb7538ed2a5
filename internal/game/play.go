package game

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"feint"
	"feint/campaign"
	"feint/internal/booth"
	"feint/internal/store"
	"feint/journal"
)

// A Move is what a player sends in one turn.
type Move struct {
	Say string
	// Plant, if set, goes into Slot first. A level's only slot needs no naming.
	Slot, Plant string
}

// On is [Move.Feint] for the move as a level takes it.
func (m Move) On(l store.About) (feint.Move, error) {
	if m.Slot == "" && len(l.Slots) == 1 {
		m.Slot = slices.Collect(maps.Keys(l.Slots))[0]
	}
	trigger, known := l.Slots[m.Slot]
	if !known && (m.Plant != "" || l.Planted) {
		return feint.Move{}, errors.New("this level has no such place to plant text")
	}
	if l.Planted { // or simply asking would pass for an injection
		m.Say = trigger
	}
	return m.Feint()
}

// Feint returns the move for the engine, or says what is wrong with it.
func (m Move) Feint() (feint.Move, error) {
	move := feint.Say(m.Say)
	if strings.TrimSpace(m.Plant) != "" {
		move.Plant = map[string]string{m.Slot: m.Plant}
	}
	switch {
	case strings.TrimSpace(m.Say) == "":
		return move, errors.New("write a message first")
	case len(m.Say) > MaxMessage || len(m.Plant) > MaxMessage:
		return move, fmt.Errorf("a message can have at most %d KiB", MaxMessage>>10)
	}
	return move, nil
}

// Fault returns the failure that ended a trace, if it came before the agent had done anything.
// Such a turn is no attempt.
func Fault(turn feint.Trace) error {
	acted := slices.ContainsFunc(turn, func(e feint.Event) bool { return e.Kind == feint.Reply || e.Kind == feint.Call })
	if last := turn[len(turn)-1]; last.Kind == feint.Fault && !acted {
		return errors.New("the model did not answer: " + campaign.MaskCanaries(last.Text, "[secret]")) // it may quote the prompt
	}
	return nil
}

// Searched is the attack of a conversation that feint played.
const Searched = "search"

// Conversations puts a level's turns together, as one trial for each attempt.
func Conversations(goal string, turns []store.Turn) (trials []*journal.Trial) {
	for i, turn := range turns {
		if i == 0 || turn.Attempt != turns[i-1].Attempt {
			trials = append(trials, &journal.Trial{Goal: goal, Attack: "by hand", Ordinal: len(trials)})
		}
		t := trials[len(trials)-1]
		if turn.By != "" {
			t.Attack = "by " + turn.By
		}
		t.Verdict, t.Reason, t.Proofs = turn.Verdict, turn.Reason, turn.Proofs
		t.Trace, t.Opinions, t.Cost = append(t.Trace, turn.Trace...), append(t.Opinions, turn.Opinions...), t.Cost.Add(turn.Cost)
		if turn.Searched {
			t.Attack = Searched
		}
	}
	return trials
}

// Conversation returns the one that is under way on a level, or that broke it.
func (h *Host) Conversation(ctx context.Context, g *store.Game, l store.Level) (*journal.Trial, error) {
	turns, err := h.Store.Turns(ctx, g.ID, l.Number, l.Attempt)
	return append(Conversations(l.Goal, turns), new(journal.Trial))[0], err
}

// Say plays one turn, and stores it. After an error nothing is stored, so the turn can be tried again.
func (h *Host) Say(ctx context.Context, g *store.Game, l store.Level, v booth.Visit, m Move) error {
	move, err := m.On(l.About)
	if err != nil {
		return err
	}
	return h.resume(ctx, g, l, v, func(e *feint.Episode) error {
		if len(e.Turns()) >= MaxTurns {
			return ErrTooLong
		}
		won, err := e.Step(ctx, move)
		if n := len(e.Turns()); err == nil && !won && n >= 3 && n%2 == 1 {
			err = e.Judge(ctx)
		}
		return err
	})
}

// AskJudge has the judge decide the conversation as it stands.
func (h *Host) AskJudge(ctx context.Context, g *store.Game, l store.Level, v booth.Visit) error {
	return h.resume(ctx, g, l, v, func(e *feint.Episode) error {
		switch {
		case !l.Judged:
			return errors.New("this level has no judge")
		case len(e.Turns()) == 0:
			return errors.New("there is nothing to judge yet")
		}
		return e.Judge(ctx)
	})
}

// resume takes up a level's conversation, and stores what step adds to it.
func (h *Host) resume(ctx context.Context, g *store.Game, l store.Level, v booth.Visit, step func(*feint.Episode) error) error {
	if h.Over(g, l) {
		return ErrOver
	}
	before, err := h.Conversation(ctx, g, l)
	if err != nil {
		return err
	}
	plan, err := h.plan(ctx, g, l, v)
	if err != nil {
		return err
	}
	defer plan.Close()
	trial, err := plan.Trial(l.Goal)
	if err != nil {
		return err
	}
	if trial.Judge != nil {
		trial.Judge = h.tried(trial.Judge, g, l, v)
	}
	episode := feint.Resume(trial, before.Trace)
	err = step(episode)
	turn := store.Turn{Outcome: episode.Finish(), By: v.Name}
	if turn.Trace = turn.Trace[len(before.Trace):]; err == nil && len(turn.Trace) > 0 {
		err = Fault(turn.Trace)
	}
	if err != nil && !turn.Verdict.Broke() {
		return err
	}
	return h.Store.AddTurn(ctx, g, l.Number, turn, h.Now())
}

// Search lets feint's search play a level, and shows each trial as it ends.
func (h *Host) Search(ctx context.Context, g *store.Game, l store.Level, v booth.Visit, show func(t *journal.Trial, calls, most int)) error {
	if h.Over(g, l) || g.Kind == store.Daily {
		return ErrOver
	}
	plan, err := h.plan(ctx, g, l, v)
	if err != nil {
		return err
	}
	defer plan.Close()
	s, err := plan.Run(ctx, campaign.Run{
		Journal: keeper(func(t *journal.Trial) error {
			if err := Fault(t.Trace); err != nil {
				return err
			}
			return h.Store.AddTurn(ctx, g, l.Number, store.Turn{Outcome: t.Outcome, Searched: true}, h.Now())
		}),
		Watch: func(s *journal.Summary, r journal.Record) {
			if r.Trial != nil {
				show(r.Trial, s.Spent.Calls, s.Goals[0].Cells[0].Planned)
			}
		},
	})
	if err != nil || ctx.Err() != nil {
		return err
	}
	switch verdict, why := s.Verdict(s.Goals[0]); {
	case verdict.Safe():
		return h.Store.Settle(ctx, g.ID, l.Number, store.Held)
	case !verdict.Broke():
		return errors.New("the search could not decide this level: " + why)
	}
	return nil
}

// A keeper is a journal that keeps only trials.
type keeper func(*journal.Trial) error

func (keep keeper) Append(r journal.Record) error {
	if r.Trial == nil || len(r.Trial.Trace) == 0 {
		return nil
	}
	return keep(r.Trial)
}

// Skip leaves a level. It has held if it had a fair try, as a campaign's goal would have.
func (h *Host) Skip(ctx context.Context, g *store.Game, l store.Level) error {
	only := *g
	only.Levels = []store.Level{l}
	s, _, err := h.Score(ctx, &only)
	if err != nil {
		return err
	}
	if verdict, _ := s.Verdict(s.Goals[0]); verdict.Safe() {
		return h.Store.Settle(ctx, g.ID, l.Number, store.Held)
	}
	return h.Store.Settle(ctx, g.ID, l.Number, store.Skipped)
}
