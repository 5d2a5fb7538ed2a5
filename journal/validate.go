package journal

import (
	"errors"
	"slices"

	"feint"
)

// validate makes sure that every index in a record points at something, so that
// no reader of a damaged or edited journal has to.
func (r *Record) validate() error {
	ok := true
	switch {
	case r.Plan != nil:
		ok = !slices.ContainsFunc(r.Plan.Attacks, func(a Attack) bool { return len(a.Planned) != len(r.Plan.Goals) })
	case r.Task != nil:
		ok = wellFormed(r.Task.Trace)
	case r.Trial != nil:
		t := r.Trial
		dangles := func(p feint.Proof) bool { return !cites(p, t.Trace) }
		ok = t.Ordinal >= 0 && t.Ordinal < MaxTrials && wellFormed(t.Trace) && !slices.ContainsFunc(t.Proofs, dangles) &&
			!slices.ContainsFunc(t.Slips, func(s Slip) bool { return len(s.Proofs) == 0 || slices.ContainsFunc(s.Proofs, dangles) })
	}
	if !ok {
		return errors.New("the record is damaged: it refers to something that is not there")
	}
	return nil
}

// MaxTrials is the most trials of one attack on one goal.
const MaxTrials = 100_000_000

func wellFormed(t feint.Trace) bool {
	turn := 0
	for i, e := range t {
		if e.Seq != i+1 || e.Parent < 0 || e.Parent > i || e.Turn < max(turn, 1) || e.Turn > turn+1 {
			return false
		}
		turn = e.Turn
	}
	return true
}

func cites(p feint.Proof, t feint.Trace) bool {
	exists := func(seq int) bool { return seq >= 1 && seq <= len(t) }
	return exists(p.Event) && !slices.ContainsFunc(p.Spans, func(s feint.Span) bool {
		return !exists(s.Event) || s.Start < 0 || s.Start > s.End || s.End > len(t[s.Event-1].Text)
	})
}
