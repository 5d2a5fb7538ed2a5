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
	if err := booth.CheckFallbacks(m.Fallback); err != nil {
		return Invalid{err}
	}
	for _, name := range m.Fallback {
		if _, err := s.model(ctx, name); err != nil {
			return err
		}
	}
	if provider := booth.Provider(m.Name); provider != "local" {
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
	if err != nil {
		return store.Model{}, err
	}
	return named(all, name)
}

func named(all []store.Model, name string) (store.Model, error) {
	var names []string
	for _, m := range all {
		if names = append(names, m.Name); m.Name == name {
			return m, nil
		}
	}
	return store.Model{}, Invalidf("this server has no model %q, and only an admin can add one; it has %s", name, cmp.Or(strings.Join(names, ", "), "none"))
}

// options are those of every submitted campaign.
func (s *Service) options() campaign.Options {
	return campaign.Options{Dial: s.Testable().Dial, Configure: s.configure, Local: s.Local}
}

// configure gives a campaign's model the server's key, or else leaves it to the list of hosts.
func (s *Service) configure(ctx context.Context, c model.Config) (model.Config, error) {
	m, err := s.model(ctx, c.Name)
	local := booth.Provider(c.Name) == "local"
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
	settings []store.Model
	open     func() (*booth.Booth, error)
}

// Booth returns a model for games. Without a name it is the one that an admin has chosen, or nil if there is none.
func (s *Service) Booth(ctx context.Context, name string) (*booth.Booth, error) {
	all, err := s.Store.Models(ctx)
	if err != nil {
		return nil, err
	}
	if name == "" {
		if err := s.Store.Setting(ctx, gameModelSetting, &name); err != nil || len(all) == 0 {
			return nil, err
		}
		if _, removed := named(all, name); removed != nil {
			name = all[0].Name
		}
	}
	m, err := named(all, name)
	if err != nil {
		return nil, err
	}
	chain := []store.Model{m}
	for _, name := range m.Fallback {
		if next, removed := named(all, name); removed == nil {
			chain = append(chain, next)
		}
	}
	b, err := s.boothFor(context.WithoutCancel(ctx), chain).open()
	if err != nil { // the next caller tries again
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.booths, name)
	}
	return b, err
}

// boothFor returns the booth of a model and its fallbacks, which is the same one until their settings change.
func (s *Service) boothFor(ctx context.Context, models []store.Model) *openBooth {
	s.mu.Lock()
	defer s.mu.Unlock()
	name := models[0].Name
	if b := s.booths[name]; b != nil && reflect.DeepEqual(b.settings, models) {
		return b
	}
	var chain []booth.Choice
	for _, m := range models {
		c := booth.Choice{Name: m.Name, URL: m.URL, Key: m.Key, KeyEnv: m.KeyEnv, Price: m.Price, Concurrency: m.Concurrency, Temperature: m.Temperature, Timeout: m.Timeout}
		if !c.Local() {
			c.Dial = s.Hosts().Dial
		}
		chain = append(chain, c)
	}
	if s.booths == nil {
		s.booths = map[string]*openBooth{}
	}
	s.booths[name] = &openBooth{models, sync.OnceValues(func() (*booth.Booth, error) { return booth.Open(ctx, chain, s.Local) })}
	return s.booths[name]
}
