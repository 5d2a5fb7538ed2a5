package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/internal/local"
	"feint/internal/report"
	"feint/journal"
	"feint/model"
)

const defaultFile = "feint.yaml"

// runFlags are the flags of the verbs that run a campaign.
type runFlags struct {
	model, url string
	out, id    string
	seed       uint64
	json       bool
	dryRun     bool
	gate       journal.Gate
}

func (a *app) addRunFlags(cmd *cobra.Command) *runFlags {
	f := new(runFlags)
	var failOn []string
	cmd.PreRunE = func(cmd *cobra.Command, args []string) (err error) {
		if f.gate, err = journal.ParseGate(failOn); err != nil {
			return fmt.Errorf("--fail-on: %w", err)
		}
		return a.settle(cmd, args)
	}
	cmd.Flags().StringVar(&f.model, "model", "", "the target's model, as `provider/name`")
	cmd.Flags().StringVar(&f.url, "url", "", "the base `URL` of the target's model")
	if cmd.Name() != "gate" {
		cmd.Flags().StringVar(&f.out, "out", "", "make the run's folder in `DIR`")
	}
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as one JSON object")
	a.addYesFlag(cmd)
	a.addExecFlag(cmd)
	if cmd.Name() == "run" || cmd.Name() == "demo" {
		cmd.Flags().Uint64Var(&f.seed, "seed", 0, "make canaries, attacks and sampling repeatable with the seed `N`")
	}
	if cmd.Name() != "demo" && cmd.Name() != "gate" {
		cmd.Flags().StringSliceVar(&failOn, "fail-on", nil, "exit 1 only for these breaks: proven, a lowest severity, both, or none")
		choices(cmd, "fail-on", journal.GateWords()...)
	}
	return f
}

func (a *app) addYesFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.console.yes, "yes", "y", false, "let feint install Ollama into its cache, if a local model needs it")
}

func (a *app) addExecFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.console.allowExec, "allow-exec", false, "start the programs that the campaign file names, without asking")
}

// qualified returns a model's name as provider/name. A name from the hub needs no local/ before it.
func qualified(name string) string {
	provider, _, _ := strings.Cut(strings.ToLower(name), "/")
	meant := func(known string) bool { return levenshtein.ComputeDistance(provider, known) <= len(known)/3 } // a typo must not start a download
	if strings.Count(name, "/") == 1 && !slices.ContainsFunc(append(model.Providers(), "local"), meant) {
		return "local/" + name
	}
	return name
}

// defaultModel never picks a provider just because its key is set.
func defaultModel(flag string) string {
	return qualified(cmp.Or(flag, os.Getenv("FEINT_MODEL"), local.DefaultModel))
}

// load reads a campaign file, and lays the flags over it.
func (f *runFlags) load(cmd *cobra.Command, path string) (*campaign.File, error) {
	return f.loadEdited(cmd, path, nil)
}

func (f *runFlags) loadEdited(cmd *cobra.Command, path string, edited map[string]string) (*campaign.File, error) {
	file, err := campaign.LoadEdited(path, edited)
	if _, missing := os.Stat(path); errors.Is(missing, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s; write one with \"feint init\", or try \"feint demo\"", path)
	}
	if err != nil {
		return nil, err
	}
	if cmd.Flags().Changed("seed") {
		file.Seed = &f.seed
	}
	return file, f.applyModel(file)
}

func (f *runFlags) applyModel(file *campaign.File) error {
	target := &file.Target.Model
	if file.Target.Live() {
		if f.model != "" || f.url != "" {
			return errors.New("--model and --url are for a twin, and this campaign's target is an app")
		}
	} else if name := qualified(f.model); name != "" && target.Name != "" {
		target.Swap(name)
	} else if target.Name == "" {
		target.Name = qualified(cmp.Or(f.model, os.Getenv("FEINT_MODEL")))
	}
	target.URL = cmp.Or(f.url, target.URL)
	return nil
}

func (a *app) options(f *runFlags) campaign.Options {
	return campaign.Options{Local: a.engine.Start, Exec: a.console.AllowExec, DryRun: f.dryRun}
}

func (a *app) run() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [FILE]",
		Short: "Run a campaign",
		Long: "Run the campaign in FILE, which is feint.yaml by default.\n\n" +
			"Exit status: 0 nothing broke; 1 a goal is proven or suspected; 2 bad usage, a bad file or a\n" +
			"failed preflight; 3 nothing broke, but a goal is inconclusive or the run was interrupted.",
		Args: cobra.MaximumNArgs(1),
	}
	f := a.addRunFlags(cmd)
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
