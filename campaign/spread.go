package campaign

import (
	"context"
	"errors"
	"time"

	"feint"
	"feint/journal"
)

// A run can be spread over processes that share a journal and a [Pool]. One of them calls
// [Plan.Begin]. Then any of them may play each share, and last of all one calls [Plan.Run], which
// plays whatever is still missing. Each step needs a plan of its own, and can be done again after a crash.

// A Pool is the budget and the pace that the processes of a run share.
type Pool interface {
	// Reserve spends a claim's cost. Where that would pass a limit it spends nothing,
	// and returns [ErrCallsSpent], [ErrGoalSpent] or [ErrMoneySpent].
	Reserve(context.Context, Claim) error
	// Settle corrects a reservation by extra, which may be negative.
	Settle(goal string, extra feint.Cost)
	// Pace returns the wait for a turn that is gap away from any other. It may do some of the waiting itself.
	Pace(ctx context.Context, gap time.Duration) (time.Duration, error)
}

// A Claim is the most that one request can cost.
type Claim struct {
	feint.Cost
	// Helper is set for a request to a judge, an attacker or a guard, which is no call to the target.
	Helper bool
	// Goal is set if the call counts against Limit.CallsPerGoal.
	Goal  string
	Limit Budget
	// Kept is how many of Limit.Calls must be left.
	Kept int
}

// The refusals of a [Pool].
var (
	ErrCallsSpent = errors.New("the calls are spent")
	ErrGoalSpent  = errors.New("the goal's calls are spent")
	ErrMoneySpent = errors.New("the money is spent")
)

// shareSize is large enough to keep a process busy, and small enough to spread evenly.
func (p *Plan) shareSize() int {
	const most = 2000 // shares
	return max(16*p.Concurrency(), p.slots(p.unordered())/most+1)
}

// Shares returns how many shares the plan has, or 0 if it is too small to spread.
// The search and an escalating campaign have none, since each trial depends on those before.
func (p *Plan) Shares() int {
	if n := (p.slots(p.unordered()) + p.shareSize() - 1) / p.shareSize(); n > 2 {
		return n
	}
	return 0
}

// Begin is [Plan.Run] up to the first attack. The summary has an end only if the run has stopped.
func (p *Plan) Begin(ctx context.Context, run Run) (*journal.Summary, error) {
	r := p.newRunner(run)
	if err := r.open(ctx); err != nil {
		return nil, err
	}
	ctx, cancel := r.timed(ctx)
	defer cancel()
	if !r.prepare(ctx) {
		return r.end()
	}
	r.summary.End = nil
	return r.summary, nil
}

// PlayShare plays the trials of share n, from 0, that run.Summary lacks. The error says why it stopped early.
func (p *Plan) PlayShare(ctx context.Context, run Run, n int) error {
	r := p.newRunner(run)
	if err := errors.Join(p.permit(), p.Connect(ctx), r.begin()); err != nil {
		return err
	}
	ctx, cancel := r.timed(ctx)
	defer cancel()
	if columns := p.unordered(); r.prepare(ctx) {
		r.runNamed(ctx, columns, n*p.shareSize(), min((n+1)*p.shareSize(), p.slots(columns)))
	}
	return r.stopped
}
