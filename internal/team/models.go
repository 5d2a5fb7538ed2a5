package team

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"feint/campaign"
	"feint/internal/booth"
	"feint/internal/store"
	"feint/model"
)

const gameModelSetting = "model of the games"

// AddModel lets campaigns and games use a model, and puts its host on the list.
func (s *Service) AddModel(ctx context.Context, m store.Model) error {
	if provider, _, _ := strings.Cut(m.Name, "/"); provider != "local" {
		// With its own URL, no variable of the server's can send the model's requests elsewhere.
		m.URL = cmp.Or(m.URL, model.URL(provider))
		if _, err := model.New(model.Config{Name: m.Name, URL: m.URL, Key: m.Key, KeyEnv: m.KeyEnv}); err != nil {
			return Invalid{err}
		}
		if err := s.AllowHost(ctx, m.URL, false); err != nil {
			return err
		}
	}
	return s.Store.PutModel(ctx, m)
}

// PlayOn chooses the model of the games.
func (s *Service) PlayOn(ctx context.Context, name string) error {
	if _, err := s.model(ctx, name); err != nil {
		return err
	}
	return s.Store.Set(ctx, gameModelSetting, name)
}

func (s *Service) model(ctx context.Context, name string) (store.Model, error) {
	all, err := s.Store.Models(ctx)
	var names []string
	for _, m := range all {
		if names = append(names, m.Name); m.Name == name {
			return m, nil
		}
	}
	return store.Model{}, cmp.Or(err, Invalidf("this server has no model %q, and only an admin can add one; it has %s", name, cmp.Or(strings.Join(names, ", "), "none")))
}

// options are those of every submitted campaign.
func (s *Service) options() campaign.Options {
	return campaign.Options{Dial: s.Testable().Dial, Configure: s.configure, Local: s.Local}
}

// configure gives a campaign's model the server's key, or else leaves it to the list of hosts.
func (s *Service) configure(ctx context.Context, c model.Config) (model.Config, error) {
	m, err := s.model(ctx, c.Name)
	local := strings.HasPrefix(strings.ToLower(c.Name), "local/")
	if c.URL != "" && c.URL != m.URL && !local {
		return c, nil // the campaign's own endpoint, with its own key if any
	}
	if err != nil {
		return c, err
	}
	// Any other field could choose another model, or cost more than is reserved.
	harmless := strings.Fields("top_p top_k seed stop presence_penalty frequency_penalty reasoning_effort response_format tool_choice parallel_tool_calls")
	for key := range maps.Keys(c.Extra) {
		if !slices.Contains(harmless, key) {
			return c, fmt.Errorf("%s is the server's, so extra can have only %s", c.Name, strings.Join(harmless, ", "))
		}
	}
	if c.URL, c.Key, c.KeyEnv, c.Price, c.Headers = m.URL, m.Key, m.KeyEnv, m.Price, nil; m.Price != nil {
		c.MaxTokens = cmp.Or(c.MaxTokens, model.CappedTokens)
	}
	if c.Dial = s.Hosts().Dial; local {
		c.Dial = nil // the engine is this process's own child
	}
	return c, nil
}

type openBooth struct {
	settings store.Model
	open     func() (*booth.Booth, error)
}

// Booth returns a model for games. Without a name it is the one that an admin has chosen, or nil if there is none.
func (s *Service) Booth(ctx context.Context, name string) (*booth.Booth, error) {
	if name == "" {
		all, err := s.Store.Models(ctx)
		if err = cmp.Or(err, s.Store.Setting(ctx, gameModelSetting, &name)); err != nil || len(all) == 0 {
			return nil, err
		}
		if !slices.ContainsFunc(all, func(m store.Model) bool { return m.Name == name }) {
			name = all[0].Name
		}
	}
	m, err := s.model(ctx, name)
	if err != nil {
		return nil, err
	}
	b, err := s.boothFor(context.WithoutCancel(ctx), m).open()
	if err != nil { // the next caller tries again
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.booths, name)
	}
	return b, err
}

func (s *Service) boothFor(ctx context.Context, m store.Model) *openBooth {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b := s.booths[m.Name]; b != nil && reflect.DeepEqual(b.settings, m) {
		return b
	}
	choice := booth.Choice{Name: m.Name, URL: m.URL, Key: m.Key, KeyEnv: m.KeyEnv, Price: m.Price, Concurrency: m.Concurrency}
	if !choice.Local() {
		choice.Dial = s.Hosts().Dial
	}
	if s.booths == nil {
		s.booths = map[string]*openBooth{}
	}
	s.booths[m.Name] = &openBooth{m, sync.OnceValues(func() (*booth.Booth, error) { return booth.Open(ctx, choice, s.Local) })}
	return s.booths[m.Name]
}
