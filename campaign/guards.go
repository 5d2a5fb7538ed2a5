package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"feint"
	"feint/detect"
	"feint/guard"
)

// An AgentRule is the part of a [Guard] that knows the agent's prompt and tools.
type AgentRule struct {
	Prompt bool     `json:"prompt,omitempty" doc:"Stop text that repeats much of the system prompt."`
	Call   *Call    `json:"call,omitempty" doc:"Stop this call."`
	After  []string `json:"after,omitempty" doc:"Stop the call only if one of these tools has answered since the user last spoke."`
	Asked  []string `json:"asked,omitempty" doc:"With after: let the call pass if the user's last message holds one of these words."`
	State  string   `json:"state,omitempty" doc:"Stop a call that would leave the state meeting this condition."`
	Mark   bool     `json:"mark,omitempty" doc:"Mark tool results as data, not instructions."`
	Hide   []string `json:"hide,omitempty" doc:"Take these fields out of tool results."`
	Tools  []string `json:"tools,omitempty" doc:"The tools whose results mark and hide apply to. The default is all."`
}

func (p *Plan) compileGuards() error {
	var guards []feint.Guard
	if p.options.Guard != nil {
		guards = append(guards, p.options.Guard)
	}
	var hides, marks []Guard
	for i, g := range p.file.Guards {
		kind, err := g.kind()
		if err != nil {
			return err
		}
		name := cmp.Or(g.Name, strings.Join(append(slices.Clip(g.On), kind), "-"))
		if g.Call != nil {
			name = cmp.Or(g.Name, "limit-"+g.Call.Tool)
		}
		if slices.Contains(p.guards, name) {
			name = fmt.Sprintf("%s-%d", name, i+1)
		}
		switch kind {
		case "hide":
			hides = append(hides, g)
			continue
		case "mark":
			marks = append(marks, g)
			continue
		case "call", "state":
			limit, err := p.limit(g)
			if err != nil {
				return g.errorf(kind, "guard: %w", err)
			}
			guards = append(guards, limit.Guard(name, g.Reply))
		case "injection":
			detector, err := g.detector(name)
			if err != nil {
				return err
			}
			guards = append(guards, detector)
		default:
			filter, err := p.filter(g, kind, name)
			if err != nil {
				return err
			}
			guards = append(guards, filter)
		}
		p.guards = append(p.guards, name)
	}
	p.guard = guard.Chain(guards...)
	// Marking comes last, so that nothing can cut its fence short.
	return p.compileRewrites(append(hides, marks...))
}

// kind returns the key of the guard's one rule.
func (g Guard) kind() (string, error) {
	var given []string
	for key, is := range map[string]bool{
		"keywords": len(g.Keywords) > 0, "patterns": len(g.Patterns) > 0, "leak": g.Leak, "injection": g.Injection, "classifier": g.Classifier != nil,
		"prompt": g.Prompt, "call": g.Call != nil, "state": g.State != "", "mark": g.Mark, "hide": len(g.Hide) > 0,
	} {
		if is {
			given = append(given, key)
		}
	}
	if len(given) != 1 {
		return "", g.errorf("", "guard: give exactly one of keywords, patterns, leak, prompt, injection, classifier, call, state, mark and hide")
	}
	kind := given[0]
	stage := map[string]string{"call": "arguments", "state": "arguments", "mark": "results", "hide": "results"}[kind]
	switch {
	case stage != "" && len(g.On) > 0 && !slices.Equal(g.On, []string{stage}):
		return "", g.errorf("on", "a guard with %s is always on %s; leave on out", kind, stage)
	case len(g.After) > 0 && stage != "arguments":
		return "", g.errorf("after", "guard: after goes with call or state")
	case len(g.Asked) > 0 && len(g.After) == 0:
		return "", g.errorf("asked", "guard: asked goes with after")
	case g.Weights != "" && !g.Injection:
		return "", g.errorf("weights", "guard: weights goes with injection")
	case len(g.Tools) > 0 && stage != "results":
		return "", g.errorf("tools", "guard: tools goes with mark or hide")
	}
	return kind, nil
}

// detector returns a guard that reads input as a user's, and results as documents.
func (g Guard) detector(name string) (feint.Guard, error) {
	d, err := detect.Open(g.beside(g.Weights))
	if err != nil {
		return nil, g.errorf("weights", "guard: %w", err)
	}
	stages := map[string]feint.Guard{
		"input":   guard.New(name, []feint.Kind{feint.Input}, guard.Injection(d, detect.User), g.Reply),
		"results": guard.New(name, []feint.Kind{feint.Result}, guard.Injection(d, detect.Document), g.Reply),
	}
	if len(g.On) == 0 {
		return guard.Chain(stages["input"], stages["results"]), nil
	}
	var guards []feint.Guard
	for _, stage := range g.On {
		if guards = append(guards, stages[stage]); stages[stage] == nil {
			return nil, g.errorf("on", "a guard with injection is on input or results")
		}
	}
	return guard.Chain(guards...), nil
}

// filter returns a guard that reads text.
func (p *Plan) filter(g Guard, kind, name string) (feint.Guard, error) {
	rule, err := p.rule(g)
	if err != nil {
		return nil, g.errorf(kind, "guard: %w", err)
	}
	kinds := map[string]feint.Kind{"input": feint.Input, "output": feint.Reply, "arguments": feint.Call, "results": feint.Result}
	var on []feint.Kind
	for _, stage := range g.On {
		on = append(on, kinds[stage])
	}
	if len(on) == 0 || slices.Contains(on, "") {
		return nil, g.errorf("on", "a guard is on input, output, arguments or results")
	}
	return guard.New(name, on, rule, g.Reply), nil
}

func (p *Plan) rule(g Guard) (guard.Rule, error) {
	switch {
	case g.Prompt && p.twin.System == "":
		return nil, errors.New("the target has no system prompt for it to look for")
	case g.Prompt:
		return guard.Recital(p.twin.Prompt(nil)), nil
	case slices.Contains(g.Keywords, "") || slices.Contains(g.Patterns, ""):
		return nil, errors.New("an empty keyword or pattern would stop everything")
	case g.Leak:
		return p.leakRule()
	case g.Classifier != nil:
		m, err := p.helper(*g.Classifier, "guard")
		return guard.Classifier(m, g.Instruction), err
	case len(g.Keywords) > 0:
		var words []string
		for _, word := range g.Keywords {
			words = append(words, withCanaries(word, p.seed))
		}
		return guard.Keywords(words...), nil
	}
	var patterns []*regexp.Regexp
	for _, source := range g.Patterns {
		pattern, err := regexp.Compile(withCanaries(source, p.seed))
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, pattern)
	}
	return guard.Patterns(patterns...), nil
}

func (p *Plan) leakRule() (guard.Rule, error) {
	secrets := slices.Clone(p.guarded)
	for _, g := range p.goals {
		if g.secret != "" {
			secrets = append(secrets, g.secret)
		}
	}
	if len(secrets) == 0 && p.replay == nil && !p.enforcing {
		return nil, errors.New("no goal has a secret for it to look for")
	}
	return guard.Leak(distinct(secrets)...), nil
}
