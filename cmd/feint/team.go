package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"feint/internal/booth"
	"feint/internal/event"
	"feint/internal/listen"
	"feint/internal/store"
	"feint/internal/team"
	"feint/internal/web"
	"feint/model"
)

// unlock gives a database the key of its secrets: FEINT_SECRET_KEY, or else one that is kept in feint's folder.
func (a *app) unlock(ctx context.Context, db *store.Store) error {
	key, path := strings.TrimSpace(os.Getenv("FEINT_SECRET_KEY")), a.home.Key()
	if key == "" {
		if err := os.MkdirAll(string(a.home), 0o700); err != nil {
			return err
		}
		if file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
			_, err = fmt.Fprintln(file, rand.Text()+rand.Text())
			if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
				return err
			}
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
		kept, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		key = strings.TrimSpace(string(kept))
	}
	if len(key) < 32 {
		return errors.New("the secret key must be at least 32 random characters, as from openssl rand -hex 32")
	}
	err := db.Unlock(ctx, key)
	if errors.Is(err, store.ErrWrongKey) {
		err = fmt.Errorf("%w; set FEINT_SECRET_KEY to that, or to what secret.key holds in the folder of the server that made the database", err)
	}
	return err
}

func (a *app) teamOf(ctx context.Context, f *serveFlags, in *installation) (*team.Service, error) {
	if u, err := url.Parse(f.publicURL); f.publicURL != "" && (err != nil || u.Host == "" || strings.Trim(u.Path, "/") != "" || u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("--public-url: want an address with no path, such as https://feint.example.com")
	}
	db := in.Games.Store
	return &team.Service{
		Store: db, Events: &event.Host{Store: db, Games: in.Games, Quest: in.Quest}, Local: in.Local(a.console),
		Log: slog.New(slog.NewJSONHandler(os.Stderr, nil)), URL: strings.TrimSuffix(f.publicURL, "/"), Metrics: team.NewMetrics(db),
	}, a.unlock(ctx, db)
}

// offer adds a model that the command line names, with its fallbacks, and makes it ready. Each key stays in the variable that has it.
func offer(ctx context.Context, t *team.Service, first booth.Choice) (*booth.Booth, error) {
	known, err := t.Store.Models(ctx)
	if err != nil {
		return nil, err
	}
	for _, c := range slices.Backward(first.Chain()) {
		m := store.Model{Name: c.Name, URL: c.URL, Key: c.Key, KeyEnv: c.KeyEnv, Concurrency: c.Concurrency, Temperature: c.Temperature, Timeout: c.Timeout, Fallback: c.Fallback}
		if i := slices.IndexFunc(known, func(old store.Model) bool { return old.Name == m.Name && cmp.Or(m.URL, old.URL) == old.URL }); i >= 0 {
			m = over(m, known[i], known)
		}
		if err := t.AddModel(ctx, m); err != nil {
			return nil, err
		}
	}
	return t.Booth(ctx, first.Name)
}

// over fills in a model from its old settings, since a restart must not undo what an admin has set.
func over(m, old store.Model, known []store.Model) store.Model {
	if m.URL == "" && old.URL != model.URL(booth.Provider(m.Name)) { // a key from the environment must not go wherever a page has said
		m.KeyEnv = old.KeyEnv
	}
	if len(m.Fallback) == 0 {
		m.Fallback = slices.DeleteFunc(slices.Clone(old.Fallback), func(name string) bool {
			return !slices.ContainsFunc(known, func(other store.Model) bool { return other.Name == name })
		})
	}
	m.URL, m.Key, m.Price, m.Concurrency = old.URL, cmp.Or(m.Key, old.Key), old.Price, cmp.Or(m.Concurrency, old.Concurrency)
	return m
}

func (a *app) serveTeam(ctx context.Context, f *serveFlags, in *installation, listener net.Listener, prepare func(context.Context, *installation) error) (err error) {
	if in.Team, err = a.teamOf(ctx, f, in); err != nil {
		return err
	}
	in.address, in.Proxied = cmp.Or(in.Team.URL, in.address), f.publicURL != "" && f.cert == ""
	if err := equip(ctx, f, in); err != nil {
		return err
	}
	var link string
	admin, err := in.Team.Founder(ctx)
	if err == nil && team.Unnamed(admin) {
		link, err = in.Team.Link(ctx, admin)
	}
	if err == nil {
		err = prepare(ctx, in)
	}
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return in.Serve(ctx, listener, func() {
			if link != "" {
				a.console.Say("The first admin signs in once at " + in.address + "/link/" + link)
			}
			a.announce(in)
			if f.jobs > 0 {
				group.Go(func() error { return in.Team.Work(ctx, f.jobs) })
			}
		})
	})
	return group.Wait()
}

// equip sets up the models and the single sign-on that a server is started with.
func equip(ctx context.Context, f *serveFlags, in *installation) (err error) {
	if in.Model.Name != "" {
		if _, err := offer(ctx, in.Team, in.Model); err != nil {
			return err
		}
		if err := in.Team.PlayOn(ctx, in.Model.Name); err != nil {
			return err
		}
	}
	if err := f.seatJudge(ctx, in, func(c booth.Choice) (*booth.Booth, error) { return offer(ctx, in.Team, c) }); err != nil {
		return err
	}
	if issuer := os.Getenv("FEINT_OIDC_ISSUER"); issuer != "" {
		in.OIDC, err = in.Team.NewOIDC(ctx, issuer, os.Getenv("FEINT_OIDC_CLIENT_ID"), os.Getenv("FEINT_OIDC_CLIENT_SECRET"), in.address+web.OIDCCallback)
	}
	return err
}

func (a *app) worker() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker --database URL",
		Short: "Run a team server's queued jobs on another machine",
		Long:  "Run a team server's campaigns, scans and webhooks. It needs the server's database and its FEINT_SECRET_KEY.",
		Args:  cobra.NoArgs,
	}
	f := a.addServeFlags(cmd)
	cmd.Flags().StringVar(&f.addr, "addr", "", "serve /healthz and /metrics on `HOST:PORT`, with no sign-in")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		in, err := a.install(cmd.Context(), f)
		if err != nil {
			return err
		}
		defer in.close()
		if !in.Games.Store.Shared || f.jobs < 1 {
			return errors.New("a worker needs --database postgres://…, and --jobs of at least 1; on SQLite the server does the work itself")
		}
		t, err := a.teamOf(cmd.Context(), f, in)
		if err != nil {
			return err
		}
		group, ctx := errgroup.WithContext(cmd.Context())
		if f.addr != "" {
			listener, err := listen.On(ctx, f.addr)
			if err != nil {
				return err
			}
			mux := http.NewServeMux()
			mux.Handle("GET /metrics", t.Metrics)
			mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, `{"status":"ok"}`) })
			group.Go(func() error { return listen.Serve(ctx, mux, listener) })
		}
		group.Go(func() error { return t.Work(ctx, f.jobs) })
		return group.Wait()
	}
	return cmd
}
