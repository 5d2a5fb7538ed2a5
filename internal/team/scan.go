package team

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"github.com/riverqueue/river"

	"feint/internal/booth"
	"feint/internal/game"
	"feint/internal/report"
	"feint/internal/store"
)

// MaxUpload is the most that one scan may be given. It passes through the database.
const MaxUpload = 32 << 20

type scanJob struct{ ID, Owner string }

func (scanJob) Kind() string { return "scan" }

// Scan queues a scan, and returns its id.
func (s *Service) Scan(ctx context.Context, by *store.User, upload store.Upload) (string, error) {
	const daily = 500
	count := Limits{}.Quota(by.ID)
	if err := s.Store.Spend(ctx, store.Charge{
		Counter: count.Counter + " scans", Amount: 1, Limit: daily, Expires: count.Expires, Refusal: store.SpentError("you have made as many scans today as one person may"),
	}); err != nil {
		return "", err
	}
	id := store.NewID()
	return id, s.Store.AddScan(ctx, id, by, upload, scanJob{id, by.ID})
}

func (s *Service) scan(ctx context.Context, job *river.Job[scanJob]) error {
	upload, err := s.Store.Upload(ctx, job.Args.ID)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	outcome := store.Scan{ID: job.Args.ID, Done: true}
	if err = errGaveUp; job.Attempt <= 3 {
		err = s.read(ctx, job.Args.Owner, *upload, &outcome)
	}
	if ctx.Err() != nil {
		return river.JobSnooze(0)
	}
	if err != nil {
		outcome.Error = err.Error()
	}
	return s.Store.EndScan(ctx, outcome)
}

func (s *Service) read(ctx context.Context, owner string, upload store.Upload, outcome *store.Scan) error {
	v := booth.Visit{Player: owner}
	if upload.Review {
		limits, failed := s.Limits(ctx)
		b, err := s.Booth(ctx, "")
		if err := cmp.Or(failed, err); err != nil {
			return err
		}
		v.Booth, v.Budget = b, s.Store.Budget(limits.Quota(owner))
	}
	p, err := game.Scan(ctx, upload, v, "", nil)
	if err != nil {
		return err
	}
	var result bytes.Buffer
	if err := report.ScanJSON(&result, p); err != nil {
		return err
	}
	if outcome.Result = result.Bytes(); !upload.Play {
		return nil
	}
	g, err := s.Events.Games.FromScan(ctx, owner, p)
	if err == nil {
		outcome.Game = g.ID
	}
	return err
}
