package store

import (
	"context"
	"database/sql"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// A Job is work for a worker. It is queued in the same transaction as whatever calls for it.
type Job = river.JobArgs

func (s *Store) enqueue(jobs ...Job) statement {
	return func(ctx context.Context, tx *sql.Tx) error {
		for _, job := range jobs {
			if _, err := s.queue.InsertTx(ctx, tx, job, nil); err != nil {
				return err
			}
		}
		return nil
	}
}

// Worker returns a client that works jobs.
func (s *Store) Worker(config *river.Config) (*river.Client[*sql.Tx], error) {
	return river.NewClient(s.driver, config)
}

// Beat records that a worker is alive.
func (s *Store) Beat(ctx context.Context, worker string) error {
	return s.write(ctx, do(`INSERT INTO workers VALUES ($1, `+s.now+`) ON CONFLICT (id) DO UPDATE SET seen = excluded.seen`, worker))
}

// Workers lists those that have been heard of within some time.
func (s *Store) Workers(ctx context.Context, within time.Duration) ([]string, error) {
	return list(ctx, s, only[string], `SELECT id FROM workers WHERE seen + $1 > `+s.now, within.Milliseconds())
}

// Rescue queues again the running jobs that are abandoned, given their worker's silence, and says how many there were.
// River itself would wait for a job's time limit, and a campaign has none.
func (s *Store) Rescue(ctx context.Context, silence time.Duration, abandoned func(job *rivertype.JobRow, worker string, silent bool) bool) (rescued int, err error) {
	running, err := s.queue.JobList(ctx, river.NewJobListParams().States(rivertype.JobStateRunning).First(10_000))
	if err != nil {
		return 0, err
	}
	alive, err := s.Workers(ctx, silence) // second, or a worker that has just started could be missed
	for _, job := range running.Jobs {
		if worker := job.AttemptedBy[len(job.AttemptedBy)-1]; err == nil && abandoned(job, worker, !slices.Contains(alive, worker)) {
			err = s.write(ctx, do(`UPDATE river_job SET state = 'available' WHERE id = $1 AND attempt = $2 AND state = 'running'`, job.ID, job.Attempt))
			rescued++
		}
	}
	return rescued, err
}

// Backlog counts the jobs that are waiting for a worker.
func (s *Store) Backlog(ctx context.Context) (int, error) {
	n, err := first(list(ctx, s, only[int], `SELECT COUNT(*) FROM river_job WHERE state = 'available'`))
	if err != nil {
		return 0, err
	}
	return *n, nil
}
