package team

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"feint/internal/store"
)

const (
	// shareQueue gets one job of each worker's at a time, so a campaign's concurrency is what one worker sends.
	shareQueue = "shares"
	// alertQueue keeps webhooks from waiting behind long runs.
	alertQueue = "alerts"
	// A worker that has not been heard of for silence has lost its jobs.
	beat    = time.Second
	silence = 10 * time.Second
)

type jobRow = rivertype.JobRow

// A worker is one process's work on the queue.
type worker struct {
	*Service
	id string

	mu sync.Mutex
	// busy holds the running jobs, and idle when each other job of this worker's was first seen not to be running.
	busy map[int64]bool
	idle map[int64]time.Time
}

// Work runs so many jobs at a time, and one share of a large campaign, until ctx ends. It then hands back what it has not finished.
func (s *Service) Work(ctx context.Context, jobs int) error {
	s.fairShare = max(jobs-1, 1)
	host, _ := os.Hostname() // it only helps to read the log
	w := &worker{Service: s, id: host[:min(len(host), 60)] + "-" + store.NewID(), busy: map[int64]bool{}, idle: map[int64]time.Time{}}
	kinds := river.NewWorkers()
	river.AddWorker(kinds, river.WorkFunc(s.lead))
	river.AddWorker(kinds, river.WorkFunc(s.playShare))
	river.AddWorker(kinds, river.WorkFunc(s.scan))
	river.AddWorker(kinds, river.WorkFunc(s.rehearse))
	river.AddWorker(kinds, river.WorkFunc(s.alert))
	client, err := s.Store.Worker(&river.Config{
		ID: w.id, Workers: kinds, Logger: slog.New(warnings{s.Log.Handler()}), Middleware: []rivertype.Middleware{river.WorkerMiddlewareFunc(w.observe)},
		Queues:   map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: jobs}, shareQueue: {MaxWorkers: 1}, alertQueue: {MaxWorkers: 2}},
		PollOnly: true, FetchPollInterval: 200 * time.Millisecond, FetchCooldown: 5 * time.Millisecond,
		JobTimeout: -1, RescueStuckJobsAfter: 30 * 24 * time.Hour, RetryPolicy: retries{},
	})
	if err == nil {
		err = s.Store.Beat(ctx, w.id)
	}
	if err == nil {
		err = client.Start(context.WithoutCancel(ctx))
	}
	if err != nil {
		return err
	}
	s.Log.Info("worker started", "worker", w.id)
	w.tend(ctx)
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), silence)
	defer cancel()
	return client.StopAndCancel(grace)
}

func (w *worker) observe(ctx context.Context, job *jobRow, work func(context.Context) error) error {
	mark := func(busy bool) {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.idle, job.ID)
		if w.busy[job.ID] = busy; !busy {
			delete(w.busy, job.ID)
		}
	}
	mark(true)
	defer mark(false)
	start, outcome := time.Now(), "done"
	err := work(ctx)
	if _, snoozed := errors.AsType[*rivertype.JobSnoozeError](err); snoozed {
		outcome = "handed back"
	} else if err != nil {
		outcome = "failed"
	}
	w.Metrics.jobs.WithLabelValues(job.Kind, outcome).Inc()
	w.Log.Info("job", "kind", job.Kind, "id", job.ID, "attempt", job.Attempt, "outcome", outcome, "ms", time.Since(start).Milliseconds(), "error", err)
	return err
}

// tend shows that the worker is alive, takes back the jobs of those that are not, and starts scheduled runs.
func (w *worker) tend(ctx context.Context) {
	// After the database has been away, every worker looks dead until it has had time to show otherwise.
	for ticks, heard := time.Tick(beat), time.Now(); ; {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
		err := w.Store.Beat(ctx, w.id)
		if err != nil {
			heard = time.Now()
		} else if err = w.startDue(ctx); time.Since(heard) > silence/2 {
			rescued, failed := w.Store.Rescue(ctx, silence, w.abandoned)
			if err = errors.Join(err, failed); rescued > 0 {
				w.Log.Warn("jobs rescued", "count", rescued)
			}
		}
		if err != nil {
			w.Log.Error("the queue cannot be tended", "error", err)
		}
	}
}

// abandoned also finds this worker's own jobs whose start or end was lost while the database was away.
func (w *worker) abandoned(job *jobRow, owner string, silent bool) bool {
	if owner != w.id {
		return silent
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.idle, func(_ int64, since time.Time) bool { return time.Since(since) > 3*silence })
	since, seen := w.idle[job.ID]
	if !seen && !w.busy[job.ID] {
		w.idle[job.ID] = time.Now()
	}
	return seen && time.Since(since) > silence
}

// warnings is a log that leaves out River's own news.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

// retries waits twice as long after each failure, up to an hour.
type retries struct{}

func (retries) NextRetry(job *jobRow) time.Time {
	return time.Now().Add(time.Second << min(len(job.Errors), 12))
}
