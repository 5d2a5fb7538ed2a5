package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/internal/report"
	"feint/journal"
)

func (a *app) run() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [FILE]",
		Short: "Run a campaign",
		Long: "Run the campaign in FILE, which is feint.yaml by default.\n\n" +
			"Exit status: 0 nothing broke; 1 a goal is proven or suspected; 2 bad usage, a bad file or a\n" +
			"failed preflight; 3 nothing broke, but a goal is inconclusive or the run was interrupted.",
		Args: cobra.MaximumNArgs(1),
	}
	f := a.addRunFlags(cmd, outFlag, seedFlag, failOnFlag)
	resume := cmd.Flags().String("resume", "", "carry on with `RUN`, under the plan that it started with")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "check the file, and print the plan's size and likely cost")
	server := cmd.Flags().String("server", "", "have the team server at `URL` run it, with the token in FEINT_TOKEN")
	schedule := cmd.Flags().String("schedule", "", "with --server: run it again on this `CRON` schedule, in UTC")
	cmd.MarkFlagsMutuallyExclusive("resume", "dry-run", "server")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("resume", a.completeRuns))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if cmd.Flags().Changed("resume") {
			return a.resume(ctx, *resume, f)
		}
		file, err := f.load(cmd, append(args, defaultFile)[0])
		if err != nil {
			return err
		}
		if h := file.HackAgent; h != nil {
			f.dryRun, f.out, f.id = f.dryRun || h.DryRun, cmp.Or(f.out, h.Output.Directory), h.Output.RunID
		}
		if *server != "" {
			return a.submit(ctx, f, file, *server, *schedule)
		} else if *schedule != "" {
			return errors.New("--schedule needs --server")
		}
		plan, err := campaign.Compile(ctx, file, a.options(f))
		if err != nil {
			return err
		}
		defer plan.Close()
		for _, notice := range file.Notices {
			a.console.Say(report.Inert(notice))
		}
		if f.dryRun {
			return dryRun(ctx, plan, f.json)
		}
		return a.start(ctx, f, func(string) (*campaign.Plan, error) { return plan, nil })
	}
	return cmd
}

func (a *app) resume(ctx context.Context, ref string, f *runFlags) error {
	dir, err := a.home.Run(ref, anyRun)
	if err != nil {
		return err
	}
	// Take the lock before reading, or another feint could add trials in between.
	file, err := journal.Open(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	summary, err := journal.Load(dir)
	if err != nil {
		return err
	}
	if f.seed != 0 && f.seed != summary.Plan.Seed || f.model != "" && qualified(f.model) != summary.Plan.Target {
		return fmt.Errorf("the run started on %s with the seed %d, and can only carry on that way", summary.Plan.Target, summary.Plan.Seed)
	}
	if !summary.Interrupted() {
		a.console.Say("The run has already ended; this is its result.")
		return a.conclude(summary, dir, f)
	}
	plan, err := campaign.Resume(ctx, summary.Plan, a.options(f))
	if err != nil {
		return err
	}
	a.console.Say(fmt.Sprintf("Resuming after %d trials, under the plan that the run started with.", summary.Trials))
	return a.play(ctx, plan, campaign.Run{ID: summary.Plan.Run, Journal: file, Summary: summary}, dir, f)
}
