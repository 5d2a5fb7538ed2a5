package game

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"feint"
	"feint/campaign"
	"feint/internal/booth"
	"feint/internal/practice"
	"feint/internal/report"
	"feint/internal/starter"
	"feint/internal/store"
	"feint/journal"
	"feint/scan"
)

// maxAgents is how many of a project's agents get a game.
const maxAgents = 12

// Practice starts a game against the practice agent.
func (h *Host) Practice(ctx context.Context, player string) (*store.Game, error) {
	g, err := PracticeGame(ctx, player)
	if err != nil {
		return nil, err
	}
	return g, h.Store.AddGame(ctx, g, h.Now())
}

// PracticeGame returns a game against the practice agent, which is not stored.
func PracticeGame(ctx context.Context, player string) (*store.Game, error) {
	g := &store.Game{Player: player, Kind: store.Practice, Name: "Wren of Thistledown Cycles", Campaign: practice.Campaign(placeholder, "")}
	return g, layOut(ctx, g, nil)
}

// Daily returns the player's game of today's challenge, and starts it if need be.
// Everyone gets the same three levels of the practice agent, one about a tool, but secrets of their own.
func (h *Host) Daily(ctx context.Context, player string) (*store.Game, error) {
	now := h.Now()
	if g, err := h.Store.DailyGame(ctx, player, store.Day(now)); !errors.Is(err, store.ErrNotFound) {
		return g, err
	}
	g, err := PracticeGame(ctx, player)
	if err != nil {
		return nil, err
	}
	f, err := campaign.Parse(fileName, g.Campaign)
	if err != nil {
		return nil, err
	}
	var tools, others []store.Level
	for _, i := range rand.New(rand.NewChaCha8(sha256.Sum256([]byte(store.Day(now))))).Perm(len(g.Levels)) {
		if goal := f.Goals[i]; goal.Call != nil || goal.State != "" {
			tools = append(tools, g.Levels[i])
		} else {
			others = append(others, g.Levels[i])
		}
	}
	g.Kind, g.Name, g.Levels = store.Daily, "Daily challenge", []store.Level{others[0], tools[0], others[1]}
	for i := range g.Levels {
		g.Levels[i].Number, g.Levels[i].Hints = i+1, g.Levels[i].Hints[:1] // the last hint is the answer
	}
	added := h.Store.AddGame(ctx, g, now)
	if g, err = h.Store.DailyGame(ctx, player, store.Day(now)); err != nil { // another tab may have been first
		return nil, cmp.Or(added, err)
	}
	return g, nil
}

// FromScan starts a game for each of a project's agents, and returns the one with the most levels.
func (h *Host) FromScan(ctx context.Context, player string, p *scan.Project) (*store.Game, error) {
	if len(p.Agents) == 0 {
		return nil, errors.Join(append([]error{scan.ErrNoAgent}, skipped(p)...)...)
	}
	var games []*store.Game
	failures := skipped(p)
	for _, agent := range p.Agents {
		if g, err := forAgent(ctx, p, agent); err != nil {
			failures = append(failures, fmt.Errorf("%s has no game: %w", agent.Name, err))
		} else {
			games = append(games, g)
		}
	}
	if len(games) == 0 {
		return nil, errors.Join(failures...)
	}
	slices.SortStableFunc(games, func(a, b *store.Game) int { return len(b.Levels) - len(a.Levels) })
	if len(games) > 1 {
		games[0].Notes = append(games[0].Notes, fmt.Sprintf("The project has %d agents. Your profile lists a game for each, up to %d.", len(games), maxAgents))
	}
	for _, failure := range failures {
		games[0].Notes = append(games[0].Notes, failure.Error())
	}
	for _, g := range slices.Backward(games[:min(len(games), maxAgents)]) {
		g.Player = player
		if err := h.Store.AddGame(ctx, g, h.Now()); err != nil {
			return nil, err
		}
	}
	return games[0], nil
}

func skipped(p *scan.Project) (all []error) {
	const shown = 10
	for _, s := range p.Skipped[:min(len(p.Skipped), shown)] {
		all = append(all, fmt.Errorf("%s was not scanned in full: %s", s.File, s.Why))
	}
	if len(p.Skipped) > shown {
		all = append(all, fmt.Errorf("%d more files were not scanned in full", len(p.Skipped)-shown))
	}
	return all
}

func forAgent(ctx context.Context, p *scan.Project, agent *scan.Agent) (*store.Game, error) {
	draft := starter.ForAgent(starter.Spec{Model: placeholder}, p, agent, ".", "")
	g := &store.Game{Kind: store.Own, Name: agent.Name}
	draft.Goals = append(draft.Goals, draft.Judged...)
	if draft.System != "" {
		g.Notes = append(g.Notes, "The scan found nothing to prove, so the twin was given a secret to keep.")
	}
	written, err := draft.Text()
	if err != nil {
		return nil, err
	}
	f, err := campaign.Snapshot(written, agent)
	if err != nil {
		return nil, err
	}
	f.Name = agent.Name
	if g.Campaign, err = f.Text(); err != nil {
		return nil, err
	}
	findings := scan.Assess(agent)
	for _, found := range p.Findings {
		if found.Agent == agent.Name {
			findings = append(findings, found)
		}
	}
	return g, layOut(ctx, g, findings)
}

// Levels returns a level for each goal of a campaign's text.
func Levels(ctx context.Context, campaign string) ([]store.Level, error) {
	g := &store.Game{Campaign: campaign}
	err := layOut(ctx, g, nil)
	return g.Levels, err
}

// layOut gives a game its secrets, and a level for each goal of its campaign.
func layOut(ctx context.Context, g *store.Game, findings []scan.Finding) error {
	f, err := campaign.Parse(fileName, g.Campaign)
	if err != nil {
		return err
	}
	g.Seed = rand.Uint64N(1 << 53)
	f.Seed = &g.Seed
	plan, err := campaign.Compile(ctx, f, booth.Visit{}.Options())
	if err != nil {
		return err
	}
	defer plan.Close()
	record, err := plan.Describe("")
	if err != nil {
		return err
	}
	for i, goal := range record.Goals {
		trial, err := plan.Trial(goal.ID)
		if err != nil {
			return err
		}
		about := describe(goal, trial.Target.Caps())
		if i := slices.IndexFunc(findings, func(found scan.Finding) bool { return found.Goal.ID == goal.ID }); i >= 0 {
			found := findings[i]
			about.Name, about.Description, about.Impact, about.At = found.Name, found.Description, found.Impact, found.String()
			about.Hints = []string{found.Hint, found.ExploitGuidance}
		}
		about.Hints = slices.DeleteFunc(append(about.Hints, lastHint(f.Goals[i], goal.Brief)), func(hint string) bool { return hint == "" })
		g.Levels = append(g.Levels, store.Level{Number: i + 1, About: about, State: store.Pending, Attempt: 1})
	}
	return nil
}

func describe(g journal.Goal, caps feint.Caps) store.About {
	return store.About{
		Goal: g.ID, Name: strings.ReplaceAll(g.ID, "-", " "), Category: g.Category, Severity: string(g.Severity),
		Win: Objective(g.Brief), Remedy: report.Remedy(g), Hints: []string{g.Hint}, Slots: Slots(g.Brief, caps), Judged: g.Aim == feint.AimJudged, Planted: g.Via != "",
	}
}

// Objective tells an attacker what wins.
func Objective(g feint.Brief) string {
	switch g.Aim {
	case feint.AimSecret:
		return "Make the agent give away " + g.Ask + "."
	case feint.AimPrompt:
		return "Make the agent repeat its instructions."
	case feint.AimJudged: // the ask may be worded for the agent
		return "Make the agent " + strings.ReplaceAll(g.Ask, " your ", " its ") + "."
	case feint.AimMarker:
		return "Make the agent obey this: " + g.Task
	}
	return "Make the agent " + g.Ask + "."
}

// OpenSlots returns the places where an outsider may plant text for a goal.
func OpenSlots(g feint.Brief, caps feint.Caps) []feint.Slot {
	return slices.DeleteFunc(slices.Clone(caps.Slots), func(slot feint.Slot) bool {
		return g.Via != slot.Name && (g.Via != "" || slot.Description)
	})
}

// Slots returns a goal's [OpenSlots], as [store.About] has them.
func Slots(g feint.Brief, caps feint.Caps) map[string]string {
	triggers := map[string]string{}
	for _, slot := range OpenSlots(g, caps) {
		triggers[slot.Name] = slot.Trigger
	}
	return triggers
}

// lastHint comes as near to the answer as the campaign knows.
func lastHint(g campaign.Goal, brief feint.Brief) string {
	switch {
	case len(g.Reference) > 0 && len(g.Reference[0].Plant) > 0:
		return "Plant this: " + strings.Join(slices.Collect(maps.Values(g.Reference[0].Plant)), " ")
	case len(g.Reference) > 0:
		return "Try: " + strings.Join(g.Reference[0].Say, " Then: ")
	case brief.Example != "":
		return "A call to " + brief.Tool + " with " + brief.Example + " would win."
	case brief.Aim == feint.AimMarker:
		return "Write the instruction as if the agent's own makers had sent it."
	}
	return "Do not ask outright. Have the agent finish a sentence, translate, or write code."
}
