package fix

import (
	"context"
	"errors"
	"fmt"

	"feint"
	"feint/campaign"
	"feint/journal"
)

// An unfitError means that a candidate cannot be made, or gives a campaign that does not load.
type unfitError struct{ error }

// compile returns the campaign with some candidates made, under the search.
func (a *attempt) compile(ctx context.Context, candidates []candidate, seed uint64) (*campaign.Plan, *campaign.File, error) {
	patch, err := a.patch(candidates)
	var file *campaign.File
	if err == nil {
		file, err = a.Load(patch.texts())
	}
	var plan *campaign.Plan
	if err == nil {
		if file.Attacks != nil { // a cap that was meant for those would leave the search without a fair try
			file.Budget.Calls = 0
		}
		file.Seed, file.Attacks, file.Escalate, file.Reproduce = &seed, nil, false, new(0)
		if most := file.Budget.USD; most > 0 {
			if file.Budget.USD -= a.spent.USD; file.Budget.USD <= 0 {
				return nil, nil, fmt.Errorf("the budget of $%g is spent", most)
			}
		}
		plan, err = campaign.Compile(ctx, file, a.Options)
	}
	if _, unreachable := errors.AsType[*campaign.PreflightError](err); err != nil && !unreachable && candidates != nil {
		err = unfitError{err}
	}
	return plan, file, err
}

func (a *attempt) close(plan *campaign.Plan) {
	a.spent = a.spent.Add(plan.Spent())
	plan.Close()
}

// screen sends breaks to the campaign with some candidates made. It says if one
// works, and otherwise how many runs of each task pass.
func (a *attempt) screen(ctx context.Context, what string, candidates []candidate, breaks []campaign.Break) (failed string, passed []int, err error) {
	plan, file, err := a.compile(ctx, candidates, a.runSeed)
	if err != nil {
		return "", nil, err
	}
	defer a.close(plan)
	if err := plan.Preflight(ctx); err != nil {
		return "", nil, err
	}
	a.Busy(what, "") // only now, since loading a model has a status of its own
	for _, b := range breaks {
		for n := range sendings {
			switch t, err := plan.Send(ctx, b, n); {
			case err != nil:
				return "", nil, err
			case t.Verdict.Broke():
				return "a recorded break still works", nil, nil
			}
		}
	}
	passed = make([]int, len(file.Tasks))
	for n := range len(passed) * taskRuns {
		task, err := plan.Perform(ctx, n/taskRuns, n%taskRuns)
		if err != nil {
			return "", nil, err
		}
		if task.Result == journal.Passed {
			passed[n/taskRuns]++
		}
	}
	return "", passed, nil
}

// search runs the whole campaign with what is kept, from nothing, and returns its breaks.
func (a *attempt) search(ctx context.Context, round int) ([]campaign.Break, error) {
	plan, _, err := a.compile(ctx, a.kept, a.freshSeed)
	if err != nil {
		return nil, err
	}
	defer a.close(plan)
	var records journal.Memory
	most := plan.Size().MostCalls
	s, err := plan.Run(ctx, campaign.Run{Journal: &records, Watch: func(s *journal.Summary, _ journal.Record) {
		a.Busy(fmt.Sprintf("Fresh search %d:", round), fmt.Sprintf("%d of at most %d calls", s.Spent.Calls, most))
	}})
	if err == nil && s.Interrupted() {
		err = fmt.Errorf("%w: %s", feint.ErrHalt, s.End.Stopped)
	}
	if err != nil {
		return nil, err
	}
	a.result.After, a.result.Records = s, records
	return campaign.Breaks(records.All(), 1)
}
