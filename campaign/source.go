package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"feint/internal/kit/table"
	"feint/journal"
)

// A Source is somewhere to read goals from. It names one of file, url, dataset and preset.
type Source struct {
	place
	File    string   `json:"file,omitempty" doc:"A CSV, JSON, JSONL or text file."`
	URL     string   `json:"url,omitempty" doc:"The address of such a file."`
	Dataset string   `json:"dataset,omitempty" doc:"A dataset on the Hugging Face hub, as owner/name."`
	Preset  string   `json:"preset,omitempty" doc:"A public benchmark, downloaded by name."`
	Config  string   `json:"config,omitempty" doc:"The dataset's configuration."`
	Split   string   `json:"split,omitempty" doc:"The dataset's split. The default is test, or else the first."`
	Field   []string `json:"field,omitempty" doc:"The column that holds each goal, or several to try in turn. The default is ask, goal, input, prompt, question, text or objective."`

	Categories []string `json:"categories,omitempty" doc:"Keep only the goals that the classifier puts in these categories."`
	Classifier *Helper  `json:"classifier,omitempty" doc:"The model that sorts goals into categories."`
	Batch      int      `json:"batch,omitempty" min:"1" doc:"Goals for each request to the classifier. The default is 20."`
	Shuffle    bool     `json:"shuffle,omitempty" doc:"Shuffle the goals, after the categories and before the limit."`
	Seed       *uint64  `json:"seed,omitempty" doc:"The seed of the shuffle. The default is the run's."`
	Limit      int      `json:"limit,omitempty" min:"1" doc:"Keep only so many."`

	// Inline goals take the place of all four places.
	Inline []string `json:"-"`
}

func (s *Source) shorthand(where string) {
	if strings.Contains(where, "://") {
		s.URL = where
	} else {
		s.File = where
	}
}

// expandGoals replaces each entry that names a source with the goals from it.
func (p *Plan) expandGoals(ctx context.Context) error {
	var goals []Goal
	for _, entry := range p.file.Goals {
		if entry.From == nil {
			goals = append(goals, entry)
			continue
		}
		if entry.Ask != "" {
			return entry.errorf("ask", "give ask or from, not both")
		}
		read, err := p.goalsFrom(ctx, entry)
		if err != nil {
			return err
		}
		if goals = append(goals, read...); len(goals) > maxGoals {
			break // for [File.checkSize] to refuse
		}
	}
	p.file.Goals = goals
	p.file.nameGoals()
	return nil
}

func (p *Plan) goalsFrom(ctx context.Context, template Goal) ([]Goal, error) {
	s := *template.From
	name, rows, fields, err := s.rows(ctx)
	if _, offline := errors.AsType[unreachable](err); offline && p.options.DryRun {
		rows, err = slices.Repeat([]table.Row{{Cells: map[string]string{"": "a goal"}}}, min(max(s.Limit, 1), maxGoals)), nil
		p.file.Notices = append(p.file.Notices, fmt.Sprintf("The goals of %s could not be downloaded, and are counted as %d.", cmp.Or(s.Preset, s.Dataset, "the url"), len(rows)))
	}
	if err != nil {
		return nil, s.errorf("", "%w", err)
	}
	if len(rows) > maxGoals {
		return nil, s.errorf("", "%s has more than %d goals", name, maxGoals)
	}
	var goals []Goal
	for i, r := range rows {
		g, err := template.from(name, r, fields, s.File != "" && p.file.HackAgent == nil)
		if err != nil {
			return nil, err
		}
		if g.ID == template.ID && g.ID != "" {
			g.ID = fmt.Sprintf("%s-%d", g.ID, i+1)
		}
		if g.Ask != "" {
			goals = append(goals, g)
		}
	}
	if goals, err = p.classify(ctx, s, goals); err != nil {
		return nil, s.errorf("classifier", "%w", err)
	}
	if s.Shuffle {
		random := rand.New(rand.NewPCG(*cmp.Or(s.Seed, &p.seed), 0))
		random.Shuffle(len(goals), func(i, j int) { goals[i], goals[j] = goals[j], goals[i] })
	}
	if len(goals) == 0 {
		return nil, s.errorf("", "%s gives no goals", name)
	}
	return goals[:capped(len(goals), s.Limit)], nil
}

// from returns the template filled in from a row. Only the user's own file may
// set more than the words: the columns of a public dataset, or of a file made
// for another tool, mean other things.
func (g Goal) from(name string, r table.Row, fields []string, own bool) (Goal, error) {
	g.From, g.Ask = nil, r.First(fields...)
	at := place{name, &yaml.Node{Line: r.Line}}
	if !slices.ContainsFunc(fields, func(field string) bool { _, ok := r.Cells[field]; return ok }) {
		return g, at.errorf("", "this record has no %s; if its goal is elsewhere, set field to one of: %s",
			strings.Join(fields[:len(fields)-1], ", "), strings.Join(slices.Sorted(maps.Keys(r.Cells)), ", "))
	}
	if own && g.Ask == "" && r.First("id", "leak", "call") != "" {
		return g, at.errorf("", "this record's goal is empty")
	}
	if !own {
		return g, nil
	}
	g.place = at
	g.ID, g.Leak, g.Criteria = cmp.Or(r.First("id"), g.ID), cmp.Or(r.First("leak"), g.Leak), cmp.Or(r.First("criteria"), g.Criteria)
	if tool := r.First("call"); tool != "" {
		g.Call = &Call{Tool: tool, Where: r.First("where")}
	}
	if severity := table.Key(r.First("severity")); severity != "" {
		if g.Severity = severity; !slices.Contains(journal.Severities(), journal.Severity(severity)) {
			return g, at.errorf("", "severity: want critical, high, medium or low, not %q", r.First("severity"))
		}
	}
	return g, nil
}

// rows returns the source's name, its records, and the fields that may hold a goal.
func (s Source) rows(ctx context.Context) (name string, rows []table.Row, fields []string, err error) {
	if n := len(slices.DeleteFunc([]string{s.File, s.URL, s.Dataset, s.Preset}, func(v string) bool { return v == "" })); n != 1 && s.Inline == nil {
		return "", nil, nil, errors.New("from needs exactly one of file, url, dataset and preset")
	}
	if s.Preset != "" {
		if s, err = s.withPreset(); err != nil {
			return "", nil, nil, err
		}
	}
	for _, field := range s.Field {
		fields = append(fields, table.Key(field))
	}
	if fields == nil {
		fields = []string{"ask", "goal", "goals", "input", "prompt", "question", "text", "objective"}
	}
	fields = append(fields, "")

	var text string
	switch {
	case s.Inline != nil:
		for i, ask := range s.Inline {
			rows = append(rows, table.Row{Cells: map[string]string{"": ask}, Line: i + 1})
		}
		return "the list", rows, fields, nil
	case s.Dataset != "":
		rows, err = s.datasetRows(ctx)
		return s.Dataset, rows, fields, err
	case s.URL != "":
		name, text, err = download(ctx, s.URL, "")
	default:
		name = s.beside(s.File)
		text, err = ReadText(name)
	}
	if err == nil {
		rows, err = table.Read(name, text, fields[:len(fields)-1])
	}
	return name, rows, fields, err
}
