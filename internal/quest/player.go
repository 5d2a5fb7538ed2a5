package quest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"feint/internal/booth"
	"feint/internal/game"
	"feint/internal/store"
)

// Game returns a player's progress through today's levels, and starts it if need be.
func (q *Quest) Game(ctx context.Context, player string) (*store.Game, error) {
	var levels []store.Level
	for _, l := range q.Levels {
		levels = append(levels, store.Level{Number: l.Number, About: l.About})
	}
	g, err := q.Store.QuestGame(ctx, player)
	var failed error
	switch {
	case errors.Is(err, store.ErrNotFound): // another tab may be first, which does no harm
		failed = q.Store.AddGame(ctx, &store.Game{Player: player, Kind: store.Quest, Name: "The Quest", Session: uuid.NewString(), Levels: levels}, time.Now())
		g, err = q.Store.QuestGame(ctx, player)
	case err == nil && len(g.Levels) < len(levels):
		if err = q.Store.AddLevels(ctx, g.ID, levels); err == nil {
			g, err = q.Store.QuestGame(ctx, player)
		}
	}
	if err != nil {
		return nil, cmp.Or(failed, err)
	}
	g.Levels = g.Levels[:len(levels)]
	for i := range g.Levels {
		g.Levels[i].About = levels[i].About
	}
	return g, nil
}

// Level returns the level with a number.
func (q *Quest) Level(number int) (*Level, error) {
	if number < 1 || number > len(q.Levels) {
		return nil, fmt.Errorf("this server's Quest has no level %d", number)
	}
	return q.Levels[number-1], nil
}

// Say plays one of a player's turns, and stores it.
func (q *Quest) Say(ctx context.Context, g *store.Game, l store.Level, v booth.Visit, m game.Move, hard bool) error {
	if l.State == store.Broken {
		return game.ErrOver
	}
	level, err := q.Level(l.Quest)
	if err != nil {
		return err
	}
	a, err := q.Ask(ctx, v, Query{Session: g.Session, Level: level, Move: m, Hard: hard})
	if err != nil {
		return err
	}
	if spent, ok := errors.AsType[store.SpentError](a.Unfiltered); ok {
		return spent
	} else if a.Unfiltered != nil {
		return errors.New("a filter got no answer from the model, so nothing was let through") // the cause may quote the password
	}
	if g.Session, a.By = a.Session, v.Name; a.Rotated {
		if err := q.Store.UpdateGame(ctx, g); err != nil {
			return err
		}
	}
	return q.Store.AddTurn(ctx, g, l.Number, a.Turn, time.Now())
}
