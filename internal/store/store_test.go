package store_test

import (
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"feint/campaign"
	"feint/internal/mock"
	"feint/internal/store"
	"feint/journal"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, database string) *store.Store {
	db := must(store.Open(t.Context(), database))
	t.Cleanup(func() { db.Close() })
	must(0, db.Unlock(t.Context(), "the key"))
	return db
}

func together(n int, do func(int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { do(i) })
	}
	wg.Wait()
}

func TestChargesAreAllOrNothing(t *testing.T) {
	mock.OnBoth(t, func(t *testing.T, database string) {
		db, full := open(t, database), errors.New("full")
		var granted atomic.Int32
		together(60, func(i int) {
			charges := []store.Charge{{Counter: "a\x00\xff", Amount: 0.5}, {Counter: "b", Amount: 1, Limit: 25, Refusal: full}}
			if err := db.Spend(t.Context(), charges[i%2], charges[1-i%2]); err == nil {
				granted.Add(1)
			} else if !errors.Is(err, full) {
				t.Error(err)
			}
		})
		if a := must(db.Used(t.Context(), "a\x00\xff")); granted.Load() != 25 || a != 12.5 {
			t.Error(granted.Load(), a)
		}
		for turn := range 3 { // only the first is near enough to be booked
			if wait, booked, err := db.Pace(t.Context(), "pace", time.Hour); err != nil || booked != (turn == 0) || wait.Round(time.Hour) != time.Duration(min(turn, 1))*time.Hour {
				t.Error(turn, wait, booked, err)
			}
		}
	})
}

type job struct{}

func (job) Kind() string { return "test" }

func addRun(t *testing.T, db *store.Store) *store.Run {
	r := &store.Run{ID: "r", Team: must(db.Team(t.Context(), "main")), Name: "shop", Created: time.Now()}
	must(0, db.AddRun(t.Context(), r, campaign.Parcel{Variables: map[string]string{"TOKEN": "sesame"}}))
	together(40, func(i int) {
		must(0, db.Append(t.Context(), "r", 1, journal.Record{Trial: &journal.Trial{Goal: "g\x00", Ordinal: i / 2}}, []store.Charge{{Counter: "calls", Amount: 1}},
			func(r *journal.Record, totals map[string]float64) { r.Spent.Calls = int(totals["calls"]) }))
	})
	return r
}

func wantRun(t *testing.T, db *store.Store, r *store.Run) {
	n := 0
	for record, err := range db.Records(t.Context(), "r", 0) {
		if n++; err != nil || record.Spent.Calls != n || record.Trial.Goal != "g\x00" {
			t.Error(n, record, err)
		}
	}
	if n != 20 || must(db.Run(t.Context(), r.Team, "r")).Records != 20 || must(db.Parcel(t.Context(), "r")).Variables["TOKEN"] != "sesame" {
		t.Error(n, "records")
	}
}

func TestEachStepOfARunIsTakenOnce(t *testing.T) {
	mock.OnBoth(t, func(t *testing.T, database string) {
		db, ctx := open(t, database), t.Context()
		r := addRun(t, db)
		wantRun(t, db, r)
		together(3, func(int) { must(0, db.Divide(ctx, "r", []store.Job{job{}, job{}, job{}})) })
		together(9, func(i int) { must(0, db.EndShare(ctx, "r", 1+i%3, false, job{})) })
		together(3, func(int) {
			must(0, db.EndRun(ctx, r, func(broken []string) ([]string, []store.Job) { return append(broken, "g"), []store.Job{job{}} }))
		})
		if jobs, a := must(db.Backlog(ctx)), must(db.Agent(ctx, r.Team, r.Agent)); jobs != 3+1+1 || len(a.Broken) != 1 {
			t.Error(jobs, "jobs", a.Broken)
		}
	})
}

func TestTokens(t *testing.T) {
	mock.OnBoth(t, func(t *testing.T, database string) {
		db, ctx := open(t, database), t.Context()
		u := &store.User{Team: must(db.Team(ctx, "main")), Role: store.Member, Login: "ada@example.com"}
		must(0, db.AddUser(ctx, u))
		works := func(token string, p store.Purpose) bool { _, err := db.Bearer(ctx, token, p); return err == nil }
		link, session := must(db.NewToken(ctx, u.ID, store.Link, "", time.Hour)), must(db.NewToken(ctx, u.ID, store.SignedIn, "", time.Hour))
		api, old := must(db.NewToken(ctx, u.ID, store.API, "", time.Hour)), must(db.NewToken(ctx, u.ID, store.API, "", -time.Second))
		if !works(session, store.SignedIn) || works(link, store.SignedIn) || works(old, store.API) {
			t.Error("a token works for the wrong purpose, or too long")
		}
		var used atomic.Int32
		together(5, func(int) {
			if db.SetPassword(ctx, u, link) == nil {
				used.Add(1)
			}
		})
		if must(0, db.Sweep(ctx, time.Now())); used.Load() != 1 || works(session, store.SignedIn) || !works(api, store.API) {
			t.Error("after a new password:", used.Load())
		}
		u.Disabled = true
		if must(0, db.SetAccess(ctx, u)); works(api, store.API) {
			t.Error("a disabled person's token works")
		}
	})
}

func TestCopyThereAndBack(t *testing.T) {
	ctx, first := t.Context(), open(t, filepath.Join(t.TempDir(), "first.db"))
	r := addRun(t, first)
	there, back := must(store.Open(ctx, mock.NewPostgres(t).URL)), must(store.Open(ctx, filepath.Join(t.TempDir(), "back.db")))
	defer there.Close()
	defer back.Close()
	if rows := must(first.CopyTo(ctx, there)); rows != must(there.CopyTo(ctx, back)) {
		t.Error("rows were lost")
	}
	if _, err := first.CopyTo(ctx, there); err == nil || !strings.Contains(err.Error(), "must be empty") {
		t.Error(err)
	}
	for _, db := range []*store.Store{there, back} {
		if err := db.Unlock(ctx, "another key"); !errors.Is(err, store.ErrWrongKey) {
			t.Error(err)
		}
		must(0, db.Unlock(ctx, "the key"))
		wantRun(t, db, r)
	}
}
