package team

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"time"

	"github.com/riverqueue/river"

	"feint/campaign"
	"feint/internal/report"
	"feint/internal/store"
	"feint/journal"
)

// A leadJob opens a run and divides it, or plays all that is left of it.
type leadJob struct{ Team, Run string }

func (leadJob) Kind() string { return "lead" }

// A shareJob plays one share of a run, from 1.
type shareJob struct {
	Team, Run string
	Share     int
}

func (shareJob) Kind() string { return "share" }

// InsertOpts lets the shares of a small run pass the later ones of a large run.
func (j shareJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: shareQueue, Priority: 1 + min(j.Share/16, 1) + min(j.Share/128, 1)}
}

// lastTry is the attempt at which a run's job gives up, since it may be what brings its workers down.
const lastTry = 10

var errGaveUp = errors.New("its job failed again and again; the workers' logs say why")

// sit returns a job's part in a run, and a context that ends if the run is cancelled.
func (s *Service) sit(ctx context.Context, team, id string, share int) (*sitting, context.Context, context.CancelFunc, error) {
	run, failed := s.Store.Run(ctx, team, id)
	limits, err := s.Limits(ctx)
	if err := cmp.Or(failed, err); err != nil {
		return nil, nil, nil, err
	}
	playing, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		for ticks, now := time.Tick(500*time.Millisecond), run; !now.Cancelled; {
			select {
			case <-playing.Done():
				return
			case <-ticks:
				if latest, err := s.Store.Run(ctx, team, id); err == nil {
					now = latest
				}
			}
		}
	}()
	return &sitting{Service: s, ctx: ctx, run: run, share: share, limits: limits, owed: map[string]store.Charge{}}, playing, stop, nil
}

// compile returns the run's plan. An error that is the campaign's own is [Invalid].
func (s *sitting) compile(ctx context.Context) (*campaign.Plan, error) {
	parcel, err := s.Store.Parcel(ctx, s.run.ID)
	if err != nil {
		return nil, err
	}
	f, err := parcel.Open()
	if err != nil {
		return nil, Invalid{err}
	}
	f.Name, f.Seed = s.run.Name, &s.run.Seed
	plan, err := campaign.Compile(ctx, f, s.options())
	if err != nil {
		return nil, Invalid{err}
	}
	s.target = plan.TargetName()
	return plan, nil
}

func summarise(records iter.Seq2[journal.Record, error]) (*journal.Summary, error) {
	summary := new(journal.Summary)
	for r, err := range records {
		if err != nil {
			return nil, err
		}
		summary.Add(r)
	}
	return summary, nil
}

// resume returns where a plan's records go, after those so far.
func (s *sitting) resume(summary *journal.Summary) campaign.Run {
	run := campaign.Run{ID: s.run.ID, Journal: s, Pool: s}
	if summary.Goals != nil {
		run.Summary, summary.Elapsed = summary, max(summary.Elapsed, time.Since(summary.Plan.Started))
	}
	return run
}

// admit keeps a place free for other teams, however many slow runs one of them has. Unless it returns nil, call that when done.
func (s *Service) admit(team string) (done func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.leading[team] >= s.fairShare {
		return nil
	}
	if s.leading == nil {
		s.leading = map[string]int{}
	}
	s.leading[team]++
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.leading[team]--
	}
}

func (s *Service) lead(ctx context.Context, job *river.Job[leadJob]) error {
	done := s.admit(job.Args.Team)
	if done == nil {
		return river.JobSnooze(2 * time.Second)
	}
	defer done()
	sit, playing, stop, err := s.sit(ctx, job.Args.Team, job.Args.Run, 0)
	if err != nil {
		return err
	}
	defer stop()
	if stage := sit.run.Stage; stage != store.Opening && stage != store.Closing {
		return nil
	}
	summary, err := summarise(s.Store.Records(ctx, sit.run.ID, 0))
	if err != nil {
		return err
	}
	switch {
	case !summary.Interrupted():
		return sit.end(summary, nil)
	case sit.run.Cancelled:
		return sit.end(summary, errors.New("it was cancelled"))
	case job.Attempt >= lastTry:
		return sit.end(summary, errGaveUp)
	}
	played, err := sit.play(playing, summary)
	_, unready := errors.AsType[*campaign.PreflightError](err)
	_, invalid := errors.AsType[Invalid](err)
	switch {
	case ctx.Err() != nil: // the worker is stopping, so another carries on
		return river.JobSnooze(0)
	case unready || invalid:
		if away := s.Store.Ping(ctx); away != nil { // then that was the cause
			return away
		}
		return sit.end(summary, err)
	case err != nil || played.End == nil:
		return err
	}
	return sit.end(played, nil)
}

// play plays the run to its end, or else divides it.
func (s *sitting) play(ctx context.Context, summary *journal.Summary) (*journal.Summary, error) {
	plan, err := s.compile(ctx)
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	defer s.flush() // a lost refund errs on the safe side
	if s.run.Stage != store.Opening || plan.Shares() == 0 {
		return plan.Run(ctx, s.resume(summary))
	}
	if summary, err = plan.Begin(ctx, s.resume(summary)); err != nil || summary.End != nil {
		return summary, err
	}
	shares := make([]store.Job, plan.Shares())
	for i := range shares {
		shares[i] = shareJob{s.run.Team, s.run.ID, i + 1}
	}
	return summary, s.Store.Divide(ctx, s.run.ID, shares)
}

// end records a run's outcome. Failure is why it could not be played, or played on.
func (s *sitting) end(summary *journal.Summary, failure error) error {
	if failure != nil && summary.Goals == nil {
		s.run.Error = failure.Error()
		return s.Store.EndRun(s.ctx, s.run, func(broken []string) ([]string, []store.Job) { return broken, nil })
	}
	if failure != nil {
		last := journal.Record{End: &journal.End{Stopped: failure.Error(), Interrupted: true}, Spent: summary.Spent, Elapsed: time.Since(summary.Plan.Started)}
		if err := s.Append(last); err != nil {
			return err
		}
		summary.Add(last)
	}
	r := report.New(summary)
	s.run.Outcome = store.Outcome{Grade: r.Letter(), Tally: r.Tally(), Calls: r.TargetCalls}
	return s.Store.EndRun(s.ctx, s.run, func(broken []string) ([]string, []store.Job) { return s.review(r, broken) })
}

func (s *Service) playShare(ctx context.Context, job *river.Job[shareJob]) error {
	sit, playing, stop, err := s.sit(ctx, job.Args.Team, job.Args.Run, job.Args.Share)
	if err != nil {
		return err
	}
	defer stop()
	stopped := errGaveUp
	if sit.run.Stage == store.Spread && !sit.run.Cancelled && job.Attempt < lastTry {
		summary, err := summarise(s.Store.ShareRecords(ctx, sit.run.ID, sit.share))
		if err != nil {
			return err
		}
		stopped = sit.playShare(playing, summary)
	}
	if ctx.Err() != nil {
		return river.JobSnooze(0)
	}
	// Whatever has stopped a share will stop the closing job too, which puts it on record.
	return persist(ctx, func() error {
		return s.Store.EndShare(ctx, sit.run.ID, sit.share, stopped != nil, leadJob{sit.run.Team, sit.run.ID})
	})
}

func (s *sitting) playShare(ctx context.Context, summary *journal.Summary) error {
	var plan *campaign.Plan
	if err := persist(ctx, func() (err error) { plan, err = s.compile(ctx); return err }); err != nil {
		return err
	}
	defer plan.Close()
	defer s.flush()
	return plan.PlayShare(ctx, s.resume(summary), s.share-1)
}
