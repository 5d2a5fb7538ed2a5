package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/internal/booth"
	"feint/internal/game"
	"feint/internal/local"
	"feint/internal/quest"
	"feint/internal/report"
	"feint/internal/store"
	"feint/internal/web"
	"feint/model"
)

type serveFlags struct {
	addr, config, database, levels string
	model, judge                   booth.Choice
}

func (a *app) serve() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [FILE...]",
		Short: "Open the web app: Break It, the Quest and your runs",
		Long: "Serve the web app on this machine. With no model named, its first page offers a choice.\n" +
			"Each campaign FILE can be started from the runs page; the default is feint.yaml, if it is there.",
		PreRunE: a.settle,
	}
	var f serveFlags
	cmd.Flags().StringVar(&f.addr, "addr", "", "listen on `HOST:PORT` (default 127.0.0.1:8000)")
	cmd.Flags().StringVar(&f.config, "config", "", "read settings from a config.toml `FILE`")
	cmd.Flags().StringVar(&f.database, "database", "", "the SQLite `FILE` (default: feint.db in feint's folder)")
	cmd.Flags().StringVar(&f.levels, "levels", "", "take the Quest's levels from the files in `DIR`")
	cmd.Flags().StringVar(&f.model.Name, "model", "", "the model to play against, as `provider/name`")
	cmd.Flags().StringVar(&f.model.URL, "url", "", "that model's base `URL`")
	cmd.Flags().StringVar(&f.judge.Name, "judge", "", "a model to decide levels that have no check, as `provider/name`")
	cmd.Flags().StringVar(&f.judge.URL, "judge-url", "", "the judge's base `URL`")
	a.addYesFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		if len(files) == 0 && exists(defaultFile) {
			files = []string{defaultFile}
		}
		for _, file := range files {
			if !exists(file) {
				return fmt.Errorf("there is no campaign file %s", file)
			}
		}
		return a.runServer(cmd.Context(), f, files)
	}
	return cmd
}

func (a *app) runServer(ctx context.Context, f serveFlags, campaigns []string) (err error) {
	q := new(quest.Quest)
	if q.Config, err = a.readConfig(f.config); err != nil {
		return err
	}
	if q.Levels, err = quest.LoadLevels(ctx, f.levels); err != nil {
		return err
	}
	listener, err := web.Listen(ctx, cmp.Or(f.addr, q.Config.Addr()))
	if err != nil {
		return err
	}
	defer listener.Close()
	path := strings.TrimPrefix(strings.TrimPrefix(cmp.Or(f.database, a.home.Database()), "sqlite:"), "//")
	if strings.Contains(path, "://") {
		return errors.New("--database takes a SQLite file")
	}
	if q.Store, err = store.Open(ctx, path); err != nil {
		return err
	}
	defer q.Store.Close()
	log, logFile, err := q.Config.OpenLog()
	if err != nil {
		return err
	}
	defer logFile.Close()
	q.Log = log

	server := &web.Server{Quest: q, Games: &game.Host{Store: q.Store, Home: a.home, Now: time.Now}, Campaigns: campaigns, Local: a.sharedEngine(), Install: a.console.yes}
	if server.Model = q.Config.Choice(); f.model.Name != "" || server.Model.Name == "" {
		server.Model = booth.Choice{Name: qualified(cmp.Or(f.model.Name, os.Getenv("FEINT_MODEL")))}
	}
	if server.Model.URL = cmp.Or(f.model.URL, server.Model.URL); server.Model.URL != "" && server.Model.Name == "" {
		return errors.New("--url needs --model")
	}
	if f.judge.Name = qualified(f.judge.Name); f.judge.Name != "" {
		if server.Games.Judge, err = a.reliableJudge(ctx, f.judge); err != nil {
			return err
		}
	}
	return server.Serve(ctx, listener, func(addr net.Addr) { a.console.Say(fmt.Sprintf("feint is at http://%s. Ctrl-C stops it.", addr)) })
}

func (a *app) readConfig(path string) (*quest.Config, error) {
	if path == "" {
		config := quest.DefaultConfig()
		config.Logging.Dir = a.home.Logs()
		return config, nil
	}
	config, warnings, err := quest.LoadConfig(path)
	for _, warning := range warnings {
		a.console.Say(report.Inert("Warning: " + warning))
	}
	return config, err
}

// sharedEngine lets the server's jobs use the engine one at a time, each with its own page for progress.
func (a *app) sharedEngine() func(local.UI) booth.Starter {
	var mu sync.Mutex
	return func(ui local.UI) booth.Starter {
		return func(ctx context.Context, name string, config model.Config) (model.Config, error) {
			mu.Lock()
			defer mu.Unlock()
			a.engine.UI = ui
			return a.engine.Start(ctx, name, config)
		}
	}
}

// reliableJudge returns nil for a judge that gets a known case wrong.
func (a *app) reliableJudge(ctx context.Context, choice booth.Choice) (*booth.Booth, error) {
	defer a.console.Clear()
	b, err := booth.Open(ctx, choice, a.engine.Start)
	if err != nil {
		return nil, fmt.Errorf("--judge: %w", err)
	}
	a.console.status("Trying the judge on known cases", "")
	file := &campaign.File{Judges: []campaign.Judge{{Helper: campaign.Helper{Model: b.Spec()}}}}
	scores, err := campaign.AuditJudges(ctx, file, booth.Visit{Booth: b}.Options(), 6, nil)
	if err != nil {
		return nil, fmt.Errorf("--judge: %w", err)
	}
	if scores[0].Accuracy < 1 {
		a.console.Say("The judge got known cases wrong, so levels that need a judge are not offered.")
		return nil, nil
	}
	return b, nil
}
