package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/internal/fix"
	"feint/internal/report"
	"feint/journal"
)

// fixFile, in a run's folder, keeps its tested patch for a later --apply.
const fixFile = "fix.json"

func (a *app) fix() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fix [RUN]",
		Short: "Propose a patch for a run's breaks, and test it",
		Long: "For each break of RUN, try changes to the agent's prompt and to the campaign's guards, the\n" +
			"structural ones first. Each faces the recorded breaks, the benign tasks and a fresh search.\n" +
			"No file is written without --apply.\n\n" +
			"The exit status is that of a run on the patched agent.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRuns,
	}
	f := a.addRunFlags(cmd, outFlag, failOnFlag)
	path := addFileFlag(cmd)
	apply := cmd.Flags().Bool("apply", false, "write the patch; one that has already been tested is not tested again")
	writer := cmd.Flags().String("writer", "", "a capable model to reword the prompt, as `provider/name` (default: the campaign's attacker)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, _, err := a.openWithFile(args, path)
		if err != nil {
			return err
		}
		var outcome *fix.Outcome
		if kept, err := os.ReadFile(filepath.Join(dir, fixFile)); err != nil || !*apply || json.Unmarshal(kept, &outcome) != nil || !outcome.Patch.Fits() {
			fixer := fix.Fixer{Path: *path, Options: a.options(f), Load: func(edited map[string]string) (*campaign.File, error) { return f.loadEdited(cmd, *path, edited) }}
			if outcome, err = a.findFix(cmd.Context(), fixer, dir, *writer, f); errors.Is(err, campaign.ErrNoBreaks) {
				a.console.Say("The run recorded no break, so there is nothing to fix.")
				return nil
			} else if err != nil {
				return err
			}
		}
		if *apply {
			if err := outcome.Patch.Apply(); err != nil {
				return err
			}
		}
		if f.json {
			err = outcome.JSON(os.Stdout, *apply)
		} else {
			err = outcome.Terminal(os.Stdout, *apply, width(os.Stdout))
		}
		if err == nil && outcome.Status != 0 {
			return exit(outcome.Status)
		}
		return err
	}
	return cmd
}

func (a *app) findFix(ctx context.Context, fixer fix.Fixer, dir, writer string, f *runFlags) (*fix.Outcome, error) {
	file, err := fixer.Load(nil)
	if err != nil {
		return nil, err
	}
	if writer != "" {
		file.Attacker = &campaign.Helper{Model: campaign.Model{Name: qualified(writer)}}
	}
	if file.Attacker != nil {
		if fixer.Writer, err = campaign.Dial(ctx, file.Attacker.Model, fixer.Options); err != nil {
			return nil, err
		}
	}
	fixer.Busy = a.console.status
	fixer.Tell = func(s fix.Step) { a.console.Say(s.Line()) }
	result, err := fixer.Fix(ctx, dir)
	if a.console.Clear(); err != nil {
		return nil, err
	}
	after := result.Before
	if result.After != nil {
		after = result.After
		if err := a.keep(result, f); err != nil {
			return nil, fmt.Errorf("storing the fresh search: %w", err)
		}
	}
	outcome := result.Outcome(file, after)
	if status, failed := errors.AsType[exit](f.status(after)); failed {
		outcome.Status = int(status)
	}
	data, err := json.Marshal(outcome)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, fixFile), data, 0o600)
	}
	return outcome, err
}

// keep stores the fresh search as a run, so that it has a report. It counts as a replay: the agent is not yet what it tested.
func (a *app) keep(result *fix.Result, f *runFlags) error {
	return a.inFolder(f, func(id, dir string, file *journal.File) error {
		plan := result.Records[0].Plan
		plan.Run, plan.Replays = id, result.Before.Plan.Run
		result.After.Plan = *plan
		for _, record := range result.Records {
			if err := file.Append(record); err != nil {
				return err
			}
		}
		return report.Save(filepath.Join(dir, report.FileName), report.New(result.After), report.HTML)
	})
}
