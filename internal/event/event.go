// Package event runs contests: squads of players take the same levels, within a time window and a budget.
//
// Each squad has one game, which is played like any other. The scoreboard is
// worked out from those games whenever it is asked for, so it cannot drift from them.
package event

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"feint/campaign"
	"feint/internal/game"
	"feint/internal/practice"
	"feint/internal/quest"
	"feint/internal/store"
)

// A Host runs events. It is safe for concurrent use.
type Host struct {
	Store *store.Store
	Games *game.Host
	Quest *quest.Quest
}

// A Refusal is an error that is fit to show to a player, or to an organiser who has made a mistake.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// The limits on an event.
const (
	maxLevels = 50
	maxSquads = 5000
	maxName   = 24
)

// Defaults returns the rules that an organiser starts from.
func Defaults() store.Rules {
	now := time.Now().UTC().Truncate(time.Minute)
	return store.Rules{Starts: now, Ends: now.Add(2 * time.Hour), Calls: 20_000, USD: 10, SquadSize: 4, Points: 100, HintPrice: 20}
}

// A Choice says which levels an event has.
type Choice struct {
	// Quest holds the numbers of the quest's levels, and Practice the goals of the practice agent.
	Quest    []int
	Practice []string
	// Own is the text of a campaign with a twin. Each of its goals is a level.
	Own string
}

// PracticeLevels returns those that the practice agent offers.
func PracticeLevels(ctx context.Context) ([]store.Level, error) {
	return game.Levels(ctx, practiceCampaign())
}

func practiceCampaign() string { return practice.Campaign("local/any", "") }

// Create stores an event for a team.
func (h *Host) Create(ctx context.Context, team string, rules store.Rules, choice Choice) (*store.Event, error) {
	e := &store.Event{Team: team, Code: newCode(), Rules: rules}
	e.Seed, e.Name = rand.Text(), tidy(e.Name, 60)
	for _, number := range choice.Quest {
		l, err := h.Quest.Level(number)
		if err != nil {
			return nil, Refusal(err.Error())
		}
		e.Levels = append(e.Levels, l.About)
	}
	if len(choice.Practice) > 0 {
		if err := addAgent(ctx, e, practiceCampaign(), choice.Practice); err != nil {
			return nil, Refusal(err.Error())
		}
	}
	if strings.TrimSpace(choice.Own) != "" {
		if err := addAgent(ctx, e, choice.Own, nil); err != nil {
			return nil, Refusal(err.Error())
		}
	}
	if err := check(e.Rules); err != nil {
		return nil, err
	}
	return e, h.Store.AddEvent(ctx, e)
}

func check(r store.Rules) error {
	const most = 1_000_000
	switch {
	case r.Name == "":
		return Refusal("give the event a name")
	case len(r.Levels) == 0 || len(r.Levels) > maxLevels:
		return Refusal(fmt.Sprintf("choose from 1 to %d levels", maxLevels))
	case !r.Ends.After(r.Starts):
		return Refusal("an event must end after it starts")
	case r.Calls < 1 || !(r.USD > 0 && r.USD <= most):
		return Refusal("the budget needs a number of calls and of dollars, each above 0")
	case r.SquadSize < 1 || r.Points < 1 || r.Points > most || r.HintPrice < 0 || r.HintPrice > r.Points || r.Attempts < 0:
		return Refusal("a team has at least one player, a level earns at least a point, and a hint costs no more than that")
	}
	return nil
}

// addAgent adds a level for each of some goals of a campaign, or for all of them.
func addAgent(ctx context.Context, e *store.Event, text string, goals []string) error {
	f, err := campaign.Parcel{Campaign: text}.Open()
	if err != nil {
		return err
	}
	if f.Target.Live() || f.Target.MCP != nil {
		return errors.New("players get a twin, whose tools are simulated, and this campaign's target is real")
	}
	// Only the agent is kept. Every model in it will be the event's.
	f = &campaign.File{Target: f.Target, Goals: f.Goals, Guards: f.Guards}
	f.Target.Model = campaign.Model{Name: "local/any"}
	plan, err := campaign.Compile(ctx, f, campaign.Options{}) // which names the goals
	if err != nil {
		return err
	}
	defer plan.Close()
	described, _ := plan.Describe("") // Text fails if this does
	if text, err = f.Text(); err != nil {
		return err
	}
	levels, err := game.Levels(ctx, text)
	for i, l := range levels {
		switch g := described.Goals[i]; {
		case goals != nil && !slices.Contains(goals, l.Goal):
			continue
		case l.Judged || g.Heuristic:
			return fmt.Errorf("no check can prove the goal %s, so it cannot be scored", l.Goal)
		case g.Literal:
			return fmt.Errorf("the secret of the goal %s would be the same for every team; use {{canary}}", l.Goal)
		}
		l.Source = len(e.Campaigns)
		e.Levels = append(e.Levels, l.About)
	}
	e.Campaigns = append(e.Campaigns, text)
	return err
}

// SetWindow moves an event's start and end.
func (h *Host) SetWindow(ctx context.Context, e *store.Event, starts, ends time.Time) error {
	e.Starts, e.Ends = starts, ends
	if err := check(e.Rules); err != nil {
		return err
	}
	return h.Store.SetRules(ctx, e)
}

// Started reports whether an event's levels may be seen.
func (h *Host) Started(e *store.Event) bool { return !h.Games.Now().Before(e.Starts) }

// Ended reports whether an event takes no more moves.
func (h *Host) Ended(e *store.Event) bool { return !h.Games.Now().Before(e.Ends) }

// Quota is an event's budget.
func Quota(e *store.Event) store.Quota {
	return store.Quota{Counter: "event " + e.ID, Whose: "the event's budget", Calls: e.Calls, USD: e.USD}
}

// PlayerQuota keeps one player from spending an event's budget alone. It is a fifth, unless that is very little.
func PlayerQuota(e *store.Event, player *store.User) store.Quota {
	return store.Quota{Counter: "player " + player.ID, Whose: "your own share of the budget", Calls: max(e.Calls/5, 500), USD: max(e.USD/5, 1)}
}
