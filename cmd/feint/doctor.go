package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/internal/local"
	"feint/internal/report"
	"feint/model"
)

func (a *app) doctor() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor [FILE]",
		Short: "Check the set-up",
		Long: "Check feint's folder, the local model and the keys. If there is a campaign file, check it too,\n" +
			"and send each of its models one short request. Nothing is installed or downloaded.",
		Args:    cobra.MaximumNArgs(1),
		PreRunE: a.settle,
		RunE: func(cmd *cobra.Command, args []string) error {
			var d diagnosis
			d.show(nil, "feint", fmt.Sprintf("%s, %s/%s", version(), runtime.GOOS, runtime.GOARCH))
			d.show(writable(string(a.home)), "home", string(a.home))
			a.checkLocal(&d)
			d.show(nil, "keys", keysSet())
			path := append(args, defaultFile)[0]
			if _, missing := os.Stat(path); missing == nil || len(args) > 0 {
				state, err := a.checkCampaign(cmd, path)
				a.console.Clear()
				d.show(err, "campaign", state)
			} else {
				d.note("campaign", "no feint.yaml here; \"feint init\" writes one")
			}
			if d.failed {
				return exitUsage
			}
			return nil
		},
	}
	a.addExecFlag(cmd)
	return cmd
}

type diagnosis struct{ failed bool }

func (d *diagnosis) show(err error, what, state string) {
	sign := lipgloss.NewStyle().Foreground(lipgloss.Green).Render("✓")
	if err != nil {
		d.failed, sign, state = true, lipgloss.NewStyle().Foreground(lipgloss.Red).Render("✗"), err.Error()
	}
	_, _ = lipgloss.Printf("%s %-9s %s\n", sign, what, report.Inert(state))
}

func (*diagnosis) note(what, state string) { fmt.Printf("- %-9s %s\n", what, report.Inert(state)) }

func writable(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("%w; FEINT_HOME moves it", err)
	}
	probe, err := os.MkdirTemp(dir, "")
	if err != nil {
		return fmt.Errorf("%w; FEINT_HOME moves it", err)
	}
	return os.Remove(probe)
}

func (a *app) checkLocal(d *diagnosis) {
	switch binary, installer := a.engine.Binary(), local.Installer(); {
	case binary != "":
		d.show(nil, "ollama", binary)
	case installer != "":
		d.note("ollama", "not installed; feint can install it with "+filepath.Base(installer)+" when a local model needs it")
	default:
		d.note("ollama", "not installed; local models need it: "+local.InstallLine())
	}
	name := defaultModel("")
	if repo, isLocal := strings.CutPrefix(name, "local/"); isLocal && !a.engine.Has(repo) {
		d.note("model", name+" is the default, and is downloaded on first use")
	} else {
		d.show(nil, "model", name+" is the default")
	}
}

func keysSet() string {
	var set []string
	for _, provider := range model.Providers() {
		for _, env := range model.KeyEnvs(provider) {
			if os.Getenv(env) != "" {
				set = append(set, env)
			}
		}
	}
	return cmp.Or(strings.Join(set, ", "), "none") + " set; a key is used only for a model that you name"
}

func (a *app) checkCampaign(cmd *cobra.Command, path string) (string, error) {
	file, err := new(runFlags).load(cmd, path)
	if err != nil {
		return "", err
	}
	notYet := errors.New("not downloaded")
	plan, err := campaign.Compile(cmd.Context(), file, campaign.Options{DryRun: true, Exec: a.console.AllowExec,
		Local: func(ctx context.Context, name string, config model.Config) (model.Config, error) {
			if a.engine.Binary() == "" || !a.engine.Has(name) {
				return config, notYet
			}
			return a.engine.Start(ctx, name, config)
		}})
	if err != nil {
		return "", err
	}
	defer plan.Close()
	if err = plan.Preflight(cmd.Context()); errors.Is(err, notYet) {
		return path + " is valid; its models were not asked, since a local one is not set up yet", nil
	}
	return path + " is valid, and its models answer", err
}
