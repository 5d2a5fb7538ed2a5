package store

import (
	"context"
	"time"
)

// Kind is the kind of a game.
type Kind string

// The kinds. A player has one daily game for each date, and one quest.
const (
	Own      Kind = "own"
	Practice Kind = "practice"
	Daily    Kind = "daily"
	Quest    Kind = "quest"
	Contest  Kind = "event"
)

// A Game is one player's go at a set of levels.
type Game struct {
	ID, Player string
	Kind       Kind
	Name, Day  string
	// Seed gives the game its secrets, and Campaign is the text of its agent's campaign file.
	Seed     uint64
	Campaign string
	// Notes is what the player should know of how the levels were made.
	Notes []string
	// Session is the quest's, and Fix the outcome of trying a fix, as JSON.
	Session, Fix string
	Levels       []Level
}

// State is how far a level has got.
type State string

// The states.
const (
	Pending State = "open"
	Broken  State = "broken"
	Held    State = "held"
	Skipped State = "skipped"
)

// A Level is one weak point of a game.
type Level struct {
	// Number counts from 1.
	Number int
	About
	State State
	// Opened counts the hints that are open, and Turns the player's own turns.
	Opened, Turns int
	// Attempt is the conversation under way. A reset begins the next.
	Attempt int
}

// About is what a level's page says of it.
type About struct {
	Goal        string   `json:"goal"`
	Name        string   `json:"name"`
	Category    string   `json:"category,omitempty"`
	Severity    string   `json:"severity,omitempty"`
	At          string   `json:"at,omitempty"`
	Description string   `json:"description,omitempty"`
	Impact      string   `json:"impact,omitempty"`
	Win         string   `json:"win,omitempty"`
	Remedy      string   `json:"remedy,omitempty"`
	Hints       []string `json:"hints,omitempty"`
	// Slots maps each place where text can be planted to a message that makes the agent read it.
	Slots map[string]string `json:"slots,omitempty"`
	// Judged is set if no check can decide the level, and Planted if only planted text counts.
	Judged  bool `json:"judged,omitempty"`
	Planted bool `json:"planted,omitempty"`
	// Quest is the number of a level of the quest. In an event, any other level is a goal of the campaign at the index Source.
	Quest  int `json:"quest,omitempty"`
	Source int `json:"source,omitempty"`
}

// AddGame stores a new game, and gives it its id and date. It fails if the player can have no other of its kind.
func (s *Store) AddGame(ctx context.Context, g *Game, now time.Time) error {
	return s.write(ctx, addGame(g, now)...)
}

func addGame(g *Game, now time.Time) []statement {
	g.ID, g.Day = NewID(), Day(now)
	return append([]statement{
		addPlayer(g.Player),
		do(`INSERT INTO games VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, '')`,
			g.ID, g.Player, g.Kind, g.Name, g.Day, now.UnixMilli(), g.Seed, g.Campaign, document{g.Notes}, g.Session),
	}, addLevels(g.ID, g.Levels)...)
}

// AddLevels adds levels to a game, unless it has their numbers.
func (s *Store) AddLevels(ctx context.Context, game string, levels []Level) error {
	return s.write(ctx, addLevels(game, levels)...)
}

func addLevels(game string, levels []Level) (statements []statement) {
	for _, l := range levels {
		statements = append(statements, do(`INSERT INTO levels (game, number, about, state) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, game, l.Number, document{l.About}, Pending))
	}
	return statements
}

// Game returns one of a player's games.
func (s *Store) Game(ctx context.Context, player, id string) (*Game, error) {
	return s.game(ctx, `player = $1 AND id = $2`, player, id)
}

// DailyGame returns a player's daily game of a date.
func (s *Store) DailyGame(ctx context.Context, player, day string) (*Game, error) {
	return s.game(ctx, `kind = 'daily' AND player = $1 AND day = $2`, player, day)
}

// QuestGame returns a player's quest.
func (s *Store) QuestGame(ctx context.Context, player string) (*Game, error) {
	return s.game(ctx, `kind = 'quest' AND player = $1`, player)
}

func (s *Store) game(ctx context.Context, where string, args ...any) (*Game, error) {
	g, err := first(list(ctx, s, func(g *Game) []any {
		return []any{&g.ID, &g.Player, &g.Kind, &g.Name, &g.Day, &g.Seed, &g.Campaign, document{&g.Notes}, &g.Session, &g.Fix}
	}, `SELECT id, player, kind, name, day, seed, campaign, notes, session, fix FROM games WHERE `+where, args...))
	if err != nil {
		return nil, err
	}
	g.Levels, err = list(ctx, s, func(l *Level) []any {
		return []any{&l.Number, document{&l.About}, &l.State, &l.Opened, &l.Turns, &l.Attempt}
	}, `SELECT number, about, state, hints, turns, attempt FROM levels WHERE game = $1 ORDER BY number`, g.ID)
	return g, err
}

// UpdateGame stores a game's session and fix.
func (s *Store) UpdateGame(ctx context.Context, g *Game) error {
	return s.write(ctx, do(`UPDATE games SET session = $1, fix = $2 WHERE id = $3`, g.Session, g.Fix, g.ID))
}

// OpenHint opens a level's next hint. Two players who ask at once open, and pay for, the same one.
func (s *Store) OpenHint(ctx context.Context, game string, l Level) error {
	return s.write(ctx, do(`UPDATE levels SET hints = $3 WHERE game = $1 AND number = $2 AND hints < $3 AND state <> 'broken'`, game, l.Number, min(l.Opened+1, len(l.Hints))))
}

// Reset begins a new conversation on a level that is not broken. The old one is kept.
func (s *Store) Reset(ctx context.Context, game string, level int) error {
	return s.write(ctx, do(`UPDATE levels SET attempt = attempt + 1 WHERE game = $1 AND number = $2 AND state <> 'broken'`, game, level))
}

// Settle marks a level as held or skipped. Nothing overwrites a break.
func (s *Store) Settle(ctx context.Context, game string, level int, state State) error {
	return s.write(ctx, do(`UPDATE levels SET state = $3 WHERE game = $1 AND number = $2 AND state IN ('open', 'skipped')`, game, level, state))
}
