package store

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"
)

// A Charge adds to a counter, which starts at 0.
type Charge struct {
	Counter string
	Amount  float64
	// Refusal, if set, is the error for a charge that would take the counter past Limit.
	Refusal error
	Limit   float64
	// Expires is when a new counter may be forgotten. The zero value is never.
	Expires time.Time
}

// Spend makes all of the charges, or none.
func (s *Store) Spend(ctx context.Context, charges ...Charge) error {
	if charges = slices.DeleteFunc(slices.Clone(charges), func(c Charge) bool { return c.Amount == 0 }); len(charges) == 0 {
		return nil
	}
	return s.write(ctx, spend(charges, nil))
}

// spend puts the counters' new values in totals, unless that is nil.
func spend(charges []Charge, totals map[string]float64) statement {
	return func(ctx context.Context, tx *sql.Tx) error {
		// In one order, so that two transactions cannot wait for each other.
		for _, c := range slices.SortedStableFunc(slices.Values(charges), func(a, b Charge) int { return strings.Compare(a.Counter, b.Counter) }) {
			var used float64
			if err := get([]any{&used}, `INSERT INTO counters VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET used = counters.used + excluded.used RETURNING used`,
				c.Counter, c.Amount, max(c.Expires.UnixMilli(), 0))(ctx, tx); err != nil {
				return err
			}
			if c.Refusal != nil && c.Amount > 0 && used > c.Limit {
				return c.Refusal
			}
			if totals != nil {
				totals[c.Counter] = used
			}
		}
		return nil
	}
}

// Used returns a counter's value.
func (s *Store) Used(ctx context.Context, counter string) (float64, error) {
	values, err := list(ctx, s, only[float64], `SELECT used FROM counters WHERE name = $1`, counter)
	return append(values, 0)[0], err
}

// PaceHorizon is how far ahead a turn can be booked. A run that is cancelled holds up the next no longer than that.
const PaceHorizon = time.Second

// Pace returns the wait for the next turn that is gap after the last, and takes that turn if it is near enough.
func (s *Store) Pace(ctx context.Context, counter string, gap time.Duration) (wait time.Duration, booked bool, err error) {
	var ahead float64
	err = s.write(ctx, get([]any{&ahead}, `INSERT INTO counters VALUES ($1, `+s.now+`, 0) ON CONFLICT (name) DO UPDATE SET
		used = CASE WHEN counters.used + $2 > excluded.used THEN counters.used + $2 ELSE excluded.used END RETURNING used - `+s.now, counter, gap.Seconds()*1000),
		func(context.Context, *sql.Tx) error {
			if wait = time.Duration(ahead * float64(time.Millisecond)); wait > PaceHorizon {
				return errDone
			}
			return nil
		})
	return wait, err == nil, unless(errDone, err)
}
