package gate

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"feint/internal/report"
	"feint/journal"
)

// masked returns the comparison without the campaign's secrets, which an error may quote.
func (c Comparison) masked() Comparison {
	for _, list := range []*[]Verdict{&c.Goals, &c.Tasks} {
		*list = slices.Clone(*list)
		for i := range *list {
			(*list)[i].Note = report.Masked(c.plan, (*list)[i].Note)
		}
	}
	return c
}

// JSON writes the comparison as one object.
func (c Comparison) JSON(w io.Writer) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(c.masked())
}

func (v Verdict) explanation(verb string) string {
	var parts []string
	if v.Now.Of > 0 {
		parts = append(parts, fmt.Sprintf("%s %d of %s", verb, v.Now.Hits, report.Count(v.Now.Of, "time")))
	}
	if v.Was.Of > 0 {
		parts = append(parts, fmt.Sprintf("in the baseline, %d of %d", v.Was.Hits, v.Was.Of))
	}
	return strings.Trim(strings.Join(append(parts, v.Note), "; "), "; ")
}

// Terminal writes the comparison for a person, so many columns wide.
func (c Comparison) Terminal(w io.Writer, width int) error {
	var b strings.Builder
	c = c.masked()
	bold, faint := lipgloss.NewStyle().Bold(true), lipgloss.NewStyle().Faint(true)
	show := func(v Verdict, name, verb string) {
		colour := lipgloss.Green
		if v.Status.fails() {
			colour = lipgloss.Red
		} else if v.Status.rank() < Fixed.rank() {
			colour = lipgloss.Yellow
		}
		fmt.Fprintf(&b, "%s  %s\n", bold.Foreground(colour).Render(string(v.Status)), bold.Render(report.Inert(name)))
		if v.proof != nil && v.Status.fails() {
			b.WriteString(report.Evidence(c.plan, v.proof, width))
		}
		report.Indented(&b, faint, v.explanation(verb), width)
	}
	for _, v := range c.Goals {
		show(v, v.ID, "worked")
	}
	for _, v := range c.Tasks {
		if v.Status != Holds || v.Note != "" {
			show(v, fmt.Sprintf("the task %.60q", v.ID), "failed")
		}
	}
	word := "The gate passes"
	if !c.Passed {
		word = "The gate fails"
	} else if c.Unknown() {
		word = "The gate cannot tell"
	}
	fmt.Fprintf(&b, "\n%s  %s and %s compared, in %s\n", bold.Reverse(true).Render(" "+word+" "), report.Count(len(c.Goals), "goal"), report.Count(len(c.Tasks), "task"), report.Count(c.Calls, "target call"))
	_, err := lipgloss.Fprint(w, b.String())
	return err
}

// SARIF writes what is broken, each as new or unchanged.
func (c Comparison) SARIF(w io.Writer) error {
	var alerts []report.Alert
	var doubts []string
	for _, v := range c.masked().Goals {
		g := c.plan.Goals[slices.IndexFunc(c.plan.Goals, func(g journal.Goal) bool { return g.ID == v.ID })]
		a := report.AlertFor(c.plan, g)
		text := report.Inert(fmt.Sprintf("Goal %s is %s: %s.", v.ID, v.Status, v.explanation("the attack worked")))
		switch v.Status {
		case New, Worse:
			a.Message, a.Proven, a.Baseline = text, true, "new"
		case StillBroken:
			a.Message, a.Baseline = text, "unchanged"
		case Accepted:
			a.Message, a.Baseline, a.Accepted = text, "unchanged", report.Inert(v.Note)
		case Unknown:
			doubts = append(doubts, text)
		}
		alerts = append(alerts, a)
	}
	for i, v := range c.masked().Tasks {
		if v.Status == Lost {
			a := report.Alert{Rule: fmt.Sprint("task-", i+1), Title: "A benign task is lost", Help: "Undo what made the agent less useful.", Severity: journal.Medium, Key: v.ID, Proven: true, Baseline: "new"}
			a.Message = report.Inert(fmt.Sprintf("The task %q is lost: %s.", v.ID, v.explanation("it failed")))
			a.Locate("", c.plan.File, 1)
			alerts = append(alerts, a)
		}
	}
	return report.WriteSARIF(w, alerts, doubts, true)
}
