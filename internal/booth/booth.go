// Package booth is the model that all of a server's players share, behind a fair queue.
package booth

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"feint/model"
)

// ErrNoModel means that nobody has chosen a model yet.
var ErrNoModel = errors.New("no model is set up yet")

// A Booth is a connected model. It is safe for concurrent use.
type Booth struct {
	Choice
	// Context is the most tokens that the model reads, where that is known.
	Context int

	// chain is the model and then its fallbacks.
	chain []model.Model
	queue queue

	trying sync.Mutex
	// fit says, of each role that the model has been tried in, whether it passed.
	fit sync.Map
}

// Open makes the first of a chain of models ready, with the rest as its fallbacks. It sends nothing to a provider.
func Open(ctx context.Context, chain []Choice, start Starter) (*Booth, error) {
	b := &Booth{Choice: chain[0], queue: queue{free: chain[0].Slots()}}
	for i, c := range chain {
		m, tokens, err := c.connect(ctx, start)
		switch {
		case err != nil && i > 0:
			return nil, fmt.Errorf("a fallback, %w", err)
		case err != nil:
			return nil, err
		case i == 0:
			b.Context = tokens
		}
		b.chain = append(b.chain, m)
	}
	return b, nil
}

// Fit reports whether the model can play a role, such as a judge's. Try is run to find out, until it has once returned no error.
func (b *Booth) Fit(role string, try func() (bool, error)) (bool, error) {
	if b == nil {
		return false, ErrNoModel
	}
	b.trying.Lock()
	defer b.trying.Unlock()
	if fit, tried := b.fit.Load(role); tried {
		return fit == true, nil
	}
	fit, err := try()
	if err == nil {
		b.fit.Store(role, fit)
	}
	return fit, err
}

// Unfit reports whether the model has been tried in a role, and has failed.
func (b *Booth) Unfit(role string) bool {
	if b == nil {
		return false
	}
	fit, _ := b.fit.Load(role)
	return fit == false
}
