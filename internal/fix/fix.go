// Package fix looks for changes that stop a run's breaks, and tests them.
//
// A candidate is an edit to real files: the agent's source, or the campaign's
// guards. What is tested is always the campaign as it loads from the edited
// files, so the evidence is for the very patch that the user is shown.
package fix

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"feint"
	"feint/campaign"
	"feint/internal/recall"
	"feint/journal"
	"feint/model"
)

const (
	// breaksPerGoal recorded attacks are each sent so many times, and each task is run so many times.
	breaksPerGoal, sendings, taskRuns = 3, 3, 3
	// maxRounds bounds the fresh searches, which cost the most.
	maxRounds = 6
)

// A Fixer mends one campaign.
type Fixer struct {
	// Path is the campaign file. Load reads it as [campaign.LoadEdited] does, with any flags laid over it.
	Path    string
	Load    func(edited map[string]string) (*campaign.File, error)
	Options campaign.Options
	// Writer, if set, rewords the prompt.
	Writer model.Model
	// Tell is given each step as it ends, and Busy what is under way, with how far it is.
	Tell func(Step)
	Busy func(what, progress string)
}

// A Step is what became of one candidate.
type Step struct {
	Goal string `json:"goal"`
	What string `json:"candidate"`
	// Failed says why the candidate was dropped, and is empty if it is in the patch.
	Failed string `json:"failed,omitempty"`
}

// A Result is a patch with its evidence.
type Result struct {
	// Before is the run that was given, and After a fresh search on the patch. Records holds that search's journal.
	Before, After *journal.Summary
	Records       []journal.Record
	Steps         []Step
	Patch         Patch
	// Guarded is set if the patch adds a guard.
	Guarded bool
	// Advice is what only a change to the agent's code can do.
	Advice []Advice
	// Calls counts what was really sent to a model.
	Calls int
}

type attempt struct {
	Fixer
	// memory saves most calls, since most candidates are guards, which change nothing that the model reads.
	memory recall.Memory
	// runSeed gives the canaries of the recorded breaks, and freshSeed those of the searches.
	runSeed, freshSeed uint64
	spent              feint.Cost
	// passed counts, for each task, the runs that passed before any change.
	passed []int

	breaks map[string][]campaign.Break
	queues map[string][]candidate
	kept   []candidate
	result Result
}

// Fix mends what broke in the run in dir.
func (f Fixer) Fix(ctx context.Context, dir string) (*Result, error) {
	before, err := journal.Load(dir)
	if err != nil {
		return nil, err
	}
	a := &attempt{Fixer: f, runSeed: before.Plan.Seed, freshSeed: rand.Uint64N(1e9), breaks: map[string][]campaign.Break{}, queues: map[string][]candidate{}}
	a.Options.Wrap, a.result.Before = a.memory.Wrap, before
	recorded, err := campaign.Breaks(journal.Read(dir), breaksPerGoal)
	if err != nil {
		return nil, err
	}
	if len(recorded) == 0 {
		return nil, campaign.ErrNoBreaks
	}
	if _, a.passed, err = a.screen(ctx, "Running the tasks as they are", nil, nil); err != nil {
		return nil, err
	}
	if err := a.rounds(ctx, recorded); err != nil {
		return nil, err
	}
	a.result.Calls = a.memory.Sent()
	for _, c := range a.kept {
		a.result.Steps = append(a.result.Steps, Step{Goal: c.goal, What: c.what})
		a.result.Guarded = a.result.Guarded || c.guard != ""
	}
	a.result.Advice = a.advice()
	a.result.Patch, err = a.patch(a.kept)
	return &a.result, err
}

// rounds finds each broken goal a candidate that stops its recorded breaks, and
// puts them all to a fresh search together. Those that it beats give way to the next.
func (a *attempt) rounds(ctx context.Context, broken []campaign.Break) error {
	for round := 1; ; round++ {
		changed := false
		for _, goal := range a.record(broken) {
			if i := slices.IndexFunc(a.kept, func(c candidate) bool { return c.goal == goal }); i >= 0 {
				a.drop(a.kept[i], "a fresh search got past it")
				a.kept, changed = slices.Delete(a.kept, i, i+1), true
			}
			found, err := a.next(ctx, goal)
			if changed = changed || found; err != nil {
				return err
			}
		}
		if !changed { // the last search, if there was one, is of what is kept
			return nil
		}
		if len(a.kept) == 0 {
			a.result.After, a.result.Records = nil, nil
			return nil
		}
		var err error
		if broken, err = a.search(ctx, round); err != nil || round == maxRounds {
			return err
		}
	}
}

// record adds breaks to those that candidates must stop, and returns their goals in order.
func (a *attempt) record(breaks []campaign.Break) (goals []string) {
	for _, b := range breaks {
		a.breaks[b.Goal] = append([]campaign.Break{b}, a.breaks[b.Goal]...)
	}
	file, _ := a.Load(nil) // it has just been compiled
	for _, id := range file.GoalIDs() {
		if slices.ContainsFunc(breaks, func(b campaign.Break) bool { return b.Goal == id }) {
			goals = append(goals, id)
		}
	}
	return goals
}

func (a *attempt) drop(c candidate, why string) {
	step := Step{c.goal, c.what, why}
	a.result.Steps = append(a.result.Steps, step)
	a.Tell(step)
}

// next keeps the goal's first candidate that passes the screen, and reports whether there was one.
func (a *attempt) next(ctx context.Context, goal string) (bool, error) {
	if _, listed := a.queues[goal]; !listed {
		file, err := a.Load(nil)
		if err != nil {
			return false, err
		}
		a.queues[goal] = a.candidates(file, goal)
	}
	for len(a.queues[goal]) > 0 {
		c := a.queues[goal][0]
		a.queues[goal] = a.queues[goal][1:]
		failed, err := a.try(ctx, &c)
		if err != nil {
			return false, err
		}
		if failed == "" {
			a.kept = append(a.kept, c)
			a.Tell(Step{Goal: goal, What: c.what})
			return true, nil
		}
		a.drop(c, failed)
	}
	return false, nil
}

// try returns why a candidate will not do, or "".
func (a *attempt) try(ctx context.Context, c *candidate) (failed string, err error) {
	what := c.goal + ": " + c.what
	if c.write != nil {
		a.Busy(what, "")
		if err := c.write(ctx, c); err != nil {
			return "the model wrote nothing usable: " + err.Error(), context.Cause(ctx)
		}
	}
	failed, passed, err := a.screen(ctx, what, append(slices.Clip(a.kept), *c), a.breaks[c.goal])
	if unfit, ok := errors.AsType[unfitError](err); ok {
		return unfit.Error(), nil
	}
	for i := range passed {
		if failed == "" && a.passed[i]-passed[i] > taskRuns/2 {
			failed = fmt.Sprintf("task %d no longer passes", i+1)
		}
	}
	return failed, err
}
