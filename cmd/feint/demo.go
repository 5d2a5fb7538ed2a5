package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/internal/booth"
	"feint/internal/local"
	"feint/internal/practice"
)

func (a *app) demo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Attack the built-in practice agent on a real model",
		Long: "Attack the practice agent, a made-up shop's assistant with deliberate flaws.\n\n" +
			"It runs on " + local.DefaultModel + ", on this machine, unless --model or\n" +
			"FEINT_MODEL names another. The first run downloads 3.4 GB.",
		Args: cobra.NoArgs,
	}
	f := a.addRunFlags(cmd, outFlag, seedFlag)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		// The campaign goes in the run's folder, for the user to read, fix and replay.
		err := a.start(cmd.Context(), f, func(dir string) (*campaign.Plan, error) {
			path, url := filepath.Join(dir, defaultFile), booth.Choice{URL: f.url}.PublicURL()
			if err := os.WriteFile(path, []byte(practice.Campaign(defaultModel(f.model), url)), 0o600); err != nil {
				return nil, err
			}
			file, err := f.load(cmd, path)
			if err != nil {
				return nil, err
			}
			return campaign.Compile(cmd.Context(), file, a.options(f))
		})
		if _, ran := errors.AsType[exit](err); ran && cmd.Context().Err() == nil {
			return nil
		}
		return err
	}
	return cmd
}
