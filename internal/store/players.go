package store

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"
)

// DefaultName returns a name that gives away nothing of the player's id, which is their key.
func DefaultName(player string) string {
	sum := sha256.Sum256([]byte(player))
	return fmt.Sprintf("player-%x", sum[:2])
}

func addPlayer(id string) statement {
	return do(`INSERT INTO players VALUES ($1, $2) ON CONFLICT DO NOTHING`, id, DefaultName(id))
}

// Rename sets the name that the leaderboard shows.
func (s *Store) Rename(ctx context.Context, player, name string) error {
	return s.write(ctx, addPlayer(player), do(`UPDATE players SET name = $1 WHERE id = $2`, name, player))
}

// A Profile is a player's lifetime figures.
type Profile struct {
	Name string
	// Wins counts the levels that the player broke, without those that feint broke for them.
	Games, Wins, Turns int
	// Streak is the days played in a row up to today or yesterday, and Best the longest such run.
	Streak, Best int
}

// Profile returns a player's figures.
func (s *Store) Profile(ctx context.Context, player string, now time.Time) (*Profile, error) {
	p, err := first(list(ctx, s, func(p *Profile) []any { return []any{&p.Name, &p.Games, &p.Wins, &p.Turns} },
		`SELECT COALESCE((SELECT name FROM players WHERE id = $1), $2), COUNT(DISTINCT g.id), COUNT(NULLIF(won_at, 0)), COALESCE(SUM(turns), 0)
		FROM games g JOIN levels l ON l.game = g.id WHERE player = $1`, player, DefaultName(player)))
	if err != nil {
		return nil, err
	}
	days, err := list(ctx, s, only[string], `SELECT day FROM days WHERE player = $1 ORDER BY day`, player)
	next := ""
	for _, day := range days {
		if p.Streak++; day != next {
			p.Streak = 1
		}
		date, _ := time.Parse(time.DateOnly, day) // Day wrote it
		next, p.Best = Day(date.AddDate(0, 0, 1)), max(p.Best, p.Streak)
	}
	if next < Day(now) {
		p.Streak = 0
	}
	return p, err
}

// A Listing is a game in a list.
type Listing struct {
	ID, Name, Day  string
	Kind           Kind
	Levels, Broken int
}

// Games returns a page of a player's games, the newest first.
func (s *Store) Games(ctx context.Context, player string, limit, offset int) ([]Listing, error) {
	return list(ctx, s, func(l *Listing) []any { return []any{&l.ID, &l.Name, &l.Day, &l.Kind, &l.Levels, &l.Broken} },
		`SELECT id, name, day, kind, (SELECT COUNT(*) FROM levels WHERE game = id), (SELECT COUNT(*) FROM levels WHERE game = id AND state = 'broken')
		FROM games WHERE player = $1 ORDER BY created DESC LIMIT $2 OFFSET $3`, player, limit, offset)
}

// A Standing is a line of the daily leaderboard.
type Standing struct {
	Rank   int
	Name   string
	You    bool
	Breaks int
	// Milliseconds runs from the start of the game to its last break.
	Milliseconds int64
}

// Leaderboard returns the best players of a date by breaks and then time, and the given one wherever they stand.
func (s *Store) Leaderboard(ctx context.Context, day, player string, best int) ([]Standing, error) {
	rank := 0
	all, err := list(ctx, s, func(l *Standing) []any {
		rank++
		l.Rank = rank
		return []any{&l.Name, &l.You, &l.Breaks, &l.Milliseconds}
	}, `SELECT p.name, p.id = $2, breaks, took FROM (
			SELECT player, COUNT(*) AS breaks, MAX(won_at - created) AS took FROM games g JOIN levels l ON l.game = g.id
			WHERE kind = 'daily' AND day = $1 AND won_at > 0 GROUP BY player
		) AS scores JOIN players p ON p.id = player ORDER BY breaks DESC, took`, day, player)
	return slices.DeleteFunc(all, func(l Standing) bool { return l.Rank > best && !l.You }), err
}
