package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"feint"
	"feint/journal"
)

// maxFaults in a row mean that the target is down. Going on would only turn
// the rest of the plan into errors that resuming does not retry.
const maxFaults = 25

var errInterrupted = errors.New("interrupted")

// A Run says where a plan's records go.
type Run struct {
	ID      string
	Journal journal.Journal
	// Summary is the run so far, if it is being resumed.
	Summary *journal.Summary
	// Watch, if set, is called after each record, one call at a time. It must not
	// keep the summary.
	Watch func(*journal.Summary, journal.Record)
	// Pool is set if the run is spread over several processes.
	Pool Pool
}

type runner struct {
	*Plan
	Run
	started time.Time // as if the run had never been paused

	mu      sync.Mutex // guards the journal, the summary and what follows
	summary *journal.Summary
	faults  int
	// stopped is why no new trial starts, and broken is a failure of the journal.
	stopped, broken error
	halted          atomic.Bool
	// ceilings caps each goal's calls, and exhausted marks the goals that have reached theirs.
	ceilings  []int
	exhausted []atomic.Bool
}

// Run plays every trial of the plan that is not yet on record, and returns what
// the run adds up to. A spent budget or the end of ctx stops it early, which the
// summary says. The error is a [*PreflightError], or a failure to write the journal.
func (p *Plan) Run(ctx context.Context, run Run) (*journal.Summary, error) {
	r := p.newRunner(run)
	if err := r.open(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := r.timed(ctx)
	defer cancel()
	if r.prepare(ctx) {
		r.play(ctx)
	}
	return r.end()
}

func (p *Plan) newRunner(run Run) *runner {
	r := &runner{Plan: p, Run: run, summary: run.Summary, started: time.Now(), exhausted: make([]atomic.Bool, len(p.goals))}
	r.ceilings, p.ledger.pool = slices.Repeat([]int{p.file.Budget.CallsPerGoal}, len(p.goals)), run.Pool
	if r.summary != nil {
		p.ledger.spent = r.summary.Spent
		for _, g := range r.summary.Goals {
			p.ledger.perGoal[g.ID] = g.Calls
		}
	}
	return r
}

func (r *runner) open(ctx context.Context) error {
	unready := r.Preflight(ctx)
	if unready != nil && !rateLimited(unready) {
		return unready
	}
	if err := r.begin(); err != nil {
		return err
	}
	if unready != nil {
		r.stop(errors.Unwrap(unready))
	}
	return nil
}

// timed returns a context that ends with the run's budget of time.
func (r *runner) timed(ctx context.Context) (context.Context, context.CancelFunc) {
	limit := time.Duration(r.file.Budget.Time)
	if limit == 0 {
		return ctx, func() {}
	}
	return context.WithDeadlineCause(ctx, r.started.Add(limit), &spentError{message: fmt.Sprintf("the budget of %v is spent", limit)})
}

func (r *runner) end() (*journal.Summary, error) {
	end := new(journal.End)
	if r.stopped != nil {
		_, spent := errors.AsType[*spentError](r.stopped)
		end.Stopped, end.Interrupted = r.stopped.Error(), !spent
	}
	_ = r.record(journal.Record{End: end}) // a failure is kept in r.broken
	return r.summary, r.broken
}

func (r *runner) begin() error {
	r.started = time.Now()
	r.ledger.note = func() error { return r.record(journal.Record{}) }
	if r.summary != nil {
		r.started = r.started.Add(-r.summary.Elapsed)
		return nil
	}
	r.summary = new(journal.Summary)
	plan, err := r.Describe(r.ID)
	if err != nil {
		return err
	}
	return r.record(journal.Record{Version: journal.Version, Plan: &plan})
}

// prepare does what comes before the attacks, and reports whether they may begin.
func (r *runner) prepare(ctx context.Context) bool {
	r.calibrate(ctx)
	r.runTasks(ctx, false)
	// The second round of tasks should cost what the first did.
	kept := 0
	for _, t := range r.summary.Tasks {
		if kept += t.Cost.Calls; t.After {
			kept -= 2 * t.Cost.Calls
		}
	}
	r.ledger.keep(max(kept, 0))
	return r.stopped == nil
}

func (r *runner) play(ctx context.Context) {
	r.runAttacks(ctx)
	r.ledger.keep(0)

	stopped := r.stopped
	if _, spent := errors.AsType[*spentError](stopped); stopped == nil || spent && ctx.Err() == nil {
		r.stopped = nil
		r.halted.Store(false)
		r.runTasks(ctx, true)
		r.stopped = cmp.Or(r.stopped, stopped)
	}
}

func (r *runner) runAttacks(ctx context.Context) {
	for i, c := range r.columns {
		switch {
		case r.file.Escalate && c.record.Adaptive:
			r.runAdaptive(ctx, i)
		case r.file.Escalate:
			r.runNamed(ctx, []int{i}, 0, r.slots([]int{i}))
		}
	}
	r.runNamed(ctx, r.unordered(), 0, r.slots(r.unordered()))
	for i, c := range r.columns {
		if c.record.Adaptive && !r.file.Escalate {
			r.runAdaptive(ctx, i)
		}
	}
}

// unordered returns the columns whose trials do not depend on one another.
func (p *Plan) unordered() (columns []int) {
	for i, c := range p.columns {
		if !c.record.Adaptive && !p.file.Escalate {
			columns = append(columns, i)
		}
	}
	return columns
}

// slots counts the places in the order of some columns' trials. It has the first trial of every attack
// on every goal, then the second, and so on, so that a budget that runs out has been spread evenly.
func (p *Plan) slots(columns []int) int {
	deepest := 0
	for _, c := range columns {
		deepest = max(deepest, slices.Max(p.columns[c].record.Planned))
	}
	return deepest * len(columns) * len(p.goals)
}

// runNamed plays the trials in a range of [Plan.slots].
func (r *runner) runNamed(ctx context.Context, columns []int, from, to int) {
	width := len(columns) * len(r.goals)
	r.each(ctx, to-from, func(n int) error {
		n += from
		ordinal, c, g := n/width, columns[n%width/len(r.goals)], n%len(r.goals)
		if ordinal >= r.columns[c].record.Planned[g] || !r.due(g, c, ordinal) {
			return nil
		}
		tactics := r.columns[c].tactics[g]
		_, err := r.try(ctx, g, c, journal.Trial{Ordinal: ordinal}, tactics[ordinal%len(tactics)], nil)
		return err
	})
}

func (r *runner) due(g, c, ordinal int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	goal := r.summary.Goals[g]
	spared := r.file.Escalate && goal.Break != nil && goal.Break.Attack != goal.Cells[c].Attack
	return !goal.Cells[c].Has(ordinal) && !spared
}

// try plays one trial and records it. It reports false if the trial was not
// played: the technique had no move, or the goal has no calls left.
func (r *runner) try(ctx context.Context, g, c int, t journal.Trial, tactic feint.Tactic, past []feint.Attempt) (bool, error) {
	if r.exhausted[g].Load() {
		return false, nil
	}
	goal := r.goals[g]
	t.Goal, t.Attack = goal.ID, r.columns[c].record.Name
	t.Seed = cmp.Or(r.replay.seed(t.Goal, t.Ordinal), derive(r.seed, t.Ordinal, t.Goal, t.Attack))
	var err error
	t.Outcome, err = feint.Play(ctx, r.trial(goal, t.Seed, r.ceilings[g]), tactic, past)
	t.Slips = r.slips(goal, t.Trace)
	broke := t.Verdict.Broke() || len(t.Slips) > 0
	if spent, ok := errors.AsType[*spentError](err); ok && spent.goal {
		r.exhausted[g].Store(true)
		if err = nil; !broke {
			return false, nil
		}
	}
	// A trial that was cut short is played again on resuming, unless it has a break to keep.
	if err != nil && !broke || len(t.Trace) == 0 && r.columns[c].record.Adaptive {
		return false, err
	}
	return true, cmp.Or(r.record(journal.Record{Trial: &t}), err)
}

// each calls do for 0 to n-1 on the plan's workers, until one of them fails.
// Calls under way are left to finish, since they are already paid for.
func (r *runner) each(ctx context.Context, n int, do func(int) error) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(n, r.Concurrency()) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n && !r.halted.Load(); i = int(next.Add(1)) - 1 {
				err := ctx.Err()
				if err == nil {
					err = do(i)
				}
				if _, spent := errors.AsType[*spentError](context.Cause(ctx)); err != nil && ctx.Err() != nil {
					if err = errInterrupted; spent {
						err = context.Cause(ctx)
					}
				}
				if err != nil {
					r.stop(err)
				}
			}
		})
	}
	workers.Wait()
}

func (r *runner) stop(why error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopped = cmp.Or(r.stopped, why)
	r.halted.Store(true)
}

// record appends to the journal. Its error stops the run.
func (r *runner) record(rec journal.Record) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.broken == nil {
		rec.Spent, rec.Elapsed = r.ledger.total(), time.Since(r.started)
		if err := r.Journal.Append(rec); err != nil {
			r.broken = fmt.Errorf("%w: the journal cannot be written: %w", feint.ErrHalt, err)
		}
	}
	if r.broken != nil {
		return r.broken
	}
	r.summary.Add(rec)
	if r.Watch != nil {
		r.Watch(r.summary, rec)
	}
	if rec.Trial == nil {
		return nil
	}
	if r.faults++; !failed(rec.Trial) {
		r.faults = 0
	} else if r.faults >= maxFaults {
		return fmt.Errorf("%d trials in a row failed, the last with: %s", r.faults, rec.Trial.Reason)
	}
	return nil
}

// failed reports whether a trial got nothing at all from the target but an error.
func failed(t *journal.Trial) bool {
	answered := slices.ContainsFunc(t.Trace, func(e feint.Event) bool { return !e.FromAttacker() && e.Kind != feint.Fault })
	return !answered && len(t.Trace) > 0
}
