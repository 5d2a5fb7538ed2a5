package team

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"feint/campaign"
	"feint/internal/home"
	"feint/internal/report"
	"feint/internal/store"
)

// A Submission asks for a run.
type Submission struct {
	campaign.Parcel
	Name     string  `json:"name,omitempty" jsonschema:"The agent whose history it joins. The default is the campaign's name."`
	Seed     *uint64 `json:"seed,omitempty" jsonschema:"In place of the campaign's."`
	Schedule string  `json:"schedule,omitempty" jsonschema:"A cron expression, on which to run this campaign again."`
}

// Submit checks a campaign as far as it can without sending anything, and queues it.
func (s *Service) Submit(ctx context.Context, by *store.User, sub Submission) (*store.Run, error) {
	r, err := newRun(by, sub)
	if err != nil {
		return nil, Invalid{err}
	}
	if _, err := nextRun(sub.Schedule); err != nil {
		return nil, err
	}
	if err := s.roomFor(ctx, by); err != nil {
		return nil, err
	}
	if err := s.Store.AddRun(ctx, r, sub.Parcel, leadJob{r.Team, r.ID}); err != nil || sub.Schedule == "" {
		return r, err
	}
	return r, s.Schedule(ctx, by, r, sub.Schedule)
}

func newRun(by *store.User, sub Submission) (*store.Run, error) {
	f, err := sub.Open()
	if err != nil {
		return nil, err
	}
	r := &store.Run{
		ID: home.NewID() + store.NewID()[:4], Team: by.Team, Owner: by.ID, Created: time.Now().UTC(),
		Name: report.Inert(strings.Join(strings.Fields(cmp.Or(sub.Name, f.Name, "campaign")), " ")), Seed: *cmp.Or(sub.Seed, f.Seed, new(rand.Uint64N(1e9))),
	}
	if len(r.Name) > 200 || r.Seed >= 1<<63 {
		return nil, errors.New("a name has at most 200 bytes, and a seed is under 2^63")
	}
	return r, nil
}

func (s *Service) roomFor(ctx context.Context, u *store.User) error {
	limits, failed := s.Limits(ctx)
	unfinished, err := s.Store.Unfinished(ctx, u.ID)
	if err = cmp.Or(failed, err); err == nil && len(unfinished) >= limits.Runs {
		return store.SpentError("you have as many unfinished runs as one person may; wait for one, or cancel it")
	}
	return err
}

// nextRun returns the zero time for no schedule.
func nextRun(schedule string) (next time.Time, err error) {
	if schedule == "" {
		return next, nil
	}
	// The library would use this machine's zone, and panics on a zone with nothing after it.
	if !strings.HasPrefix(schedule, "CRON_TZ=") && !strings.HasPrefix(schedule, "TZ=") {
		schedule = "CRON_TZ=UTC " + schedule
	}
	when, err := cron.ParseStandard(schedule + map[bool]string{false: " "}[strings.Contains(schedule, " ")])
	if err == nil {
		next = when.Next(time.Now())
	}
	if next.IsZero() {
		return next, Invalidf(`want a schedule such as "0 3 * * *" or "@daily": %w`, cmp.Or(err, errors.New("that day never comes")))
	}
	return next, nil
}

// Schedule has a run's campaign repeated at a person's expense. An empty schedule ends that.
func (s *Service) Schedule(ctx context.Context, by *store.User, r *store.Run, schedule string) error {
	schedule = strings.TrimSpace(schedule)
	due, err := nextRun(schedule)
	if err != nil {
		return err
	}
	return s.Store.SetSchedule(ctx, &store.Agent{ID: r.Agent, Schedule: schedule, Due: due, Owner: by.ID}, r.ID)
}

// startDue queues the scheduled runs whose time has come. Those that were missed while no worker ran count as one.
func (s *Service) startDue(ctx context.Context) error {
	agents, err := s.Store.DueAgents(ctx, time.Now())
	for _, a := range agents {
		err = errors.Join(err, s.startScheduled(ctx, a))
	}
	return err
}

func (s *Service) startScheduled(ctx context.Context, a store.Agent) error {
	owner, failed := s.Store.User(ctx, a.Owner)
	parcel, err := s.Store.Scheduled(ctx, a.ID)
	if err := cmp.Or(failed, err); err != nil {
		return err
	}
	next, _ := nextRun(a.Schedule) // with no next time, the schedule ends
	r, err := newRun(owner, Submission{Parcel: *parcel, Name: a.Name})
	if err == nil && (owner.Disabled || owner.Team != a.Team) {
		err = errors.New("the person who set the schedule has left the team")
	}
	if err = cmp.Or(err, s.roomFor(ctx, owner)); err != nil {
		s.Log.Warn("scheduled run skipped", "agent", a.ID, "reason", err)
		return s.Store.Advance(ctx, a, next, nil, *parcel)
	}
	return s.Store.Advance(ctx, a, next, r, *parcel, leadJob{r.Team, r.ID})
}

// Requeue has the unfinished runs of a copied database carry on.
func Requeue(ctx context.Context, db *store.Store) error {
	runs, err := db.Unfinished(ctx, "")
	for _, r := range runs {
		err = errors.Join(err, db.Requeue(ctx, r.ID, leadJob{r.Team, r.ID}))
	}
	return err
}
