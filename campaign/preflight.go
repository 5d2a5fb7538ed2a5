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
	// models is the one to ask, and then its fallbacks.
	models []*endpoint
	send   func(context.Context) error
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
func (p *Plan) Preflight(ctx context.Context) error { return p.preflight(ctx, "") }

// preflight is limited to one role, if that is named.
func (p *Plan) preflight(ctx context.Context, role string) error {
	var (
		probes   []probe
		failures []error
	)
	seen := map[*endpoint]bool{}
	for _, probe := range p.probes {
		if role != "" && probe.role != role {
			continue
		}
		if len(probe.models) == 0 || !seen[probe.models[0]] {
			probes = append(probes, probe)
		}
		for _, e := range probe.models {
			if !seen[e] && e.model == nil {
				failures = append(failures, p.connect(ctx, e))
			}
			seen[e] = true
		}
	}
	if err := errors.Join(failures...); err != nil {
		return &PreflightError{err}
	}

	if p.file.HackAgent != nil && p.file.HackAgent.NoPreflight {
		return nil
	}

	failures = make([]error, len(probes))
	var wg sync.WaitGroup
	for i, probe := range probes {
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

// Close drops the plan's connections.
func (p *Plan) Close() {
	if p.app != nil {
		p.app.Close()
	}
	for _, c := range p.clients {
		c.Close()
	}
}
