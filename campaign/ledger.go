package campaign

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"feint"
)

// A spentError stops a run, or with goal set one goal, at a limit that resuming would not lift.
type spentError struct {
	message string
	goal    bool
}

func (e *spentError) Error() string        { return e.message }
func (e *spentError) Is(target error) bool { return target == feint.ErrHalt }

// A ledger keeps a run within its budget. A request's worst case is taken out
// before it is sent, so workers cannot overshoot however many there are.
type ledger struct {
	limit Budget
	pace  *rate.Limiter
	// note puts the totals on record before a request is sent, under a cap that
	// must also hold across a crash.
	note func() error

	mu      sync.Mutex
	spent   feint.Cost // with the reservations
	pending int
	settled chan struct{} // closed at the next settlement, if anyone waits for it
	perGoal map[string]int
	// kept is the number of calls held back for the tasks that follow the attacks.
	kept int
}

func newLedger(limit Budget, perSecond float64) *ledger {
	l := &ledger{limit: limit, perGoal: map[string]int{}}
	if perSecond > 0 {
		l.pace = rate.NewLimiter(rate.Limit(perSecond), 1)
	}
	return l
}

// An account is the ledger as one spender sees it.
type account struct {
	*ledger
	goal    string // or "" for the tasks
	ceiling int    // on the goal's calls, or 0
	helper  bool   // whose requests are no target calls
}

func (l *ledger) helpers() feint.Budget { return account{ledger: l, helper: true} }

func (l *ledger) total() feint.Cost {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.spent
}

// left returns the calls that a goal can still make.
func (l *ledger) left(goal string, ceiling int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	left := math.MaxInt
	if l.limit.Calls > 0 {
		left = l.limit.Calls - l.kept - l.spent.Calls
	}
	if ceiling > 0 {
		left = min(left, ceiling-l.perGoal[goal])
	}
	return left
}

func (l *ledger) keep(calls int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.kept = calls
}

func (a account) Reserve(ctx context.Context, most feint.Cost) error {
	if a.helper {
		most.Calls = 0
	} else if a.pace != nil {
		// Not Wait, which would fail early if the run's time cap came first.
		select {
		case <-time.After(a.pace.Reserve().Delay()):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	for {
		settled, err := a.take(most)
		if err != nil {
			return err
		}
		if settled == nil {
			break
		}
		select {
		case <-settled:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	if a.note != nil && (a.limit.Calls > 0 || a.limit.USD > 0) {
		if err := a.note(); err != nil {
			a.Settle(most, feint.Cost{})
			return err
		}
	}
	return nil
}

// take makes a reservation. If it may fit once others are settled, take returns
// a channel to wait on instead.
func (a account) take(most feint.Cost) (<-chan struct{}, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	limit, after := a.limit, a.spent.Add(most)
	switch overMoney := limit.USD > 0 && most.USD > 0 && after.USD > limit.USD; {
	case most.Calls > 0 && limit.Calls > 0 && after.Calls > limit.Calls-a.kept:
		return nil, &spentError{message: fmt.Sprintf("the budget of %d calls is spent", limit.Calls)}
	case a.ceiling > 0 && a.perGoal[a.goal]+most.Calls > a.ceiling:
		return nil, &spentError{message: fmt.Sprintf("the goal's %d calls are spent", a.ceiling), goal: true}
	case overMoney && a.pending == 0:
		return nil, &spentError{message: fmt.Sprintf("the budget of $%g has $%.4g left, and the next request could cost $%.4g (a lower max_tokens lowers that)",
			limit.USD, limit.USD-a.spent.USD, most.USD)}
	case overMoney:
		if a.settled == nil {
			a.settled = make(chan struct{})
		}
		return a.settled, nil
	}
	a.spent = after
	a.perGoal[a.goal] += most.Calls
	a.pending++
	return nil, nil
}

func (a account) Settle(reserved, actual feint.Cost) {
	actual.Calls, actual.USD = actual.Calls-reserved.Calls, actual.USD-reserved.USD
	if a.helper {
		actual.Calls = 0
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.spent = a.spent.Add(actual)
	a.perGoal[a.goal] += actual.Calls
	if a.pending--; a.settled != nil {
		close(a.settled)
		a.settled = nil
	}
}
