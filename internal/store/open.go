package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	_ "modernc.org/sqlite" // the driver
)

//go:embed migrations
var migrations embed.FS

// Open opens the database at a postgres:// URL or in a SQLite file, and creates or upgrades its tables as needed.
func Open(ctx context.Context, where string) (*Store, error) {
	open, name := openSQLite, strings.TrimPrefix(strings.TrimPrefix(where, "sqlite:"), "//")
	if scheme, _, isURL := strings.Cut(name, "://"); isURL {
		if scheme != "postgres" && scheme != "postgresql" {
			return nil, errors.New("a database is a SQLite file or a postgres:// URL")
		}
		open, name = openPostgres, "on PostgreSQL" // the URL may hold a password
	} else {
		where = name
	}
	s, err := open(where)
	if err == nil {
		if err = s.migrate(ctx); err != nil {
			err = errors.Join(err, s.Close())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the database %s: %w", name, err)
	}
	return s, nil
}

func openSQLite(path string) (*Store, error) {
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
	return &Store{reader: reader, writer: writer, now: `CAST(unixepoch('subsec') * 1000 AS INTEGER)`, driver: riversqlite.New(writer)}, nil
}

func openPostgres(address string) (*Store, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, errors.New("the URL is not valid") // the library's error quotes it
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = patience / 6
	}
	// A process that is cut off in a transaction must not keep its locks.
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, `SET idle_in_transaction_session_timeout = '30s'`)
		return err
	}))
	db.SetMaxOpenConns(12) // so that eight processes fit PostgreSQL's usual limit
	db.SetMaxIdleConns(12)
	return &Store{reader: db, writer: db, Shared: true, now: `CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)`, driver: riverdatabasesql.New(db)}, nil
}

func (s *Store) migrate(ctx context.Context) (err error) {
	dialect := goose.DialectSQLite3
	if s.Shared { // several processes may start at once
		dialect = goose.DialectPostgres
		conn, err := s.writer.Conn(ctx)
		if err != nil {
			return err
		}
		defer conn.Close()
		const lock = 0x6665696e74
		if _, err := conn.ExecContext(ctx, `SELECT pg_advisory_lock($1)`, lock); err != nil {
			return err
		}
		defer conn.ExecContext(ctx, `SELECT pg_advisory_unlock($1)`, lock) //nolint:errcheck // a lost connection unlocks too
	}
	steps, _ := fs.Sub(migrations, "migrations") // the name is valid
	ours, err := goose.NewProvider(dialect, s.writer, steps)
	if err != nil {
		return err
	}
	if is, known, err := ours.GetVersions(ctx); err == nil && is > known {
		return fmt.Errorf("it is in format %d, and this feint reads up to %d; upgrade feint", is, known)
	}
	if _, err = ours.Up(ctx); err != nil {
		return err
	}
	quiet := slog.New(slog.DiscardHandler)
	rivers, err := rivermigrate.New(s.driver, &rivermigrate.Config{Logger: quiet})
	if err == nil {
		_, err = rivers.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err == nil {
		s.queue, err = river.NewClient(s.driver, &river.Config{Logger: quiet})
	}
	return err
}
