package booth

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"feint/campaign"
	"feint/internal/local"
	"feint/model"
	"feint/remote"
)

// A Choice names a model and says how to call it. Its JSON form, which is stored, has no key.
type Choice struct {
	Name string `json:"name"`
	URL  string `json:"url,omitempty"`
	Key  string `json:"-"`
	// KeyEnv is as in [model.Config].
	KeyEnv      string        `json:"key_env,omitempty"`
	Temperature *float64      `json:"-"`
	Timeout     time.Duration `json:"-"`
	// Fallback names models to ask in turn when this one fails.
	Fallback []string `json:"fallback,omitempty"`
	// Concurrency is how many requests it takes at once. The default is 16, or 1 on this machine.
	Concurrency int `json:"-"`
	// Price and Dial are as in [model.Config].
	Price *model.Price  `json:"-"`
	Dial  remote.Dialer `json:"-"`
}

// Provider returns what comes before the slash of a model's name, or "" if that is no provider.
func Provider(name string) string {
	provider, rest, _ := strings.Cut(strings.ToLower(name), "/")
	if rest == "" || provider != "local" && !slices.Contains(model.Providers(), provider) {
		return ""
	}
	return provider
}

// Local reports whether feint itself runs the model.
func (c Choice) Local() bool { return Provider(c.Name) == "local" }

// Tiny reports whether it is the default local model, which is a good victim but cannot filter or review.
func (c Choice) Tiny() bool { return c.Name == "local/"+local.DefaultModel }

// PublicURL returns the URL, unless it may hold a credential.
func (c Choice) PublicURL() string {
	if strings.ContainsAny(c.URL, "@?") {
		return ""
	}
	return c.URL
}

// Slots returns how many requests the model takes at once.
func (c Choice) Slots() int {
	if c.Local() {
		return cmp.Or(c.Concurrency, 1)
	}
	return cmp.Or(c.Concurrency, 16)
}

// Spec returns the model as a campaign file names it.
func (c Choice) Spec() campaign.Model {
	spec := campaign.Model{Name: c.Name, URL: c.PublicURL(), Temperature: c.Temperature}
	if c.Local() {
		spec.Temperature = cmp.Or(c.Temperature, new(0.0)) // levels on a small model were tried at this
	}
	return spec
}

// Chain returns the model and then its fallbacks. Only those of the same provider are given its URL and its key.
func (c Choice) Chain() []Choice {
	chain := []Choice{c}
	for _, name := range c.Fallback {
		next := Choice{Name: name, Temperature: c.Temperature, Timeout: c.Timeout}
		if Provider(name) == Provider(c.Name) {
			next.URL, next.Key, next.KeyEnv = c.URL, c.Key, c.KeyEnv
		}
		chain = append(chain, next)
	}
	return chain
}

// maxFallbacks bounds how long a turn can take to fail.
const maxFallbacks = 8

// CheckFallbacks says what is wrong with a list of names for [Choice.Fallback], if anything is.
func CheckFallbacks(names []string) error {
	if len(names) > maxFallbacks {
		return fmt.Errorf("a model can have at most %d fallbacks", maxFallbacks)
	}
	if i := slices.IndexFunc(names, func(name string) bool { return Provider(name) == "" }); i >= 0 {
		return fmt.Errorf("the fallback %.80q is not provider/name; the providers are %s", names[i], strings.Join(model.Providers(), ", "))
	}
	return nil
}

// A Starter starts a local model, as [campaign.Options.Local] does.
type Starter func(ctx context.Context, name string, config model.Config) (model.Config, error)

// connect also returns the most tokens that the model reads, or 0 if that is not known.
func (c Choice) connect(ctx context.Context, start Starter) (m model.Model, tokens int, err error) {
	// With a price, even one of nothing, the provider is not asked for its list.
	config := model.Config{
		Name: c.Name, URL: c.URL, Key: c.Key, KeyEnv: c.KeyEnv, Temperature: c.Spec().Temperature, Timeout: c.Timeout,
		Retries: 1, Price: cmp.Or(c.Price, new(model.Price)), Dial: c.Dial,
	}
	if c.Price != nil {
		config.MaxTokens = model.CappedTokens
	}
	if Provider(c.Name) == "ollama" {
		tokens = 4096 // its default
	}
	m, err = campaign.Dial(ctx, campaign.Model{Name: c.Name}, campaign.Options{
		// The settings may come from a page, so they bypass a campaign's ${NAME}.
		Configure: func(context.Context, model.Config) (model.Config, error) { return config, nil },
		Local: func(ctx context.Context, name string, config model.Config) (model.Config, error) {
			config, err := start(ctx, name, config)
			tokens = config.Context
			return config, err
		},
	})
	return m, tokens, err
}
