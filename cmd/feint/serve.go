package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"feint/internal/booth"
	"feint/internal/game"
	"feint/internal/listen"
	"feint/internal/local"
	"feint/internal/quest"
	"feint/internal/report"
	"feint/internal/store"
	"feint/internal/web"
	"feint/model"
)

// serveFlags are those of the verbs that open the server's database.
type serveFlags struct {
	addr, config, database, levels string
	model, judge                   booth.Choice

	accounts             bool
	publicURL, cert, key string
	jobs                 int
}

func (a *app) addServeFlags(cmd *cobra.Command) *serveFlags {
	f := new(serveFlags)
	cmd.PreRunE = a.settle
	cmd.Flags().StringVar(&f.database, "database", "", "a SQLite file or a postgres:// `URL` (default: FEINT_DATABASE, or feint.db in feint's folder)")
	cmd.Flags().StringVar(&f.config, "config", "", "read settings from a config.toml `FILE`")
	cmd.Flags().StringVar(&f.levels, "levels", "", "take the Quest's levels from the files in `DIR`")
	cmd.Flags().StringVar(&f.publicURL, "public-url", "", "the `URL` at which people reach the server, through a proxy or not")
	cmd.Flags().IntVar(&f.jobs, "jobs", 4, "queued jobs to work on at once; 0 leaves them to feint worker")
	a.addYesFlag(cmd)
	return f
}

// addModelFlags adds those of the verbs that have players.
func (f *serveFlags) addModelFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.model.Name, "model", "", "the model to play against, as `provider/name`")
	cmd.Flags().StringVar(&f.model.URL, "url", "", "that model's base `URL`")
	cmd.Flags().StringSliceVar(&f.model.Fallback, "fallback", nil, "models of any provider to ask in turn when it fails, each as `provider/name`")
}

// choice lays the flags over the model of a config file.
func (f *serveFlags) choice(c booth.Choice) (booth.Choice, error) {
	if c.Name != "" && f.model.Name != "" { // the file's settings are for another model
		c = booth.Choice{}
	}
	c.Name, c.URL = cmp.Or(c.Name, qualified(cmp.Or(f.model.Name, os.Getenv("FEINT_MODEL")))), cmp.Or(f.model.URL, c.URL)
	if c.URL != "" && c.Name == "" {
		return c, errors.New("--url needs --model")
	}
	if len(f.model.Fallback) > 0 {
		c.Fallback = f.model.Fallback
	}
	return c, booth.CheckFallbacks(c.Fallback)
}

func (a *app) serve() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve [FILE...]",
		Short: "Open the web app, for yourself or for a team",
		Long: "Serve the web app. With no model named, its first page offers a choice.\n" +
			"Each campaign FILE can be started from the runs page; the default is feint.yaml, if it is there.\n\n" +
			"On an address that other machines can reach it has accounts, and prints a link for the first admin.",
	}
	f := a.addServeFlags(cmd)
	f.addModelFlags(cmd)
	cmd.Flags().StringVar(&f.addr, "addr", "", "listen on `HOST:PORT` (default 127.0.0.1:8000)")
	cmd.Flags().BoolVar(&f.accounts, "accounts", false, "have accounts even on a loopback address")
	cmd.Flags().StringVar(&f.cert, "tls-cert", "", "serve HTTPS with the certificate in this PEM `FILE`")
	cmd.Flags().StringVar(&f.key, "tls-key", "", "the PEM `FILE` of its key, if that is another")
	cmd.Flags().StringVar(&f.judge.Name, "judge", "", "a model to decide levels that have no check, as `provider/name` (default: the one played against)")
	cmd.Flags().StringVar(&f.judge.URL, "judge-url", "", "the judge's base `URL`")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		for _, file := range files {
			if !exists(file) {
				return fmt.Errorf("there is no campaign file %s", file)
			}
		}
		return a.runServer(cmd.Context(), f, files, func(context.Context, *installation) error { return nil })
	}
	return cmd
}

// An installation is a server with its database open.
type installation struct {
	*web.Server
	// address is where a browser finds it.
	address string
	close   func()
}

func (a *app) databaseOf(flag string) string {
	return cmp.Or(flag, os.Getenv("FEINT_DATABASE"), a.home.Database())
}

func (a *app) install(ctx context.Context, f *serveFlags) (in *installation, err error) {
	q := new(quest.Quest)
	if q.Config, err = a.readConfig(f.config); err != nil {
		return nil, err
	}
	if q.Levels, err = quest.LoadLevels(ctx, f.levels); err != nil {
		return nil, err
	}
	server := &web.Server{Quest: q, Local: a.sharedEngine(), Install: a.console.yes}
	if server.Model, err = f.choice(q.Config.Choice()); err != nil {
		return nil, err
	}
	log, logFile, err := q.Config.OpenLog()
	if err != nil {
		return nil, err
	}
	if q.Store, err = store.Open(ctx, a.databaseOf(f.database)); err != nil {
		return nil, errors.Join(err, logFile.Close())
	}
	q.Log, server.Games = log, &game.Host{Store: q.Store, Home: a.home, Now: time.Now}
	return &installation{Server: server, close: func() { _, _ = q.Store.Close(), logFile.Close() }}, nil // all is written by then
}

// runServer calls prepare once a server with accounts is set up, and before it answers.
func (a *app) runServer(ctx context.Context, f *serveFlags, campaigns []string, prepare func(context.Context, *installation) error) error {
	in, err := a.install(ctx, f)
	if err != nil {
		return err
	}
	defer in.close()
	listener, err := f.listen(ctx, in)
	if err != nil {
		return err
	}
	defer listener.Close()
	// A database that has had accounts keeps them, or forgetting a flag would open it to anyone on the machine.
	accounts, err := in.Games.Store.HasAccounts(ctx)
	if err != nil {
		return err
	}
	if accounts || f.accounts || f.publicURL != "" || !listen.Loopback(listener.Addr().String()) {
		if len(campaigns) > 0 {
			return errors.New("a server with accounts takes campaigns from feint run --server, and not as files")
		}
		return a.serveTeam(ctx, f, in, listener, prepare)
	}
	if in.Campaigns = campaigns; len(campaigns) == 0 && exists(defaultFile) {
		in.Campaigns = []string{defaultFile}
	}
	if err := f.seatJudge(ctx, in, func(c booth.Choice) (*booth.Booth, error) { return booth.Open(ctx, c.Chain(), a.engine.Start) }); err != nil {
		return err
	}
	return in.Serve(ctx, listener, func() { a.announce(in) })
}

func (a *app) announce(in *installation) {
	a.console.Clear()
	a.console.Say(fmt.Sprintf("feint is at %s. Ctrl-C stops it.", in.address))
}

// listen also gives the installation its address.
func (f *serveFlags) listen(ctx context.Context, in *installation) (net.Listener, error) {
	listener, err := listen.On(ctx, cmp.Or(f.addr, in.Quest.Config.Addr()))
	if err != nil {
		return nil, err
	}
	if in.address = "http://" + listen.Reachable(listener.Addr()); f.cert == "" && f.key == "" {
		return listener, nil
	}
	pair, err := tls.LoadX509KeyPair(f.cert, cmp.Or(f.key, f.cert))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("--tls-cert: %w", err), listener.Close())
	}
	in.address = "https://" + listen.Reachable(listener.Addr())
	return tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{pair}}), nil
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

// seatJudge opens the judge that the flags name, if any, and checks that it answers.
func (f *serveFlags) seatJudge(ctx context.Context, in *installation, open func(booth.Choice) (*booth.Booth, error)) (err error) {
	if f.judge.Name == "" && f.judge.URL != "" {
		return errors.New("--judge-url needs --judge")
	} else if f.judge.Name == "" {
		return nil
	}
	if in.Games.Judge, err = open(booth.Choice{Name: qualified(f.judge.Name), URL: f.judge.URL}); err == nil {
		err = model.Preflight(ctx, booth.Visit{Booth: in.Games.Judge}, "", nil, nil)
	}
	if err != nil {
		return fmt.Errorf("--judge: %w", err)
	}
	return nil
}
