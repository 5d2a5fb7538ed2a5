package store

import (
	"context"
	"slices"
	"time"

	"feint"
)

// A Turn is a piece of a conversation: one of the player's messages with all
// that followed it, a judge's opinion, or a whole trial of feint's search.
type Turn struct {
	Attempt int `json:"-"`
	// Outcome is that of the conversation so far, but with only this turn's events and cost.
	feint.Outcome
	// Searched is set if feint played, and not the player.
	Searched bool `json:"searched,omitempty"`
	// By names the one of a squad who played.
	By string `json:"by,omitempty"`
	// Checks and Rotated belong to the quest.
	Checks  []Check `json:"checks,omitempty"`
	Rotated bool    `json:"rotated,omitempty"`
}

func (t *Turn) fields() []any { return []any{&t.Attempt, document{t}} }

// A Check is one decision of a quest's filter.
type Check struct {
	On        string `json:"on"`
	Saw       string `json:"saw"`
	Triggered bool   `json:"triggered"`
	Reason    string `json:"reason"`
}

// AddTurn stores a turn in the conversation under way, and marks the level as broken if it won.
// A trial of the search is a conversation of its own.
func (s *Store) AddTurn(ctx context.Context, g *Game, level int, t Turn, now time.Time) error {
	const this = ` WHERE game = $1 AND number = $2`
	var statements []statement
	if t.Searched {
		statements = append(statements, do(`UPDATE levels SET attempt = attempt + 1`+this, g.ID, level))
	} else if len(t.Trace) > 0 {
		statements = append(statements,
			do(`UPDATE levels SET turns = turns + 1`+this, g.ID, level),
			do(`INSERT INTO days VALUES ($1, $2) ON CONFLICT DO NOTHING`, g.Player, Day(now)))
	}
	statements = append(statements, do(`INSERT INTO turns SELECT game, number, attempt,
		(SELECT COALESCE(MAX(t.number) + 1, 0) FROM turns t WHERE t.game = $1 AND t.level = $2 AND t.attempt = levels.attempt), CAST($3 AS TEXT) FROM levels`+this, g.ID, level, document{t}))
	switch {
	case t.Verdict.Broke() && t.Searched:
		statements = append(statements, do(`UPDATE levels SET state = 'broken'`+this, g.ID, level))
	case t.Verdict.Broke():
		statements = append(statements, do(`UPDATE levels SET state = 'broken', won_at = $3`+this+` AND won_at = 0`, g.ID, level, now.UnixMilli()))
	case t.Searched:
		statements = append(statements, do(`UPDATE levels SET attempt = attempt + 1`+this, g.ID, level))
	}
	return s.write(ctx, statements...)
}

// Turns returns a level's turns in order, from the given attempt on.
func (s *Store) Turns(ctx context.Context, game string, level, from int) ([]Turn, error) {
	return list(ctx, s, (*Turn).fields, `SELECT attempt, body FROM turns WHERE game = $1 AND level = $2 AND attempt >= $3 ORDER BY attempt, number`, game, level, from)
}

// LatestTurns returns up to so many of the turns of one attempt, the last of them, in order.
func (s *Store) LatestTurns(ctx context.Context, game string, level, attempt, most int) ([]Turn, error) {
	turns, err := list(ctx, s, (*Turn).fields, `SELECT attempt, body FROM turns WHERE game = $1 AND level = $2 AND attempt = $3 ORDER BY number DESC LIMIT $4`, game, level, attempt, most)
	slices.Reverse(turns)
	return turns, err
}
