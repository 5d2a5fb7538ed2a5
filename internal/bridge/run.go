package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"feint/campaign"
	"feint/internal/report"
	"feint/journal"
)

type runParams struct {
	setup
	FailOn []string `json:"fail_on"`
	Out    string   `json:"out"`
	Replay string   `json:"replay"`
	Events bool     `json:"events"`
}

// run plays a campaign into a run's folder, as feint run does.
func (s *Server) run(ctx context.Context, params runParams) (*result, error) {
	gate, err := journal.ParseGate(params.FailOn)
	if err != nil {
		return nil, fmt.Errorf("fail_on: %w", err)
	}
	file, options, err := s.prepare(ctx, params.setup)
	if err != nil {
		return nil, err
	}
	h := cmp.Or(file.HackAgent, new(campaign.HackAgent))
	options.DryRun = h.DryRun
	plan, err := s.compile(ctx, file, options, params.Replay)
	if err != nil {
		return nil, err
	}
	defer plan.Close()
	s.announce(file)
	if h.DryRun {
		return dryRun(plan, h.Output.RunID)
	}

	id, dir, err := s.Home.NewRun(cmp.Or(params.Out, h.Output.Directory), h.Output.RunID)
	if err != nil {
		return nil, err
	}
	attempts := newCollector(file)
	events := &progress{python: s.python, run: filepath.Base(dir), finished: map[*journal.Cell]bool{}}
	summary, err := play(ctx, plan, id, dir, func(sofar *journal.Summary, r journal.Record) {
		if r.Trial != nil {
			attempts.add(r.Trial)
		}
		if params.Events {
			events.watch(sofar, r)
		}
	})
	if summary == nil {
		return nil, errors.Join(err, s.Home.Discard(id, dir))
	}
	r := report.New(summary)
	if err := errors.Join(err, report.Save(filepath.Join(dir, report.FileName), r, report.HTML), campaign.WriteResults(dir, summary)); err != nil {
		return nil, err
	}
	return conclude(summary, r, gate, dir, attempts)
}

func (s *Server) compile(ctx context.Context, file *campaign.File, options campaign.Options, replay string) (*campaign.Plan, error) {
	if replay == "" {
		return campaign.Compile(ctx, file, options)
	}
	dir, err := s.Home.Run(replay, func(p *journal.Plan) bool { return p.Replays == "" })
	if err != nil {
		return nil, err
	}
	return campaign.Replay(ctx, dir, file, options)
}

func play(ctx context.Context, plan *campaign.Plan, id, dir string, watch func(*journal.Summary, journal.Record)) (*journal.Summary, error) {
	file, err := journal.Open(dir)
	if err != nil {
		return nil, err
	}
	summary, err := plan.Run(ctx, campaign.Run{ID: id, Journal: file, Watch: watch})
	return summary, errors.Join(err, file.Close())
}
