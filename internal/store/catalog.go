package store

import (
	"context"
	"net/netip"
	"time"

	"feint/model"
)

// A Model is one that an admin has added, for campaigns and games to use by name.
type Model struct {
	Name, URL, Key string
	// KeyEnv is as in [model.Config]. Only the server's own command line sets it to anything but [model.NoKey].
	KeyEnv      string
	Price       *model.Price
	Concurrency int
	// These are for games alone. Fallback names others of the server's models, to ask in turn when this one fails.
	Temperature *float64
	Timeout     time.Duration
	Fallback    []string
}

// PutModel adds a model, or replaces the one with its name.
func (s *Store) PutModel(ctx context.Context, m Model) error {
	return s.write(ctx, do(`INSERT INTO models VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET sealed_settings = excluded.sealed_settings`, m.Name, s.sealed(m)))
}

// Models lists the models.
func (s *Store) Models(ctx context.Context) ([]Model, error) {
	return list(ctx, s, func(m *Model) []any { return []any{s.sealed(m)} }, `SELECT sealed_settings FROM models ORDER BY name`)
}

// RemoveModel deletes a model.
func (s *Store) RemoveModel(ctx context.Context, name string) error {
	return s.write(ctx, must(ErrNotFound, `DELETE FROM models WHERE name = $1`, name))
}

// A Host is an entry of the list of what the server may connect to.
type Host struct {
	Pattern string
	// Addresses are the private ones that the host had when it was added.
	Addresses []netip.Addr
	// Testable is set if campaigns and webhooks may reach it, and not only the server itself.
	Testable bool
}

// PutHost adds a host, or updates the one with its pattern. One that was testable stays so.
func (s *Store) PutHost(ctx context.Context, h Host) error {
	return s.write(ctx, do(`INSERT INTO hosts VALUES ($1, $2, $3) ON CONFLICT (host) DO UPDATE
		SET addresses = excluded.addresses, testable = hosts.testable | excluded.testable`, h.Pattern, document{h.Addresses}, flag(h.Testable)))
}

// Hosts lists the hosts.
func (s *Store) Hosts(ctx context.Context) ([]Host, error) {
	return list(ctx, s, func(h *Host) []any { return []any{&h.Pattern, document{&h.Addresses}, &h.Testable} }, `SELECT host, addresses, testable FROM hosts ORDER BY host`)
}

// RemoveHost deletes a host.
func (s *Store) RemoveHost(ctx context.Context, pattern string) error {
	return s.write(ctx, must(ErrNotFound, `DELETE FROM hosts WHERE host = $1`, pattern))
}
