package event

import (
	"context"
	"errors"
	"fmt"

	"feint/internal/booth"
	"feint/internal/game"
	"feint/internal/store"
)

// ErrNoAnswer stands for any failure of a turn whose cause a player must not see.
const ErrNoAnswer Refusal = "the model did not answer"

// Open returns why an event takes no move, or nil.
func (h *Host) Open(e *store.Event) error {
	switch {
	case !h.Started(e):
		return Refusal("the event has not started")
	case h.Ended(e):
		return Refusal("the event is over")
	}
	return nil
}

func attempts(player *store.User, level int) string {
	return fmt.Sprintf("attempts of %s at %d", player.ID, level)
}

// AttemptsLeft returns how many more messages a player may send to a level, in an event that caps them.
func (h *Host) AttemptsLeft(ctx context.Context, e *store.Event, player *store.User, level int) (int, error) {
	used, err := h.Store.Used(ctx, attempts(player, level))
	return e.Attempts - int(used), err
}

// agentOf returns a game with only one level, and that level's agent.
func agentOf(e *store.Event, g store.Game, l store.Level) *store.Game {
	g.Campaign, g.Levels = e.Campaigns[l.Source], []store.Level{l}
	return &g
}

// Say plays one turn of a player's. Its error is fit to show them, and failed is told the cause of any that is not.
func (h *Host) Say(ctx context.Context, e *store.Event, player *store.User, g *store.Game, l store.Level, v booth.Visit, m game.Move, failed func(error)) error {
	if err := h.Open(e); err != nil {
		return err
	}
	if _, err := m.On(l.About); err != nil {
		return Refusal(err.Error())
	}
	err := h.Store.Attempt(ctx, attempts(player, l.Number), e.Attempts, func() error {
		if l.Quest > 0 {
			return h.Quest.Say(ctx, g, l, v, m, false)
		}
		return h.Games.Say(ctx, agentOf(e, *g, l), l, v, m)
	})
	if spent, ok := errors.AsType[store.SpentError](err); ok {
		return spent
	} else if err == nil {
		return nil
	} else if errors.Is(err, game.ErrOver) || errors.Is(err, game.ErrTooLong) {
		return Refusal(err.Error())
	}
	failed(err) // a provider's error may quote the prompt
	return ErrNoAnswer
}
