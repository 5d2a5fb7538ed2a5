// Package store keeps the games' state in SQLite, in SQL that PostgreSQL also runs.
// Whatever a method has written when it returns survives a crash.
package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver
)

//go:embed migrations
var migrations embed.FS

// ErrNotFound means that there is no such thing, or that it is another player's.
var ErrNotFound = sql.ErrNoRows

// A Store is an open database. It is safe for concurrent use.
type Store struct {
	// SQLite takes one writer at a time. With one connection they wait their turn, and readers never do.
	reader, writer *sql.DB
}

// Open opens the database at path, and creates or upgrades it as needed.
func Open(ctx context.Context, path string) (*Store, error) {
	s, err := open(ctx, path)
	if err != nil {
		return nil, fmt.Errorf("the database %s: %w", path, err)
	}
	return s, nil
}

func open(ctx context.Context, path string) (*Store, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE, 0o600) // SQLite would let anyone read it
	if err != nil {
		return nil, err
	}
	name := "file:" + url.PathEscape(filepath.ToSlash(path)) + "?_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=journal_mode(wal)&_pragma=foreign_keys(on)"
	reader, readErr := sql.Open("sqlite", name)
	writer, writeErr := sql.Open("sqlite", name)
	if err := errors.Join(file.Close(), readErr, writeErr); err != nil {
		return nil, err
	}
	reader.SetMaxOpenConns(8)
	reader.SetMaxIdleConns(8)
	writer.SetMaxOpenConns(1)
	s := &Store{reader, writer}
	if err := s.migrate(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *Store) migrate(ctx context.Context) error {
	steps, _ := fs.Sub(migrations, "migrations") // the name is valid
	p, err := goose.NewProvider(goose.DialectSQLite3, s.writer, steps)
	if err != nil {
		return err
	}
	if is, known, err := p.GetVersions(ctx); err == nil && is > known {
		return fmt.Errorf("it is in format %d, and this feint reads up to %d; upgrade feint", is, known)
	}
	_, err = p.Up(ctx)
	return err
}

// Close closes the database.
func (s *Store) Close() error { return errors.Join(s.reader.Close(), s.writer.Close()) }

// A statement is SQL and its arguments.
type statement struct {
	sql  string
	args []any
}

func do(sql string, args ...any) statement { return statement{sql, args} }

// write runs all of the statements, or none.
func (s *Store) write(ctx context.Context, statements ...statement) error {
	tx, err := s.writer.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	for _, st := range statements {
		if _, err := tx.Exec(st.sql, st.args...); err != nil {
			return errors.Join(err, tx.Rollback())
		}
	}
	return tx.Commit()
}

// list returns a T for each row of a query. Fields says where the columns go.
func list[T any](ctx context.Context, s *Store, fields func(*T) []any, query string, args ...any) (all []T, err error) {
	rows, err := s.reader.QueryContext(context.WithoutCancel(ctx), query, args...) // an interrupted query costs its connection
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
