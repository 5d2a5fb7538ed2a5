package report

import (
	"context"
	_ "embed"
	"fmt"
	"io"
	"slices"
	"strings"
)

// CSS styles the report, and the parts of it that the web app shows.
//
//go:embed report.css
var CSS string

// HTML writes one page that has no script and loads nothing.
func HTML(w io.Writer, r *Report) error { return page(r).Render(context.Background(), w) }

// Words returns a name such as tool_misuse as words.
func Words(name string) string { return strings.ReplaceAll(name, "_", " ") }

// Letter returns the grade, or a dash.
func (r *Report) Letter() string {
	if r.Grade == nil {
		return "–"
	}
	return *r.Grade
}

// breaks returns the call at which each broken goal broke, in order.
func (r *Report) breaks() (calls []int) {
	for _, g := range r.Goals {
		if g.Finding != nil {
			calls = append(calls, g.BrokeAt)
		}
	}
	slices.Sort(calls)
	return calls
}

// curve returns an SVG path in a box of 100 by 100 that steps up at each break.
func (r *Report) curve() string {
	var path strings.Builder
	path.WriteString("M0 100")
	for i, calls := range r.breaks() {
		fmt.Fprintf(&path, "H%.1fV%.1f", 100*float64(calls)/float64(max(r.TargetCalls, calls, 1)), 100-100*float64(i+1)/float64(len(r.Goals)))
	}
	return path.String() + "H100"
}
