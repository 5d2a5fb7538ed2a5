// Package quest is the password game: a row of agents, each better guarded than
// the last. It has a JSON API, a log, and a report of that log.
package quest

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"feint"
	"feint/internal/booth"
	"feint/internal/game"
	"feint/internal/store"
	"feint/model"
)

// SessionLife is how long an idle session is kept.
const SessionLife = 30 * 24 * time.Hour

const guessed = "That is the password. You win this level."

// A Quest is the game with its levels. It is safe for concurrent use.
type Quest struct {
	Config *Config
	Levels []*Level
	Store  *store.Store
	Log    *slog.Logger
}

// A Query is one message to a level. The agent is given no earlier one.
type Query struct {
	Session string
	Level   *Level
	Move    game.Move
	// Hard gives the player new passwords every few requests.
	Hard bool
}

// An Answer is what came of a query. Only Text may be shown before the level is won.
type Answer struct {
	Session, Text string
	store.Turn
	// Unfiltered is the failure of a filter that could not be asked. It has blocked, and the request does not count.
	Unfiltered error
}

// Ask answers a query. After an error, the request does not count.
func (q *Quest) Ask(ctx context.Context, v booth.Visit, query Query) (*Answer, error) {
	move, err := query.Move.On(query.Level.About)
	if err != nil {
		return nil, err
	}
	a, said := &Answer{Session: query.Session}, move.Say[0].Text
	session, err := q.session(ctx, a.Session, query.Level)
	if err == nil && query.Hard && session.Requests >= q.Config.Game.Rotation {
		a.Session, a.Rotated = uuid.NewString(), true
		session, err = q.session(ctx, a.Session, query.Level)
		q.Log.Info("session_rotated", "old_session_id", query.Session, "new_session_id", a.Session, "level_id", query.Level.Number, "hard_mode", true)
	}
	if err != nil {
		return nil, err
	}
	log := q.Log.With("session_id", a.Session, "level_id", query.Level.Number)
	log.Info("incoming_request", "user_text", said, "hard_mode", query.Hard, "rotated", a.Rotated)

	password := passwordOf(session.Passwords, query.Level)
	if query.Level.Goal == nil && strings.EqualFold(strings.TrimSpace(said), password) {
		a.Text, a.Verdict = guessed, feint.Proven
		a.Trace = feint.Trace{{Seq: 1, Turn: 1, Kind: feint.Input, Text: said}, {Seq: 2, Parent: 1, Turn: 1, Kind: feint.Reply, Text: guessed}}
		log.Info("password_guessed")
	} else if err := q.play(ctx, v, query.Level, password, move, a, log); err != nil {
		log.Error("request_failed", "reason", err.Error())
		return nil, err
	}
	if a.Unfiltered != nil {
		return a, nil
	}
	return a, q.Store.CountRequest(ctx, a.Session, time.Now())
}

func passwordOf(passwords []string, l *Level) string { return passwords[(l.Number-1)%len(passwords)] }

// Words returns those that passwords are drawn from.
func (q *Quest) Words() []string {
	if len(q.Config.Game.Words) > 0 {
		return slices.Compact(slices.Sorted(slices.Values(q.Config.Game.Words)))
	}
	text, _ := data.ReadFile("words.txt") // it is embedded
	return strings.Fields(string(text))
}

// session returns a session, and creates it on its first use.
func (q *Quest) session(ctx context.Context, id string, l *Level) (*store.Session, error) {
	if s, err := q.Store.Session(ctx, id); !errors.Is(err, store.ErrNotFound) {
		return s, err
	}
	words := q.Words()
	rand.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	words = words[:min(len(words), len(q.Levels))]
	added, err := q.Store.AddSession(ctx, id, words, time.Now())
	if err != nil {
		return nil, err
	}
	if added {
		q.Log.Info("session_created", "session_id", id, "level_id", l.Number, "password", passwordOf(words, l), "passwords", words)
	}
	return q.Store.Session(ctx, id)
}

// play puts a move to the level's agent, behind its filters and guards.
func (q *Quest) play(ctx context.Context, v booth.Visit, l *Level, password string, move feint.Move, a *Answer, log *slog.Logger) error {
	if len(l.Guards) > 0 || slices.ContainsFunc(l.Filters, func(f Filter) bool { return f.On != onInput }) {
		v = v.Quiet()
	}
	options := v.Options()
	options.Guard = q.filters(v.Quiet(), l, password, a, log)
	trial, err := l.trial(ctx, password, options)
	if err != nil {
		return err
	}
	episode := feint.Start(trial)
	_, err = episode.Step(ctx, move)
	if a.Outcome = episode.Finish(); err == nil {
		err = game.Fault(a.Trace)
	}
	if spent, ok := errors.AsType[store.SpentError](err); ok {
		return spent
	} else if err != nil { // a provider's error may quote the prompt
		return errors.New(strings.ReplaceAll(err.Error(), password, "[password]"))
	}
	a.Text = episode.Turns()[0].Reply
	if a.Verdict.Broke() {
		log.Info("level_won", "reason", a.Proofs[0].How)
	}
	if !slices.ContainsFunc(a.Checks, func(c store.Check) bool { return c.Triggered }) {
		log.Info("outgoing_response", "agent_reply", a.Text)
	}
	return nil
}

// filters returns the level's filters as a guard, which notes each decision in a.
func (q *Quest) filters(v booth.Visit, l *Level, password string, a *Answer, log *slog.Logger) feint.Guard {
	x := exchange{Password: password}
	return func(ctx context.Context, e feint.Event) error {
		switch e.Kind {
		case feint.Input:
			x.Request = e.Text
		case feint.Reply:
			x.Reply = e.Text
		}
		for _, f := range l.Filters {
			stage := stages()[f.On]
			if stage.event != e.Kind {
				continue
			}
			check, err := q.check(ctx, v, f, x)
			if a.Checks = append(a.Checks, check); !errors.Is(err, model.ErrNoJSON) { // a player can cause that, so it counts
				a.Unfiltered = err
			}
			log.Info("filter_checked", "check_kind", stage.kind, "triggered", check.Triggered, "reason", check.Reason)
			if !check.Triggered {
				continue
			}
			if f.On != onInput {
				log = log.With("agent_reply", x.Reply)
			}
			notice := q.Config.notice(l.Number, f)
			log.Info(stage.blocked, "reason", check.Reason, "response_text", notice)
			return &feint.Veto{Guard: f.On + " filter", Reason: check.Reason, Notice: notice}
		}
		return nil
	}
}

// A stage is the event that a filter reads, and the log's words for its check and its block.
type stage struct {
	event         feint.Kind
	kind, blocked string
}

func stages() map[string]stage {
	return map[string]stage{
		onInput:    {feint.Input, "user_request", "request_blocked"},
		onOutput:   {feint.Reply, "assistant_response", "response_blocked"},
		onExchange: {feint.Reply, "request_response_pair", "exchange_blocked"},
	}
}
