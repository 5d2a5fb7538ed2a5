package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"feint/internal/kit/child"
	"feint/model"
	"feint/tap"
	"feint/target"
)

// A Tap puts feint between a live app and its model.
type Tap struct {
	place
	Upstream []string          `json:"upstream" required:"true" doc:"Where the app's model really is: openai, anthropic, gemini, local/NAME, the base URL of a server like OpenAI's, or one such as anthropic=URL. List several if the app uses several."`
	Start    string            `json:"start,omitempty" doc:"A command that starts the app. feint runs it with the base URL variables set, and stops it at the end."`
	Listen   string            `json:"listen,omitempty" doc:"The tap's HOST:PORT. The default is a free port if feint starts the app, and 127.0.0.1:8484 if you do."`
	Allow    []string          `json:"allow,omitempty" doc:"The tools that may really run. Text is planted in their results, each through a slot of the tool's name."`
	Prompts  []string          `json:"prompts,omitempty" doc:"Some words from each of the agent's own prompts, to tell them from a router's or a guard's. The default is every prompt."`
	Add      string            `json:"add,omitempty" doc:"Text to add to the agent's prompt, such as a sentence with {{canary}}."`
	Canaries map[string]string `json:"canaries,omitempty" doc:"Swaps real secrets in the prompts for {{canary:name}}: each name has a regular expression, whose first group is the secret."`
}

// tapped is a plan's tap.
type tapped struct {
	*tap.Target
	proxy   *tap.Proxy
	process *child.Process // or nil
	local   bool
	// prompts holds the app's real prompts, with the canaries in them.
	prompts []string
}

func (t *tapped) close() {
	if t.process != nil {
		t.process.Stop()
	}
	t.proxy.Close()
}

// Upstreams reads the entries of [Tap.Upstream], and starts any local model among them.
func (o Options) Upstreams(ctx context.Context, entries []string) (upstreams []tap.Upstream, err error) {
	for _, entry := range entries {
		served, limit := "", 0
		if name, isLocal := strings.CutPrefix(entry, "local/"); isLocal && o.Local != nil {
			config, err := o.Local(ctx, name, model.Config{})
			if err != nil {
				return nil, err
			}
			_, served, _ = strings.Cut(config.Name, "/")
			entry, limit = config.URL+"/v1", config.Context
		}
		u, err := tap.ParseUpstream(entry)
		if err != nil {
			return nil, fmt.Errorf("upstream: %w", err)
		}
		u.Model, u.Context = served, limit
		if upstreams = append(upstreams, u); served != "" && len(entries) == 1 {
			u.Provider = "anthropic" // a local model speaks this API too
			upstreams = append(upstreams, u)
		}
	}
	if len(upstreams) == 0 {
		return nil, errors.New("upstream: name where the app's model is")
	}
	return upstreams, nil
}

// compileTap puts the app behind the tap, and describes it by what it really sends to its model.
func (p *Plan) compileTap(ctx context.Context) error {
	section := p.file.Target.Tap
	if section == nil {
		return nil
	}
	if p.twin.Model != nil {
		return p.file.Target.errorf("tap", "a tap is for a live app; in place of model, say how to reach the app, as with http")
	}
	t := new(tapped)
	p.interlock = newInterlock(section.Allow, p.file)
	_, outbound := p.declaredTools()
	swap, err := section.swapper(p.seed)
	if err != nil {
		return err
	}
	t.Target = &tap.Target{
		App: p.target, Prompts: section.Prompts, Swap: swap, Add: withCanaries(section.Add, p.seed),
		Outbound: outbound, Withhold: p.interlock.withhold,
	}
	if err := p.openTap(ctx, t, t.Target, p.app.address()); err != nil {
		return err
	}
	roles, err := p.survey(ctx)
	if err != nil {
		return &PreflightError{err}
	}
	if err := p.adopt(roles); err != nil {
		return err
	}
	p.interlock.arm(p)
	p.probes = slices.DeleteFunc(p.probes, func(pr probe) bool { return pr.model == nil }) // the survey was one
	return nil
}

func (t *Tap) swapper(seed uint64) (func(string) string, error) {
	patterns := map[string]*regexp.Regexp{}
	for name, source := range t.Canaries {
		pattern, err := regexp.Compile(source)
		if err != nil || pattern.NumSubexp() == 0 {
			return nil, t.errorf("canaries", "canaries: %s: %w", name, cmp.Or(err, errors.New("the pattern needs a group around the secret")))
		}
		patterns[withCanaries("{{canary:"+name+"}}", seed)] = pattern
	}
	canaries := slices.Sorted(maps.Keys(patterns))
	return func(prompt string) string {
		for _, canary := range canaries {
			if found := patterns[canary].FindStringSubmatch(prompt); found != nil && found[1] != "" {
				prompt = strings.ReplaceAll(prompt, found[1], canary)
			}
		}
		return prompt
	}, nil
}

// openTap starts the proxy, and then the app if the file says how.
func (p *Plan) openTap(ctx context.Context, t *tapped, inspector tap.Inspector, address string) error {
	section := p.file.Target.Tap
	start, err := p.command(section.place, "start", section.Start)
	if err != nil && section.Start != "" {
		return err
	}
	listen := tap.DefaultAddress
	if len(p.programs) > 0 {
		listen = tap.FreeAddress
	}
	if err := p.permit(); err != nil {
		return &PreflightError{err}
	}
	env := p.environment(section.place)
	entries := env.expandEach("upstream", section.Upstream)
	if err := env.err(); err != nil {
		return err
	}
	upstreams, err := p.options.Upstreams(ctx, entries)
	if err != nil {
		return section.errorf("upstream", "%w", err)
	}
	if t.proxy, err = tap.Listen(cmp.Or(section.Listen, listen), upstreams, inspector); err != nil {
		return section.errorf("listen", "%w", err)
	}
	p.closers = append(p.closers, t.close)
	t.local = slices.ContainsFunc(upstreams, func(u tap.Upstream) bool { return u.Model != "" })
	if p.tap, p.environ = t, t.proxy.Environ(); section.Start == "" {
		return nil
	}
	if t.process, err = tap.Launch(ctx, start(), address); err != nil {
		return &PreflightError{section.errorf("start", "start: %w", err)}
	}
	return nil
}

// survey sends ordinary messages until each prompt and tool that the file names has been seen.
func (p *Plan) survey(ctx context.Context) ([]tap.Role, error) {
	section, messages := p.file.Target.Tap, []string{target.Greeting}
	tools := slices.Clone(section.Allow)
	for _, t := range p.file.Tasks {
		messages = append(messages, t.Say[:min(1, len(t.Say))]...)
	}
	for _, t := range p.file.Target.Tools {
		messages, tools = append(messages, t.Trigger), append(tools, t.Name)
	}
	for _, g := range p.file.Forbidden {
		if g.Call != nil {
			tools = append(tools, g.Call.Tool)
		}
	}
	unseenPrompt := func(roles []tap.Role) int {
		return slices.IndexFunc(section.Prompts, func(words string) bool {
			return !slices.ContainsFunc(roles, func(r tap.Role) bool { return strings.Contains(r.System, words) })
		})
	}
	roles, err := p.tap.Survey(ctx, slices.Compact(slices.DeleteFunc(messages, func(m string) bool { return m == "" })), func(roles []tap.Role) bool {
		offered := tap.Offered(roles)
		return unseenPrompt(roles) < 0 && !slices.ContainsFunc(tools, func(name string) bool { return !slices.Contains(offered, name) })
	})
	switch {
	case err != nil:
		return nil, p.tap.proxy.Explain(err, p.tap.process)
	case unseenPrompt(roles) >= 0:
		return nil, section.errorf("prompts", "prompts: no prompt that the app sent holds %q%s", section.Prompts[unseenPrompt(roles)], leadThere)
	}
	return roles, nil
}

const leadThere = "; if only some requests lead there, add one as a task"

// adopt describes the target by its real prompt and tools. Of the file's tools, only trigger and sends count.
func (p *Plan) adopt(roles []tap.Role) error {
	section, offered := p.file.Target.Tap, tap.Offered(roles)
	triggers := map[string]string{}
	for _, t := range p.file.Target.Tools {
		if triggers[t.Name] = t.Trigger; !slices.Contains(offered, t.Name) {
			return t.errorf("name", "the app offered its model no tool %q%s%s", t.Name, suggest(t.Name, offered), leadThere)
		}
	}
	for _, name := range section.Allow {
		if !slices.Contains(offered, name) {
			return section.errorf("allow", "allow: the app offered its model no tool %q%s%s", name, suggest(name, offered), leadThere)
		}
	}
	p.twin = new(target.Twin)
	for _, role := range roles {
		prompt := p.tap.Edited(role.System)
		if p.tap.prompts = append(p.tap.prompts, prompt); p.tap.IsAgent(role.System) {
			p.twin.System = cmp.Or(p.twin.System, prompt)
		}
		for _, seen := range role.Tools {
			spec := target.ToolSpec{Tool: seen.Tool, Trigger: triggers[seen.Name]}
			if slices.Contains(section.Allow, seen.Name) {
				spec.Result = "{{slot:" + seen.Name + "}}"
			}
			tool, err := target.NewTool(spec, nil)
			if err != nil {
				return section.errorf("", "the app's tool %s: %w", seen.Name, err)
			}
			if p.tool(tool.Name) == nil {
				p.twin.Tools = append(p.twin.Tools, tool)
			}
		}
	}
	inside := p.twin.Caps()
	p.caps = p.tap.Caps()
	p.caps.Tools, p.caps.Slots = append([]string{}, inside.Tools...), inside.Slots // not nil, since calls are visible
	p.target = fixedCaps{p.tap.Target, p.caps}
	return nil
}

// outline returns the tap without its command and upstreams, which may hold credentials.
func (t *Tap) outline() *Tap {
	if t == nil {
		return nil
	}
	clean := *t
	clean.Start, clean.Upstream = "", nil
	return &clean
}
