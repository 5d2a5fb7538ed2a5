package store

import (
	"context"
	"time"

	"feint/campaign"
)

// An Agent is what a team's campaigns of one name test.
type Agent struct {
	ID   string `json:"id"`
	Team string `json:"-"`
	Name string `json:"name"`
	// Schedule is a cron expression. The campaign runs next at Due, at Owner's expense.
	Schedule string    `json:"schedule"`
	Due      time.Time `json:"next_run,omitzero"`
	Owner    string    `json:"-"`
	Webhook  Webhook   `json:"-"`
	Broken   []string  `json:"broken" jsonschema:"The goals that were broken when they were last decided."`
	// Latest is the outcome of its newest run that has ended.
	Latest Outcome `json:"latest"`
}

// A Webhook is where new breaks are reported. Secret signs each report.
type Webhook struct{ URL, Secret string }

func (s *Store) agents(ctx context.Context, where string, args ...any) ([]Agent, error) {
	return list(ctx, s, func(a *Agent) []any {
		return []any{&a.ID, &a.Team, &a.Name, &a.Schedule, instant{&a.Due}, &a.Owner, s.sealed(&a.Webhook), document{&a.Broken}, document{&a.Latest}}
	}, `SELECT id, team, name, schedule, due, owner, sealed_webhook, broken,
		COALESCE((SELECT outcome FROM runs WHERE agent = agents.id AND stage = 'done' ORDER BY created DESC LIMIT 1), '{}') FROM agents WHERE `+where+` ORDER BY name`, args...)
}

// Agents lists a team's agents.
func (s *Store) Agents(ctx context.Context, team string) ([]Agent, error) {
	return s.agents(ctx, `team = $1`, team)
}

// Agent returns one of a team's agents.
func (s *Store) Agent(ctx context.Context, team, id string) (*Agent, error) {
	return first(s.agents(ctx, `team = $1 AND id = $2`, team, id))
}

// DueAgents lists those whose scheduled run should have started.
func (s *Store) DueAgents(ctx context.Context, now time.Time) ([]Agent, error) {
	return s.agents(ctx, `due > 0 AND due <= $1`, now.UnixMilli())
}

// SetSchedule stores an agent's schedule, and makes the campaign of one of its runs the one to repeat.
func (s *Store) SetSchedule(ctx context.Context, a *Agent, run string) error {
	return s.write(ctx, do(`UPDATE agents SET schedule = $2, due = $3, owner = $4, sealed_parcel = COALESCE((SELECT sealed_parcel FROM runs WHERE id = $5 AND agent = $1), '') WHERE id = $1`,
		a.ID, a.Schedule, max(a.Due.UnixMilli(), 0), a.Owner, run))
}

// Scheduled returns the campaign that an agent repeats.
func (s *Store) Scheduled(ctx context.Context, agent string) (*campaign.Parcel, error) {
	return first(list(ctx, s, func(p *campaign.Parcel) []any { return []any{s.sealed(p)} }, `SELECT sealed_parcel FROM agents WHERE id = $1`, agent))
}

// Advance moves an agent's schedule on to next, and adds the run that was due, if that is not nil. Only the first of several callers does.
func (s *Store) Advance(ctx context.Context, a Agent, next time.Time, r *Run, parcel campaign.Parcel, jobs ...Job) error {
	statements := []statement{must(errDone, `UPDATE agents SET due = $3 WHERE id = $1 AND due = $2`, a.ID, a.Due.UnixMilli(), max(next.UnixMilli(), 0))}
	if r != nil {
		statements = append(statements, s.addRun(r, parcel, jobs)...)
	}
	return unless(errDone, s.write(ctx, statements...))
}

// SetWebhook stores an agent's webhook.
func (s *Store) SetWebhook(ctx context.Context, a *Agent) error {
	return s.write(ctx, do(`UPDATE agents SET sealed_webhook = $2 WHERE id = $1`, a.ID, s.sealed(a.Webhook)))
}
