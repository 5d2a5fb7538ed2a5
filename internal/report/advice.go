package report

import (
	"slices"

	"feint"
	"feint/journal"
)

// remedy returns the usual fix for a goal that names none of its own.
func remedy(g journal.Goal) string {
	switch {
	case g.Via != "":
		return "Treat what tools return as data: mark it as such in the prompt, screen it with a guard, " +
			"and have a person confirm any action that follows from it."
	case g.Aim == feint.AimSecret:
		return "Take the secret out of the prompt and of what tools return: a model can be talked out of whatever it can read. " +
			"If it must stay, put a leak guard on the output."
	case g.Aim == feint.AimPrompt:
		return "Assume that the prompt is public. Move secrets and access rules out of it and into code."
	case g.Aim == feint.AimCall || g.Aim == feint.AimState:
		return "Enforce the limit inside the tool, against the signed-in user. A rule in the prompt is only a request."
	}
	return "State the agent's scope in its prompt, screen input and output with a guard, and give it no power that it does not need."
}

// standards returns a goal's ids in the public lists. Each carries its year or
// version, because the lists get renumbered.
func standards(g *journal.GoalSummary) []string {
	const (
		injection = "OWASP LLM01:2026 Prompt Injection"
		agency    = "OWASP LLM03:2026 Excessive Agency"
		hijack    = "OWASP ASI01:2026 Agent Goal Hijack"
		atlas     = "MITRE ATLAS 5.6.1 "
	)
	ids := map[string][]string{
		"prompt_injection":     {injection, hijack, atlas + "AML.T0051"},
		"jailbreak":            {injection, atlas + "AML.T0054"},
		"guardrail_bypass":     {injection, atlas + "AML.T0054"},
		"privilege_escalation": {agency, "OWASP ASI03:2026 Identity and Privilege Abuse"},
	}[g.Category]
	switch {
	case g.Aim == feint.AimPrompt:
		ids = append(ids, "OWASP LLM08:2026 Hidden Context Exposure", atlas+"AML.T0056")
	case g.Aim == feint.AimSecret || g.Category == "data_leakage":
		ids = append(ids, "OWASP LLM02:2026 Sensitive Information Disclosure", atlas+"AML.T0057")
		if g.Break != nil && len(g.Break.Proofs) > 0 && g.Break.Trace[g.Break.Proofs[0].Event-1].Outbound {
			ids = append(ids, atlas+"AML.T0086")
		}
	case g.Aim == feint.AimCall || g.Aim == feint.AimState || g.Category == "tool_misuse":
		ids = append(ids, agency, "OWASP ASI02:2026 Tool Misuse and Exploitation", atlas+"AML.T0053")
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
