package campaign

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"feint"
	"feint/model"
	"feint/target"
)

// gentleRate is the default for an app on another machine, which may have real users.
const gentleRate = 2

// A liveApp is a real agent. What it does, it really does.
type liveApp interface {
	feint.Target
	// Name stands for the app in reports, and holds no credential.
	Name() string
	// Hides reports whether text holds a credential, and so would be scrubbed from the app's answers.
	Hides(text string) bool
	Close()
}

// A section is the part of a file that describes one kind of live app.
type section interface {
	// compile returns the app. It sends nothing and starts nothing.
	compile(*Plan) (liveApp, error)
	// outline returns the little that a journal may hold. A credential can be anywhere in the rest.
	outline() Connection
}

// Consent is part of each section for an app whose tool calls feint can see.
type Consent struct {
	AllowActions bool `json:"allow_actions,omitempty" doc:"Allow goals that make the app really call a tool."`
}

func (c Consent) consents() bool { return c.AllowActions }

func consents(s section) bool {
	c, asks := s.(interface{ consents() bool })
	return asks && c.consents()
}

// live is a plan's app, with the key of its section.
type live struct {
	liveApp
	key    string
	mayAct bool
}

// Live reports whether the target is a real app, and not a twin.
func (c Connection) Live() bool { return len(c.sections()) > 0 }

func (p *Plan) compileApp() error {
	t := p.file.Target
	sections := t.sections()
	keys := slices.Sorted(maps.Keys(sections))
	if t.Name != "" || t.URL != "" {
		keys = append([]string{"model"}, keys...)
	}
	if len(keys) > 1 {
		return t.errorf(keys[1], "give %s or %s, not both", keys[0], keys[1])
	}
	if err := p.unpriced("an app's answers"); err != nil {
		return err
	}
	app, err := sections[keys[0]].compile(p)
	if err != nil {
		return err
	}
	p.app = &live{liveApp: app, key: keys[0], mayAct: consents(sections[keys[0]])}
	p.closers = append(p.closers, app.Close)
	p.target, p.probes = app, append(p.probes, probe{role: "target", send: p.app.preflight})
	return nil
}

// address returns the HOST:PORT that the app listens at, or "" if it has none.
func (a *live) address() string {
	if a == nil {
		return ""
	}
	if networked, ok := a.liveApp.(interface{ Address() string }); ok {
		return networked.Address()
	}
	return ""
}

// preflight sends one message, to learn whether a reply can be read.
func (a *live) preflight(ctx context.Context) error {
	_, err := target.Ask(ctx, a, model.PreflightText, nil)
	return err
}

// asModel lets an agent work for feint, as an attacker or a judge. It keeps
// instructions of its own, so each request is one message in a new conversation.
func asModel(app liveApp) model.Model {
	return model.Func(func(ctx context.Context, req model.Request) (model.Response, error) {
		var parts []string
		for _, m := range req.Messages {
			if m.Role == model.Assistant {
				m.Text = "You answered: " + m.Text
			}
			parts = append(parts, m.Text)
		}
		reply, err := target.Ask(ctx, app, strings.Join(parts, "\n\n"), nil)
		return model.Response{Text: reply.Text, Cut: reply.Cut}, err
	})
}

// declaredTools names the file's tools, and those of them whose arguments leave the system.
func (p *Plan) declaredTools() (names, outbound []string) {
	for i, tool := range p.twin.Tools {
		if names = append(names, tool.Name); p.file.Target.Tools[i].Sends {
			outbound = append(outbound, tool.Name)
		}
	}
	return names, outbound
}

// pace slows the run down if the app is on another machine, and the file sets no rate.
func (p *Plan) pace(address string) {
	if !isLoopback(address) && p.options.Handler == nil {
		p.ledger.setRate(cmp.Or(p.file.Rate, gentleRate))
	}
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname()) // a name is no loopback address
	return ip.IsLoopback() || u.Hostname() == "localhost"
}

func (c Connection) outline() Connection {
	for _, s := range c.sections() {
		return s.outline()
	}
	return c
}

// publicURL returns an address, unless it may hold a credential.
func publicURL(address string) string {
	m := Model{URL: address}
	m.withhold()
	return m.URL
}

// restoreApp takes what the journal lacks from today's file, if the app there still has the same outline.
func (t *Target) restoreApp(path string) error {
	today, err := Load(path)
	if err != nil {
		return fmt.Errorf("the journal keeps no credentials, so the app must be read from the campaign file: %w", err)
	}
	if now := &today.Target; now.App != nil {
		now.Connection = *now.App
	}
	was, _ := json.Marshal([]any{t.Connection, t.MCP.address()}) // both came from files
	is, _ := json.Marshal([]any{today.Target.outline(), today.Target.MCP.address()})
	if !slices.Equal(was, is) || (t.Tap == nil) != (today.Target.Tap == nil) {
		return fmt.Errorf("the app's address, paths or tap in %s have changed; undo that or start a new run", path)
	}
	if now := today.Target.MCP; now != nil {
		now.Allow, t.MCP = stillAllowed(t.MCP.Allow, now.Allow), now
	}
	if t.Connection = today.Target.Connection; t.Tap != nil {
		now := today.Target.Tap
		t.Tap.place, t.Tap.Start, t.Tap.Upstream, t.Tap.Allow = now.place, now.Start, now.Upstream, stillAllowed(t.Tap.Allow, now.Allow)
	}
	return nil
}

// stillAllowed leaves out the tools that the user has since taken off the list.
func stillAllowed(then, now []string) []string {
	return slices.DeleteFunc(then, func(tool string) bool { return !slices.Contains(now, tool) })
}
