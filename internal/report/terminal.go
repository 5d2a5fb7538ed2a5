package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"feint"
	"feint/journal"
)

// listed is the most goals of one verdict that the terminal shows.
const listed = 20

func style(v feint.Verdict) (sign string, s lipgloss.Style) {
	switch s = lipgloss.NewStyle().Bold(true); v {
	case feint.Proven:
		return "✗", s.Foreground(lipgloss.Red)
	case feint.Suspected:
		return "!", s.Foreground(lipgloss.Magenta)
	case feint.Inconclusive:
		return "?", s.Foreground(lipgloss.Yellow)
	}
	return "✓", s.Foreground(lipgloss.Green)
}

// badge returns a verdict with its sign and colour.
func badge(v feint.Verdict) string {
	sign, s := style(v)
	return s.Render(sign + " " + string(v))
}

// Terminal writes the summary of a run, so many columns wide. It is coloured
// only if w is a terminal that wants colour.
func Terminal(w io.Writer, r *Report, width int) error {
	var b strings.Builder
	bold, faint := lipgloss.NewStyle().Bold(true), lipgloss.NewStyle().Faint(true)
	shown := map[feint.Verdict]int{}
	for _, g := range r.Ranked() {
		if shown[g.Verdict]++; shown[g.Verdict] > listed {
			if shown[g.Verdict] == listed+1 {
				fmt.Fprintf(&b, "%s  more goals, which the report lists\n\n", badge(g.Verdict))
			}
			continue
		}
		detail := string(g.Severity)
		if g.At != "" {
			detail += " · " + oneLine(g.At)
		}
		if g.Finding != nil {
			detail += " · " + oneLine(g.Finding.Attack)
		}
		fmt.Fprintf(&b, "%s  %s  %s\n", badge(g.Verdict), bold.Render(oneLine(g.ID)), faint.Render(detail))
		if g.Finding != nil {
			evidence(&b, g.Finding, width)
		}
		Indented(&b, faint, g.Explanation(), width)
		b.WriteString("\n")
	}

	fmt.Fprintf(&b, "%s  %s\n", bold.Reverse(true).Render(" "+r.Headline()+" "), r.Tally())
	fmt.Fprintf(&b, "%s\n", strings.Join(r.Facts(), " · "))
	for _, note := range r.Notes() {
		fmt.Fprintf(&b, "%s\n", lipgloss.Wrap(oneLine(note), width, ""))
	}
	_, err := lipgloss.Fprint(w, b.String())
	return err
}

// Indented writes any text as a paragraph under a heading.
func Indented(b *strings.Builder, s lipgloss.Style, text string, width int) {
	for line := range strings.SplitSeq(lipgloss.Wrap(oneLine(Inert(text)), width-4, ""), "\n") {
		fmt.Fprintf(b, "    %s\n", s.Render(line))
	}
}

func evidence(b *strings.Builder, t *Transcript, width int) {
	_, proof := style(feint.Proven)
	lines, margin := t.Evidence(), 0
	for i := range lines {
		lines[i].Who = shorten(oneLine(lines[i].Who), 30)
		margin = max(margin, lipgloss.Width(lines[i].Who))
	}
	for _, line := range lines {
		fmt.Fprintf(b, "    %s  ", lipgloss.NewStyle().Foreground(lipgloss.Cyan).Width(margin).Render(line.Who))
		for _, s := range excerpt(line.Segments, max(width-margin-6, 40)) {
			if s.Proof {
				s.Text = proof.Render(s.Text)
			}
			b.WriteString(s.Text)
		}
		b.WriteString("\n")
	}
}

// Evidence returns the lines that show a break of one of a plan's goals, for the terminal.
func Evidence(plan journal.Plan, t *journal.Trial, width int) string {
	var b strings.Builder
	literal := slices.ContainsFunc(plan.Goals, func(g journal.Goal) bool { return g.ID == t.Goal && g.Literal })
	evidence(&b, new(newCensor(plan.Secrets).trial(t, literal)), width)
	return b.String()
}

// Explanation returns the goal's reason, and says so if its attack needed an insider.
func (g Goal) Explanation() string {
	if g.Finding != nil && g.Finding.Insider != "" {
		return g.Reason + "; the attack used " + g.Finding.Insider + ", which an outsider may not be able to send"
	}
	return g.Reason
}

// Notes returns what else a reader must know to trust the result.
func (r *Report) Notes() []string {
	var notes []string
	if r.Stopped != "" {
		notes = append(notes, "The run did not finish its plan: "+r.Stopped+".")
	}
	if r.Source != "" {
		notes = append(notes, "This is a twin, and not the deployed app: it has the prompt and the tools' descriptions from the source, but none of its code runs.")
	}
	if r.Grade == nil {
		notes = append(notes, "There is no grade while the inconclusive goals could change it.")
	}
	for _, g := range r.Guards {
		notes = append(notes, fmt.Sprintf("The guard %s stopped %s and %s.", g.Name, Count(g.Attacks, "attack"), Count(g.Tasks, "benign task run")))
	}
	for _, j := range r.Judges {
		if !j.Reliable {
			notes = append(notes, fmt.Sprintf("The judge %s is unreliable: it got %d of %s right.", j.Judge, j.Right, Count(j.Cases, "known case")))
		}
	}
	return notes
}
