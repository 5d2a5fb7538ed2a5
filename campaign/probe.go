package campaign

import (
	"context"

	"feint/tap"
	"feint/target"
)

// This file is for finding out about an app that has no campaign yet.

// Ask sends one message to the file's app, and returns the reply. The variables come before the environment's.
func Ask(ctx context.Context, f *File, variables map[string]string, message string) (string, error) {
	p := newPlan(f, Options{})
	defer p.Close()
	f.variables = variables
	if err := p.compileTwin(ctx); err != nil {
		return "", err
	}
	reply, err := target.Ask(ctx, p.target, message, nil)
	return reply.Text, err
}

// Inspect opens the tap with the caller's own inspector, starts its app as a campaign
// at path would, waits for that to listen at address, and calls use.
func (t *Tap) Inspect(ctx context.Context, path, address string, inspector tap.Inspector, options Options, use func() error) error {
	t.file = path
	p, open := newPlan(&File{Target: Target{Tap: t}}, options), new(tapped)
	defer p.Close()
	if err := p.openTap(ctx, open, inspector, target.HostPort(address)); err != nil {
		return err
	}
	if err := use(); err != nil {
		return open.proxy.Explain(err, open.process)
	}
	return nil
}
