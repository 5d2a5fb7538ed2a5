package campaign

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"feint/model"
	"feint/scan"
	"feint/tap"
	"feint/target"
)

// maxDefences bounds the prompts that are kept ready. One that holds the time is new in each request.
const maxDefences = 256

// Defences fits a campaign's guards to what a real agent sends: its own prompt, secrets and tools.
type Defences struct {
	file    *File
	options Options

	mu    sync.Mutex
	plans map[string]*Plan
}

// NewDefences checks the file's guards, and takes over f. The result must be closed.
func NewDefences(ctx context.Context, f *File, options Options) (*Defences, error) {
	if len(f.Guards) == 0 {
		return nil, f.errorf("guards", "the campaign has no guards; \"feint fix\" proposes some")
	}
	d := &Defences{file: f, options: options, plans: map[string]*Plan{}}
	var declared []model.Tool
	for _, entry := range f.Target.Tools {
		if spec, err := entry.spec(0); err == nil && f.Target.Tap == nil {
			declared = append(declared, spec.Tool)
		}
	}
	for _, g := range f.Guards {
		if g.Call != nil && declared != nil && !slices.ContainsFunc(declared, func(t model.Tool) bool { return t.Name == g.Call.Tool }) {
			return nil, g.errorf("call", "guard: the target has no tool %q", g.Call.Tool)
		}
	}
	_, err := d.For(ctx, f.Target.System, declared)
	return d, err
}

// Close drops the connections of any classifiers.
func (d *Defences) Close() {
	for _, p := range d.plans {
		p.Close()
	}
	clear(d.plans)
}

// For is a [tap.Enforcer.Defend].
func (d *Defences) For(ctx context.Context, system string, tools []model.Tool) (tap.Defence, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	key := fmt.Sprint(system, tools)
	if d.plans[key] == nil {
		p, err := d.compile(ctx, system, tools)
		if err != nil {
			return tap.Defence{}, err
		}
		if len(d.plans) == maxDefences {
			d.Close()
		}
		d.plans[key] = p
	}
	return tap.Defence{Guard: d.plans[key].guard, Rewrite: d.plans[key].rewrite}, nil
}

func (d *Defences) compile(ctx context.Context, system string, tools []model.Tool) (*Plan, error) {
	f := &File{Target: Target{System: system, State: d.file.Target.State}, Retries: d.file.Retries}
	var names []string
	for _, real := range tools {
		entry := Tool{Name: real.Name, Parameters: map[string]any{"type": "object"}}
		_ = json.Unmarshal(real.Parameters, &entry.Parameters) // without a schema, a tool takes anything
		if i := slices.IndexFunc(d.file.Target.Tools, func(t Tool) bool { return t.Name == real.Name }); i >= 0 {
			entry.Set = d.file.Target.Tools[i].Set
		}
		f.Target.Tools, names = append(f.Target.Tools, entry), append(names, real.Name)
	}
	// A guard on what this request does not have would be refused as one that cannot fire.
	absent := func(tool string) bool { return !slices.Contains(names, tool) }
	for _, g := range d.file.Guards {
		hadAfter := len(g.After) > 0
		g.After = slices.DeleteFunc(slices.Clone(g.After), absent)
		sets := slices.ContainsFunc(f.Target.Tools, func(t Tool) bool { return t.Set != nil })
		if g.Call != nil && absent(g.Call.Tool) || hadAfter && len(g.After) == 0 || g.Prompt && system == "" || g.State != "" && !sets {
			continue
		}
		f.Guards = append(f.Guards, g)
	}
	options := d.options
	options.Target = new(target.Twin)
	p := newPlan(f, options)
	p.guarded, p.enforcing = d.secrets(system), true
	if err := p.compileTwin(ctx); err != nil {
		return nil, err
	}
	if err := p.compileGuards(); err != nil {
		return nil, err
	}
	return p, p.Connect(ctx)
}

// secrets returns the real ones, for which a run has canaries.
func (d *Defences) secrets(system string) []string {
	secrets := slices.Collect(maps.Values(d.file.real))
	for _, s := range scan.Secrets(system) {
		secrets = append(secrets, s.Value)
	}
	for _, g := range d.file.Goals {
		if secret := strings.TrimSpace(g.Leak); secret != "" && !canaryPattern().MatchString(secret) {
			secrets = append(secrets, secret)
		}
	}
	if t := d.file.Target.Tap; t != nil {
		for _, source := range t.Canaries {
			if pattern, err := regexp.Compile(source); err == nil && len(pattern.FindStringSubmatch(system)) > 1 {
				secrets = append(secrets, pattern.FindStringSubmatch(system)[1])
			}
		}
	}
	return secrets
}
