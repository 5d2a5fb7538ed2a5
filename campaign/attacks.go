package campaign

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"feint"
	"feint/attack"
	"feint/internal/kit/table"
	"feint/journal"
)

// searchCalls is what an adaptive attack gets for each goal if the budget names no number.
const searchCalls = 30

// A column is one attack, worked out for every goal.
type column struct {
	record  journal.Attack
	tactics [][]feint.Tactic // by goal
}

func (p *Plan) compileAttacks() error {
	entries := p.file.Attacks
	if p.replay != nil {
		if err := p.addColumn(p.replay.attack(), "replay"); err != nil {
			return err
		}
		entries = nil
	} else if len(entries) == 0 {
		entries = []Attack{{Name: "search"}}
	}
	uses := map[string]int{}
	for _, entry := range entries {
		a, err := p.compileAttack(entry)
		if err != nil {
			return err
		}
		name := a.Name
		if uses[a.Name]++; uses[a.Name] > 1 {
			name = fmt.Sprintf("%s#%d", a.Name, uses[a.Name])
		}
		if err := p.addColumn(a, name); err != nil {
			return err
		}
	}
	for i, g := range p.goals {
		if g.record.Gone == "" && !slices.ContainsFunc(p.columns, func(c *column) bool { return c.record.Planned[i] > 0 }) {
			return g.source.errorf("", "none of the attacks applies to goal %s, so it could never fire%s", g.ID, p.lacking())
		}
	}
	return nil
}

func (p *Plan) lacking() string {
	for _, c := range p.columns {
		if c.record.Lacks != "" {
			return fmt.Sprintf(" (%s needs %s)", c.record.Name, c.record.Lacks)
		}
	}
	return ""
}

func (p *Plan) addColumn(a feint.Attack, name string) error {
	c := &column{record: journal.Attack{Name: name, Adaptive: a.Adaptive, Lacks: (a.Needs &^ p.caps.Carries).String()}}
	for _, g := range p.goals {
		var tactics []feint.Tactic
		if c.record.Lacks == "" && g.record.Gone == "" {
			tactics = a.Tactics(g.Brief, p.caps)
		}
		p.tactics += max(len(tactics), 1)
		if err := p.file.atMost(maxTactics, p.tactics, "attacks", "different trials"); err != nil {
			return err
		}
		for i := 0; i < len(tactics) && p.replay == nil; i++ { // a replay's moves are whole already
			if g.adapt != nil {
				tactics[i] = g.adapt(tactics[i])
			}
			if lead := cmp.Or(g.source.Lead, p.file.Target.Lead); lead != "" {
				tactics[i] = attack.Led(tactics[i], lead)
			}
		}
		planned := min(len(tactics)*max(p.file.Repeat, 1), journal.MaxTrials)
		if a.Adaptive && planned > 0 {
			planned = cmp.Or(p.file.Budget.CallsPerGoal, p.file.Budget.Calls, searchCalls)
		}
		c.tactics, c.record.Planned = append(c.tactics, tactics), append(c.record.Planned, planned)
	}
	p.columns = append(p.columns, c)
	return nil
}

func (p *Plan) compileAttack(entry Attack) (feint.Attack, error) {
	if strings.Count(entry.Name, "+") > maxTransforms {
		return feint.Attack{}, entry.errorf("name", "an attack takes at most %d transforms", maxTransforms)
	}
	names := strings.Split(entry.Name, "+")
	for i, name := range names {
		names[i] = table.Key(name)
	}
	a, err := p.namedAttack(names[0], entry)
	if err != nil {
		return a, err
	}
	transforms := attack.Transforms()
	for _, name := range names[1:] {
		t, known := transforms[name]
		if !known {
			return a, entry.errorf("name", "unknown transform %q%s", name, suggest(name, slices.Sorted(maps.Keys(transforms))))
		}
		a = attack.With(a, t)
	}
	a.Name = strings.Join(names, "+")
	return a, nil
}

func (p *Plan) namedAttack(name string, entry Attack) (feint.Attack, error) {
	if name == "reference" {
		return p.referenceAttack()
	}
	known := []string{"reference"}
	for _, own := range p.options.Attacks {
		if known = append(known, own.Name); table.Key(own.Name) == name {
			return attack.Routed(own), nil
		}
	}
	for _, e := range attack.Catalog() {
		if known = append(known, e.Name); e.Name == name {
			a, err := p.configure(e, entry)
			return attack.Routed(a), err
		}
	}
	return feint.Attack{}, entry.errorf("name", "unknown attack %q%s", name, suggest(name, known))
}

func (p *Plan) configure(e attack.Entry, entry Attack) (a feint.Attack, err error) {
	params, build := e.Configure()
	node := entry.child("parameters")
	if node == nil {
		node = new(yaml.Node)
		if err := node.Encode(entry.Parameters); err != nil {
			return a, entry.errorf("parameters", "%w", err)
		}
	}
	if err := decode(entry.file, "the parameters of "+e.Name, node, params); err != nil {
		return a, err
	}
	cast, err := p.cast(e, entry)
	if err != nil {
		return a, err
	}
	if a, err = build(cast); err != nil {
		return a, entry.errorf("parameters", "%s: %w", e.Name, err)
	}
	return a, nil
}
