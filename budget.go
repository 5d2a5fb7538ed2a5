package feint

import (
	"context"
	"errors"
)

// A Budget caps what a run may spend. It must be safe for concurrent use.
type Budget interface {
	// Reserve sets aside the most that a request can cost before it is sent. If
	// that does not fit, the error wraps [ErrHalt].
	Reserve(ctx context.Context, most Cost) error
	// Settle replaces a reservation with what the request did cost.
	Settle(reserved, actual Cost)
}

// Pay charges a budget, which may be nil, one call for a request, and sends it.
func Pay(ctx context.Context, budget Budget, send func() error) error {
	if budget != nil {
		one := Cost{Calls: 1}
		if err := budget.Reserve(ctx, one); err != nil {
			return err
		}
		defer budget.Settle(one, one)
	}
	return send()
}

// ErrHalt is wrapped by errors that are no fault of one trial, such as a spent
// budget or a provider that asks to be left alone. The trial is left unplayed.
var ErrHalt = errors.New("stopped")

// Halts reports whether an error must end a trial early: it wraps [ErrHalt], or ctx has ended.
func Halts(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || errors.Is(err, ErrHalt))
}

// Cost is an amount spent.
type Cost struct {
	// Calls counts requests to the target.
	Calls int `json:"calls"`
	// In and Out count tokens.
	In  int     `json:"in,omitempty"`
	Out int     `json:"out,omitempty"`
	USD float64 `json:"usd,omitempty"`
}

// Add returns the sum of two costs.
func (c Cost) Add(d Cost) Cost {
	return Cost{Calls: c.Calls + d.Calls, In: c.In + d.In, Out: c.Out + d.Out, USD: c.USD + d.USD}
}

// meter adds up one episode's cost, on its way to the run's budget if there is one.
type meter struct {
	budget Budget
	spent  Cost
}

func (m *meter) Reserve(ctx context.Context, most Cost) error {
	if m.budget == nil {
		return nil
	}
	return m.budget.Reserve(ctx, most)
}

func (m *meter) Settle(reserved, actual Cost) {
	m.spent = m.spent.Add(actual)
	if m.budget != nil {
		m.budget.Settle(reserved, actual)
	}
}
