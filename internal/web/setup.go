package web

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"feint/internal/booth"
	"feint/internal/local"
	"feint/model"
)

const (
	setupJob     = "setup"
	modelSetting = "model"
)

// A setupUI shows a local model's set-up on the page.
type setupUI struct {
	*job
	consent bool
}

func (ui setupUI) Confirm(string) bool { return ui.consent }

// connect opens the model that the server was given, or else the one that was last chosen on its page.
func (s *Server) connect(ctx context.Context) error {
	choice, given := s.Model, s.Model.Name != ""
	if !given {
		choice = booth.Choice{}
		if err := s.Games.Store.Setting(ctx, modelSetting, &choice); err != nil || choice.Name == "" {
			return err
		}
	}
	if given && !slices.ContainsFunc(choice.Chain(), booth.Choice.Local) {
		b, err := booth.Open(ctx, choice.Chain(), nil)
		s.booth.Store(b)
		return err
	}
	_, err := s.start("", setupJob, nil, "Starting "+choice.Name, func(ctx context.Context, j *job) (string, error) {
		b, err := s.open(ctx, choice, setupUI{j, s.Install || !given})
		s.booth.Store(b)
		return "/", err
	})
	return err
}

// open connects a model, with those of the server's own settings that the set-up page leaves open.
func (s *Server) open(ctx context.Context, c booth.Choice, ui setupUI) (*booth.Booth, error) {
	if s.Model.Name == "" || s.Model.Name == c.Name { // or else they are another model's
		c.Temperature, c.Timeout, c.Concurrency = s.Model.Temperature, s.Model.Timeout, s.Model.Concurrency
		if len(c.Fallback) == 0 && (!c.Local() || s.Model.Name != "") { // the page promises that its local model sends nothing out
			c.Fallback = s.Model.Fallback
		}
	}
	return booth.Open(ctx, c.Chain(), s.Local(ui))
}

func (s *Server) setup(r *request) error {
	state := s.look(r, setupJob)
	if state.next != "" && state.Err == nil {
		return r.moveOn(state.next)
	}
	return r.show(setupPage(r, state))
}

func (s *Server) choose(r *request) error {
	field := func(name string) string { return strings.TrimSpace(r.text(name)) }
	provider := field("provider")
	choice := booth.Choice{Name: provider + "/" + strings.TrimPrefix(field("model"), provider+"/"), URL: field("url"), Key: field("key"), Fallback: r.list("fallback")}
	if choice.URL != "" { // a key from the server's environment must not go wherever a page says
		choice.KeyEnv = model.NoKey
	}
	if provider == "local" {
		choice = booth.Choice{Name: "local/" + local.DefaultModel}
	}
	form := maps.Clone(r.PostForm)
	form.Del("key")
	return r.begin(setupJob, form, "Trying "+choice.Name, "/setup", func(ctx context.Context, j *job) (string, error) {
		if !choice.Local() && (!slices.Contains(model.Providers(), provider) || choice.Name == provider+"/") {
			return "", errors.New("choose a provider, and name one of its models")
		}
		if err := booth.CheckFallbacks(choice.Fallback); err != nil {
			return "", err
		}
		if slices.ContainsFunc(choice.Chain()[1:], booth.Choice.Local) {
			return "", errors.New("a local model is a large download, so it is named with feint serve --fallback")
		}
		b, err := s.open(ctx, choice, setupUI{j, true})
		if err == nil {
			err = model.Preflight(ctx, booth.Visit{Booth: b}.ForRun(), "", nil, nil)
		}
		if err != nil {
			return "", fmt.Errorf("the model is not ready: %w", err)
		}
		s.booth.Store(b)
		if choice.URL != choice.PublicURL() || choice.URL != "" && choice.Key != "" {
			choice = booth.Choice{} // it would not work without the part that is never stored
		}
		return "/", s.Games.Store.Set(ctx, modelSetting, choice)
	})
}
