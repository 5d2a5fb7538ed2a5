package store

import (
	"context"
	"time"
)

// A Session is one visitor's passwords in the quest.
type Session struct {
	// Passwords has one for each level.
	Passwords []string
	Requests  int
}

// Session returns a session.
func (s *Store) Session(ctx context.Context, id string) (*Session, error) {
	return first(list(ctx, s, func(x *Session) []any { return []any{document{&x.Passwords}, &x.Requests} },
		`SELECT passwords, requests FROM sessions WHERE id = $1`, id))
}

// AddSession stores a session, and reports false if it was already there.
func (s *Store) AddSession(ctx context.Context, id string, passwords []string, now time.Time) (bool, error) {
	err := s.write(ctx, addSession(id, passwords, now))
	return err == nil, unless(ErrTaken, err)
}

func addSession(id string, passwords []string, now time.Time) statement {
	return must(ErrTaken, `INSERT INTO sessions VALUES ($1, $2, 0, $3) ON CONFLICT DO NOTHING`, id, document{passwords}, now.UnixMilli())
}

// CountRequest adds one to a session's requests.
func (s *Store) CountRequest(ctx context.Context, id string, now time.Time) error {
	return s.write(ctx, do(`UPDATE sessions SET requests = requests + 1, seen = $1 WHERE id = $2`, now.UnixMilli(), id))
}

// Sweep deletes what has expired, and the sessions that have been idle since the given time. An event's are kept.
func (s *Store) Sweep(ctx context.Context, idle time.Time) error {
	return s.write(ctx,
		do(`DELETE FROM sessions WHERE seen < $1 AND id NOT IN (SELECT session FROM games WHERE kind = 'event')`, idle.UnixMilli()),
		do(`DELETE FROM tokens WHERE expires < `+s.now),
		do(`DELETE FROM counters WHERE expires > 0 AND expires < `+s.now),
		do(`DELETE FROM workers WHERE seen + 3600000 < `+s.now),
		do(`DELETE FROM activities WHERE seen + 600000 < `+s.now))
}
