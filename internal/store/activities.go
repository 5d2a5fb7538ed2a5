package store

import (
	"context"
	"fmt"
	"time"
)

// An Activity is slow work on one server that a browser follows, perhaps through another.
type Activity struct {
	// Name is shared by work of which only one may be under way. ID tells them apart.
	Name, ID string
	Running  bool
	// Lost is set if it was running on a server that has gone silent.
	Lost bool
}

// activitySilence is how long an activity may go unreported before it is lost.
const activitySilence = 10 * time.Second

func (s *Store) lost() string {
	return fmt.Sprintf(`activities.seen + %d < %s`, activitySilence.Milliseconds(), s.now)
}

// BeginActivity fails with [ErrTaken] if another of that name is under way.
func (s *Store) BeginActivity(ctx context.Context, a Activity, body any) error {
	return s.write(ctx, must(ErrTaken, `INSERT INTO activities VALUES ($1, $2, 1, 0, `+s.now+`, $3) ON CONFLICT (name) DO UPDATE
		SET id = excluded.id, running = 1, stop = 0, seen = excluded.seen, body = excluded.body WHERE activities.running = 0 OR `+s.lost(), a.Name, a.ID, document{body}))
}

// ReportActivity stores how an activity stands, and says whether it has been asked to stop.
func (s *Store) ReportActivity(ctx context.Context, a Activity, body any) (stop bool, err error) {
	err = s.write(ctx, get([]any{&stop}, `UPDATE activities SET running = $3, body = $4, seen = `+s.now+` WHERE name = $1 AND id = $2 RETURNING stop`,
		a.Name, a.ID, flag(a.Running), document{body}))
	return stop, err
}

// Activity returns the latest with a name, and reads what was reported into body.
func (s *Store) Activity(ctx context.Context, name string, body any) (*Activity, error) {
	return first(list(ctx, s, func(a *Activity) []any { return []any{&a.Name, &a.ID, &a.Running, &a.Lost, document{body}} },
		`SELECT name, id, running, running = 1 AND `+s.lost()+`, body FROM activities WHERE name = $1`, name))
}

// StopActivity asks an activity to stop.
func (s *Store) StopActivity(ctx context.Context, name string) error {
	return s.write(ctx, do(`UPDATE activities SET stop = 1 WHERE name = $1`, name))
}

// ForgetActivity deletes an activity whose end has been told.
func (s *Store) ForgetActivity(ctx context.Context, a Activity) error {
	return s.write(ctx, do(`DELETE FROM activities WHERE name = $1 AND id = $2`, a.Name, a.ID))
}
