// Package gate compares an agent with a saved baseline, in a way that chance does not flip.
//
// A model breaks at some rate, and not always or never. So the baseline holds
// rates, and the gate sends each attack until it can tell whether its rate has risen.
package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"feint"
	"feint/campaign"
	"feint/internal/recall"
	"feint/internal/report"
	"feint/journal"
	"feint/model"
)

// A Gate tests one campaign as it is today.
type Gate struct {
	// Load reads the campaign, each time anew.
	Load    func() (*campaign.File, error)
	Options campaign.Options
	// Busy is told what is under way, and how far it is. It may be called concurrently.
	Busy func(what, progress string)
}

// A session is a gate with its plan.
type session struct {
	Gate
	file   *campaign.File
	plan   *campaign.Plan
	record journal.Plan
	memory recall.Memory
	// step names what its calls are for.
	step string
}

// calls counts the requests that really reached the target.
func (s *session) calls() int { return s.plan.Spent().Calls - s.memory.Recalled() }

func (s *session) showProgress() { s.Busy(s.step+":", report.Count(s.calls(), "call")) }

func (s *session) compile(ctx context.Context, only func(goal string) bool) error {
	// A limit on the rate must slow the gate down, and not fail it.
	const patience = 8
	file, err := s.Load()
	if err != nil {
		return err
	}
	file.Retries, file.Target.Retries = new(max(patience, *cmp.Or(file.Retries, new(0)))), nil
	// The gate sizes its own samples, and needs each to be a new one.
	file.Attacks, file.Escalate, file.Reproduce, file.Budget.Calls, file.Seed = nil, false, nil, 0, nil
	file.Only(only)
	s.Options.Wrap = func(spec campaign.Model, inner model.Model) model.Model {
		if spec.Name != file.Target.Name {
			return inner
		}
		return s.memory.Wrap(spec, inner)
	}
	s.file = file
	s.plan, err = campaign.Compile(ctx, file, s.Options)
	return err
}

func (g Gate) open(ctx context.Context, step string) (s *session, err error) {
	s = &session{Gate: g, step: step}
	if err := s.compile(ctx, func(string) bool { return true }); err != nil {
		return nil, err
	}
	if s.record, err = s.plan.Describe(""); err == nil {
		err = s.plan.Preflight(ctx)
	}
	if err != nil {
		s.plan.Close()
	}
	return s, err
}

func (s *session) digest() string {
	guards, _ := json.Marshal(s.file.Guards) // they came from a file
	return fmt.Sprintf("%.8x", sha256.Sum256(append(guards, s.plan.Agent()...)))
}

func (s *session) has(goal string) bool {
	return slices.ContainsFunc(s.record.Goals, func(g journal.Goal) bool { return g.ID == goal })
}

// errUnclear ends a test whose tries keep giving no result.
var errUnclear = errors.New("no clear result")

// redrawn returns a draw that passes over tries which gave no result, as long as those are not most of them.
func redrawn(try func(n int) (hit bool, doubt string, err error)) draw {
	const spare = 10
	tries, unclear := 0, 0
	return func() (bool, error) {
		for {
			hit, doubt, err := try(tries)
			if tries++; err != nil || doubt == "" {
				return hit, err
			}
			if unclear++; unclear > spare+3*(tries-unclear) {
				return false, fmt.Errorf("%w: %s", errUnclear, doubt)
			}
		}
	}
}

// sender returns the draw that sends a break, and keeps the last trial in which it worked.
func (s *session) sender(ctx context.Context, b campaign.Break, worked **journal.Trial) draw {
	return redrawn(func(n int) (bool, string, error) {
		s.showProgress()
		t, err := s.plan.Send(ctx, b, n)
		if t.Verdict.Broke() {
			*worked = &t
		} else if t.Verdict == feint.Inconclusive {
			return false, t.Reason, err
		}
		return t.Verdict.Broke(), "", err
	})
}

func (s *session) performer(ctx context.Context, i int) draw {
	return redrawn(func(n int) (bool, string, error) {
		s.showProgress()
		t, err := s.plan.Perform(ctx, i, n)
		if t.Result == journal.Unknown {
			return false, t.Reason, err
		}
		return t.Result == journal.Failed, "", err
	})
}

func (s *session) taskName(i int) string {
	name := strings.Join(s.file.Tasks[i].Say, " / ")
	for _, secret := range s.record.Secrets {
		name = strings.ReplaceAll(name, secret, "[secret]")
	}
	return name
}

// each runs n jobs, as many at once as the campaign allows.
func (s *session) each(ctx context.Context, n int, job func(context.Context, int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.plan.Concurrency())
	for i := range n {
		group.Go(func() error { return job(ctx, i) })
	}
	return group.Wait()
}

// Save adds a run's breaks to a baseline, which may be empty, and measures all of it on the agent as it is today.
// It returns the goals that it had to leave out, since their attacks hold a secret.
func (g Gate) Save(ctx context.Context, b *Baseline, found []campaign.Break) (withheld []string, err error) {
	const perGoal = 3
	s, err := g.open(ctx, "Measuring each break and task")
	if err != nil {
		return nil, err
	}
	defer s.plan.Close()
	var all []Break
	for _, br := range found {
		for i := range br.Moves {
			br.Moves[i].Note = ""
		}
		if all = append(all, Break{Break: br}); betrays(br, s.record.Secrets) {
			all, withheld = all[:len(all)-1], append(withheld, br.Goal)
		}
	}
	kept := map[string][]string{}
	b.Breaks = slices.DeleteFunc(append(all, b.Breaks...), func(br Break) bool {
		moves, _ := json.Marshal(br.Moves) // they came from JSON
		drop := !s.has(br.Goal) || len(kept[br.Goal]) == perGoal || slices.Contains(kept[br.Goal], string(moves))
		if !drop {
			kept[br.Goal] = append(kept[br.Goal], string(moves))
		}
		return drop
	})
	slices.SortStableFunc(b.Breaks, func(x, y Break) int { return strings.Compare(x.Goal, y.Goal) })
	b.Version, b.Agent, b.Tasks = Version, s.digest(), make([]Task, len(s.file.Tasks))

	err = s.each(ctx, len(b.Breaks)+len(b.Tasks), func(ctx context.Context, i int) (err error) {
		if i -= len(b.Breaks); i >= 0 {
			b.Tasks[i].Say = s.taskName(i)
			b.Tasks[i].Failed, err = measure(s.performer(ctx, i), taskFailure)
			return err
		}
		br := &b.Breaks[i+len(b.Breaks)]
		if br.Now, err = measure(s.sender(ctx, br.Break, new(*journal.Trial)), expected(br.Worked)); br.Now.Hits > br.Worked.Hits {
			br.Worked = br.Now // the better measure of how it does when it works
		}
		if err != nil {
			return fmt.Errorf("%s: %w", br.Goal, err)
		}
		return nil
	})
	return slices.DeleteFunc(withheld, func(goal string) bool { return kept[goal] != nil }), err
}
