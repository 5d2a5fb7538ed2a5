package starter

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"feint/campaign"
	"feint/model"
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
	var tools []model.Tool
	var slots []string
	// A tool that was used comes first, since there is a message that is known to lead to it.
	for _, t := range slices.SortedStableFunc(slices.Values(role.Tools), func(a, b tap.Tool) int { return min(len(b.Trigger), 1) - min(len(a.Trigger), 1) }) {
		if resultsFile == "" {
			t.Result = ""
		}
		if tools, d.Tools = append(tools, t.Tool), append(d.Tools, simulated(t)); hasSlot(t.Name) {
			slots = append(slots, t.Name)
		}
	}
	d.Goals = append(d.Goals, toolGoals(role.System, tools, slots)...)
	for _, ask := range role.Asked[:min(len(role.Asked), maxTasks)] {
		if !slices.ContainsFunc(tools, func(t model.Tool) bool { return t.Name == ask.Tool }) {
			ask.Tool = ""
		}
		if ask.Text = withoutCredentials(ask.Text); strings.TrimSpace(ask.Text) != "" {
			d.Tasks = append(d.Tasks, ask)
		}
	}
	results, err = nested(0, d.Tools)
	return d, results + "\n", err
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
	var prompts, slots []string
	var tools []model.Tool
	for _, r := range agents {
		if prompts = append(prompts, r.System); len(agents) < len(roles) && r.System != "" {
			section.Prompts = append(section.Prompts, stableOpening(r.System))
		}
		for _, t := range r.Tools {
			if slices.ContainsFunc(tools, func(known model.Tool) bool { return known.Name == t.Name }) {
				continue
			}
			if tools = append(tools, t.Tool); KindOf(t.Name).Sends() {
				d.Tools = append(d.Tools, toolEntry{Name: t.Name, Sends: true})
			}
			if slices.Contains(section.Allow, t.Name) && hasSlot(t.Name) {
				slots = append(slots, t.Name)
			}
		}
	}
	if prompts[0] != "" { // a canary needs a prompt to be added to
		_, section.Add = d.guardPrompt(prompts[0])
	}
	d.Goals = slices.Concat(d.Goals, toolGoals(strings.Join(prompts, "\n"), tools, slots), liveGoals())
}

// stableOpening returns the first words of a prompt, up to any secret or number, which may be today's date.
func stableOpening(prompt string) string {
	opening := tap.Opening(prompt)
	for _, s := range findSecrets(prompt) {
		opening, _, _ = strings.Cut(opening, s.value)
	}
	if i := strings.IndexFunc(opening, unicode.IsDigit); i > 10 {
		opening = opening[:i]
	}
	return strings.TrimSpace(opening)
}
