package store

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"feint/campaign"
)

// A Stage is how far a run has got.
type Stage string

// The stages, in order. A run that is not spread goes from the first to the last.
const (
	Opening Stage = "opening"
	Spread  Stage = "spread"  // workers are playing its shares
	Halted  Stage = "halted"  // a share has stopped early, so the rest are skipped
	Closing Stage = "closing" // one worker plays what is left
	Done    Stage = "done"
)

// A Run is a campaign that has been submitted.
type Run struct {
	ID        string    `json:"id"`
	Team      string    `json:"-"`
	Agent     string    `json:"agent"`
	Name      string    `json:"name"`
	Owner     string    `json:"-"`
	Created   time.Time `json:"created"`
	Seed      uint64    `json:"seed"`
	Stage     Stage     `json:"stage" jsonschema:"done, once it has ended."`
	Cancelled bool      `json:"cancelled"`
	Records   int       `json:"records" jsonschema:"The length of its journal so far."`
	Outcome
}

// An Outcome is what a run came to.
type Outcome struct {
	Grade string `json:"grade,omitempty"`
	Tally string `json:"tally,omitempty"`
	Calls int    `json:"target_calls,omitempty"`
	Error string `json:"error,omitempty" jsonschema:"Why it could not be played."`
}

const runColumns = `SELECT r.id, r.team, agent, a.name, r.owner, created, seed, stage, cancelled, records, outcome FROM runs r JOIN agents a ON a.id = agent `

func (r *Run) fields() []any {
	return []any{&r.ID, &r.Team, &r.Agent, &r.Name, &r.Owner, instant{&r.Created}, &r.Seed, &r.Stage, &r.Cancelled, &r.Records, document{&r.Outcome}}
}

// AddRun stores a run under the team's agent with its name, and queues its jobs.
func (s *Store) AddRun(ctx context.Context, r *Run, parcel campaign.Parcel, jobs ...Job) error {
	return s.write(ctx, s.addRun(r, parcel, jobs)...)
}

func (s *Store) addRun(r *Run, parcel campaign.Parcel, jobs []Job) []statement {
	r.Stage = Opening
	return []statement{
		do(`INSERT INTO agents (id, team, name) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`, NewID(), r.Team, r.Name),
		get([]any{&r.Agent}, `SELECT id FROM agents WHERE team = $1 AND name = $2`, r.Team, r.Name),
		func(ctx context.Context, tx *sql.Tx) error {
			return do(`INSERT INTO runs (id, team, agent, owner, created, seed, sealed_parcel, stage) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
				r.ID, r.Team, r.Agent, r.Owner, r.Created.UnixMilli(), int64(r.Seed), s.sealed(parcel), r.Stage)(ctx, tx)
		},
		s.enqueue(jobs...),
	}
}

// Run returns one of a team's runs.
func (s *Store) Run(ctx context.Context, team, id string) (*Run, error) {
	return first(list(ctx, s, (*Run).fields, runColumns+`WHERE r.team = $1 AND r.id = $2`, team, id))
}

// Runs returns a page of a team's runs, or of one of its agents', the newest first.
func (s *Store) Runs(ctx context.Context, team, agent string, limit, offset int) ([]Run, error) {
	where := `a.team = $1 AND agent = $2` // each has an index of its own
	if agent == "" {
		where = `r.team = $1 AND $2 = ''`
	}
	return list(ctx, s, (*Run).fields, runColumns+`WHERE `+where+` ORDER BY created DESC LIMIT $3 OFFSET $4`, team, agent, limit, offset)
}

// Unfinished lists the runs that have not ended: one person's, or with no owner everyone's.
func (s *Store) Unfinished(ctx context.Context, owner string) ([]Run, error) {
	return list(ctx, s, (*Run).fields, runColumns+`WHERE stage <> 'done' AND $1 IN ('', r.owner)`, owner)
}

// Parcel returns a run's campaign.
func (s *Store) Parcel(ctx context.Context, run string) (*campaign.Parcel, error) {
	return first(list(ctx, s, func(p *campaign.Parcel) []any { return []any{s.sealed(p)} }, `SELECT sealed_parcel FROM runs WHERE id = $1`, run))
}

// Cancel asks the workers to stop one of a team's runs.
func (s *Store) Cancel(ctx context.Context, team, id string) error {
	return s.write(ctx, must(ErrNotFound, `UPDATE runs SET cancelled = CASE WHEN stage = 'done' THEN cancelled ELSE 1 END WHERE team = $1 AND id = $2`, team, id))
}

// errDone ends the transaction of a step that a rescued job has already taken.
var errDone = errors.New("already done")

// Divide queues a job for each share of a run that is opening. Shares count from 1.
func (s *Store) Divide(ctx context.Context, run string, shares []Job) error {
	statements := []statement{must(errDone, `UPDATE runs SET stage = 'spread' WHERE id = $1 AND stage = 'opening'`, run), s.enqueue(shares...)}
	for i := range shares {
		statements = append(statements, do(`INSERT INTO shares VALUES ($1, $2)`, run, i+1))
	}
	return unless(errDone, s.write(ctx, statements...))
}

// EndShare strikes off a share, and queues the closing job if it was the last.
func (s *Store) EndShare(ctx context.Context, run string, share int, early bool, closing Job) error {
	return unless(errDone, s.write(ctx,
		// This also has the workers of one run take turns, so that one of them sees that it is last.
		must(errDone, `UPDATE runs SET stage = CASE WHEN $2 = 1 THEN 'halted' ELSE stage END WHERE id = $1 AND stage IN ('spread', 'halted')`, run, flag(early)),
		do(`DELETE FROM shares WHERE run = $1 AND number = $2`, run, share),
		func(ctx context.Context, tx *sql.Tx) error {
			if err := must(errDone, `UPDATE runs SET stage = 'closing' WHERE id = $1 AND NOT EXISTS (SELECT 1 FROM shares WHERE run = $1)`, run)(ctx, tx); err != nil {
				return unless(errDone, err)
			}
			return s.enqueue(closing)(ctx, tx)
		}))
}

// Requeue has one job finish a run whose own jobs are lost.
func (s *Store) Requeue(ctx context.Context, run string, closing Job) error {
	return s.write(ctx, do(`UPDATE runs SET stage = 'closing' WHERE id = $1`, run), do(`DELETE FROM shares WHERE run = $1`, run), s.enqueue(closing))
}

// EndRun records a run's outcome. Review is given the goals of its agent that were known to be broken, and returns
// those that are now, with any jobs to queue.
func (s *Store) EndRun(ctx context.Context, r *Run, review func(broken []string) ([]string, []Job)) error {
	var broken []string
	return unless(errDone, s.write(ctx,
		must(errDone, `UPDATE runs SET stage = 'done', outcome = $2 WHERE id = $1 AND stage <> 'done'`, r.ID, document{r.Outcome}),
		get([]any{document{&broken}}, `UPDATE agents SET broken = broken WHERE id = $1 RETURNING broken`, r.Agent),
		func(ctx context.Context, tx *sql.Tx) error {
			now, jobs := review(broken)
			return errors.Join(do(`UPDATE agents SET broken = $2 WHERE id = $1`, r.Agent, document{now})(ctx, tx), s.enqueue(jobs...)(ctx, tx))
		}))
}
