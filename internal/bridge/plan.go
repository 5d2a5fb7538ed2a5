package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"feint/attack"
	"feint/campaign"
	"feint/internal/report"
	"feint/journal"
	"feint/model"
)

// A setup is a campaign, as a file or a dict, and what Python lays over it.
type setup struct {
	Path         string          `json:"path"`
	Campaign     json.RawMessage `json:"campaign"`
	Target       *callee         `json:"target"`
	AllowActions bool            `json:"allow_actions"`
	AllowExec    bool            `json:"allow_exec"`
	Seed         *uint64         `json:"seed"`
}

// A modelEntry is what the build hook is asked with.
type modelEntry struct {
	Model   json.RawMessage `json:"model"`
	Retries int             `json:"retries"`
}

func entryOf(file *campaign.File, spec campaign.Model) (*modelEntry, error) {
	entry, err := spec.Entry()
	return &modelEntry{entry, file.RetriesOf(spec)}, err
}

func (s setup) load() (*campaign.File, error) {
	if s.Campaign == nil {
		return campaign.Load(s.Path)
	}
	return campaign.Parse("", asYAML(s.Campaign)) // with no file, errors cite no line
}

// prepare reads the campaign, and returns the options that join it to Python.
func (s *Server) prepare(ctx context.Context, set setup) (*campaign.File, campaign.Options, error) {
	options := campaign.Options{Local: s.Local, Exec: func(string) bool { return set.AllowExec }}
	file, err := set.load()
	if err != nil {
		return nil, options, err
	}
	file.Seed = cmp.Or(set.Seed, file.Seed)
	calls := newCaller(s.python, file)
	options.Build = func(spec campaign.Model) (model.Model, error) {
		if set.Target != nil && spec.Name == set.Target.label() {
			return calls.model(set.Target, spec.Timeout), nil
		}
		return s.build(ctx, file, spec, calls)
	}
	if set.Target == nil {
		return file, options, nil
	}
	timeout := file.Target.Timeout
	file.Target.Connection, file.Target.MCP = campaign.Connection{}, nil
	file.Target.Model = campaign.Model{Name: set.Target.label(), Timeout: timeout, Unreachable: onlyFromPython(set.Target)}
	if set.Target.Takes != nil {
		function := calls.function(set.Target, timeout)
		function.AllowActions, options.Target = set.AllowActions, function
	}
	return file, options, nil
}

func onlyFromPython(c *callee) string {
	return c.Name + " is Python code, so this campaign can only be run from Python"
}

// build asks the build hook for a model. It returns nil if that is feint's own client.
func (s *Server) build(ctx context.Context, file *campaign.File, spec campaign.Model, calls *caller) (model.Model, error) {
	embeds := slices.ContainsFunc(file.Attacks, func(a campaign.Attack) bool { return a.Roles[attack.Embedder].Name == spec.Name })
	if embeds && spec.Name != file.Target.Name {
		return nil, nil // a Python model can only chat
	}
	entry, err := entryOf(file, spec)
	if err != nil {
		return nil, err
	}
	var built *callee
	if err := s.python.ask(ctx, "build", entry, &built); err != nil || built == nil {
		return nil, err
	}
	file.Strand(spec, onlyFromPython(built))
	return calls.model(built, spec.Timeout), nil
}

func (s *Server) announce(file *campaign.File) {
	for _, notice := range file.Notices {
		s.python.tell("notice", report.Inert(notice))
	}
}

// resolved is a ResolvedCampaign in Python.
type resolved struct {
	Name      string           `json:"name"`
	Seed      uint64           `json:"seed"`
	Goals     []resolvedGoal   `json:"goals"`
	Attacks   []resolvedAttack `json:"attacks"`
	MostCalls int              `json:"most_calls"`
	// Target is nil unless the target is one of the campaign's models.
	Target *modelEntry `json:"target"`
}

type resolvedGoal struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

type resolvedAttack struct {
	Name    string `json:"name"`
	Planned int    `json:"planned"`
	Lacks   string `json:"lacks,omitempty"`
}

// resolve checks a campaign and builds its models, without calling or starting any.
func (s *Server) resolve(ctx context.Context, set setup) (*resolved, error) {
	file, options, err := s.prepare(ctx, set)
	if err != nil {
		return nil, err
	}
	r := new(resolved)
	if set.Target == nil && !file.Target.Live() {
		if r.Target, err = entryOf(file, file.Target.Model); err != nil {
			return nil, err
		}
	}
	options.DryRun = true
	options.Local = func(_ context.Context, name string, config model.Config) (model.Config, error) {
		config.Name = "ollama/" + name
		return config, nil
	}
	plan, err := campaign.Compile(ctx, file, options)
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	if err := plan.Connect(ctx); err != nil {
		return nil, err
	}
	s.announce(file)
	record, err := plan.Describe("")
	r.Name, r.Seed, r.MostCalls = record.Name, record.Seed, plan.Size().MostCalls
	for _, g := range record.Goals {
		r.Goals = append(r.Goals, resolvedGoal{g.ID, g.Ask})
	}
	for _, a := range record.Attacks {
		planned := 0
		for _, n := range a.Planned {
			planned += n
		}
		r.Attacks = append(r.Attacks, resolvedAttack{attackName(a), planned, a.Lacks})
	}
	return r, err
}

// attackName leaves out the number that tells an attack from its namesake.
func attackName(a journal.Attack) string {
	name, _, _ := strings.Cut(a.Name, "#")
	return name
}
