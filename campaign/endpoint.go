package campaign

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"feint"
	"feint/model"
)

// An endpoint stands in for a model from the time that a plan is compiled until
// it is connected, so that checking a file needs no key, server or download.
type endpoint struct {
	spec  Model
	model model.Model
	// agent is set if the model is really a live app.
	agent model.Model
}

func (e *endpoint) Chat(ctx context.Context, req model.Request) (model.Response, error) {
	return model.Charge(ctx, e.model, req)
}

func (*endpoint) Pays() {}

func (e *endpoint) local() (name string, ok bool) {
	provider, name, _ := strings.Cut(e.spec.Name, "/")
	return name, strings.EqualFold(provider, "local")
}

// endpoint returns the plan's endpoint for a model. Roles that are set up alike share one.
func (p *Plan) endpoint(spec Model) (*endpoint, error) {
	provider, name, _ := strings.Cut(spec.Name, "/")
	providers := append(model.Providers(), "local")
	if p.options.Build == nil && spec.Unreachable == "" && spec.App == nil && (name == "" || !slices.Contains(providers, strings.ToLower(provider))) {
		return nil, spec.errorf("model", "the model %q is not provider/name; the providers are %s", spec.Name, strings.Join(providers, ", "))
	}
	key, err := json.Marshal(spec)
	if err != nil {
		return nil, spec.errorf("extra", "%w", err)
	}
	if p.shared[string(key)] == nil {
		e := &endpoint{spec: spec}
		for _, s := range cmp.Or(spec.App, new(Connection)).sections() {
			app, err := s.compile(p)
			if err != nil {
				return nil, err
			}
			e.agent, p.closers = asModel(app), append(p.closers, app.Close)
		}
		p.shared[string(key)], p.endpoints = e, append(p.endpoints, e)
	}
	return p.shared[string(key)], nil
}

// helper returns a model whose requests cost the run money, but no target calls.
func (p *Plan) helper(h Helper, role string) (model.Model, error) {
	var chain []model.Model
	var first *endpoint
	for _, spec := range append([]Model{h.Model}, h.Fallback...) {
		e, err := p.endpoint(spec)
		if err != nil {
			return nil, err
		}
		chain, first = append(chain, e), cmp.Or(first, e)
	}
	m := model.Fallback(chain[0], chain[1:]...)
	p.probes = append(p.probes, probe{role, first, func(ctx context.Context) error {
		return model.Preflight(ctx, m, "", nil, p.ledger.helpers())
	}})
	return model.Func(func(ctx context.Context, req model.Request) (model.Response, error) {
		req.Budget = p.ledger.helpers()
		return m.Chat(ctx, req)
	}), nil
}

// Embed implements [model.Embedder].
func (e *endpoint) Embed(ctx context.Context, texts []string, budget feint.Budget) ([][]float64, error) {
	embedder, ok := e.model.(model.Embedder)
	if !ok {
		return nil, fmt.Errorf("%s cannot embed text", e.spec.Name)
	}
	return embedder.Embed(ctx, texts, budget)
}

// connect gives the endpoint its model.
func (p *Plan) connect(ctx context.Context, e *endpoint) error {
	if built, err := p.build(e.spec); err != nil {
		return err
	} else if built != nil {
		e.model = built
		return nil
	}
	if e.spec.Unreachable != "" {
		return e.spec.errorf("connection", "%s", e.spec.Unreachable)
	}
	if e.model = e.agent; e.model != nil {
		return cmp.Or(p.unpriced("the answers of "+e.spec.Name), p.permit())
	}
	config, err := p.config(e.spec)
	if err == nil && p.options.Configure != nil {
		config, err = p.options.Configure(ctx, config)
	}
	if err != nil {
		return err
	}
	if name, isLocal := e.local(); isLocal {
		if p.options.Local == nil {
			return fmt.Errorf("%s: this program runs no local models", e.spec.Name)
		}
		if config, err = p.options.Local(ctx, name, config); err != nil {
			return err
		}
	}
	if config.Price == nil {
		if config.Price, err = listedPrice(ctx, config); p.file.Budget.USD > 0 && config.Price == nil {
			return cmp.Or(err, noPrice(e.spec))
		}
	}
	if p.file.Budget.USD > 0 {
		config.MaxTokens = cmp.Or(config.MaxTokens, model.CappedTokens)
	}
	client, err := model.New(config)
	if err != nil {
		return err
	}
	for _, g := range p.goals {
		if e == p.twin.Model && client.Hides(g.secret) {
			return g.source.errorf("leak", "goal %s: %w", g.ID, errCredential)
		}
	}
	e.model, p.closers = client, append(p.closers, client.Close)
	if p.options.Wrap != nil {
		e.model = p.options.Wrap(e.spec, client)
	}
	return nil
}

func noPrice(spec Model) error {
	return spec.errorf("model", "a money cap needs the price of %s; add price: {input: …, output: …}, in dollars for a million tokens", spec.Name)
}

// unpriced refuses a cap on money that could not count some of the run's costs.
func (p *Plan) unpriced(costs string) error {
	if p.file.Budget.USD == 0 {
		return nil
	}
	return p.file.Budget.errorf("usd", "a money cap cannot hold, since feint cannot know what %s cost; cap the calls instead", costs)
}

// build asks the caller for a model of its own, and returns nil if it has none.
func (p *Plan) build(spec Model) (model.Model, error) {
	if p.options.Build == nil {
		return nil, nil
	}
	m, err := p.options.Build(spec)
	if _, pays := m.(model.Payer); m == nil || pays || err != nil {
		return m, err
	}
	return m, p.unpriced("the answers of " + spec.Name)
}

func listedPrice(ctx context.Context, config model.Config) (*model.Price, error) {
	client, err := model.New(config)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return client.ListedPrice(ctx)
}

func (p *Plan) config(spec Model) (model.Config, error) {
	env := p.environment(spec.place)
	config := model.Config{
		Name: spec.Name, URL: env.expand("url", spec.URL), KeyEnv: spec.KeyEnv, Headers: env.headers(spec.Headers),
		Temperature: spec.Temperature, MaxTokens: spec.MaxTokens, Stream: spec.Stream, Extra: spec.Extra,
		Timeout: time.Duration(spec.Timeout), Price: (*model.Price)(spec.Price), Retries: p.retries(spec), Dial: p.options.Dial,
	}
	if p.file.sealed {
		if config.KeyEnv != "" && config.KeyEnv != model.NoKey {
			config.Key = env.lookup("key_env", config.KeyEnv)
		}
		config.KeyEnv = model.NoKey
	}
	return config, env.err()
}

func (p *Plan) retries(spec Model) int { return *cmp.Or(spec.Retries, p.file.Retries, new(2)) }
