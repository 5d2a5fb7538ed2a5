package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"

	"feint/journal"
)

// nameOf returns what a record has in common with a second sending of it.
func nameOf(r journal.Record) string {
	switch {
	case r.Plan != nil:
		return "plan"
	case r.Trial != nil:
		return hashOf(fmt.Sprintf("%q %q %d", r.Trial.Goal, r.Trial.Attack, r.Trial.Ordinal))[:32]
	case r.Task != nil:
		return fmt.Sprint("task ", r.Task.Index, r.Task.After)
	case r.Audit != nil:
		return "audit " + hashOf(r.Audit.Judge)
	}
	return fmt.Sprint("end ", r.Elapsed)
}

// Append adds a record to a run's journal and makes some charges, unless it is there. Share is that of the job
// that played it, or 0. Stamp is given the counters' totals, to copy into the record.
func (s *Store) Append(ctx context.Context, run string, share int, r journal.Record, charges []Charge, stamp func(*journal.Record, map[string]float64)) error {
	var number int
	totals := map[string]float64{}
	return unless(errDone, s.write(ctx,
		get([]any{&number}, `UPDATE runs SET records = records + 1 WHERE id = $1 RETURNING records`, run), // the lock keeps the numbers in order
		spend(charges, totals),
		func(ctx context.Context, tx *sql.Tx) error {
			stamp(&r, totals)
			return must(errDone, `INSERT INTO records VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING`, run, number, nameOf(r), share, document{r})(ctx, tx)
		}))
}

// Lines yields the JSON of a run's records, after so many.
func (s *Store) Lines(ctx context.Context, run string, after int) iter.Seq2[string, error] {
	const page = 500
	return func(yield func(string, error) bool) {
		for s.yieldLines(ctx, yield, `SELECT body FROM records WHERE run = $1 AND number > $2 ORDER BY number LIMIT $3`, run, after, page) == page {
			after += page
		}
	}
}

// Records yields a run's records, after so many.
func (s *Store) Records(ctx context.Context, run string, after int) iter.Seq2[journal.Record, error] {
	return decoded(s.Lines(ctx, run, after))
}

// ShareRecords yields what the player of a share needs: the records from before the shares, and its own.
func (s *Store) ShareRecords(ctx context.Context, run string, share int) iter.Seq2[journal.Record, error] {
	return decoded(func(yield func(string, error) bool) {
		s.yieldLines(ctx, yield, `SELECT body FROM records WHERE run = $1 AND share IN (0, $2) ORDER BY number`, run, share)
	})
}

// yieldLines returns how many rows a query has, or 0 if it fails or yield has had enough.
func (s *Store) yieldLines(ctx context.Context, yield func(string, error) bool, query string, args ...any) int {
	lines, err := list(ctx, s, only[string], query, args...)
	if err != nil {
		yield("", err)
		return 0
	}
	for _, line := range lines {
		if !yield(line, nil) {
			return 0
		}
	}
	return len(lines)
}

func decoded(lines iter.Seq2[string, error]) iter.Seq2[journal.Record, error] {
	return func(yield func(journal.Record, error) bool) {
		for line, err := range lines {
			var r journal.Record
			if err == nil {
				err = json.Unmarshal([]byte(line), &r)
			}
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}
