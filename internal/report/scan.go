package report

import (
	"fmt"
	"io"
	"path"
	"strings"

	"charm.land/lipgloss/v2"

	"feint/journal"
	"feint/scan"
)

// ScanJSON writes all that a scan found.
func ScanJSON(w io.Writer, p *scan.Project) error { return writeJSON(w, p) }

// ScanSARIF writes a scan's findings, whose files are under the folder dir. Most projects have a
// file that is skipped, so only a review that was not finished counts against the scan.
func ScanSARIF(w io.Writer, p *scan.Project, dir string, finished bool) error {
	var alerts []Alert
	var doubts []string
	for _, f := range p.Findings {
		alerts = append(alerts, Alert{
			Rule: Inert(f.ID), Title: Inert(f.Name), Help: Inert(f.Remediation), Severity: journal.Severity(f.Severity), Tags: []string{f.Category},
			Key: f.ID, Message: Inert(f.Name + ". " + f.Description), File: path.Join(dir, f.File), Line: f.Line,
		})
	}
	for _, s := range p.Skipped {
		doubts = append(doubts, Inert(s.File+" was not scanned: "+s.Why))
	}
	return writeSARIF(w, alerts, doubts, finished)
}

// ScanTerminal writes a scan's agents and findings, so many columns wide.
func ScanTerminal(w io.Writer, p *scan.Project, width int) error {
	var b strings.Builder
	bold, faint := lipgloss.NewStyle().Bold(true), lipgloss.NewStyle().Faint(true)
	line := func(text string) string { return oneLine(Inert(text)) }
	for _, a := range p.Agents {
		fmt.Fprintf(&b, "%s\n", bold.Render("Agent "+line(a.Name)))
		for _, prompt := range a.Prompts {
			fmt.Fprintf(&b, "    prompt  %s\n", faint.Render(line(prompt.String())))
		}
		for _, t := range a.Tools {
			fmt.Fprintf(&b, "    tool    %s  %s\n", line(t.Name), faint.Render(line(t.String())))
		}
		b.WriteString("\n")
	}
	for _, f := range p.Findings {
		colour := lipgloss.Yellow
		if journal.Severity(f.Severity).Rank() <= journal.High.Rank() {
			colour = lipgloss.Red
		}
		fmt.Fprintf(&b, "%s  %s  %s\n", bold.Foreground(colour).Render(f.Severity), bold.Render(line(f.Name)), faint.Render(line(f.String())))
		if f.Quote != "" {
			Indented(&b, lipgloss.NewStyle().Foreground(lipgloss.Cyan), f.Quote, width)
		}
		Indented(&b, faint, f.Description+" "+f.Remediation, width)
		b.WriteString("\n")
	}
	for _, s := range p.Skipped {
		fmt.Fprintf(&b, "Not scanned: %s: %s\n", line(s.File), line(s.Why))
	}
	fmt.Fprintf(&b, "%s, %s and %s.\n", Count(p.Files, "file"), Count(len(p.Agents), "agent"), Count(len(p.Findings), "finding"))
	_, err := lipgloss.Fprint(w, b.String())
	return err
}
