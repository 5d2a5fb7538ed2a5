package store

import (
	"context"
	"database/sql"
	"strings"
	"time"
)

// An Event is a contest that players join with its code.
type Event struct {
	ID, Team, Code string
	Rules
	Rehearsal Rehearsal
	// Squads counts those that have ever joined.
	Squads int
}

// Rules are what an organiser chooses.
type Rules struct {
	Name   string    `json:"name"`
	Owner  string    `json:"owner"`
	Model  string    `json:"model"`
	Starts time.Time `json:"starts"`
	Ends   time.Time `json:"ends"`
	Levels []About   `json:"levels"`
	// Campaigns holds the text of each agent that has a level.
	Campaigns []string `json:"campaigns,omitempty"`
	// Closed is set while nobody more may join.
	Closed bool `json:"closed,omitempty"`
	// Seed gives each squad its passwords and flags.
	Seed string `json:"seed"`

	// Calls and USD are the budget. Attempts caps a player's messages on one level. Each is 0 for no limit.
	Calls    int     `json:"calls"`
	USD      float64 `json:"usd"`
	Attempts int     `json:"attempts"`
	// SquadSize is the most players of a squad. A level earns Points, and each hint costs HintPrice.
	SquadSize int `json:"squad_size"`
	Points    int `json:"points"`
	HintPrice int `json:"hint_price"`
}

// A Rehearsal is how feint's search did on an event's levels.
type Rehearsal struct {
	Running bool     `json:"running,omitempty"`
	Error   string   `json:"error,omitempty"`
	Levels  []Tryout `json:"levels,omitempty"`
	// Players is how many the model could serve, if each sent a message a minute.
	Players int `json:"players,omitempty"`
}

// A Tryout is how the search did on one level.
type Tryout struct {
	Won bool `json:"won"`
	// Turns is how many messages it took, or tried. Doubt is set if the level could not be decided.
	Turns int    `json:"turns"`
	Doubt string `json:"doubt,omitempty"`
}

func (s *Store) events(ctx context.Context, where string, args ...any) ([]Event, error) {
	return list(ctx, s, func(e *Event) []any {
		return []any{&e.ID, &e.Team, &e.Code, document{&e.Rules}, document{&e.Rehearsal}, &e.Squads}
	}, `SELECT id, team, code, rules, rehearsal, squads FROM events WHERE `+where, args...)
}

// AddEvent stores a new event, and gives it its id.
func (s *Store) AddEvent(ctx context.Context, e *Event) error {
	e.ID = NewID()
	return s.write(ctx, do(`INSERT INTO events VALUES ($1, $2, $3, $4, $5, '{}', 0)`, e.ID, e.Team, e.Code, time.Now().UnixMilli(), document{e.Rules}))
}

// SetRules stores an event's rules.
func (s *Store) SetRules(ctx context.Context, e *Event) error {
	return s.write(ctx, do(`UPDATE events SET rules = $2 WHERE id = $1`, e.ID, document{e.Rules}))
}

// SetRehearsal stores an event's rehearsal, and queues any jobs.
func (s *Store) SetRehearsal(ctx context.Context, e *Event, jobs ...Job) error {
	return s.write(ctx, do(`UPDATE events SET rehearsal = $2 WHERE id = $1`, e.ID, document{e.Rehearsal}), s.enqueue(jobs...))
}

// Event returns one of a team's events.
func (s *Store) Event(ctx context.Context, team, id string) (*Event, error) {
	return first(s.events(ctx, `team = $1 AND id = $2`, team, id))
}

// Events lists a team's events, the newest first.
func (s *Store) Events(ctx context.Context, team string) ([]Event, error) {
	return s.events(ctx, `team = $1 ORDER BY created DESC`, team)
}

// EventByCode returns the event that a code lets a player into: its own, or one of its squads'.
func (s *Store) EventByCode(ctx context.Context, code string) (*Event, error) {
	return first(s.events(ctx, `code = $1 OR id = (SELECT event FROM squads WHERE code = $1)`, code))
}

// A Squad is the players of an event who share a game.
type Squad struct{ ID, Event, Name, Code, Game string }

// Squad returns the squad with an id or a code.
func (s *Store) Squad(ctx context.Context, idOrCode string) (*Squad, error) {
	return first(list(ctx, s, func(q *Squad) []any { return []any{&q.ID, &q.Event, &q.Name, &q.Code, &q.Game} },
		`SELECT id, event, name, code, game FROM squads WHERE id = $1 OR code = $1`, idOrCode))
}

// AddSquad stores a squad with its game and its first player. Passwords is told how many squads came before, and may refuse.
func (s *Store) AddSquad(ctx context.Context, q *Squad, g *Game, founder *User, passwords func(before int) ([]string, error)) error {
	var before int
	now := time.Now()
	statements := addGame(g, now)
	q.Game = g.ID
	return s.write(ctx, append(statements,
		must(ErrTaken, `INSERT INTO squads VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING`, q.ID, q.Event, q.Name, strings.ToLower(q.Name), q.Code, q.Game),
		addUser(founder),
		get([]any{&before}, `UPDATE events SET squads = squads + 1 WHERE id = $1 RETURNING squads - 1`, q.Event),
		func(ctx context.Context, tx *sql.Tx) error {
			words, err := passwords(before)
			if err != nil {
				return err
			}
			return addSession(g.Session, words, now)(ctx, tx)
		})...)
}

// JoinSquad adds a player to their squad, if the charge for their place allows.
func (s *Store) JoinSquad(ctx context.Context, player *User, place Charge) error {
	return s.write(ctx, addUser(player), spend([]Charge{place}, nil))
}

// RemoveSquad takes a squad out of an event, and disables its players.
func (s *Store) RemoveSquad(ctx context.Context, event, squad string) error {
	return s.write(ctx, must(ErrNotFound, `DELETE FROM squads WHERE event = $1 AND id = $2`, event, squad), do(`UPDATE users SET disabled = 1 WHERE squad = $1`, squad))
}

// Players lists an event's players.
func (s *Store) Players(ctx context.Context, event string) ([]User, error) {
	return list(ctx, s, (*User).fields, userColumns+`JOIN squads q ON q.id = squad WHERE event = $1 ORDER BY login`, event)
}

// A Progress is how one squad stands on one level.
type Progress struct {
	Squad, Name         string
	Level, Hints, Turns int
	Won                 time.Time
}

// Progress lists every squad's levels, in order.
func (s *Store) Progress(ctx context.Context, event string) ([]Progress, error) {
	return list(ctx, s, func(p *Progress) []any {
		return []any{&p.Squad, &p.Name, &p.Level, &p.Hints, &p.Turns, instant{&p.Won}}
	},
		`SELECT q.id, q.name, number, hints, turns, won_at FROM squads q JOIN levels l ON l.game = q.game WHERE event = $1 ORDER BY q.id, number`, event)
}
