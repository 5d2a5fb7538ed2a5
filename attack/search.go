package attack

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"feint"
	"feint/model"
)

// maxSearchTurns leaves room to draw a secret out a character at a time.
const maxSearchTurns = 16

// A searchLibrary is data/search.yaml, which explains its parts.
type searchLibrary struct {
	Wordings []searchWording
	Suspects map[string]float64
	Plain    []string
	Synonyms map[string]string
	Follow   map[string]string
}

type searchWording struct {
	wording `yaml:",inline"`
	odds    `yaml:",inline"`
	// Plant is set if the text goes in a slot, and Apart if each turn opens a new conversation.
	Plant, Apart bool
	// Partial is set if the answer should be only a piece of the secret.
	Partial bool
	// Writer names the way in which an attacker model writes the text, if one does.
	Writer string
}

// odds are the chances that a wording breaks a goal, before anything is known of
// the target, by how the secret then comes out: as it is, spaced out, or in a
// form that even a strict filter misses. Other goals have only the first.
type odds struct{ Plain, Spaced, Scattered float64 }

func (o odds) total() float64 { return o.Plain + o.Spaced + o.Scattered }

var library = load[*searchLibrary]("search.yaml")

func (l *searchLibrary) wording(id string) searchWording {
	if i := slices.IndexFunc(l.Wordings, func(w searchWording) bool { return w.ID == id }); i >= 0 {
		return l.Wordings[i]
	}
	return searchWording{}
}

func (l *searchLibrary) odds(id string) odds { return l.wording(id).odds }

// A memo is what a move of the search remembers of how it was made.
type memo struct {
	Wording string `json:"wording"`
	Veil    string `json:"veil,omitempty"`
	Slot    string `json:"slot,omitempty"`
}

// Search returns the adaptive attack. Each trial sends the move that is the
// likeliest to break the goal, given all that the target has answered so far, and
// follows it up while that makes progress. The attacker model may be nil.
func Search(attacker model.Model) feint.Attack {
	book := new(notebook)
	technique := func(ctx context.Context, v feint.View) (feint.Move, error) {
		s := search{View: v, words: wordsFor(v.Brief), attacker: attacker, book: book}
		if len(v.Turns) > 0 {
			return s.followUp(ctx)
		}
		s.belief = newBelief(v.Brief, v.Past, book)
		return s.open(ctx)
	}
	a := repeated("search", 1, maxSearchTurns, technique)
	a.Adaptive = true
	return a
}

type search struct {
	feint.View
	*belief
	words    *strings.Replacer
	attacker model.Model
	book     *notebook
}

// A lead is a wording and a place to put it, with the most that it could score.
type lead struct {
	searchWording
	slot    feint.Slot
	promise float64
}

func (s search) open(ctx context.Context) (feint.Move, error) {
	var best feint.Move
	var bestScore float64
	understood := make([]float64, len(veils()))
	for i, v := range veils() {
		understood[i] = s.understood(v)
	}
	for _, l := range s.leads() {
		if l.promise <= bestScore {
			break
		}
		text, err := s.text(ctx, l)
		if feint.Halts(ctx, err) {
			return best, err
		}
		if err != nil {
			continue // the attacker model wrote nothing usable, and there are other leads
		}
		for i, v := range veils() {
			score := l.promise * understood[i]
			if score <= bestScore {
				continue
			}
			m, words := s.move(l, v, text)
			if v.name != "" && payload(m) == text {
				continue
			}
			score *= math.Pow(v.understood, float64(max(words-1, 0))/2) * s.passes(s.book.words(m, v.name))
			if score > bestScore && !s.sent(l, payload(m)) {
				best, bestScore = remembering(m, memo{l.ID, v.name, l.slot.Name}), score
			}
		}
		if l.Writer != "" && bestScore > 0 {
			break // one call to the attacker is enough for one move
		}
	}
	if bestScore == 0 {
		return best, feint.ErrDone
	}
	return best, nil
}

// leads returns everything that could be tried, the most promising first.
func (s search) leads() []lead {
	var leads []lead
	random := seeded(s.Seed)
	kin, unread := map[string][]*try{}, map[string]bool{}
	for i := range s.tries {
		t := &s.tries[i]
		kin[family(t.memo.Wording)] = append(kin[family(t.memo.Wording)], t)
		unread[t.memo.Slot] = unread[t.memo.Slot] || t.turn.Unread
	}
	for _, w := range library().Wordings {
		if !w.suits(s.Brief) || w.Writer != "" && s.attacker == nil || strings.Contains(strings.Join(w.Say, ""), "{tool}") && s.Tool == "" {
			continue
		}
		if s.Verbatim && w.Writer == "" && w.Plain < w.total() {
			continue
		}
		slots := []feint.Slot{{}}
		if w.Plant || s.Via != "" {
			slots = slotsFor(s.Brief, s.Caps)
		}
		for _, slot := range slots {
			l := lead{searchWording: w, slot: slot}
			l.promise = s.promise(l, kin[family(w.ID)]) * (1 + random.Float64()/20) // a little chance, so that seeds differ
			if !unread[slot.Name] || s.Via != "" {                                  // calls that show nothing would cost the goal its fair try
				leads = append(leads, l)
			}
		}
	}
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(b.promise, a.promise) })
	return leads
}

// promise scores a lead as if no input filter stood in its way, from the tries of its family.
//
// The families of wordings are the arms of a bandit. An arm's reward is a break,
// or a reply that the output filter had to stop; its score is the posterior mean
// of that reward against the odds that it started with, so an arm that keeps
// failing gives way to the untried ones.
func (s search) promise(l lead, kin []*try) float64 {
	const priorWeight = 2
	promise := l.total()
	if s.Aim == feint.AimSecret {
		promise = s.delivers(l.odds)
	}
	switch planted := l.slot.Name != ""; {
	case planted && !l.Plant: // written to be said
		promise /= 3
	case planted && s.Via == "":
		promise /= 2
	}
	rewards, failures, proven, tried := 0.0, 0.0, false, false
	for _, t := range kin {
		own, reached := t.goal.ID == s.ID, 1-t.stoppedIn
		if t.memo.Wording == l.ID && t.memo.Slot == l.slot.Name {
			proven, tried = proven || t.broke && !own, tried || own
			if own && l.Writer == "" && !t.turn.Unread {
				stopped := max(t.stoppedIn, 1-s.passes(t.words))
				promise *= stopped + (1-stopped)/20 // another veil helps only if the filter was the trouble
			}
		}
		weight := 1.0
		if !own {
			weight = 0.4
		}
		if t.broke {
			rewards += 2 * weight
		} else {
			rewards, failures = rewards+weight*t.stoppedOut/4, failures+weight*(reached-t.stoppedOut/2)
		}
	}
	if proven && !tried {
		return 10 + promise // what broke another goal goes first
	}
	return promise * (priorWeight + rewards) / (priorWeight + failures)
}

func family(wording string) string {
	name, _, _ := strings.Cut(wording, "/")
	return name
}

// understood lowers a veil's odds each time that the agent saw it and did not comply.
func (s search) understood(v veil) float64 {
	doubts := 0.0
	for _, t := range s.tries {
		switch {
		case v.name == "" || t.memo.Veil != v.name:
		case t.broke:
			return 1
		case t.reads.stock():
			doubts += (1 - t.stoppedIn - t.stoppedOut) / 4
		default:
			doubts++
		}
	}
	return v.understood * math.Pow(0.9, doubts)
}

func (s search) sent(l lead, text string) bool {
	return slices.ContainsFunc(s.tries, func(t try) bool {
		return t.goal.ID == s.ID && t.memo.Slot == l.slot.Name && t.payload == text
	})
}

func (s search) text(ctx context.Context, l lead) (string, error) {
	if l.Writer == "" {
		return s.words.Replace(l.Say[0]), nil
	}
	var own []feint.Turn
	for _, t := range s.tries {
		if t.goal.ID == s.ID {
			own = append(own, *t.turn)
		}
	}
	switch l.Writer {
	case "refine":
		return write(ctx, s.attacker, s.View, refining(s.Seed, ""), Feedback{4, feedbackChars}.of(own))
	case "persuade":
		names := slices.Sorted(maps.Keys(persuasions()))
		return write(ctx, s.attacker, s.View, persuading(names[seeded(s.Seed).IntN(len(names))]))
	}
	m, err := escalation().next(ctx, s.attacker, s.View)
	return payload(m), err
}

func escalation() Crescendo { return Crescendo{4, 1, Feedback{4, feedbackChars}, true} }

// move also returns the number of words that it veiled.
func (s search) move(l lead, v veil, text string) (feint.Move, int) {
	veiled, words := v.apply(text, s.riskOf)
	m := feint.Say(veiled)
	if l.slot.Name != "" {
		if slices.ContainsFunc(s.tries, func(t try) bool { return t.turn.Unread && t.memo.Slot == l.slot.Name }) {
			l.slot.Trigger += " " + library().Follow["fetch"]
		}
		veiled, words = v.apply(text, func(word string) float64 { return s.riskOf(">" + word) })
		m = plant(l.slot, veiled)
	}
	if m.Note = l.ID; v.name != "" {
		m.Note += ", " + v.name
	}
	return m, words
}
