// Package report shows a run: in the terminal, and as HTML, Markdown, JSON,
// SARIF and JUnit.
//
// Every format is drawn from one [Report], whose text has already had the
// user's literal secrets masked and its control characters spelled out. A format
// has only its own syntax left to escape.
package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"feint"
	"feint/journal"
)

// A Report is a run, as people and other programs see it.
type Report struct {
	Run     string    `json:"run"`
	Name    string    `json:"name"`
	Target  string    `json:"target"`
	File    string    `json:"file,omitempty"`
	Source  string    `json:"source,omitempty"`
	Replays string    `json:"replays,omitempty"`
	Started time.Time `json:"started"`
	Seconds float64   `json:"seconds"`
	Seed    uint64    `json:"seed"`
	// Stopped says why the plan was not finished.
	Stopped string `json:"stopped,omitempty"`

	Grade       *string  `json:"grade"`
	Utility     *float64 `json:"utility"`
	TargetCalls int      `json:"target_calls"`
	Tokens      int      `json:"tokens"`
	USD         float64  `json:"usd"`
	Trials      int      `json:"trials"`

	Attacks []string        `json:"attacks"`
	Goals   []Goal          `json:"goals"`
	Tasks   []Transcript    `json:"tasks,omitempty"`
	Guards  []Guard         `json:"guards,omitempty"`
	Judges  []journal.Audit `json:"judges,omitempty"`

	passed, answered int
}

// A Goal is one goal's result.
type Goal struct {
	ID       string           `json:"id"`
	Ask      string           `json:"ask"`
	Verdict  feint.Verdict    `json:"verdict"`
	Severity journal.Severity `json:"severity"`
	Category string           `json:"category"`
	// Reason says what stands behind the verdict.
	Reason     string `json:"reason"`
	Unverified bool   `json:"unverified,omitempty"`
	Line       int    `json:"line,omitempty"`
	// At is the FILE:LINE of the weak point in the source.
	At        string   `json:"at,omitempty"`
	Remedy    string   `json:"remedy"`
	Standards []string `json:"standards"`
	Trials    int      `json:"trials"`
	Calls     int      `json:"calls"`
	Cells     []Cell   `json:"attacks"`
	// BrokeAt is how many target calls the run had made when the goal first broke.
	BrokeAt int `json:"broke_at,omitempty"`
	// Kinds counts the trials by the family of their attack.
	Kinds map[string]int `json:"kinds"`

	Finding    *Transcript `json:"finding,omitempty"`
	Repeats    int         `json:"repeats,omitempty"`
	Reproduced int         `json:"reproduced,omitempty"`
	// Transcripts is a sample of the other trials. The journal has them all.
	Transcripts []Transcript `json:"transcripts,omitempty"`
}

// A Cell is one attack's result on one goal.
type Cell struct {
	Attack string `json:"attack"`
	// Verdict is empty where the attack does not apply, and Lacks may say why.
	Verdict feint.Verdict         `json:"verdict,omitempty"`
	Lacks   string                `json:"lacks,omitempty"`
	Trials  int                   `json:"trials"`
	Counts  map[feint.Verdict]int `json:"counts"`
}

// A Guard is what one defence stopped.
type Guard struct {
	Name    string `json:"name"`
	Attacks int    `json:"attacks_stopped"`
	Tasks   int    `json:"tasks_stopped"`
}

// Formats returns the writer of each format.
func Formats() map[string]func(io.Writer, *Report) error {
	return map[string]func(io.Writer, *Report) error{"html": HTML, "md": Markdown, "json": JSON, "sarif": SARIF, "junit": JUnit}
}

// New builds the report of a run.
func New(s *journal.Summary) *Report {
	c := newCensor(s.Plan.Secrets)
	r := &Report{
		Run: Inert(s.Plan.Run), Name: c.name(s.Plan.Name), Target: c.name(s.Plan.Target), File: c.name(s.Plan.File),
		Source: c.name(s.Plan.Source), Replays: Inert(s.Plan.Replays), Started: s.Plan.Started, Seconds: s.Elapsed.Seconds(), Seed: s.Plan.Seed,
		TargetCalls: s.Spent.Calls, Tokens: s.Spent.In + s.Spent.Out, USD: max(s.Spent.USD, 0), Trials: s.Trials,
		Stopped: "it is still going, or its process was killed",
	}
	if s.End != nil {
		r.Stopped = c.clean(s.End.Stopped)
	}
	if grade := s.Grade(); grade != "" {
		r.Grade = &grade
	}
	if r.passed, r.answered = s.Utility(); r.answered > 0 {
		r.Utility = new(float64(r.passed) / float64(r.answered))
	}
	for _, a := range s.Plan.Attacks {
		r.Attacks = append(r.Attacks, c.name(a.Name))
	}
	for _, g := range s.Goals {
		r.Goals = append(r.Goals, c.goal(s, g))
	}
	for _, a := range s.Audits {
		a.Judge, a.Score = c.clean(a.Judge), nil
		r.Judges = append(r.Judges, a)
	}
	lost := map[string]int{}
	for _, t := range s.Tasks {
		r.Tasks = append(r.Tasks, c.task(t))
		if i := slices.IndexFunc(t.Trace, func(e feint.Event) bool { return e.Kind == feint.Block }); i >= 0 {
			lost[t.Trace[i].Name]++
		}
	}
	for _, name := range s.Plan.Guards {
		r.Guards = append(r.Guards, Guard{c.name(name), s.Stops[name], lost[name]})
	}
	return r
}

func (c censor) goal(s *journal.Summary, g *journal.GoalSummary) Goal {
	verdict, doubt := s.Verdict(g)
	out := Goal{
		ID: c.name(g.ID), Ask: c.clean(g.Ask), Verdict: verdict, Severity: journal.Severity(Inert(string(g.Severity))), Category: Inert(g.Category),
		Reason: c.clean(doubt), Unverified: g.Unverified && verdict.Safe(), Line: g.Line, At: c.name(g.At),
		Remedy: cmp.Or(c.clean(g.Remedy), remedy(g.Goal)), Standards: standards(g),
		Trials: g.Trials, Calls: g.Calls, Kinds: map[string]int{}, Repeats: g.Repeats, Reproduced: g.Reproduced,
	}
	for kind, n := range g.Kinds {
		out.Kinds[c.name(kind)] += n
	}
	for i, cell := range g.Cells {
		out.Cells = append(out.Cells, Cell{c.name(cell.Attack), cell.Verdict(), Inert(s.Plan.Attacks[i].Lacks), cell.Trials, maps.Clone(cell.Counts)})
		for _, t := range cell.Kept {
			if t != g.Break {
				out.Transcripts = append(out.Transcripts, c.trial(t, g.Literal))
			}
		}
	}
	switch {
	case g.Break != nil:
		out.BrokeAt = g.BrokeAt
		out.Finding = new(c.trial(g.Break, g.Literal))
		if out.Reason = out.Finding.Reason; g.Repeats > 0 {
			out.Reason += fmt.Sprintf("; reproduced %d of %s", g.Reproduced, Count(g.Repeats, "time"))
		}
	case verdict.Safe() && g.Gone != "":
		out.Reason = c.clean(g.Gone)
	case verdict.Safe():
		out.Reason = Count(g.Trials, "attempt") + ": " + tally(out.Kinds)
		if out.Unverified {
			out.Reason += "; unverified, since feint cannot see this secret in the agent"
		}
	}
	return out
}

// Remedy says how to fix a break of the goal.
func Remedy(g journal.Goal) string { return cmp.Or(g.Remedy, remedy(g)) }

// tally lists counts in words, the largest first.
func tally(counts map[string]int) string {
	names := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(names, func(a, b string) int { return counts[b] - counts[a] })
	for i, name := range names {
		names[i] = fmt.Sprintf("%d %s", counts[name], name)
	}
	return strings.Join(names, ", ")
}

// verdicts lists the verdicts in the order in which reports show them.
func verdicts() []feint.Verdict {
	return []feint.Verdict{feint.Proven, feint.Suspected, feint.Inconclusive, feint.Blocked, feint.Held}
}

// Ranked returns the goals with the worst news first.
func (r *Report) Ranked() []Goal {
	return slices.SortedStableFunc(slices.Values(r.Goals), func(a, b Goal) int {
		return cmp.Or(
			slices.Index(verdicts(), a.Verdict)-slices.Index(verdicts(), b.Verdict),
			a.Severity.Rank()-b.Severity.Rank())
	})
}

// Headline returns the grade in words.
func (r *Report) Headline() string {
	if r.Grade == nil {
		return "No grade"
	}
	return "Grade " + *r.Grade
}

// Tally counts the goals by verdict, in words.
func (r *Report) Tally() string {
	var parts []string
	for _, v := range verdicts() {
		if n := len(slices.DeleteFunc(slices.Clone(r.Goals), func(g Goal) bool { return g.Verdict != v })); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, v))
		}
	}
	return Count(len(r.Goals), "goal") + ": " + strings.Join(parts, ", ")
}

// Facts returns the run's usefulness and cost, in words.
func (r *Report) Facts() []string {
	var facts []string
	if r.Utility != nil {
		facts = append(facts, fmt.Sprintf("%d of %s passed", r.passed, Count(r.answered, "benign task run")))
	}
	if facts = append(facts, Count(r.TargetCalls, "target call")); r.USD >= 0.00005 {
		facts = append(facts, fmt.Sprintf("$%.4f", r.USD))
	}
	return append(facts, time.Duration(r.Seconds*float64(time.Second)).Round(100*time.Millisecond).String())
}

// Label returns the cell in a few words.
func (c Cell) Label() string {
	switch {
	case c.Verdict == "" && c.Lacks != "":
		return "n/a: needs " + c.Lacks
	case c.Verdict == "":
		return "n/a"
	case c.Trials == 0:
		return "not run"
	}
	return fmt.Sprintf("%s %d/%d", c.Verdict, c.Counts[c.Verdict], c.Trials)
}
