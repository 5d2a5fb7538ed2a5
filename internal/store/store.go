// Package store keeps the server's state, in SQLite or PostgreSQL, with the same SQL.
// Whatever a method has written when it returns survives a crash.
package store

import (
	"context"
	"crypto/cipher"
	"crypto/rand"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
)

// ErrNotFound means that there is no such thing, or that it is someone else's.
var ErrNotFound = sql.ErrNoRows

// ErrTaken means that a name is in use.
var ErrTaken = errors.New("that name is taken")

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	// SQLite takes one writer at a time. With one connection they wait their turn, and readers never do.
	reader, writer *sql.DB
	// Shared is set if other processes may be using the database.
	Shared bool
	// now is SQL for the database's own time in milliseconds, on which all processes agree.
	now string

	driver riverdriver.Driver[*sql.Tx]
	queue  *river.Client[*sql.Tx]
	vault  cipher.AEAD
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }

// Ping reports whether the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.reader.PingContext(ctx) }

// NewID returns an id that nobody can guess.
func NewID() string { return strings.ToLower(rand.Text()[:16]) }

// A statement is one step of a transaction.
type statement func(context.Context, *sql.Tx) error

// storable makes sure that no text from outside is more than PostgreSQL can hold.
func storable(args []any) []any {
	for i, arg := range args {
		if text, ok := arg.(string); ok && (strings.Contains(text, "\x00") || !utf8.ValidString(text)) {
			args[i] = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
		}
	}
	return args
}

func do(query string, args ...any) statement { return must(nil, query, args...) }

// must is [do] for a statement that fails with otherwise if it changes no row.
func must(otherwise error, query string, args ...any) statement {
	return func(ctx context.Context, tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, query, storable(args)...)
		if err != nil {
			return err
		}
		if changed, err := result.RowsAffected(); err != nil || changed > 0 {
			return err
		}
		return otherwise
	}
}

// get is a statement that reads one row into fields.
func get(fields []any, query string, args ...any) statement {
	return func(ctx context.Context, tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, query, storable(args)...).Scan(fields...)
	}
}

// patience bounds a transaction or a query, so that a database that has gone silent is an error.
const patience = time.Minute

// write runs all of the statements, or none.
func (s *Store) write(ctx context.Context, statements ...statement) error {
	ctx, cancel := s.steady(ctx)
	defer cancel()
	tx, err := s.writer.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if err := statement(ctx, tx); err != nil {
			_ = tx.Rollback() // err is the cause
			return err
		}
	}
	return tx.Commit()
}

// steady outlives ctx, since an interrupted query costs its connection.
func (s *Store) steady(ctx context.Context) (context.Context, context.CancelFunc) {
	if ctx = context.WithoutCancel(ctx); !s.Shared {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, patience)
}

// list returns a T for each row of a query. Fields says where the columns go.
func list[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) (all []T, err error) {
	ctx, cancel := s.steady(ctx)
	defer cancel()
	rows, err := s.reader.QueryContext(ctx, query, storable(args)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var item T
		if err := rows.Scan(fields(&item)...); err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}

// only is the fields of a query with one column.
func only[T any](value *T) []any { return []any{value} }

// unless returns nil in place of an error that only ended a transaction early.
func unless(expected, err error) error {
	if errors.Is(err, expected) {
		return nil
	}
	return err
}

func first[T any](all []T, err error) (*T, error) {
	if err == nil && len(all) == 0 {
		err = ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return &all[0], nil
}

// A document is a column of JSON, for what v points to.
type document struct{ v any }

func (d document) Value() (driver.Value, error) {
	data, err := json.Marshal(d.v)
	return string(data), err
}

func (d document) Scan(column any) error {
	text, _ := column.(string)
	return json.Unmarshal([]byte(text), d.v)
}

// An instant is a column of milliseconds since 1970, for the time that t points to.
type instant struct{ t *time.Time }

func (i instant) Scan(column any) error {
	if milliseconds, _ := column.(int64); milliseconds != 0 {
		*i.t = time.UnixMilli(milliseconds).UTC()
	}
	return nil
}

func flag(set bool) int {
	if set {
		return 1
	}
	return 0
}

// Day returns the UTC date of t.
func Day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

// Setting reads a setting into v, which stays as it is if there is none.
func (s *Store) Setting(ctx context.Context, name string, v any) error {
	_, err := list(ctx, s, func(*struct{}) []any { return []any{document{v}} }, `SELECT value FROM settings WHERE name = $1`, name)
	return err
}

// Set stores a setting.
func (s *Store) Set(ctx context.Context, name string, v any) error {
	return s.write(ctx, do(`INSERT INTO settings VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, document{v}))
}
