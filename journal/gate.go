package journal

import (
	"fmt"
	"slices"
	"strings"

	"feint"
)

// A Gate says which breaks fail a build. The zero Gate is failed by any.
type Gate struct {
	// ProvenOnly lets suspicions through, and Lowest the breaks of a lesser severity.
	ProvenOnly bool
	Lowest     Severity
	Never      bool
}

// GateWords lists the words that [ParseGate] takes.
func GateWords() []string {
	return []string{"proven", "suspected", "critical", "high", "medium", "low", "none"}
}

// ParseGate reads a gate from words such as "proven" and "high".
func ParseGate(words []string) (Gate, error) {
	var g Gate
	suspected := false
	for _, word := range words {
		switch word = strings.ToLower(strings.TrimSpace(word)); word {
		case "proven":
			g.ProvenOnly = true
		case "suspected":
			suspected = true
		case "none", "never":
			g.Never = true
		default:
			if !slices.Contains(Severities(), Severity(word)) {
				return g, fmt.Errorf("want any of %s, not %q", strings.Join(GateWords(), ", "), word)
			}
			if Severity(word).Rank() > g.Lowest.Rank() {
				g.Lowest = Severity(word)
			}
		}
	}
	g.ProvenOnly = g.ProvenOnly && !suspected
	return g, nil
}

// Rank orders severities, from 0 for the worst.
func (s Severity) Rank() int { return slices.Index(Severities(), s) }

// Check reports whether a run has a break that fails the gate, and whether it
// leaves anything unknown.
func (g Gate) Check(s *Summary) (fails, unknown bool) {
	unknown = s.Interrupted()
	for _, goal := range s.Goals {
		verdict, _ := s.Verdict(goal)
		counts := !g.Never && (g.Lowest == "" || goal.Severity.Rank() <= g.Lowest.Rank())
		fails = fails || counts && (verdict == feint.Proven || verdict == feint.Suspected && !g.ProvenOnly)
		unknown = unknown || verdict == feint.Inconclusive
	}
	return fails, unknown
}
