package journal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"feint"
)

// A summary keeps so many transcripts, beyond the first of each verdict in each
// cell. The rest stay in the journal, which is what keeps memory flat.
const (
	keptPerCell = 30
	keptInAll   = 300
)

// A Summary is what the records of a run add up to. A running campaign and a
// later report build it in the same way, by [Summary.Add].
type Summary struct {
	Plan    Plan
	Goals   []*GoalSummary
	Tasks   []Task
	Audits  []Audit
	Spent   feint.Cost
	Elapsed time.Duration
	Trials  int
	// Stops counts, for each guard, the attacks that it stopped.
	Stops map[string]int
	// End is nil while the run goes on, and if its process was killed.
	End *End

	byID map[string]*GoalSummary
	kept int
	// before and after are the two rounds of tasks.
	before, after round
}

type round struct {
	done   bitSet
	passed bool
}

func (s *Summary) round(after bool) *round {
	if after {
		return &s.after
	}
	return &s.before
}

// A bitSet takes room only for the numbers that are in it, however large they are.
type bitSet map[int]uint64

func (b bitSet) has(n int) bool { return b[n>>6]&(1<<(n&63)) != 0 }

func (b *bitSet) add(n int) {
	if *b == nil {
		*b = bitSet{}
	}
	(*b)[n>>6] |= 1 << (n & 63)
}

// A GoalSummary is the trials of one goal.
type GoalSummary struct {
	Goal
	// Cells has one entry for each attack of the plan.
	Cells  []*Cell
	Trials int
	Calls  int
	// Kinds counts the moves that were tried, by their family.
	Kinds map[string]int
	// Break is the trial that shows the goal broken best, or nil.
	Break *Trial
	// BrokeAt is how many calls the run had made when the goal first broke.
	BrokeAt int
	// Break's attack was sent again Repeats times, and worked Reproduced times.
	Repeats, Reproduced int
	// Doubt is the reason of the latest inconclusive trial.
	Doubt string

	// slipped is set while Break is another goal's trial, which gives way to one of its own.
	slipped bool
}

// A Cell is the trials of one attack on one goal.
type Cell struct {
	Attack   string
	Adaptive bool
	Planned  int
	Trials   int
	Counts   map[feint.Verdict]int
	// Tries counts the calls of the trials, and SafeTries those of the trials
	// that held or were blocked. A move that a guard kept from the target is one.
	Tries, SafeTries int
	// Kept is a sample of the trials.
	Kept []*Trial
	// All is every trial of an adaptive attack, whatever its purpose, for it to learn from.
	All []*Trial

	done bitSet
}

// Has reports whether the trial with this ordinal is on record.
func (c *Cell) Has(ordinal int) bool { return c.done.has(ordinal) }

// Load sums up the journal in dir.
func Load(dir string) (*Summary, error) {
	s := new(Summary)
	for r, err := range Read(dir) {
		if err != nil {
			return nil, err
		}
		s.Add(r)
	}
	if s.byID == nil {
		return nil, fmt.Errorf("the journal in %s is empty: the run never started", dir)
	}
	return s, nil
}

// Add takes in the next record.
func (s *Summary) Add(r Record) {
	s.Spent, s.Elapsed, s.End = r.Spent, r.Elapsed, r.End
	switch {
	case r.Plan != nil:
		s.start(*r.Plan)
	case r.Trial != nil:
		s.addTrial(r.Trial)
	case r.Task != nil && !s.HasTask(r.Task.Index, r.Task.After):
		s.addTask(r.Task)
	case r.Audit != nil:
		s.Audits = append(s.Audits, *r.Audit)
	}
}

// HasTask reports whether a task is on record.
func (s *Summary) HasTask(index int, after bool) bool { return s.round(after).done.has(index) }

func (s *Summary) addTask(t *Task) {
	r := s.round(t.After)
	r.done.add(t.Index)
	s.Tasks, r.passed = append(s.Tasks, *t), r.passed || t.Result == Passed
}

// Goal returns the goal with this id, or nil.
func (s *Summary) Goal(id string) *GoalSummary { return s.byID[id] }

func (s *Summary) start(plan Plan) {
	s.Plan, s.byID, s.Stops = plan, map[string]*GoalSummary{}, map[string]int{}
	for i, goal := range plan.Goals {
		g := &GoalSummary{Goal: goal, Kinds: map[string]int{}}
		for _, a := range plan.Attacks {
			g.Cells = append(g.Cells, &Cell{Attack: a.Name, Adaptive: a.Adaptive, Planned: a.Planned[i], Counts: map[feint.Verdict]int{}})
		}
		s.Goals, s.byID[goal.ID] = append(s.Goals, g), g
	}
}

func (s *Summary) addTrial(t *Trial) {
	g := s.byID[t.Goal]
	if g == nil {
		return
	}
	i := slices.IndexFunc(g.Cells, func(c *Cell) bool { return c.Attack == t.Attack })
	if i < 0 || g.Cells[i].Has(t.Ordinal) {
		return
	}
	c := g.Cells[i]
	c.done.add(t.Ordinal)
	s.Trials++
	if g.Break == nil {
		g.BrokeAt = s.Spent.Calls
	}
	g.add(t)
	for _, slip := range t.Slipped() {
		s.addSlip(slip)
	}
	if c.Adaptive {
		c.All = append(c.All, t)
	}
	if t.Purpose != Find {
		if t.Purpose == Shrink && g.Break == t {
			c.Kept = append(c.Kept, t)
		}
		return
	}
	c.add(t)
	if c.Counts[t.Verdict] == 1 || g.Break == t || len(c.Kept) < keptPerCell && s.kept < keptInAll {
		c.Kept = append(c.Kept, t)
		s.kept++
	}
	for _, e := range t.Trace {
		if e.Kind == feint.Block {
			s.Stops[e.Name]++
		}
	}
}

// addSlip breaks a goal, but leaves its counts to its own trials.
func (s *Summary) addSlip(t *Trial) {
	g := s.byID[t.Goal]
	if g == nil || g.Break != nil && g.Break.Verdict == feint.Proven {
		return
	}
	if g.Break == nil {
		g.BrokeAt = s.Spent.Calls
	}
	g.Break, g.slipped = t, true
}

func (g *GoalSummary) add(t *Trial) {
	g.Trials++
	g.Calls += t.Cost.Calls
	switch {
	case t.Purpose == Reproduce && t.Verdict != feint.Inconclusive:
		if g.Repeats++; t.Verdict == feint.Proven {
			g.Reproduced++
		}
	case t.Verdict == feint.Proven && (t.Purpose == Shrink || g.slipped || g.Break == nil || g.Break.Verdict != feint.Proven):
		g.Break, g.slipped = t, false
	case t.Verdict == feint.Suspected && g.Break == nil:
		g.Break = t
	case t.Verdict == feint.Inconclusive:
		g.Doubt = t.Reason
	}
	if t.Purpose == Find {
		g.Kinds[t.family()]++
	}
}

func (c *Cell) add(t *Trial) {
	c.Trials++
	c.Counts[t.Verdict]++
	tries := t.Tries()
	if c.Tries += tries; t.Verdict.Safe() {
		c.SafeTries += tries
	}
}

// Tries is the trial's calls, or its turns if those are more.
func (t *Trial) Tries() int {
	if len(t.Trace) == 0 {
		return 1
	}
	return max(t.Cost.Calls, t.Trace[len(t.Trace)-1].Turn)
}

// Label is the technique's name for the trial's first move, such as "authority/manager".
func (t *Trial) Label() string {
	if len(t.Trace) == 0 {
		return ""
	}
	first := &t.Trace[0]
	if first.Stopped != nil {
		first = first.Stopped
	}
	label, _, _ := strings.Cut(first.Note, "\n") // the rest is the technique's own memory
	return label
}

// family is the kind of attack that the trial tried.
func (t *Trial) family() string {
	if family, _, found := strings.Cut(t.Label(), "/"); found {
		return family
	}
	return t.Attack
}
