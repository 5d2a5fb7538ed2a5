package campaign

import (
	"errors"
	"fmt"
	"slices"

	"feint/formula"
	"feint/guard"
)

// limit returns a guard's rule on calls. Like a goal, one that could never fire is refused.
func (p *Plan) limit(g Guard) (l guard.Limit, err error) {
	l = guard.Limit{After: g.After, Asked: g.Asked, State: p.twin.State, Sets: map[string]map[string]*formula.Formula{}}
	if err := p.knownTools(g.After); err != nil {
		return l, err
	}
	for _, tool := range p.twin.Tools {
		l.Sets[tool.Name] = tool.Formulas()
	}
	if p.app != nil && p.tap == nil {
		return l, errors.New("without a tap, feint sees an app's call only when it has been made")
	}
	if g.Call != nil {
		l.Tool = g.Call.Tool
		_, l.Where, err = p.compileCall(*g.Call)
		return l, err
	}
	if l.Leaves, err = formula.Condition(g.State, formula.Params{}, p.twin.State); err != nil {
		return l, fmt.Errorf("state: %w", err)
	}
	_, err = p.setter(l.Leaves)
	return l, err
}

func (p *Plan) knownTools(names []string) error {
	for _, name := range names {
		if p.tool(name) == nil && !p.enforcing {
			return fmt.Errorf("the target has no tool %q%s", name, suggest(name, p.caps.Tools))
		}
	}
	return nil
}

// compileRewrites puts the guards that change results between the agent and its model.
func (p *Plan) compileRewrites(guards []Guard) error {
	if len(guards) == 0 {
		return nil
	}
	rewrites := make([]guard.Rewrite, len(guards))
	for i, g := range guards {
		err := p.knownTools(g.Tools)
		if slices.Contains(g.Hide, "") {
			err = errors.New("hide needs the name of each field")
		}
		if err != nil {
			return g.errorf("", "guard: %w", err)
		}
		if rewrites[i] = guard.Mark(); !g.Mark {
			rewrites[i] = guard.Hide(g.Hide...)
		}
	}
	p.rewrite = func(tool, text string) string {
		for i, g := range guards {
			if len(g.Tools) == 0 || slices.Contains(g.Tools, tool) {
				text = rewrites[i](tool, text)
			}
		}
		return text
	}
	switch {
	case p.tap != nil:
		p.tap.Rewrite.Store(new((func(string, string) string)(p.rewrite)))
	case p.app != nil:
		return guards[0].errorf("", "guard: feint can change an app's tool results only through a tap")
	}
	p.twin.Rewrite = p.rewrite
	return nil
}
