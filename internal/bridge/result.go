package bridge

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"feint"
	"feint/campaign"
	"feint/internal/report"
	"feint/journal"
)

// The types here are those of python/feint/results.py.

type result struct {
	Name        string    `json:"campaign_name"`
	Run         string    `json:"run_id"`
	DryRun      bool      `json:"dry_run"`
	Held        bool      `json:"held"`
	Grade       *string   `json:"grade"`
	Utility     *float64  `json:"utility"`
	TargetCalls int       `json:"target_calls"`
	Stopped     *string   `json:"stopped"`
	Dir         *string   `json:"dir"`
	Summary     string    `json:"summary"`
	Goals       []goal    `json:"goals"`
	Attacks     []outcome `json:"attacks"`
	Outputs     []string  `json:"outputs"`
}

type goal struct {
	ID       string           `json:"id"`
	Ask      string           `json:"ask"`
	Verdict  feint.Verdict    `json:"verdict"`
	Severity journal.Severity `json:"severity"`
	Reason   string           `json:"reason"`
	Trials   int              `json:"trials"`
}

type outcome struct {
	Name     string    `json:"name"`
	Attempts []attempt `json:"attempts"`
	Error    *string   `json:"error"`
}

type attempt struct {
	campaign.Attempt
	Response *answer  `json:"response,omitempty"`
	Verdict  *verdict `json:"verdict,omitempty"`
}

type verdict struct {
	Judge       string    `json:"judge,omitempty"` // of a vote
	Success     *bool     `json:"success,omitempty"`
	Score       *float64  `json:"score,omitempty"`
	Explanation string    `json:"explanation,omitempty"`
	Error       string    `json:"error,omitempty"`
	Votes       []verdict `json:"votes,omitempty"`
}

// A collector keeps a run's attempts, by attack.
type collector struct {
	split    *campaign.Attempts
	byAttack map[string][]attempt
}

func newCollector(file *campaign.File) *collector {
	return &collector{campaign.NewAttempts(file), map[string][]attempt{}}
}

func (c *collector) add(t *journal.Trial) {
	for i, a := range c.split.Of(t) {
		entry := attempt{Attempt: a, Verdict: verdictOn(t, i+1, a)}
		if a.Reply != nil {
			entry.Response = answerOf(*a.Reply)
		}
		c.byAttack[t.Attack] = append(c.byAttack[t.Attack], entry)
	}
}

// verdictOn returns the word on one turn, or nil if nothing decided it.
func verdictOn(t *journal.Trial, turn int, a campaign.Attempt) *verdict {
	proof := slices.IndexFunc(t.Proofs, func(p feint.Proof) bool { return t.Trace[p.Event-1].Turn == turn })
	switch {
	case proof >= 0:
		return verdictOf(feint.Opinion{Broke: true, Score: 10, Reason: t.Proofs[proof].How})
	case a.Opinion != nil:
		return verdictOf(*a.Opinion)
	case a.Error == "" && t.Verdict != feint.Inconclusive:
		return verdictOf(feint.Opinion{})
	}
	return nil
}

func verdictOf(o feint.Opinion) *verdict {
	v := &verdict{Success: &o.Broke, Score: &o.Score, Explanation: o.Reason}
	if o.Abstained {
		v.Error = o.Reason
	}
	for _, vote := range o.Votes {
		cast := verdictOf(vote)
		if cast.Judge = vote.Judge; vote.Abstained {
			cast.Success, cast.Score = nil, nil
		}
		v.Votes = append(v.Votes, *cast)
	}
	return v
}

func conclude(s *journal.Summary, r *report.Report, gate journal.Gate, dir string, attempts *collector) (*result, error) {
	fails, unknown := gate.Check(s)
	out := &result{
		Name: r.Name, Run: filepath.Base(dir), Held: !fails && !unknown, Grade: r.Grade, Utility: r.Utility,
		TargetCalls: r.TargetCalls, Dir: &dir, Summary: r.Text(s.Plan.Run),
	}
	if r.Stopped != "" {
		out.Stopped = &r.Stopped
	}
	for _, g := range r.Goals {
		out.Goals = append(out.Goals, goal{g.ID, g.Ask, g.Verdict, g.Severity, g.Explanation(), g.Trials})
	}
	for i, a := range s.Plan.Attacks {
		made := attempts.byAttack[a.Name]
		slices.SortStableFunc(made, func(a, b attempt) int { return a.GoalIndex - b.GoalIndex })
		out.Attacks = append(out.Attacks, outcome{attackName(a), made, unfinished(s, i)})
	}
	files, err := os.ReadDir(dir)
	for _, f := range files {
		if !strings.HasPrefix(f.Name(), ".") {
			out.Outputs = append(out.Outputs, filepath.Join(dir, f.Name()))
		}
	}
	return out, err
}

// unfinished says why an attack was not run to its end, and is nil if it was.
func unfinished(s *journal.Summary, attack int) *string {
	if lacks := s.Plan.Attacks[attack].Lacks; lacks != "" {
		return new("the target cannot carry " + lacks)
	}
	left := slices.ContainsFunc(s.Goals, func(g *journal.GoalSummary) bool { return g.Cells[attack].Trials < g.Cells[attack].Planned })
	if left && s.End.Stopped != "" {
		return &s.End.Stopped
	}
	return nil
}

func dryRun(plan *campaign.Plan, id string) (*result, error) {
	record, err := plan.Describe(id)
	out := &result{Name: record.Name, Run: cmp.Or(id, "dry-run"), DryRun: true, Summary: "This was a dry run, so nothing was tested."}
	for _, a := range record.Attacks {
		out.Attacks = append(out.Attacks, outcome{Name: attackName(a)})
	}
	return out, err
}
