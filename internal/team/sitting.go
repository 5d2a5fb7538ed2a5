package team

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"feint"
	"feint/campaign"
	"feint/internal/store"
	"feint/journal"
)

// outage is how long a job waits for the database to come back before it gives up what it has paid for.
const outage = 2 * time.Minute

// A sitting is one job's part in a run: its journal and its [campaign.Pool], both in the database.
type sitting struct {
	*Service
	// ctx is the job's. A run that is being cancelled still has to write.
	ctx    context.Context
	run    *store.Run
	share  int
	limits Limits
	// target names what is paced.
	target string

	mu sync.Mutex
	// owed is what has been settled, by counter. It goes to the database with the next record, which saves a transaction for each call.
	owed map[string]store.Charge
}

// persist tries again while the database is away.
func persist(ctx context.Context, try func() error) error {
	for start := time.Now(); ; {
		err := try()
		_, spent := errors.AsType[store.SpentError](err)
		_, invalid := errors.AsType[Invalid](err)
		final := slices.ContainsFunc([]error{nil, store.ErrNotFound, store.ErrWrongKey, campaign.ErrCallsSpent, campaign.ErrGoalSpent, campaign.ErrMoneySpent}, func(known error) bool { return errors.Is(err, known) })
		if final || spent || invalid || time.Since(start) > outage {
			return err
		}
		select {
		case <-time.After(250 * time.Millisecond):
		case <-ctx.Done():
			return err
		}
	}
}

func (s *sitting) counter(what string, amount float64) store.Charge {
	return store.Charge{Counter: "run " + s.run.ID + " " + what, Amount: amount, Expires: s.run.Created.AddDate(0, 3, 0)}
}

// charges returns what a claim adds to each counter. Those of a claim without limits cannot be refused.
func (s *sitting) charges(c campaign.Claim, binding bool) []store.Charge {
	limited := func(charge store.Charge, limit float64, kept int, refusal error) store.Charge {
		if limit > 0 {
			charge.Limit, charge.Refusal = limit-float64(kept), refusal
		}
		return charge
	}
	personal := c.Cost
	if c.Helper {
		personal.Calls++
	}
	charges := append(s.limits.Quota(s.run.Owner).Charges(personal, binding),
		limited(s.counter("calls", float64(c.Calls)), float64(c.Limit.Calls), c.Kept, campaign.ErrCallsSpent),
		limited(s.counter("usd", c.USD), c.Limit.USD, 0, campaign.ErrMoneySpent),
		s.counter("in", float64(c.In)), s.counter("out", float64(c.Out)))
	if c.Goal != "" {
		charges = append(charges, limited(s.counter("goal "+c.Goal, float64(c.Calls)), float64(c.Limit.CallsPerGoal), 0, campaign.ErrGoalSpent))
	}
	return charges
}

func (s *sitting) Reserve(ctx context.Context, c campaign.Claim) error {
	reserve := func() error { return s.Store.Spend(ctx, s.charges(c, true)...) }
	err := persist(ctx, reserve)
	if err != nil && c.USD > 0 && s.flush() == nil { // what is owed may make room
		return persist(ctx, reserve)
	}
	return err
}

func (s *sitting) Settle(goal string, extra feint.Cost) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.charges(campaign.Claim{Cost: extra, Goal: goal}, false) {
		if c.Amount != 0 {
			c.Amount += s.owed[c.Counter].Amount
			s.owed[c.Counter] = c
		}
	}
}

func (s *sitting) takeOwed() []store.Charge {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer clear(s.owed)
	return slices.Collect(maps.Values(s.owed))
}

// flush is not tried again, since a refund must not be made twice.
func (s *sitting) flush() error { return s.Store.Spend(s.ctx, s.takeOwed()...) }

func (s *sitting) Pace(ctx context.Context, gap time.Duration) (wait time.Duration, err error) {
	for booked := false; ; {
		if err := persist(ctx, func() (err error) {
			wait, booked, err = s.Store.Pace(ctx, "pace "+s.run.Team+" "+s.target, gap)
			return err
		}); err != nil {
			return 0, errors.Join(feint.ErrHalt, err)
		} else if booked {
			return wait, nil
		}
		select {
		case <-time.After(wait - store.PaceHorizon):
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
}

// Append writes a record, with the totals of all the run's workers in place of this one's.
func (s *sitting) Append(r journal.Record) error {
	charges := s.takeOwed()
	totals := [...]store.Charge{s.counter("calls", 0), s.counter("in", 0), s.counter("out", 0), s.counter("usd", 0)}
	for _, total := range totals {
		if !slices.ContainsFunc(charges, func(c store.Charge) bool { return c.Counter == total.Counter }) {
			charges = append(charges, total)
		}
	}
	err := persist(s.ctx, func() error {
		return s.Store.Append(s.ctx, s.run.ID, s.share, r, charges, func(r *journal.Record, used map[string]float64) {
			r.Spent = feint.Cost{Calls: int(used[totals[0].Counter]), In: int(used[totals[1].Counter]), Out: int(used[totals[2].Counter]), USD: max(used[totals[3].Counter], 0)}
		})
	})
	if err == nil && r.Trial != nil {
		s.Metrics.trials.WithLabelValues(string(r.Trial.Verdict)).Inc()
	}
	return err
}
