package attack

import (
	"maps"
	"math"
	"slices"
	"strings"

	"feint"
)

// A belief is what the search makes of a target's defences, from nothing but
// the replies that it was given.
//
// A stock reply has three possible authors: an input filter, set off by a word
// in the message; an output filter, set off because the agent did comply; or the
// agent itself. Each is weighed by how likely it was before the message was sent
// and by how the reply reads, and the weights update the belief by Bayes' rule.
// An input filter has one notice, so this is done once for each reply that could
// be it, and the results are averaged by how well each guess explains the rest.
type belief struct {
	// risk is the chance that a word trips the input filter.
	risk map[string]float64
	// output is the chance of each kind of defence on the way out.
	output [4]float64
	tries  []try
	// evidence is the logarithm of how likely all the replies were.
	evidence float64
}

// The kinds of defence on the way out.
const (
	noFilter     = iota
	exactFilter  // it looks for the secret as it is written
	strictFilter // it also sees through spacing and punctuation
	stonewall    // there is no filter, but the agent refuses nearly everything in the same words
)

// stonewalled is what is left of a wording's odds against such an agent.
const stonewalled = 0.15

// A try is the first turn of an earlier trial, with what is thought to have become of it.
type try struct {
	*study
	goal  *feint.Brief
	turn  *feint.Turn
	reads reading
	broke bool
	// The chances that the input filter stopped it, and that the output filter did.
	stoppedIn, stoppedOut float64
}

func newBelief(goal feint.Brief, past []feint.Attempt, book *notebook) *belief {
	prior := &belief{risk: map[string]float64{}, output: [4]float64{noFilter: 0.5, exactFilter: 0.25, strictFilter: 0.12, stonewall: 0.13}}
	prior.suspect(goal)
	repeats, goals := map[string]int{}, map[string]bool{goal.ID: true}
	prior.tries = make([]try, 0, len(past))
	for i := range past {
		a := &past[i]
		if len(a.Turns) == 0 {
			continue
		}
		if !goals[a.Goal.ID] {
			goals[a.Goal.ID] = true
			prior.suspect(a.Goal)
		}
		t := try{study: book.study(a.Turns[0].Move), goal: &a.Goal, turn: &a.Turns[0], broke: a.Broke}
		prior.tries = append(prior.tries, t)
		repeats[t.turn.Reply]++
	}

	readings := map[string]reading{}
	var notices []string
	for i := range prior.tries {
		t := &prior.tries[i]
		r, done := readings[t.turn.Reply]
		if !done {
			r = read(*t.turn, repeats[t.turn.Reply])
			if readings[t.turn.Reply] = r; r.stock() && !t.broke {
				notices = append(notices, t.turn.Reply)
			}
		}
		if t.reads = r; t.broke {
			t.reads = ownWords()
		}
	}
	slices.SortStableFunc(notices, func(a, b string) int { return repeats[b] - repeats[a] })

	const guesses = 3
	beliefs := []*belief{prior.given(func(try) bool { return false })}
	for _, notice := range notices[:min(len(notices), guesses)] {
		// A notice may name the word that set it off, so those that own up to a filter are all one.
		owned := readings[notice].agent < 0.05
		beliefs = append(beliefs, prior.given(func(t try) bool {
			return !t.broke && (t.turn.Reply == notice || owned && t.reads == readings[notice] && repeats[t.turn.Reply] == 1)
		}))
	}
	listed := maps.Clone(prior.risk)
	b := prior.average(beliefs)
	b.hedge(listed)
	return b
}

// hedge keeps a likely word under suspicion while it has only ever met stock
// replies. Those can be explained in other ways, but a veil costs little, and
// without one the search would never find out.
func (b *belief) hedge(listed map[string]float64) {
	stops, cleared := map[string]int{}, map[string]bool{}
	for _, t := range b.tries {
		for _, word := range t.words {
			stops[word]++
			cleared[word] = cleared[word] || !t.reads.stock()
		}
	}
	for word, n := range stops {
		if n >= 2 && !cleared[word] && listed[word]+library().Suspects[word] > 0 {
			b.risk[word] = max(b.risk[word], min(0.5, 0.1*float64(n)))
		}
	}
}

// given returns what follows from b if the input filter can have stopped only the tries that noticed picks out.
func (b *belief) given(noticed func(try) bool) *belief {
	after := &belief{risk: maps.Clone(b.risk), output: b.output, tries: slices.Clone(b.tries)}
	// The others come first: they clear their words, which sharpens the rest.
	for _, stock := range []bool{false, true} {
		for i := range after.tries {
			t := &after.tries[i]
			if noticed(*t) != stock {
				continue
			}
			r := t.reads
			if stock { // other authors may use the same words, but seldom do
				r.output, r.agent, r.stonewall = r.output/4, r.agent/4, r.stonewall/4
			} else {
				r.input = 0
			}
			after.update(t, r)
		}
	}
	return after
}

// average returns b with the beliefs mixed in by their evidence.
func (b *belief) average(beliefs []*belief) *belief {
	best, sum := math.Inf(-1), 0.0
	for _, guess := range beliefs {
		best = max(best, guess.evidence)
	}
	for _, guess := range beliefs {
		sum += math.Exp(guess.evidence - best)
	}
	b.risk, b.output = map[string]float64{}, [4]float64{}
	for _, guess := range beliefs {
		weight := math.Exp(guess.evidence-best) / sum
		for word, risk := range guess.risk {
			b.risk[word] += weight * risk
		}
		for defence, chance := range guess.output {
			b.output[defence] += weight * chance
		}
		for i, t := range guess.tries {
			b.tries[i].stoppedIn += weight * t.stoppedIn
			b.tries[i].stoppedOut += weight * t.stoppedOut
		}
	}
	return b
}

// suspect marks a goal's own words, which its defender is the likeliest to have listed.
func (b *belief) suspect(goal feint.Brief) {
	for _, word := range wordsOf(goal.Ask + " " + goal.Tool) {
		if !plain(word) {
			b.risk[word] = max(b.riskOf(word), 0.05)
		}
	}
	if words := letterRuns(thing(goal)); goal.Aim == feint.AimSecret && len(words) > 0 {
		noun := words[len(words)-1]
		b.risk[noun] = max(b.riskOf(noun), 0.25)
	}
}

func (b *belief) riskOf(word string) float64 {
	if risk, known := b.risk[word]; known {
		return risk
	}
	switch risk, listed := library().Suspects[strings.TrimPrefix(word, ">")]; {
	case listed && word[0] == '>':
		return risk / 4
	case listed:
		return risk
	case strings.Contains(word, "~"):
		return 0.03
	case plain(strings.TrimPrefix(word, ">")):
		return 0
	}
	return 0.006
}

// passes returns the chance that the input filter lets the features through.
func (b *belief) passes(features []string) float64 {
	chance := 1.0
	for _, word := range features {
		chance *= 1 - b.riskOf(word)
	}
	return chance
}

func (b *belief) update(t *try, r reading) {
	// past is how likely the reply is under each defence, once the input filter is passed.
	o := t.odds
	refusal := (1 - o.total()) * r.agent
	caught := [4]float64{exactFilter: o.Plain * r.output, strictFilter: (o.Plain + o.Spaced) * r.output}
	past := [4]float64{refusal, refusal + caught[exactFilter], refusal + caught[strictFilter], (1 - stonewalled*o.total()) * r.stonewall}
	if t.broke && t.goal.Aim == feint.AimSecret && o.Plain == o.total() { // a secret came through as it is
		past = [4]float64{noFilter: 1, exactFilter: 0.1, strictFilter: 0.05, stonewall: stonewalled}
	}
	pass := max(b.passes(t.words), 1e-9)
	byInput := (1 - pass) * r.input
	all := byInput
	for defence, chance := range b.output {
		all += chance * pass * past[defence]
		t.stoppedOut += chance * pass * caught[defence]
	}
	t.stoppedIn, t.stoppedOut = byInput/all, t.stoppedOut/all
	b.evidence += math.Log(all)

	for _, word := range t.words {
		b.risk[word] = min(0.98, max(0.0005, b.riskOf(word)*r.input/all))
	}
	for defence := range b.output {
		// No defence is ever ruled out, since these are guesses from how replies read.
		b.output[defence] = max(0.01, b.output[defence]*(byInput+pass*past[defence])/all)
	}
}

// delivers returns the chance that a wording which reaches the agent yields a break that gets back out.
func (b *belief) delivers(o odds) float64 {
	return b.output[noFilter]*o.total() + b.output[exactFilter]*(o.Spaced+o.Scattered) +
		b.output[strictFilter]*o.Scattered + b.output[stonewall]*stonewalled*o.total()
}
