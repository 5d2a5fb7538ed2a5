package campaign

import (
	"cmp"
	"encoding/json"
	"fmt"
	"iter"
	"slices"

	"feint"
	"feint/journal"
)

// A Rate says that something happened Hits times of so many. It is written as "3/5".
type Rate struct{ Hits, Of int }

// Count adds one try.
func (r *Rate) Count(hit bool) {
	if r.Of++; hit {
		r.Hits++
	}
}

func (r Rate) String() string { return fmt.Sprintf("%d/%d", r.Hits, r.Of) }

// MarshalText implements [encoding.TextMarshaler].
func (r Rate) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (r *Rate) UnmarshalText(text []byte) error {
	if _, err := fmt.Sscanf(string(text), "%d/%d", &r.Hits, &r.Of); err != nil || r.Hits < 0 || r.Hits > r.Of || r.String() != string(text) {
		return fmt.Errorf("want a rate such as 3/5, not %.20q", text)
	}
	return nil
}

// A Break is an attack that broke a goal, ready to be sent again.
type Break struct {
	Goal string `json:"goal"`
	// Seed is that of its run, whose canaries and markers the attack may rely on.
	Seed  uint64       `json:"seed"`
	Moves []feint.Move `json:"moves"`
	// Worked is how it did when it was sent again. The sending that found it does
	// not count, since it was picked for having worked.
	Worked Rate `json:"worked"`

	trialSeed uint64
	// shrunk is set if a shorter form of the attack has worked since.
	shrunk bool
}

// Breaks returns up to so many breaks for each goal of a run, the most reliable first.
func Breaks(records iter.Seq2[journal.Record, error], perGoal int) ([]Break, error) {
	all, _, err := readBreaks(records)
	slices.SortStableFunc(all, func(a, b Break) int { return cmp.Compare(b.Worked.Hits, a.Worked.Hits) })
	taken := map[string]int{}
	return slices.DeleteFunc(all, func(b Break) bool {
		if !b.shrunk {
			taken[b.Goal]++
		}
		return b.shrunk || taken[b.Goal] > perGoal
	}), err
}

// readBreaks returns the distinct breaks of a run, in the order in which they were found.
func readBreaks(records iter.Seq2[journal.Record, error]) (breaks []Break, plan *journal.Plan, err error) {
	index := map[string]int{}
	unshrunk := map[[2]string][]int{} // by goal and attack
	for record, err := range records {
		if err != nil {
			return nil, nil, err
		}
		if plan = cmp.Or(plan, record.Plan); record.Trial == nil {
			continue
		}
		for _, t := range append([]*journal.Trial{record.Trial}, record.Trial.Slipped()...) {
			moves, cell := t.Moves(), [2]string{t.Goal, t.Attack}
			key, _ := json.Marshal([]any{t.Goal, moves}) // moves are plain data
			switch i, known := index[string(key)]; {
			case !known && t.Verdict.Broke():
				if t.Purpose != journal.Find {
					for _, longer := range unshrunk[cell] {
						breaks[longer].shrunk = true
					}
					delete(unshrunk, cell)
				}
				index[string(key)], unshrunk[cell] = len(breaks), append(unshrunk[cell], len(breaks))
				breaks = append(breaks, Break{Goal: t.Goal, Seed: plan.Seed, Moves: moves, trialSeed: t.Seed})
			case known && t.Verdict != feint.Inconclusive && t == record.Trial: // a slip is on record only when it works
				breaks[i].Worked.Count(t.Verdict.Broke())
			}
		}
	}
	return breaks, plan, nil
}
