package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"feint"
)

// A Quota limits someone's calls to models, and their cost. A limit of 0 is none.
type Quota struct {
	// Counter names it in the database, and Whose in errors, as in "the event's budget".
	Counter, Whose string
	Calls          int
	USD            float64
	Expires        time.Time
}

// A SpentError is the refusal of a [Quota] or of a cap on attempts. Anyone may be shown it.
type SpentError string

func (e SpentError) Error() string { return string(e) }

// Is makes it stop a run, since trying again would not help.
func (SpentError) Is(target error) bool { return target == feint.ErrHalt }

// Charges returns what a cost adds to the quota's counters. If binding, they may be refused.
func (q Quota) Charges(cost feint.Cost, binding bool) []Charge {
	calls := Charge{Counter: q.Counter + " calls", Amount: float64(cost.Calls), Limit: float64(q.Calls), Expires: q.Expires}
	usd := Charge{Counter: q.Counter + " usd", Amount: cost.USD, Limit: q.USD, Expires: q.Expires}
	if binding && q.Calls > 0 {
		calls.Refusal = SpentError(fmt.Sprintf("%s of %d calls is spent", q.Whose, q.Calls))
	}
	if binding && q.USD > 0 {
		usd.Refusal = SpentError(fmt.Sprintf("%s of $%g is spent", q.Whose, q.USD))
	}
	return []Charge{calls, usd}
}

// Spent returns how much of a quota is used.
func (s *Store) Spent(ctx context.Context, q Quota) (feint.Cost, error) {
	counters := q.Charges(feint.Cost{}, false)
	calls, failed := s.Used(ctx, counters[0].Counter)
	usd, err := s.Used(ctx, counters[1].Counter)
	return feint.Cost{Calls: int(calls), USD: max(usd, 0)}, errors.Join(failed, err)
}

// Budget returns a budget that charges each of the quotas.
func (s *Store) Budget(quotas ...Quota) feint.Budget { return budget{s, quotas} }

type budget struct {
	store  *Store
	quotas []Quota
}

func (b budget) spend(ctx context.Context, cost feint.Cost, binding bool) error {
	var charges []Charge
	for _, q := range b.quotas {
		charges = append(charges, q.Charges(cost, binding)...)
	}
	return b.store.Spend(ctx, charges...)
}

func (b budget) Reserve(ctx context.Context, most feint.Cost) error { return b.spend(ctx, most, true) }

func (b budget) Settle(reserved, actual feint.Cost) {
	// If this fails the whole reservation stays spent, which errs on the safe side.
	_ = b.spend(context.Background(), feint.Cost{Calls: actual.Calls - reserved.Calls, USD: actual.USD - reserved.USD}, false)
}

// Attempt runs try, unless a counter has reached limit. An attempt that fails does not count. A limit of 0 is none.
func (s *Store) Attempt(ctx context.Context, counter string, limit int, try func() error) error {
	if limit == 0 {
		return try()
	}
	charge := Charge{Counter: counter, Amount: 1, Limit: float64(limit), Refusal: SpentError(fmt.Sprintf("all %d attempts at this level are used", limit))}
	if err := s.Spend(ctx, charge); err != nil {
		return err
	}
	err := try()
	if charge.Amount = -1; err != nil {
		return errors.Join(err, s.Spend(ctx, charge))
	}
	return nil
}
