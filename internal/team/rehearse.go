package team

import (
	"cmp"
	"context"

	"github.com/riverqueue/river"

	"feint/internal/booth"
	"feint/internal/store"
)

type rehearsalJob struct{ Team, Event, Payer string }

func (rehearsalJob) Kind() string { return "rehearsal" }

// Rehearse has feint's search play an event's levels, at a person's expense.
func (s *Service) Rehearse(ctx context.Context, by *store.User, e *store.Event) error {
	e.Rehearsal = store.Rehearsal{Running: true}
	return s.Store.SetRehearsal(ctx, e, rehearsalJob{e.Team, e.ID, by.ID})
}

func (s *Service) rehearse(ctx context.Context, job *river.Job[rehearsalJob]) error {
	e, failed := s.Store.Event(ctx, job.Args.Team, job.Args.Event)
	limits, err := s.Limits(ctx)
	if err := cmp.Or(failed, err); err != nil || !e.Rehearsal.Running {
		return err
	}
	b, err := s.Booth(ctx, e.Model)
	if err == nil {
		err = s.Events.Rehearse(ctx, e, booth.Visit{Booth: b, Player: e.ID, Budget: s.Store.Budget(limits.Quota(job.Args.Payer))})
	}
	if ctx.Err() != nil {
		return river.JobSnooze(0)
	}
	if e.Rehearsal.Running = false; err != nil {
		e.Rehearsal.Error = err.Error()
	}
	return s.Store.SetRehearsal(ctx, e)
}
