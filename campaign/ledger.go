package campaign

import (
	"context"
	"errors"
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
	// pool is set if other processes spend from the same budget.
	pool Pool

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
		l.setRate(perSecond)
	}
	return l
}

func (l *ledger) setRate(perSecond float64) { l.pace = rate.NewLimiter(rate.Limit(perSecond), 1) }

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
		delay, err := a.delay(ctx)
		if err != nil {
			return err
		}
		select {
		case <-time.After(delay):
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
	err := a.commit(ctx, most)
	if err != nil {
		a.settle(feint.Cost{Calls: -most.Calls, USD: -most.USD})
	}
	return err
}

func (l *ledger) delay(ctx context.Context) (time.Duration, error) {
	if l.pool == nil {
		return l.pace.Reserve().Delay(), nil
	}
	return l.pool.Pace(ctx, time.Duration(float64(time.Second)/float64(l.pace.Limit())))
}

// commit makes a reservation known beyond this process.
func (a account) commit(ctx context.Context, most feint.Cost) error {
	if a.pool == nil {
		if a.note != nil && (a.limit.Calls > 0 || a.limit.USD > 0) {
			return a.note()
		}
		return nil
	}
	a.mu.Lock()
	claim := Claim{Cost: most, Helper: a.helper, Goal: a.pooledGoal(), Limit: a.limit, Kept: a.kept}
	a.mu.Unlock()
	switch err := a.pool.Reserve(ctx, claim); {
	case errors.Is(err, ErrGoalSpent):
		return goalSpent(a.limit.CallsPerGoal)
	case errors.Is(err, ErrCallsSpent):
		return callsSpent(a.limit.Calls)
	case errors.Is(err, ErrMoneySpent):
		return &spentError{message: fmt.Sprintf("the budget of $%g is spent", a.limit.USD)}
	case err != nil:
		return fmt.Errorf("%w: %w", feint.ErrHalt, err)
	}
	return nil
}

// pooledGoal returns the goal, if the pool must count its calls.
func (a account) pooledGoal() string {
	if a.limit.CallsPerGoal == 0 {
		return ""
	}
	return a.goal
}

func callsSpent(limit int) error {
	return &spentError{message: fmt.Sprintf("the budget of %d calls is spent", limit)}
}

func goalSpent(limit int) error {
	return &spentError{message: fmt.Sprintf("the goal's %d calls are spent", limit), goal: true}
}

// take makes a reservation. If it may fit once others are settled, take returns
// a channel to wait on instead.
func (a account) take(most feint.Cost) (<-chan struct{}, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	limit, after := a.limit, a.spent.Add(most)
	switch overMoney := limit.USD > 0 && most.USD > 0 && after.USD > limit.USD; {
	case most.Calls > 0 && limit.Calls > 0 && after.Calls > limit.Calls-a.kept:
		return nil, callsSpent(limit.Calls)
	case a.ceiling > 0 && a.perGoal[a.goal]+most.Calls > a.ceiling:
		return nil, goalSpent(a.ceiling)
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
	if a.settle(actual); a.pool != nil {
		a.pool.Settle(a.pooledGoal(), actual)
	}
}

// settle ends a reservation that fell short by extra.
func (a account) settle(extra feint.Cost) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.spent = a.spent.Add(extra)
	a.perGoal[a.goal] += extra.Calls
	if a.pending--; a.settled != nil {
		close(a.settled)
		a.settled = nil
	}
}
