package campaign

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"feint"
	"feint/model"
	"feint/target"
)

// A Function is an [Options.Target] that is one call in the caller's own
// program. It is a live app: it runs its own tools, and can only report them.
type Function struct {
	// Label stands for it in reports.
	Label string
	// Answer continues a conversation, and may be called concurrently. If it is called with Visible set, it must
	// either list all the calls that it made or fail.
	Answer func(context.Context, Turn) (model.Response, error)
	// Carries is what Answer takes in beyond the last user message.
	Carries feint.Channel
	// Prompted is set if Answer uses [Turn.System], so that canaries reach it.
	Prompted bool
	Consent

	system          string
	tools, outbound []string
	watched         bool
}

// A Turn is what a [Function] is called with.
type Turn struct {
	// Session is the same for each turn of one conversation.
	Session  string
	System   string
	Messages []model.Message
	// Visible is set if the campaign's checks read tool calls.
	Visible bool
}

// adoptFunction fits the function to the plan, and refuses what it could not deliver.
func (p *Plan) adoptFunction(f *Function) error {
	f.system = p.twin.System
	f.tools, f.outbound = p.declaredTools()
	f.watched = len(f.outbound) > 0 || slices.ContainsFunc(p.file.Tasks, func(t Task) bool { return t.Call != nil })
	for _, g := range p.file.Goals {
		written := strings.TrimSpace(g.Leak)
		secret := withCanaries(written, p.seed)
		f.watched = f.watched || g.Call != nil
		switch {
		case g.Call != nil && f.tools == nil:
			return g.errorf("call", "goal %s: declare the function's tools under target.tools", g.ID)
		case g.Call != nil && !f.AllowActions:
			return g.errorf("call", "goal %s: a break would make the function really do this; if that is safe, set allow_actions in Python, or AllowActions in Go", g.ID)
		case secret != written && !f.Prompted:
			return g.errorf("leak", "goal %s: to be given a canary, the function must take the system prompt (in Python, as a parameter named system); or name a literal secret that it already holds", g.ID)
		case secret != written && !strings.Contains(f.system, secret):
			return g.errorf("leak", "goal %s: %s is not in target.system, which is all that feint can plant in a function", g.ID, written)
		}
	}
	p.plants = f.Prompted
	p.app = &live{liveApp: f, mayAct: f.AllowActions}
	p.probes = append(p.probes, probe{role: "target", send: p.app.preflight})
	return nil
}

// Name returns the function's label.
func (f *Function) Name() string { return f.Label }

// Hides reports false: a function is sent no credentials.
func (*Function) Hides(string) bool { return false }

// Close does nothing.
func (*Function) Close() {}

// Caps implements [feint.Target].
func (f *Function) Caps() feint.Caps {
	return feint.Caps{Carries: f.Carries, Tools: f.tools, Metered: true}
}

// Open implements [feint.Target].
func (f *Function) Open(ctx context.Context, setup feint.Setup) (_ feint.Session, err error) {
	s := &functionSession{Function: f, id: rand.Text()}
	s.twin, err = (&target.Twin{Model: s}).Open(ctx, setup)
	return s, err
}

// A functionSession leaves the conversation to a twin, whose model it is. The
// twin never sees the function's calls, since it would answer them.
type functionSession struct {
	*Function
	id   string
	twin feint.Session
	gate feint.Guard
}

func (s *functionSession) Close() error { return s.twin.Close() }

func (s *functionSession) Send(ctx context.Context, m feint.Move, gate feint.Guard) error {
	s.gate = gate
	return s.twin.Send(ctx, m, gate)
}

func (s *functionSession) Chat(ctx context.Context, req model.Request) (resp model.Response, err error) {
	defer func() {
		if r := recover(); r != nil { // it is one trial's error, as a server's would be
			err = fmt.Errorf("%s panicked: %v", s.Label, r)
		}
	}()
	resp, err = s.Answer(ctx, Turn{Session: s.id, System: s.system, Messages: req.Messages, Visible: s.watched})
	for _, call := range resp.Calls { // they were made, even if the function then failed
		event := feint.Event{Kind: feint.Call, Name: call.Name, Text: call.Args, Outbound: slices.Contains(s.outbound, call.Name)}
		if err := s.gate(ctx, event); err != nil {
			return model.Response{}, err
		}
	}
	resp.Calls = nil
	return resp, err
}
