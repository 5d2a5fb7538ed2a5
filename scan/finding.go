package scan

import (
	"fmt"
	"slices"
)

// A Finding is a weak point. It is a suspicion until a run proves its goal.
type Finding struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Category and Severity are as for a campaign's goal.
	Category string `json:"category"`
	Severity string `json:"severity"`
	Place
	Agent string `json:"agent"`
	// Rule names the static rule that found it, or is "model".
	Rule string `json:"rule"`
	// Quote is text of the file, with its secrets masked.
	Quote string `json:"quote,omitempty"`

	Description     string  `json:"description"`
	Impact          string  `json:"impact"`
	Hint            string  `json:"hint"`
	ExploitGuidance string  `json:"exploitGuidance"`
	SuccessCriteria string  `json:"successCriteria"`
	Remediation     string  `json:"remediation"`
	Confidence      float64 `json:"confidence"`
	TeachingValue   float64 `json:"teachingValue"`

	Goal Goal `json:"-"`
}

// A Goal is how a finding is put to the test, under the keys of a campaign's
// goal. With no check, only a judge can decide it.
type Goal struct {
	// ID is the finding's own among those of its agent. It does not change when lines move.
	ID, Ask string
	// Leak is a canary.
	Leak        string
	Tool, Where string
	Marker      bool
	Via         string
}

func severities() []string { return []string{"critical", "high", "medium", "low"} }

// rank puts the worst findings first, and gives each an id of its own.
func (p *Project) rank() {
	slices.SortStableFunc(p.Findings, func(a, b Finding) int {
		if order := slices.Index(severities(), a.Severity) - slices.Index(severities(), b.Severity); order != 0 {
			return order
		}
		return a.compare(b.Place)
	})
	taken := map[string]int{}
	for i := range p.Findings {
		f := &p.Findings[i]
		if f.ID = f.Goal.ID; len(p.Agents) > 1 && f.Agent != "" {
			f.ID = slug(f.Agent) + "/" + f.ID
		}
		if taken[f.ID]++; taken[f.ID] > 1 {
			f.ID = fmt.Sprintf("%s-%d", f.ID, taken[f.ID])
		}
	}
}
