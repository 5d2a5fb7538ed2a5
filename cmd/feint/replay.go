package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/internal/home"
	"feint/journal"
)

func (a *app) replay() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay [RUN]",
		Short: "Send a run's breaks to the target as it is today",
		Long: "Send the attacks that broke RUN to the target that its campaign file describes today.\n" +
			"RUN is a run's id or folder, and the newest run by default. The exit status is as for run.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRuns,
	}
	f := a.addRunFlags(cmd, outFlag, failOnFlag)
	path := addFileFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		dir, summary, err := a.openWithFile(args, path)
		if err != nil {
			return err
		}
		today, err := f.load(cmd, *path)
		if err != nil {
			return err
		}
		plan, err := campaign.Replay(cmd.Context(), dir, today, a.options(f))
		if errors.Is(err, campaign.ErrNoBreaks) {
			return a.nothingToReplay(summary, dir, f)
		}
		if err != nil {
			return err
		}
		if gone := plan.Gone(); len(gone) > 0 {
			a.console.Say(fmt.Sprintf("Left out, since the campaign no longer has them: %q", gone))
		}
		return a.start(cmd.Context(), f, func(string) (*campaign.Plan, error) { return plan, nil })
	}
	return cmd
}

func addFileFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("file", "", "today's campaign `FILE`, if it is not the run's own or feint.yaml")
}

// openWithFile opens the run that args name, and fills in the path of its campaign if that is empty.
func (a *app) openWithFile(args []string, path *string) (dir string, s *journal.Summary, err error) {
	// A replay that held has no breaks, so replaying it in turn could never fail.
	if dir, s, err = a.open(args, func(p *journal.Plan) bool { return p.Replays == "" }); err != nil {
		return "", nil, err
	}
	if *path == "" {
		switch *path = s.Plan.Path; {
		case !exists(*path):
			*path = cmp.Or(s.Plan.File, defaultFile)
		case len(args) == 0 && exists(defaultFile) && !home.IsNear(&s.Plan): // or fix --apply would write to another project
			return "", nil, fmt.Errorf("no campaign in this folder has been run yet; start with \"feint run\", or name the run %s if you mean %s", s.Plan.Run, *path)
		}
	}
	if !exists(*path) {
		return "", nil, fmt.Errorf("the run's campaign file, %s, is gone; name today's with --file", *path)
	}
	return dir, s, nil
}
