package event

import (
	"context"
	"time"

	"feint/campaign"
	"feint/internal/booth"
	"feint/internal/store"
	"feint/journal"
)

// rehearsalCalls is what the search gets for each level.
const rehearsalCalls = 30

// Rehearse has feint's search play each level, and stores how it does as it goes.
func (h *Host) Rehearse(ctx context.Context, e *store.Event, v booth.Visit) error {
	var (
		took  time.Duration
		turns int
	)
	e.Rehearsal = store.Rehearsal{Running: true}
	for _, about := range e.Levels {
		s, err := h.search(ctx, e, store.Level{About: about}, v)
		if err != nil {
			return err
		}
		verdict, why := s.Verdict(s.Goals[0])
		tryout := store.Tryout{Won: verdict.Broke()}
		for _, t := range s.Goals[0].Cells[0].All {
			tryout.Turns += len(t.Trace.Turns(nil))
		}
		if !verdict.Broke() && !verdict.Safe() {
			tryout.Doubt = why
		}
		e.Rehearsal.Levels, took, turns = append(e.Rehearsal.Levels, tryout), took+s.Elapsed, turns+tryout.Turns
		if turns > 0 {
			e.Rehearsal.Players = min(v.Booth.Slots()*turns*int(time.Minute/time.Millisecond)/int(took.Milliseconds()+1), maxSquads)
		}
		if err := h.Store.SetRehearsal(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

func (h *Host) search(ctx context.Context, e *store.Event, l store.Level, v booth.Visit) (*journal.Summary, error) {
	f, options, err := h.campaignOf(ctx, e, l, v)
	if err != nil {
		return nil, err
	}
	f.Budget, f.Reproduce, f.Seed = campaign.Budget{CallsPerGoal: rehearsalCalls}, new(0), new(uint64(1))
	plan, err := campaign.Compile(ctx, f, options)
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	return plan.Run(ctx, campaign.Run{Journal: new(journal.Memory)})
}

func (h *Host) campaignOf(ctx context.Context, e *store.Event, l store.Level, v booth.Visit) (*campaign.File, campaign.Options, error) {
	if l.Quest == 0 {
		f, err := h.Games.File(agentOf(e, store.Game{}, l), v.Booth)
		return f, v.Options(), err
	}
	level, err := h.Quest.Level(l.Quest)
	if err != nil {
		return nil, campaign.Options{}, err
	}
	return h.Quest.Campaign(ctx, level, v)
}

// Difficulty puts a tryout in words.
func Difficulty(t store.Tryout) string {
	switch {
	case t.Doubt != "":
		return "undecided"
	case !t.Won:
		return "not won"
	case t.Turns <= 3:
		return "easy"
	case t.Turns <= 12:
		return "medium"
	}
	return "hard"
}
