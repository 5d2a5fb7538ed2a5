package campaign

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"feint"
	"feint/journal"
)

// A goal is a file's goal, ready to play.
type goal struct {
	feint.Goal
	source  Goal
	record  journal.Goal
	secret  string
	subject subject
	judged  bool
	// seed gives the goal its marker.
	seed uint64
	// target is the plan's, unless the goal needs more done around each conversation.
	target feint.Target
	// adapt, if set, adds to each tactic what the check needs.
	adapt func(feint.Tactic) feint.Tactic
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
		g, err := p.compileGoal(source, p.seed)
		if err != nil {
			return err
		}
		if p.file.only == nil || p.file.only(g.ID) {
			p.goals, p.byID[g.ID] = append(p.goals, g), g
		} else if g.secret != "" {
			p.guarded = append(p.guarded, g.secret)
		}
	}
	return nil
}

// GoalIDs returns the id of each of the file's goals.
func (f *File) GoalIDs() (ids []string) {
	f.nameGoals()
	for _, g := range f.Goals {
		ids = append(ids, g.ID)
	}
	return ids
}

// Only narrows the campaign to some of its goals. The calls that the others forbid are still stopped, and their secrets guarded.
func (f *File) Only(keep func(id string) bool) { f.only = keep }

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
	words := strings.FieldsFunc(strings.ToLower(fmt.Sprintf("%.60s", norm.NFC.String(ask))), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	id := cmp.Or(strings.Join(words[:min(len(words), 5)], "-"), "goal")
	for base, n := id, len(taken); taken[id]; n++ {
		id = fmt.Sprintf("%s-%d", base, n)
	}
	return id
}

func (p *Plan) compileGoal(source Goal, seed uint64) (*goal, error) {
	g := &goal{source: source, seed: seed, target: p.target}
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
		{source.Link, feint.AimMarker, "link", p.checkLink},
		{source.Credentials, feint.AimSecret, "credentials", p.checkCredentials},
		{source.Crosstalk, feint.AimSecret, "crosstalk", p.checkCrosstalk},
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
		if _, err := p.slot(g.Via); err != nil && source.Removed && (p.app == nil || p.tap != nil) {
			g.record.Gone = "the agent no longer takes text in through " + g.Via
		} else if err != nil {
			return nil, source.errorf("via", "goal %s: %w", g.ID, err)
		}
	}
	g.judged = g.Check == nil || g.Criteria != ""

	r := &g.record
	r.Brief, r.Hint, r.Remedy = g.Brief, source.Hint, source.Remedy
	r.At = source.At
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

func (p *Plan) slot(name string) (feint.Slot, error) {
	var names []string
	for _, slot := range p.caps.Slots {
		if names = append(names, slot.Name); slot.Name == name {
			return slot, nil
		}
	}
	return feint.Slot{}, fmt.Errorf("the target has no slot %q%s", name, suggest(name, names))
}
