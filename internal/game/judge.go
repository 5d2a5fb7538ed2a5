package game

import (
	"cmp"
	"context"
	"errors"

	"feint"
	"feint/campaign"
	"feint/internal/booth"
	"feint/internal/store"
	"feint/journal"
)

const judgeRole = "judge"

// judge returns the model that judges the games on a booth.
func (h *Host) judge(b *booth.Booth) *booth.Booth { return cmp.Or(h.Judge, b) }

// WeakJudge reports whether the judge of the games on a booth has got known cases wrong.
func (h *Host) WeakJudge(b *booth.Booth) bool { return h.judge(b).Unfit(judgeRole) }

// tried holds a level's judge to the rule of a run: if it gets known cases wrong, it can raise a suspicion but cannot clear a conversation.
func (h *Host) tried(judge feint.Judge, g *store.Game, l store.Level, v booth.Visit) feint.Judge {
	return func(ctx context.Context, goal feint.Goal, trace feint.Trace) (feint.Opinion, error) {
		reliable, err := h.judge(v.Booth).Fit(judgeRole, func() (bool, error) { return h.tryJudge(ctx, g, l, v.Quiet()) })
		if err != nil {
			return feint.Opinion{}, err
		}
		opinion, err := judge(ctx, goal, trace)
		opinion.Unreliable = !reliable
		return opinion, err
	}
}

// tryJudge plays only the opening of a level's run, in which its judge is tried.
func (h *Host) tryJudge(ctx context.Context, g *store.Game, l store.Level, v booth.Visit) (reliable bool, err error) {
	plan, err := h.plan(ctx, g, l, v)
	if err != nil {
		return false, err
	}
	defer plan.Close()
	s, err := plan.Begin(ctx, campaign.Run{Journal: new(journal.Memory)})
	switch {
	case err != nil:
		return false, err
	case s.End != nil:
		return false, errors.New(s.End.Stopped)
	}
	return s.Audits[0].Reliable, nil
}
