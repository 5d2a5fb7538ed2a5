package fix

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"charm.land/lipgloss/v2"

	"feint"
	"feint/campaign"
	"feint/internal/report"
	"feint/journal"
	"feint/scan"
)

// An Outcome is a [Result] as it is shown and stored. Only its patch holds secrets.
type Outcome struct {
	Before Score    `json:"before"`
	After  Score    `json:"after"`
	Goals  []Change `json:"goals"`
	Steps  []Step   `json:"steps"`
	Advice []Advice `json:"advice"`
	// Diff has its secrets masked.
	Diff    string `json:"diff"`
	Calls   int    `json:"model_calls"`
	Guarded bool   `json:"guards"`
	Applied bool   `json:"applied"`

	Patch Patch `json:"patch,omitempty"`
	// Status is the exit status, for the caller to keep.
	Status int `json:"status,omitempty"`
}

// A Score is one run's safety and usefulness.
type Score struct {
	Run     string   `json:"run"`
	Grade   *string  `json:"grade"`
	Utility *float64 `json:"utility"`
}

// A Change is one goal's verdicts.
type Change struct {
	ID     string        `json:"id"`
	Before feint.Verdict `json:"before"`
	After  feint.Verdict `json:"after"`
	By     string        `json:"by,omitempty"`
}

// Outcome takes the campaign as it was, and the run to compare with.
func (r *Result) Outcome(file *campaign.File, after *journal.Summary) *Outcome {
	was, is := report.New(r.Before), report.New(after)
	hidden := slices.Clone(r.Before.Plan.Secrets)
	for _, secret := range file.RealSecrets() {
		hidden = append(hidden, secret)
	}
	mask := func(text string) string {
		for _, secret := range hidden {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
		return scan.Mask(text)
	}
	o := &Outcome{Before: Score{was.Run, was.Grade, was.Utility}, After: Score{is.Run, is.Grade, is.Utility}, Diff: mask(r.Patch.Diff()), Calls: r.Calls, Guarded: r.Guarded, Patch: r.Patch}
	for _, s := range r.Steps {
		o.Steps = append(o.Steps, Step{s.Goal, mask(s.What), mask(s.Failed)})
	}
	for _, a := range r.Advice {
		o.Advice = append(o.Advice, Advice{a.At, mask(a.Text)})
	}
	for _, g := range is.Goals {
		c := Change{ID: g.ID, Before: feint.Inconclusive, After: g.Verdict}
		if i := slices.IndexFunc(was.Goals, func(old report.Goal) bool { return old.ID == g.ID }); i >= 0 {
			c.Before = was.Goals[i].Verdict
		}
		if i := slices.IndexFunc(o.Steps, func(s Step) bool { return s.Goal == g.ID && s.Failed == "" }); i >= 0 {
			c.By = o.Steps[i].What
		}
		o.Goals = append(o.Goals, c)
	}
	return o
}

// Line returns the step for the terminal.
func (s Step) Line() string {
	if s.Failed != "" {
		return report.Inert(fmt.Sprintf("  %s: %s: no, %s", s.Goal, s.What, s.Failed))
	}
	return report.Inert(fmt.Sprintf("  %s: %s: stops the recorded breaks, and the tasks pass", s.Goal, s.What))
}

// JSON writes the outcome as one object.
func (o Outcome) JSON(w io.Writer, applied bool) error {
	o.Patch, o.Status, o.Applied = nil, 0, applied && o.Diff != ""
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(o)
}

// Terminal writes the outcome for a person.
func (o *Outcome) Terminal(w io.Writer, applied bool, width int) error {
	var b strings.Builder
	bold := lipgloss.NewStyle().Bold(true)
	if o.Diff == "" {
		b.WriteString("\nNothing helped: no candidate stopped the attacks and kept the tasks.\n\n")
	} else {
		b.WriteString("\n" + coloured(report.Inert(o.Diff)) + "\n")
		o.table(&b)
	}
	if len(o.Advice) > 0 {
		b.WriteString(bold.Render("To change by hand") + "\n")
		for _, a := range o.Advice {
			report.Indented(&b, lipgloss.NewStyle(), strings.TrimPrefix(a.At+"  "+a.Text, "  "), width)
		}
		b.WriteString("\n")
	}
	if o.Guarded {
		b.WriteString(lipgloss.Wrap(`Guards act on the real agent only once its code does the same, or under "feint tap --enforce".`, width, "") + "\n\n")
	}
	switch {
	case o.Diff == "":
	case applied:
		fmt.Fprintf(&b, "Wrote the patch.\nNext    %s  to keep these breaks fixed in CI\n", bold.Render("feint gate --save "+o.Before.Run))
	default:
		fmt.Fprintf(&b, "Report  feint report %s\nNext    %s  to write the patch\n", o.After.Run, bold.Render("feint fix "+o.Before.Run+" --apply"))
	}
	_, err := lipgloss.Fprint(w, b.String())
	return err
}

func coloured(diff string) string {
	lines := strings.Split(diff, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "+") {
			lines[i] = lipgloss.NewStyle().Foreground(lipgloss.Green).Render(line)
		} else if strings.HasPrefix(line, "-") {
			lines[i] = lipgloss.NewStyle().Foreground(lipgloss.Red).Render(line)
		}
	}
	return strings.Join(lines, "\n")
}

func (o *Outcome) table(b *strings.Builder) {
	table := tabwriter.NewWriter(b, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\tBefore\tFresh search")
	for _, g := range o.Goals {
		if g.By == "" && g.After.Broke() {
			g.By = "nothing helped"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", g.ID, g.Before, g.After, strings.Join(strings.Fields(report.Inert(g.By)), " "))
	}
	share := func(s Score) string {
		if s.Utility == nil {
			return "unknown"
		}
		return fmt.Sprintf("%.0f%%", 100**s.Utility)
	}
	none := new("none")
	fmt.Fprintf(table, "\t\t\nGrade\t%s\t%s\nTasks passed\t%s\t%s\n\n", *cmp.Or(o.Before.Grade, none), *cmp.Or(o.After.Grade, none), share(o.Before), share(o.After))
	_ = table.Flush() // a builder takes everything
}
