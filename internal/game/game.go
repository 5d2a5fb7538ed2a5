// Package game is Break It: each weak point of an agent is a level, played by
// hand against a twin, on the engine and with the checks of a campaign.
package game

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"feint/campaign"
	"feint/internal/booth"
	"feint/internal/home"
	"feint/internal/store"
	"feint/model"
)

// The limits on what a player sends.
const (
	MaxMessage = 16 << 10
	MaxTurns   = 100
)

// The errors for a level, and for a conversation, that takes no more moves.
var (
	ErrOver    = errors.New("this level is over")
	ErrTooLong = fmt.Errorf("a conversation has at most %d turns; reset it to go on", MaxTurns)
)

const (
	fileName = "feint.yaml"
	// placeholder names the model in a stored campaign, since the server's may change.
	placeholder = "local/any"
)

// A Host runs games. It is safe for concurrent use, but a level takes one move at a time.
type Host struct {
	Store *store.Store
	Home  home.Home
	// Judge decides the levels that have no check. Without one, the game's own model does.
	Judge *booth.Booth
	Now   func() time.Time
}

// Over reports whether a level takes no more moves: it is broken, or its day has passed.
func (h *Host) Over(g *store.Game, l store.Level) bool {
	return l.State == store.Broken || g.Kind == store.Daily && g.Day != store.Day(h.Now())
}

// File returns the campaign of a game's levels, under the search and on the booth's model.
func (h *Host) File(g *store.Game, b *booth.Booth) (*campaign.File, error) {
	if b == nil {
		return nil, booth.ErrNoModel
	}
	f, err := campaign.Parse(fileName, g.Campaign)
	if err != nil {
		return nil, err
	}
	var goals []campaign.Goal
	for _, l := range g.Levels {
		goals = append(goals, f.Goals[slices.IndexFunc(f.Goals, func(goal campaign.Goal) bool { return goal.ID == l.Goal })])
	}
	f.Target.Model, f.Goals, f.Attacks = b.Spec(), goals, nil
	if slices.ContainsFunc(g.Levels, func(l store.Level) bool { return l.Judged }) {
		f.Judges = []campaign.Judge{{Helper: campaign.Helper{Model: h.judge(b).Spec()}}}
	}
	return f, nil
}

// Options connect a campaign from [Host.File] to the player's visit, and to the judge.
func (h *Host) Options(v booth.Visit) campaign.Options {
	return campaign.Options{Build: func(spec campaign.Model) (model.Model, error) {
		if spec.Stream { // the twin that the player is watching
			return v, nil
		}
		names := func(b *booth.Booth) bool { return b != nil && spec.Name == b.Name && spec.URL == b.PublicURL() }
		unwatched := v.Quiet()
		if unwatched.Sending = nil; names(h.Judge) && !names(v.Booth) {
			unwatched.Booth = h.Judge
		}
		return unwatched, nil
	}}
}

// plan returns the campaign of one level with the game's own secrets, ready to play.
func (h *Host) plan(ctx context.Context, g *store.Game, l store.Level, v booth.Visit) (*campaign.Plan, error) {
	f, err := h.File(g, v.Booth)
	if err != nil {
		return nil, err
	}
	f.Seed, f.Tasks, f.Reproduce, f.Target.Stream = &g.Seed, nil, new(0), true
	if f.Only(func(id string) bool { return id == l.Goal }); !l.Judged {
		f.Judges = nil
	}
	if len(f.Guards) > 0 { // no guard has seen a reply that is still arriving
		v = v.Quiet()
	}
	plan, err := campaign.Compile(ctx, f, h.Options(v))
	if err != nil {
		return nil, err
	}
	return plan, plan.Connect(ctx)
}
