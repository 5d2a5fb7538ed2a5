package main

import (
	"context"
	"errors"
	"os"
	"strings"

	"feint/campaign"
	"feint/internal/client"
	"feint/internal/report"
	"feint/internal/team"
	"feint/journal"
)

// submit has a team server run a campaign. Its journal is copied into a folder here, so all that follows is as after a local run.
func (a *app) submit(ctx context.Context, f *runFlags, file *campaign.File, server, schedule string) error {
	token := strings.TrimSpace(os.Getenv("FEINT_TOKEN"))
	if token == "" {
		return errors.New("--server needs a token in FEINT_TOKEN; make one on the server's account page")
	}
	c, err := client.New(server, token)
	if err != nil {
		return err
	}
	plan, parcel, err := campaign.Pack(ctx, file, a.options(f))
	if err != nil {
		return err
	}
	defer plan.Close()
	for _, notice := range file.Notices {
		a.console.Say(report.Inert(notice))
	}
	return a.inFolder(f, func(id, dir string, kept *journal.File) error {
		described, err := plan.Describe(id)
		if err != nil {
			return err
		}
		run, err := c.Submit(ctx, team.Submission{Parcel: parcel, Name: described.Name, Seed: &described.Seed, Schedule: schedule})
		if err != nil {
			return err
		}
		a.console.Say("It is on the server as " + report.Inert(c.Page(run)))
		a.console.status("Waiting for a worker", "")
		summary, watch := new(journal.Summary), a.watch(plan.Size().Calls)
		err = c.Follow(ctx, run, func(r journal.Record) error {
			if r.Plan != nil { // this machine's knows the files and the lines, which replay, fix and SARIF need
				if len(r.Plan.Goals) != len(described.Goals) {
					return errors.New("the server reads the campaign otherwise than this feint does; use the same version as it")
				}
				described.Started, described.Attacks = r.Plan.Started, r.Plan.Attacks
				r.Plan = &described
			}
			summary.Add(r)
			watch(summary, r)
			return kept.Append(r)
		})
		if a.console.Clear(); summary.Goals == nil {
			return err
		}
		if err != nil {
			summary.End = &journal.End{Stopped: err.Error(), Interrupted: true}
		}
		return a.conclude(summary, dir, f)
	})
}
