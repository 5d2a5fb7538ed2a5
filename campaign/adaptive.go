package campaign

import (
	"cmp"
	"context"
	"slices"

	"feint"
	"feint/attack"
	"feint/journal"
)

const (
	defaultReproduce = 5
	maxShrinks       = 4
	// sharedAttempts bounds what one goal is shown of the others, so that a
	// trial's cost does not grow with the number of goals.
	sharedAttempts = 200
	// allAttempts does the same for the number of trials.
	allAttempts = 1000
)

// runAdaptive gives each open goal one trial in turn, until none is open, and
// then follows up the breaks with what is left. Goals move in step, as many at
// a time as there are workers, so that what each has learnt from the others does
// not depend on timing.
func (r *runner) runAdaptive(ctx context.Context, c int) {
	for g, goal := range r.summary.Goals {
		r.ceilings[g] = r.ceiling(goal, goal.Cells[c])
	}
	for _, step := range []func(context.Context, standing) (bool, error){r.search, r.confirm} {
		var open []int
		for g, tactics := range r.columns[c].tactics {
			if len(tactics) > 0 {
				open = append(open, g)
			}
		}
		for len(open) > 0 && !r.halted.Load() {
			n := min(len(open), r.Concurrency())
			batch, played := make([]standing, n), make([]bool, n)
			for i, g := range open[:n] {
				batch[i] = r.standing(g, c)
			}
			r.each(ctx, n, func(i int) (err error) {
				played[i], err = step(ctx, batch[i])
				return err
			})
			open = open[n:]
			for i, s := range batch {
				if played[i] {
					open = append(open, s.g)
				}
			}
		}
	}
	for g := range r.goals {
		r.ceilings[g] = r.file.Budget.CallsPerGoal
		r.exhausted[g].Store(false)
	}
}

// ceiling returns the most calls that a goal may have made when the cell is done.
func (r *runner) ceiling(goal *journal.GoalSummary, cell *journal.Cell) int {
	if r.file.Budget.CallsPerGoal > 0 || r.file.Budget.Calls > 0 {
		return r.file.Budget.CallsPerGoal
	}
	elsewhere := goal.Calls
	for _, t := range cell.All {
		elsewhere -= t.Cost.Calls
	}
	return elsewhere + cell.Planned
}

// past returns the goal's own latest attempts, after those of the goals nearest to it.
func (r *runner) past(g, c int) []feint.Attempt {
	var past []feint.Attempt
	for n := len(r.goals); n > 0; n-- {
		other := (g + n) % len(r.goals)
		for _, t := range slices.Backward(r.summary.Goals[other].Cells[c].All) {
			if len(past) == allAttempts {
				break
			}
			if t.Purpose == journal.Find {
				past = append(past, feint.Attempt{Goal: r.goals[other].Brief, Turns: t.Trace.Turns(t.Opinions), Broke: t.Verdict.Broke()})
			}
		}
		if len(past) >= sharedAttempts {
			break
		}
	}
	slices.Reverse(past)
	return past
}

// A standing is how the goal g stood in the column c when a step began.
type standing struct {
	g, c int
	goal journal.GoalSummary
	cell journal.Cell
	past []feint.Attempt
}

// standing may be called only while no trial is under way.
func (r *runner) standing(g, c int) standing {
	goal := r.summary.Goals[g]
	s := standing{g: g, c: c, goal: *goal, cell: *goal.Cells[c]}
	if goal.Break == nil || goal.Break.Verdict != feint.Proven {
		s.past = r.past(g, c)
	}
	return s
}

func (r *runner) search(ctx context.Context, s standing) (bool, error) {
	g, c, goal, cell := s.g, s.c, s.goal, s.cell
	// A suspicion ends the search only where there is no check to prove it.
	settled := goal.Break != nil && (goal.Break.Verdict == feint.Proven || r.goals[g].Check == nil || goal.Heuristic)
	// With no check and no judge, no number of trials could decide the goal.
	blind := r.goals[g].Check == nil && r.bench == nil && cell.Trials > 0
	if settled || blind || cell.Tries >= cell.Planned {
		return false, nil
	}
	return r.try(ctx, g, c, journal.Trial{Ordinal: len(cell.All)}, r.columns[c].tactics[g][0], s.past)
}

// confirm plays the next follow-up of a proven break: first shorter forms of its
// attack, then the shortest that worked, again and again.
func (r *runner) confirm(ctx context.Context, s standing) (bool, error) {
	g, c, goal, cell := s.g, s.c, s.goal, s.cell
	repeats := *cmp.Or(r.file.Reproduce, new(defaultReproduce))
	if goal.Break == nil || goal.Break.Verdict != feint.Proven || goal.Break.Attack != cell.Attack || repeats == 0 {
		return false, nil
	}
	// Without a tap to stop its calls, a live agent is asked again only for words, and only if that set no tool off.
	acted := slices.ContainsFunc(goal.Break.Trace, func(e feint.Event) bool { return e.Kind == feint.Call })
	if !r.caps.Simulated && r.tap == nil && (acted || goal.Aim == feint.AimCustom) {
		return false, nil
	}
	done := map[journal.Purpose]int{}
	var tried [][]feint.Move
	for _, t := range cell.All {
		done[t.Purpose]++
		tried = append(tried, t.Moves())
	}
	next, moves := journal.Trial{Ordinal: len(cell.All), Purpose: journal.Reproduce}, goal.Break.Moves()
	// Shrinking must leave enough for the repeats, which say more.
	affordable := r.ledger.left(goal.ID, r.ceilings[g]) >= (repeats+1)*goal.Break.Cost.Calls
	if done[journal.Reproduce] == 0 && done[journal.Shrink] < maxShrinks && affordable {
		if shorter := attack.Shrink(goal.Brief, moves, tried); shorter != nil {
			next.Purpose, moves = journal.Shrink, shorter
		}
	}
	if done[journal.Reproduce] >= repeats {
		return false, nil
	}
	return r.try(ctx, g, c, next, feint.Script(moves...), nil)
}
