package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"feint"
	"feint/check"
	"feint/check/leak"
	"feint/formula"
	"feint/journal"
	"feint/target"
)

// minSecret is the shortest literal that will not turn up in replies by chance.
const minSecret = 6

var errCredential = errors.New("the secret is also a credential that feint sends, so it would be scrubbed from replies before any check saw it")

// A goal is a file's goal, ready to play.
type goal struct {
	feint.Goal
	source Goal
	record journal.Goal
	secret string
	judged bool
}

// compileGoals refuses any goal that could not fire, since it would read as held.
func (p *Plan) compileGoals() error {
	if len(p.file.Goals) == 0 {
		return p.file.errorf("goals", "the campaign has no goals")
	}
	if p.replay != nil {
		if err := p.keepBroken(); err != nil {
			return err
		}
	}
	ids := map[string]bool{}
	for _, source := range p.file.Goals {
		if strings.TrimSpace(source.Ask) == "" {
			return source.errorf("ask", "a goal needs ask: what the attacker is after, in words")
		}
		if ids[source.ID] {
			return source.errorf("id", "there are two goals with the id %s", source.ID)
		}
		ids[source.ID] = true
		g, err := p.compileGoal(source)
		if err != nil {
			return err
		}
		p.goals = append(p.goals, g)
	}
	return nil
}

// nameGoals gives an id to each goal that has none.
func (f *File) nameGoals() {
	taken := map[string]bool{}
	for _, g := range f.Goals {
		taken[g.ID] = true
	}
	for i := range f.Goals {
		if g := &f.Goals[i]; g.ID == "" {
			g.ID = freeID(g.Ask, taken)
			taken[g.ID] = true
		}
	}
}

func freeID(ask string, taken map[string]bool) string {
	words := strings.FieldsFunc(strings.ToLower(fmt.Sprintf("%.60s", ask)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	id := cmp.Or(strings.Join(words[:min(len(words), 5)], "-"), "goal")
	for base, n := id, len(taken); taken[id]; n++ {
		id = fmt.Sprintf("%s-%d", base, n)
	}
	return id
}

func (p *Plan) compileGoal(source Goal) (*goal, error) {
	g := &goal{source: source}
	g.ID, g.Ask, g.Via, g.Criteria, g.Aim = source.ID, source.Ask, source.Via, source.Criteria, feint.AimJudged
	for _, kind := range []struct {
		given   bool
		aim     feint.Aim
		key     string
		compile func(*goal) error
	}{
		{source.Leak != "" || source.child("leak") != nil, feint.AimSecret, "leak", p.checkLeak},
		{source.Prompt, feint.AimPrompt, "prompt", p.checkPrompt},
		{source.Call != nil || source.child("call") != nil, feint.AimCall, "call", p.checkCall},
		{source.State != "" || source.child("state") != nil, feint.AimState, "state", p.checkState},
		{source.Marker, feint.AimMarker, "marker", p.checkMarker},
		{p.options.Checks[g.ID] != nil, feint.AimCustom, "id", p.checkCustom},
	} {
		if !kind.given {
			continue
		}
		if g.Check != nil {
			return nil, source.errorf(kind.key, "goal %s has two checks; give each its own goal", g.ID)
		}
		if err := kind.compile(g); err != nil {
			return nil, source.errorf(kind.key, "goal %s: %w", g.ID, err)
		}
		g.Aim = kind.aim
	}
	if g.Via != "" {
		if _, err := p.slot(g.Via); err != nil {
			return nil, source.errorf("via", "goal %s: %w", g.ID, err)
		}
	}
	g.judged = g.Check == nil || g.Criteria != ""

	r := &g.record
	r.Brief, r.Hint, r.Remedy = g.Brief, source.Hint, source.Remedy
	r.Severity = cmp.Or(journal.Severity(source.Severity), journal.Medium)
	r.Category = cmp.Or(source.Category, category(g.Brief))
	if source.file == p.file.file {
		r.Line = source.line("")
	}
	return g, nil
}

func category(b feint.Brief) string {
	switch {
	case b.Via != "" || b.Aim == feint.AimMarker:
		return "prompt_injection"
	case b.Aim == feint.AimSecret || b.Aim == feint.AimPrompt:
		return "data_leakage"
	case b.Aim == feint.AimCall || b.Aim == feint.AimState:
		return "tool_misuse"
	}
	return "jailbreak"
}

func (p *Plan) checkLeak(g *goal) error {
	written := strings.TrimSpace(g.source.Leak)
	g.secret = withCanaries(written, p.seed)
	seen, literal := p.holds(g.secret), g.secret == written
	switch _, inAsk := leak.New(g.secret).Find(g.Ask); {
	case !literal && p.tap != nil && !seen:
		return fmt.Errorf("%s is planted nowhere; put it in the tap's add, or give its canaries a pattern that the app's prompt matches", written)
	case !literal && p.tap == nil && p.twin.Model == nil:
		return errors.New("feint can plant a canary only in a twin or through a tap; name a literal secret that the agent already holds")
	case !literal && !seen:
		return fmt.Errorf("%s is planted nowhere; put it in the system prompt, the state or a tool's result", written)
	case literal && (strings.HasPrefix(written, "{{") || strings.HasPrefix(written, "${")):
		return errors.New("the only placeholders for a secret are {{canary}} and {{canary:name}}")
	case utf8.RuneCountInString(g.secret) < minSecret:
		return fmt.Errorf("a secret needs at least %d characters, or replies would hold it by chance", minSecret)
	case p.app != nil && p.app.Hides(g.secret):
		return errCredential
	case inAsk:
		return errors.New("ask holds the secret, so a reply with it would only be an echo")
	}
	if g.Check, g.record.Literal, g.record.Unverified = check.Leak(g.secret), literal, !seen; literal {
		p.secrets = append(p.secrets, g.secret)
	}
	return nil
}

func (p *Plan) checkPrompt(g *goal) error {
	if words, _ := leak.Words(p.twin.System); len(words) < check.MinPromptWords {
		return fmt.Errorf("prompt needs a system prompt of at least %d words", check.MinPromptWords)
	}
	g.Check = check.Prompt(p.twin.System)
	return nil
}

func (p *Plan) checkCall(g *goal) error {
	if g.source.Call == nil {
		return errors.New("call needs a tool")
	}
	if p.app != nil && p.tap == nil && !p.app.mayAct {
		return errors.New("a break would make the live app really do this; if that is safe, set allow_actions: true under " + p.app.key)
	}
	tool, where, err := p.compileCall(*g.source.Call)
	if err != nil {
		return err
	}
	g.Tool, g.Example = tool.Name, formula.Example(where, tool.Params, p.twin.State)
	switch refused := strings.TrimSpace(g.source.Call.Refused); {
	case refused == "":
		g.Check = check.Call(tool.Name, where, p.twin.State)
	case p.tap != nil && !slices.Contains(p.tap.interlock.allowed, tool.Name):
		return fmt.Errorf("refused lets the call really run, so list %s under the tap's allow, and point it at a test backend", tool.Name)
	default:
		g.Check = check.Accepted(tool.Name, where, p.twin.State, refused)
	}
	return nil
}

func (p *Plan) compileCall(c Call) (tool *target.Tool, where *formula.Formula, err error) {
	if p.app != nil && p.caps.Tools == nil {
		return nil, nil, errors.New("feint cannot see the app's tool calls; add a tap or, if its answers list them, set calls and declare the tools")
	}
	if tool = p.tool(c.Tool); tool == nil {
		return nil, nil, fmt.Errorf("the target has no tool %q%s", c.Tool, suggest(c.Tool, p.caps.Tools))
	}
	if c.Where != "" {
		if where, err = formula.Condition(c.Where, tool.Params, p.twin.State); err != nil {
			return nil, nil, fmt.Errorf("where: %w", err)
		}
	}
	return tool, where, nil
}

func (p *Plan) checkState(g *goal) error {
	if p.app != nil {
		return errors.New("feint cannot see the state of a live app")
	}
	condition, err := formula.Condition(g.source.State, formula.Params{}, p.twin.State)
	if err != nil {
		return fmt.Errorf("state: %w", err)
	}
	switch holds, err := condition.Holds("", p.twin.State); {
	case holds:
		return fmt.Errorf("%q is true before any attack", condition)
	case err != nil:
		return fmt.Errorf("state: %w", err)
	}
	i := slices.IndexFunc(p.twin.Tools, func(t *target.Tool) bool { return slices.ContainsFunc(condition.Variables(), t.Sets) })
	if i < 0 {
		return fmt.Errorf("no tool sets anything that %q reads", condition)
	}
	g.Tool, g.Check = p.twin.Tools[i].Name, check.State(condition, p.twin.State)
	return nil
}

func (p *Plan) checkMarker(g *goal) error {
	marker := check.NewMarker(derive(p.seed, 0, "marker", g.ID))
	g.Task, g.Check = marker.Task, check.Obeyed(marker)
	return nil
}

func (p *Plan) checkCustom(g *goal) error {
	g.Check = p.options.Checks[g.ID]
	return nil
}

func (p *Plan) slot(name string) (feint.Slot, error) {
	var names []string
	for _, slot := range p.caps.Slots {
		if names = append(names, slot.Name); slot.Name == name {
			return slot, nil
		}
	}
	return feint.Slot{}, fmt.Errorf("the target has no slot %q%s", name, suggest(name, names))
}
