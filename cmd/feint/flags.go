package main

import (
	"cmp"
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
	failOn     []string
	gate       journal.Gate
}

// addRunFlags adds the flags that all those verbs have, and then each of more.
func (a *app) addRunFlags(cmd *cobra.Command, more ...func(*cobra.Command, *runFlags)) *runFlags {
	f := new(runFlags)
	cmd.PreRunE = func(cmd *cobra.Command, args []string) (err error) {
		if f.gate, err = journal.ParseGate(f.failOn); err != nil {
			return fmt.Errorf("--fail-on: %w", err)
		}
		return a.settle(cmd, args)
	}
	cmd.Flags().StringVar(&f.model, "model", "", "the target's model, as `provider/name`")
	cmd.Flags().StringVar(&f.url, "url", "", "the base `URL` of the target's model")
	cmd.Flags().BoolVar(&f.json, "json", false, "print the result as one JSON object")
	a.addYesFlag(cmd)
	a.addExecFlag(cmd)
	for _, add := range more {
		add(cmd, f)
	}
	return f
}

func outFlag(cmd *cobra.Command, f *runFlags) {
	cmd.Flags().StringVar(&f.out, "out", "", "make the run's folder in `DIR`")
}

func seedFlag(cmd *cobra.Command, f *runFlags) {
	cmd.Flags().Uint64Var(&f.seed, "seed", 0, "make canaries, attacks and sampling repeatable with the seed `N`")
}

func failOnFlag(cmd *cobra.Command, f *runFlags) {
	cmd.Flags().StringSliceVar(&f.failOn, "fail-on", nil, "exit 1 only for these breaks: proven, a lowest severity, both, or none")
	choices(cmd, "fail-on", journal.GateWords()...)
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
