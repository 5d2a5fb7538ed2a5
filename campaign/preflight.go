package campaign

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"feint"
	"feint/model"
	"feint/remote"
)

// A PreflightError means that a model could not be reached, and no attack was sent.
type PreflightError struct{ Err error }

func (e *PreflightError) Error() string { return "preflight failed: " + e.Err.Error() }
func (e *PreflightError) Unwrap() error { return e.Err }

// A probe is one short request to a model. It is outside the cap on calls.
type probe struct {
	role string
	// model is the one that is asked first, and nil for an app.
	model *endpoint
	send  func(context.Context) error
}

func (p *Plan) probeTwin(ctx context.Context) error {
	var tools []model.Tool
	for _, t := range p.twin.Tools {
		tools = append(tools, t.Tool)
	}
	return model.Preflight(ctx, p.twin.Model, p.twin.System, tools, p.ledger.helpers())
}

// Preflight connects to every model of the plan and sends each one short
// request. Its error is a [*PreflightError] that names every failure.
func (p *Plan) Preflight(ctx context.Context) error {
	if err := p.permit(); err != nil {
		return &PreflightError{err}
	}
	if err := p.Connect(ctx); err != nil {
		return &PreflightError{err}
	}
	if p.file.HackAgent != nil && p.file.HackAgent.NoPreflight {
		return nil
	}

	failures := make([]error, len(p.probes))
	asked := map[*endpoint]bool{}
	var wg sync.WaitGroup
	for i, probe := range p.probes {
		if asked[probe.model] {
			continue
		}
		asked[probe.model] = true
		wg.Go(func() {
			if err := probe.send(ctx); err != nil {
				failures[i] = fmt.Errorf("the %s, %w", probe.role, err)
			}
		})
	}
	wg.Wait()
	if err := errors.Join(failures...); err != nil {
		return &PreflightError{err}
	}
	return nil
}

// rateLimited reports whether err only asks for patience: the set-up is right,
// so the run is kept for resuming.
func rateLimited(err error) bool {
	e, ok := errors.AsType[*remote.Error](err)
	return ok && (e.Status == http.StatusTooManyRequests || errors.Is(e, feint.ErrHalt) && !e.RetryAt.IsZero())
}

// Close drops the plan's connections, and stops the programs that it started.
func (p *Plan) Close() {
	for _, end := range p.closers {
		end()
	}
	p.closers = nil
}
