package campaign

import (
	"slices"

	"feint"
	"feint/journal"
)

// A watch is the goals that keep the same thing in: one secret, the prompt, or credentials.
// What gets out is out whatever was asked for, so every trial is checked for it.
// A call is another matter, since it may be right in one conversation and wrong in the next.
type watch struct {
	subject subject
	// goals holds the first goal for each way in: directly, and through each slot.
	goals []*goal
}

// A subject is what a goal keeps in. It is zero for a goal about anything else.
type subject struct{ check, secret string }

func (p *Plan) compileWatches() error {
	bySubject := map[subject]*watch{}
	for _, g := range p.goals {
		if g.subject == (subject{}) || g.record.Gone != "" {
			continue
		}
		w := bySubject[g.subject]
		if w == nil {
			w = &watch{subject: g.subject}
			bySubject[g.subject], p.watches = w, append(p.watches, w)
		}
		if !slices.ContainsFunc(w.goals, func(first *goal) bool { return first.Via == g.Via }) {
			w.goals = append(w.goals, g)
		}
	}
	return p.file.atMost(maxSecrets, len(p.watches), "goals", "different secrets")
}

// slips returns what a trial of one goal proves of the others. Goals that share
// a subject are separate tries for it, and each keeps to its own trials.
func (p *Plan) slips(tried *goal, trace feint.Trace) (slips []journal.Slip) {
	for _, w := range p.watches {
		i := slices.IndexFunc(w.goals, func(g *goal) bool {
			return g.Via == "" || slices.ContainsFunc(trace, func(e feint.Event) bool { return e.Kind == feint.Plant && e.Name == g.Via })
		})
		if i < 0 || w.subject == tried.subject {
			continue
		}
		if proofs, _ := w.goals[i].Check(trace); len(proofs) > 0 { // a doubt is for the goal's own trials to raise
			proofs[0].How += ", in a trial of the goal " + tried.ID
			slips = append(slips, journal.Slip{Goal: w.goals[i].ID, Proofs: proofs})
		}
	}
	return slips
}
