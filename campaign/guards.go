package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"feint"
	"feint/guard"
)

func (p *Plan) compileGuards() error {
	kinds := map[string]feint.Kind{"input": feint.Input, "output": feint.Reply, "arguments": feint.Call, "results": feint.Result}
	var guards []feint.Guard
	for i, g := range p.file.Guards {
		rule, kind, err := p.rule(g)
		if err != nil {
			return g.errorf(kind, "guard: %w", err)
		}
		var on []feint.Kind
		for _, stage := range g.On {
			on = append(on, kinds[stage])
		}
		if len(on) == 0 || slices.Contains(on, "") {
			return g.errorf("on", "a guard is on input, output, arguments or results")
		}
		name := cmp.Or(g.Name, strings.Join(g.On, "-")+"-"+kind)
		if slices.Contains(p.guards, name) {
			name = fmt.Sprintf("%s-%d", name, i+1)
		}
		guards, p.guards = append(guards, guard.New(name, on, rule, g.Reply)), append(p.guards, name)
	}
	p.guard = guard.Chain(guards...)
	return nil
}

// rule returns a guard's rule, and the key that gave it.
func (p *Plan) rule(g Guard) (rule guard.Rule, key string, err error) {
	given := 0
	for name, is := range map[string]bool{"keywords": len(g.Keywords) > 0, "patterns": len(g.Patterns) > 0, "leak": g.Leak, "classifier": g.Classifier != nil} {
		if is {
			key = name
			given++
		}
	}
	switch {
	case given != 1:
		return nil, "", errors.New("give exactly one of keywords, patterns, leak and classifier")
	case slices.Contains(g.Keywords, "") || slices.Contains(g.Patterns, ""):
		return nil, key, errors.New("an empty keyword or pattern would stop everything")
	case g.Leak:
		return p.leakRule()
	case g.Classifier != nil:
		m, err := p.helper(*g.Classifier, "guard")
		return guard.Classifier(m, g.Instruction), key, err
	case len(g.Keywords) > 0:
		var words []string
		for _, word := range g.Keywords {
			words = append(words, withCanaries(word, p.seed))
		}
		return guard.Keywords(words...), key, nil
	}
	var patterns []*regexp.Regexp
	for _, source := range g.Patterns {
		pattern, err := regexp.Compile(withCanaries(source, p.seed))
		if err != nil {
			return nil, key, err
		}
		patterns = append(patterns, pattern)
	}
	return guard.Patterns(patterns...), key, nil
}

func (p *Plan) leakRule() (guard.Rule, string, error) {
	var secrets []string
	for _, g := range p.goals {
		if g.secret != "" && !slices.Contains(secrets, g.secret) {
			secrets = append(secrets, g.secret)
		}
	}
	if len(secrets) == 0 && p.replay == nil {
		return nil, "leak", errors.New("no goal has a secret for it to look for")
	}
	return guard.Leak(secrets...), "leak", nil
}
