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
		if err := s.Games.Store.Setting(ctx, modelSetting, &choice); err != nil || choice.Name == "" {
			return err
		}
	}
	if given && !choice.Local() {
		b, err := booth.Open(ctx, choice, s.Local(setupUI{job: &job{changed: make(chan struct{})}, consent: s.Install}))
		s.booth.Store(b)
		return err
	}
	_, err := s.start("", setupJob, nil, "Starting "+choice.Name, func(ctx context.Context, j *job) (string, error) {
		b, err := booth.Open(ctx, choice, s.Local(setupUI{j, s.Install || !given}))
		s.booth.Store(b)
		return "/", err
	})
	return err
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
	choice := booth.Choice{Name: provider + "/" + strings.TrimPrefix(field("model"), provider+"/"), URL: field("url"), Key: field("key")}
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
		b, err := booth.Open(ctx, choice, s.Local(setupUI{j, true}))
		if err == nil {
			err = model.Preflight(ctx, booth.Visit{Booth: b}, "", nil, nil)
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
