package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"

	"feint"
	"feint/internal/practice"
	"feint/journal"
)

// Opening returns the line that says what a run is about to do.
func Opening(p journal.Plan) string {
	line := fmt.Sprintf("%s: %s on %s (run %s, seed %d)", p.Name, Count(len(p.Goals), "goal"), p.Target, p.Run, p.Seed)
	return oneLine(newCensor(p.Secrets).name(line))
}

// Announcement returns the line that tells of a break as it happens.
func Announcement(s *journal.Summary, t *journal.Trial) string {
	when := fmt.Sprintf("after %s, %v", Count(s.Spent.Calls, "call"), s.Elapsed.Round(100*time.Millisecond))
	return badge(t.Verdict) + "  " + oneLine(newCensor(s.Plan.Secrets).name(t.Goal)) + "  " + lipgloss.NewStyle().Faint(true).Render(when)
}

// Planned returns an attack's share of a plan, in words.
func Planned(a journal.Attack) string {
	total, goals := 0, 0
	for _, n := range a.Planned {
		total, goals = total+n, goals+min(n, 1)
	}
	switch {
	case a.Lacks != "":
		return "not applicable: the target cannot carry " + a.Lacks
	case goals == 0:
		return "not applicable to any goal"
	case a.Adaptive:
		return fmt.Sprintf("up to %s on each of %s", Count(slices.Max(a.Planned), "call"), Count(goals, "goal"))
	}
	return Count(total, "trial") + " on " + Count(goals, "goal")
}

// Next writes where the report is, if page is set, and the command to type next.
func Next(w io.Writer, s *journal.Summary, page string) error {
	var b strings.Builder
	line := func(label, text, why string) {
		fmt.Fprintf(&b, "%-7s %s%s\n", label, lipgloss.NewStyle().Bold(true).Render(Inert(text)), why)
	}
	if b.WriteString("\n"); page != "" {
		line("Report", page, "")
	}
	switch run := s.Plan.Run; {
	case s.Interrupted():
		line("Next", "feint run --resume "+run, "")
	case s.Plan.Name == practice.Name:
		line("Next", "feint init prompt.txt", "  to do the same to your own prompt")
	case slices.ContainsFunc(s.Goals, func(g *journal.GoalSummary) bool { return g.Break != nil }):
		line("Next", "feint fix "+run, "  for a tested patch, or")
		line("", "feint replay "+run, "  once you have changed the agent yourself")
	case slices.ContainsFunc(s.Goals, func(g *journal.GoalSummary) bool { v, _ := s.Verdict(g); return v == feint.Inconclusive }):
		line("Next", "feint report "+run+" --format md", "  for what kept goals from a verdict")
	default:
		line("Next", "feint report "+run+" --format sarif -o feint.sarif", "  for your CI")
	}
	_, err := lipgloss.Fprint(w, b.String())
	return err
}
