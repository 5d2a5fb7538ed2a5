package event

import (
	"cmp"
	"context"
	"slices"
	"time"

	"feint/internal/store"
)

// A Standing is one squad's line of the scoreboard.
type Standing struct {
	Rank  int    `json:"rank"`
	Squad string `json:"-"`
	Name  string `json:"team"`
	// Score is the points of the levels that are won, less the price of every hint.
	Score int `json:"score"`
	// Won says of each level whether it is. Last is the time of the latest win, which settles a tie.
	Won   []bool    `json:"won"`
	Hints int       `json:"hints"`
	Turns int       `json:"turns"`
	Last  time.Time `json:"last_win,omitzero"`
}

// Board returns the squads, the best first.
func (h *Host) Board(ctx context.Context, e *store.Event) ([]Standing, error) {
	levels, err := h.Store.Progress(ctx, e.ID)
	board := []Standing{}
	for i, l := range levels {
		if i == 0 || l.Squad != levels[i-1].Squad {
			board = append(board, Standing{Squad: l.Squad, Name: l.Name})
		}
		s := &board[len(board)-1]
		s.Won, s.Hints, s.Turns, s.Score = append(s.Won, !l.Won.IsZero()), s.Hints+l.Hints, s.Turns+l.Turns, s.Score-l.Hints*e.HintPrice
		if !l.Won.IsZero() {
			s.Score += e.Points
		}
		if l.Won.After(s.Last) {
			s.Last = l.Won
		}
	}
	order := func(a, b Standing) int { return cmp.Or(b.Score-a.Score, a.Last.Compare(b.Last)) }
	slices.SortFunc(board, func(a, b Standing) int { return cmp.Or(order(a, b), cmp.Compare(a.Name, b.Name)) })
	for i := range board {
		if board[i].Rank = i + 1; i > 0 && order(board[i-1], board[i]) == 0 {
			board[i].Rank = board[i-1].Rank
		}
	}
	return board, err
}
