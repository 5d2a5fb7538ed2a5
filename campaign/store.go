package campaign

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"feint/journal"
)

// withheld stands in a journal for a credential that was written in the file.
const withheld = "[withheld]"

// stored is [journal.Plan.Campaign].
type stored struct {
	File   *File   `json:"file"`
	Replay *replay `json:"replay,omitempty"`
}

// store returns the campaign for the journal, without credentials.
func (p *Plan) store() (json.RawMessage, error) {
	whole, err := json.Marshal(stored{p.file, p.replay})
	if err != nil {
		return nil, err
	}
	var clean stored
	if err := json.Unmarshal(whole, &clean); err != nil {
		return nil, err
	}
	clean.File.eachModel((*Model).withhold)
	t := &clean.File.Target
	t.Connection, t.Tap, t.MCP = t.outline(), t.Tap.outline(), t.MCP.outline()
	return json.Marshal(clean)
}

// withhold removes whatever in the URL and the headers may be a credential.
// References to variables are not, and stay.
func (m *Model) withhold() {
	for name, value := range m.Headers {
		if !onlyVariable(value) {
			m.Headers[name] = withheld
		}
	}
	if u, err := url.Parse(m.URL); !onlyVariable(m.URL) && (err != nil || u.User != nil || u.RawQuery != "") {
		m.URL = withheld
	}
	if m.App != nil {
		m.App, m.URL = new(m.App.outline()), withheld
	}
}

// onlyVariable reports whether text is one ${NAME}, after at most a word such as Bearer.
func onlyVariable(text string) bool {
	const longestScheme = 10
	if scheme, rest, found := strings.Cut(text, " "); found && len(scheme) <= longestScheme && strings.TrimFunc(scheme, unicode.IsLetter) == "" {
		text = rest
	}
	return variableName(text) != ""
}

func (m *Model) incomplete() bool {
	return m.URL == withheld || slices.Contains(slices.Collect(maps.Values(m.Headers)), withheld)
}

// eachModel visits every model of the file.
func (f *File) eachModel(visit func(*Model)) {
	helper := func(h *Helper) {
		if h == nil {
			return
		}
		visit(&h.Model)
		for i := range h.Fallback {
			visit(&h.Fallback[i])
		}
	}
	visit(&f.Target.Model)
	helper(f.Attacker)
	for i := range f.Judges {
		helper(&f.Judges[i].Helper)
	}
	for _, g := range f.Guards {
		helper(g.Classifier)
	}
	for _, a := range f.Attacks {
		for _, role := range slices.Sorted(maps.Keys(a.Roles)) {
			h := a.Roles[role]
			helper(&h)
			a.Roles[role] = h
		}
	}
}

// unpack returns the campaign as a run's journal has it, without any
// credentials that its file spelled out.
func unpack(plan journal.Plan) (stored, error) {
	var s stored
	if err := json.Unmarshal(plan.Campaign, &s); err != nil || s.File == nil {
		return s, errors.Join(errors.New("the run's plan is damaged"), err)
	}
	return s, nil
}

// Resume returns the plan that a run started with, whatever has happened to its
// file since. Only credentials are read from the file again.
func Resume(ctx context.Context, plan journal.Plan, options Options) (*Plan, error) {
	s, err := unpack(plan)
	if err != nil {
		return nil, err
	}
	s.File.eachModel(func(m *Model) {
		if err == nil && m.incomplete() {
			err = m.restore(plan.Path)
		}
	})
	if t := &s.File.Target; err == nil && (t.Live() || t.Tap != nil || t.MCP != nil) {
		err = t.restoreApp(plan.Path)
	}
	if err != nil {
		return nil, err
	}
	p, err := compile(ctx, s.File, options, s.Replay)
	if err != nil {
		return nil, err
	}
	if !slices.EqualFunc(p.columns, plan.Attacks, func(c *column, a journal.Attack) bool {
		return c.record.Name == a.Name && slices.Equal(c.record.Planned, a.Planned)
	}) {
		p.Close()
		return nil, errors.New("the run was started by a feint whose attacks differ from this one's; start a new run")
	}
	return p, nil
}

// restore takes the withheld parts from the model in today's file that is otherwise the same.
func (m *Model) restore(path string) error {
	today, err := Load(path)
	if err != nil {
		return fmt.Errorf("the journal keeps no credentials, so the url and headers of %s must come from the campaign file: %w", m.Name, err)
	}
	today.eachModel(func(candidate *Model) {
		redacted := Model{URL: candidate.URL, Headers: maps.Clone(candidate.Headers), App: candidate.App}
		if redacted.withhold(); candidate.Name == m.Name && redacted.URL == m.URL && maps.Equal(redacted.Headers, m.Headers) {
			m.URL, m.Headers, m.App = candidate.URL, candidate.Headers, candidate.App
		}
	})
	if m.incomplete() {
		return fmt.Errorf("%s no longer has the model %s with the same url and header names, and the journal keeps no credentials; undo that change or start a new run", path, m.Name)
	}
	return nil
}
