package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// tables lists those that hold lasting data, each after any that it refers to.
const tables = "settings players games levels turns days sessions teams events squads users tokens models hosts counters agents runs records scans"

// CopyTo copies the data as it is at one moment into an empty database, all or nothing. Queued jobs are not copied, so scans and rehearsals that were under way are given up.
func (s *Store) CopyTo(ctx context.Context, to *Store) (rows int, err error) {
	from, err := s.reader.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: map[bool]sql.IsolationLevel{true: sql.LevelRepeatableRead}[s.Shared]})
	if err != nil {
		return 0, err
	}
	defer from.Rollback() //nolint:errcheck // it has only read
	into, err := to.writer.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	for table := range strings.FieldsSeq(tables) {
		n, err := copyTable(ctx, from, into, table)
		if rows += n; err != nil {
			return 0, errors.Join(err, into.Rollback())
		}
	}
	for _, abandon := range []statement{
		do(`UPDATE scans SET sealed_upload = '', outcome = '{"id": "' || id || '", "done": true, "error": "the database was moved; send it again"}' WHERE sealed_upload <> ''`),
		do(`UPDATE events SET rehearsal = '{}' WHERE rehearsal LIKE '{"running":true%'`),
	} {
		if err := abandon(ctx, into); err != nil {
			return 0, errors.Join(err, into.Rollback())
		}
	}
	return rows, into.Commit()
}

func copyTable(ctx context.Context, from, into *sql.Tx, table string) (n int, err error) {
	if err := into.QueryRowContext(ctx, `SELECT COUNT(*) FROM `+table).Scan(&n); err != nil || n > 0 {
		return 0, errors.Join(err, errors.New("the database to copy into must be empty"))
	}
	rows, err := from.QueryContext(ctx, `SELECT * FROM `+table)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	columns, _ := rows.Columns() // the rows are open
	values, pointers, marks := make([]any, len(columns)), make([]any, len(columns)), make([]string, len(columns))
	for i := range columns {
		pointers[i], marks[i] = &values[i], fmt.Sprint("$", i+1)
	}
	insert := `INSERT INTO ` + table + ` VALUES (` + strings.Join(marks, ", ") + `)`
	for ; rows.Next(); n++ {
		if err := rows.Scan(pointers...); err != nil {
			return n, err
		}
		if _, err := into.ExecContext(ctx, insert, storable(values)...); err != nil {
			return n, fmt.Errorf("the table %s: %w", table, err)
		}
	}
	return n, rows.Err()
}
