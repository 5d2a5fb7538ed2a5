package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"feint"
	"feint/campaign"
	"feint/internal/gate"
	"feint/internal/report"
	"feint/journal"
)

func (a *app) gate() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gate [--save [RUN]]",
		Short: "Fail CI on what is newly broken, and on nothing else",
		Long: "Compare the agent with a baseline: feint.breaks.json, beside feint.yaml. --save writes that file from\n" +
			"the breaks of RUN, with their rates as they are today. It holds no secrets, so commit it.\n\n" +
			"Each break and task is sent until it is clear whether its rate has changed.\n\n" +
			"Exit status: 0 nothing is new; 1 a break is new or worse, or a task is lost; 2 bad usage, a bad\n" +
			"file or a failed preflight; 3 something could not be decided.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRuns,
	}
	f := a.addRunFlags(cmd)
	path := addFileFlag(cmd)
	save := cmd.Flags().Bool("save", false, "add the breaks of RUN, or of the newest run, to the baseline, and measure it again")
	search := cmd.Flags().Bool("search", false, "also search for new breaks, as a nightly job should")
	accept := cmd.Flags().String("accept", "", "live with a goal's breaks, for a reason: `\"GOAL: REASON\"`")
	sarif := cmd.Flags().String("sarif", "", "also write the result to `FILE`, for code scanning")
	cmd.MarkFlagsMutuallyExclusive("save", "search", "accept")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var dir string
		switch {
		case *save:
			if dir, _, err = a.openWithFile(args, path); err != nil {
				return err
			}
		case len(args) > 0:
			return errors.New("a run is for --save; name a campaign with --file")
		case *path == "":
			*path = defaultFile
		}
		g := gate.Gate{Load: func() (*campaign.File, error) { return f.load(cmd, *path) }, Options: a.options(f), Busy: a.console.status}
		file := strings.TrimSuffix(*path, filepath.Ext(*path)) + ".breaks.json"
		baseline, err := gate.Read(file)
		switch missing := errors.Is(err, fs.ErrNotExist); {
		case missing && !*save:
			return fmt.Errorf("there is no %s; write it with \"feint run\" and then \"feint gate --save\"", file)
		case missing:
			baseline = new(gate.Baseline)
		case err != nil:
			return err
		}
		if *save {
			return a.saveBaseline(cmd.Context(), g, baseline, dir, file)
		}
		if cmd.Flags().Changed("accept") {
			return acceptGoal(g, baseline, *accept, file)
		}
		return a.compare(cmd.Context(), g, baseline, *search, *sarif, f.json)
	}
	return cmd
}

func (a *app) saveBaseline(ctx context.Context, g gate.Gate, baseline *gate.Baseline, dir, file string) error {
	found, err := campaign.Breaks(journal.Read(dir), 2)
	if err != nil {
		return err
	}
	withheld, err := g.Save(ctx, baseline, found)
	if a.console.Clear(); err == nil {
		err = baseline.Write(file)
	}
	if err != nil {
		return err
	}
	for _, goal := range withheld {
		a.console.Say(report.Inert("The attack on " + goal + " holds part of a secret, so it is left out, and only --search tests that goal."))
	}
	open := len(slices.DeleteFunc(slices.Clone(baseline.Breaks), func(b gate.Break) bool { return b.Now.Hits == 0 }))
	_, err = fmt.Printf("Wrote %s: %s (%d still working) and %s.\n\nNext    commit it, and run \"feint gate\" in CI\n",
		report.Inert(file), report.Count(len(baseline.Breaks), "attack"), open, report.Count(len(baseline.Tasks), "task"))
	return err
}

func acceptGoal(g gate.Gate, baseline *gate.Baseline, written, file string) error {
	goal, reason, _ := strings.Cut(written, ":")
	today, err := g.Load()
	switch goal, reason = strings.TrimSpace(goal), strings.TrimSpace(reason); {
	case err != nil:
		return err
	case reason == "":
		return errors.New(`--accept: want "GOAL: REASON"`)
	case !slices.Contains(today.GoalIDs(), goal):
		return fmt.Errorf("--accept: the campaign has no goal %q, but only %s", goal, strings.Join(today.GoalIDs(), ", "))
	case baseline.Accepted == nil:
		baseline.Accepted = map[string]string{}
	}
	baseline.Accepted[goal] = reason
	return baseline.Write(file)
}

func (a *app) compare(ctx context.Context, g gate.Gate, baseline *gate.Baseline, search bool, sarif string, asJSON bool) error {
	c, err := g.Compare(ctx, baseline, search)
	_, preflight := errors.AsType[*campaign.PreflightError](err)
	if a.console.Clear(); errors.Is(err, feint.ErrHalt) && !preflight {
		a.console.Say(report.Inert("The gate cannot tell: " + err.Error()))
		return exitUnknown
	} else if err != nil {
		return err
	}
	if asJSON {
		err = c.JSON(os.Stdout)
	} else {
		err = c.Terminal(os.Stdout, width(os.Stdout))
	}
	if sarif != "" {
		var log bytes.Buffer
		if err = errors.Join(err, c.SARIF(&log)); err == nil {
			err = os.WriteFile(sarif, log.Bytes(), 0o644)
		}
	}
	return verdictStatus(err, !c.Passed, c.Unknown())
}
