package store

import (
	"context"
	"encoding/json"
)

// An Upload is a project to scan.
type Upload struct {
	// Name is that of its one file, unless Data is a zip.
	Name string
	Data []byte
	// Play makes a game of it, and Review has the games' model look for more.
	Play, Review bool
}

// A Scan is one that has been submitted.
type Scan struct {
	ID     string          `json:"id"`
	Done   bool            `json:"done"`
	Error  string          `json:"error,omitempty"`
	Game   string          `json:"game,omitempty"`
	Result json.RawMessage `json:"result,omitempty" jsonschema:"As feint scan --json prints it."`
}

// AddScan stores an upload, and queues its job.
func (s *Store) AddScan(ctx context.Context, id string, by *User, upload Upload, job Job) error {
	return s.write(ctx, do(`INSERT INTO scans VALUES ($1, $2, $3, $4, $5)`, id, by.Team, by.ID, s.sealed(upload), document{Scan{ID: id}}), s.enqueue(job))
}

// Scan returns one of a team's scans.
func (s *Store) Scan(ctx context.Context, team, id string) (*Scan, error) {
	return first(list(ctx, s, func(x *Scan) []any { return []any{document{x}} }, `SELECT outcome FROM scans WHERE team = $1 AND id = $2`, team, id))
}

// Upload returns what a scan is to read, unless it has ended.
func (s *Store) Upload(ctx context.Context, id string) (*Upload, error) {
	return first(list(ctx, s, func(u *Upload) []any { return []any{s.sealed(u)} }, `SELECT sealed_upload FROM scans WHERE id = $1 AND sealed_upload <> ''`, id))
}

// EndScan stores a scan's outcome, and deletes its upload.
func (s *Store) EndScan(ctx context.Context, x Scan) error {
	return s.write(ctx, do(`UPDATE scans SET outcome = $2, sealed_upload = '' WHERE id = $1`, x.ID, document{x}))
}
