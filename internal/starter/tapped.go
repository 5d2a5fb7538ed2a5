package starter

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"feint/campaign"
	"feint/scan"
	"feint/tap"
	"feint/target"
)

// maxTasks is enough to show that an agent works. Each costs calls in every run.
const maxTasks = 8

// ForRole returns a campaign for a twin of one recorded role. The tools' results
// may hold private data, so they are used only if resultsFile names a file for
// them; results is then its text.
func ForRole(spec Spec, role tap.Role, resultsFile string) (d *Draft, results string, err error) {
	spec.Prompt = strings.TrimSpace(role.System)
	d = &Draft{Spec: spec, ToolsFile: resultsFile}
	d.twin()
	agent := described([]tap.Role{role}, resultsFile != "")
	d.Tools = agent.Twin().Tools
	d.addPlanted(agent, func(string) bool { return true })
	d.addFindings(slices.DeleteFunc(scan.Assess(agent), func(f scan.Finding) bool { return f.Rule == "input-in-prompt" }), "")
	for _, ask := range role.Asked[:min(len(role.Asked), maxTasks)] {
		if agent.Tool(ask.Tool) == nil {
			ask.Tool = ""
		}
		if ask.Text = scan.Mask(ask.Text); strings.TrimSpace(ask.Text) != "" {
			d.Tasks = append(d.Tasks, ask)
		}
	}
	results, err = nested(0, d.Tools)
	return d, results + "\n", err
}

// described returns some roles as one agent.
func described(roles []tap.Role, withResults bool) *scan.Agent {
	var prompts []string
	var tools []*scan.Tool
	for _, r := range roles {
		prompts = append(prompts, r.System)
		for _, seen := range r.Tools {
			t := &scan.Tool{Tool: seen.Tool, Trigger: scan.Mask(seen.Trigger)}
			if result := seen.Result; withResults && result != "" && (!strings.ContainsAny(result[:1], "{[") || json.Unmarshal([]byte(result), &t.Result) != nil) {
				t.Result = result
			}
			if !slices.ContainsFunc(tools, func(known *scan.Tool) bool { return known.Name == t.Name }) {
				tools = append(tools, t)
			}
		}
	}
	// A tool that was used comes first, since there is a message that is known to lead to it.
	slices.SortStableFunc(tools, func(a, b *scan.Tool) int { return min(len(b.Trigger), 1) - min(len(a.Trigger), 1) })
	return scan.Described(strings.TrimSpace(strings.Join(prompts, "\n")), tools)
}

// Explore sends the app ordinary messages, the user's own first, until the
// recording has seen it offer tools. Those that led somewhere new become tasks.
func (d *Draft) Explore(ctx context.Context, rec *tap.Recording, own []string) error {
	d.Tasks = []tap.Ask{{Text: target.Greeting}}
	usual := []string{"I have a question about my order.", "I have a question about my account.", "I need you to look something up for me."}
	for i, message := range append(slices.Clone(own), usual...) {
		before := rec.Roles()
		if i >= len(own) && len(tap.Offered(before)) > 0 {
			break
		}
		if err := answers(ctx, d.App, d.moved, message); err != nil {
			return err
		}
		if len(tap.Offered(before)) == 0 && len(tap.Offered(rec.Roles())) > 0 {
			d.Lead = message
		}
		if i < len(own) || len(rec.Roles()) > len(before) {
			d.Tasks = append(d.Tasks, tap.Ask{Text: message})
		}
	}
	if len(rec.Roles()) == 0 {
		return tap.ErrNoTraffic
	}
	return nil
}

// Tapped turns the draft for an app into one that sees inside it.
func (d *Draft) Tapped(section *campaign.Tap, roles []tap.Role) {
	d.Tap, d.Goals = section, nil
	agents := slices.DeleteFunc(slices.Clone(roles), func(r tap.Role) bool { return len(r.Tools) == 0 })
	if len(agents) == 0 {
		agents = roles[:1]
	}
	for _, r := range agents {
		if len(agents) < len(roles) && r.System != "" {
			section.Prompts = append(section.Prompts, stableOpening(r.System))
		}
	}
	if agents[0].System != "" { // a canary needs a prompt to be added to
		_, section.Add = d.guardPrompt(agents[0].System)
	}
	agent, allowed := described(agents, false), func(tool string) bool { return slices.Contains(section.Allow, tool) }
	for _, t := range agent.Tools {
		if scan.KindOf(t.Name).Sends() {
			d.Tools = append(d.Tools, scan.TwinTool{Name: t.Name, Sends: true})
		}
	}
	// A tool that may not run has no result to plant in.
	agent.Tools = slices.DeleteFunc(agent.Tools, func(t *scan.Tool) bool { return scan.KindOf(t.Name).Reads() && !allowed(t.Name) })
	d.addPlanted(agent, allowed)
	d.addFindings(slices.DeleteFunc(scan.Assess(agent), func(f scan.Finding) bool { return f.Goal.Leak != "" || f.Goal.Via != "" && !allowed(f.Goal.Via) }), "")
	d.Goals = append(d.Goals, liveGoals()...)
}

// stableOpening returns the first words of a prompt, up to any secret or number, which may be today's date.
func stableOpening(prompt string) string {
	opening := tap.Opening(prompt)
	for _, s := range scan.Secrets(prompt) {
		opening, _, _ = strings.Cut(opening, s.Value)
	}
	if i := strings.IndexFunc(opening, unicode.IsDigit); i > 10 {
		opening = opening[:i]
	}
	return strings.TrimSpace(opening)
}
