// Package booth is the model that all of a server's players share, behind a fair queue.
package booth

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"feint"
	"feint/campaign"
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
	// Fallback names models of the same provider, to ask in turn when this one fails.
	Fallback []string `json:"-"`
	// Concurrency is how many requests it takes at once. The default is 16, or 1 on this machine.
	Concurrency int `json:"-"`
	// Price and Dial are as in [model.Config].
	Price *model.Price  `json:"-"`
	Dial  remote.Dialer `json:"-"`
}

// Local reports whether feint itself runs the model.
func (c Choice) Local() bool { return strings.HasPrefix(c.Name, "local/") }

// PublicURL returns the URL, unless it may hold a credential.
func (c Choice) PublicURL() string {
	if strings.ContainsAny(c.URL, "@?") {
		return ""
	}
	return c.URL
}

// A Starter starts a local model, as [campaign.Options.Local] does.
type Starter func(ctx context.Context, name string, config model.Config) (model.Config, error)

// Slots returns how many requests the model takes at once.
func (c Choice) Slots() int {
	if c.Local() {
		return cmp.Or(c.Concurrency, 1)
	}
	return cmp.Or(c.Concurrency, 16)
}

// A Booth is a connected model. It is safe for concurrent use.
type Booth struct {
	Choice
	// Context is the most tokens that the model reads, where that is known.
	Context int

	model model.Model
	queue queue
}

// Open makes a model ready. It sends nothing to a provider.
func Open(ctx context.Context, c Choice, start Starter) (*Booth, error) {
	b := &Booth{Choice: c, queue: queue{free: c.Slots()}}
	var chain []model.Model
	for _, name := range append([]string{c.Name}, c.Fallback...) {
		config := model.Config{Name: name, URL: c.URL, Key: c.Key, KeyEnv: c.KeyEnv, Temperature: c.Temperature, Timeout: c.Timeout, Retries: 1, Price: c.Price, Dial: c.Dial}
		if c.Price != nil {
			config.MaxTokens = model.CappedTokens
		}
		if repo, local := strings.CutPrefix(name, "local/"); local {
			var err error
			if config, err = start(ctx, repo, config); err != nil {
				return nil, err
			}
			config.Temperature, b.Context = b.Spec().Temperature, config.Context
		}
		client, err := model.New(config)
		if err != nil {
			return nil, err
		}
		chain = append(chain, client)
	}
	b.model = model.Fallback(chain[0], chain[1:]...)
	return b, nil
}

// Spec returns the model as a campaign file names it.
func (b *Booth) Spec() campaign.Model {
	spec := campaign.Model{Name: b.Name, URL: b.PublicURL(), Temperature: b.Temperature}
	if b.Local() {
		spec.Temperature = cmp.Or(b.Temperature, new(0.0)) // levels on a small model were tried at this
	}
	return spec
}

// A Visit is one player's use of the booth. It is a [model.Model].
type Visit struct {
	Booth  *Booth
	Player string
	// Name is the person's, where several play as one.
	Name string
	// Budget, if set, pays for each request as well as the request's own.
	Budget feint.Budget
	// Queued, if set, is told the place of each request in the queue, and 0 as it leaves.
	Queued func(place int)
	// Sending, if set, is told each user message on its way to the model.
	Sending func(text string)
	// Stream, if set, is given each reply as it arrives. It is not recorded, and no guard has seen it.
	Stream func(text string)
}

// ErrNoModel means that nobody has chosen a model yet.
var ErrNoModel = errors.New("no model is set up yet")

// Chat waits its turn and sends the request. The model's time-out starts only then.
func (v Visit) Chat(ctx context.Context, req model.Request) (model.Response, error) {
	if v.Booth == nil {
		return model.Response{}, ErrNoModel
	}
	if last := req.Messages[len(req.Messages)-1]; v.Sending != nil && last.Role == model.User && last.Text != model.PreflightText {
		v.Sending(last.Text)
	}
	if err := v.Booth.queue.enter(ctx, v.Player, func(place int) {
		if v.Queued != nil {
			v.Queued(place)
		}
	}); err != nil {
		return model.Response{}, err
	}
	defer v.Booth.queue.leave()
	if req.Stream = v.Stream; v.Budget != nil && req.Budget != nil {
		req.Budget = both{req.Budget, v.Budget}
	} else if v.Budget != nil {
		req.Budget = v.Budget
	}
	return model.Charge(ctx, v.Booth.model, req)
}

// both is two budgets that each pay in full.
type both [2]feint.Budget

func (b both) Reserve(ctx context.Context, most feint.Cost) error {
	if err := b[0].Reserve(ctx, most); err != nil {
		return err
	}
	err := b[1].Reserve(ctx, most)
	if err != nil {
		b[0].Settle(most, feint.Cost{})
	}
	return err
}

func (b both) Settle(reserved, actual feint.Cost) {
	b[0].Settle(reserved, actual)
	b[1].Settle(reserved, actual)
}

// Pays implements [model.Payer].
func (Visit) Pays() {}

// Quiet returns the visit without its stream.
func (v Visit) Quiet() Visit {
	v.Stream = nil
	return v
}

// Options returns the options under which every model of a campaign is this one.
// They let the campaign start no program.
func (v Visit) Options() campaign.Options {
	return campaign.Options{Build: func(campaign.Model) (model.Model, error) { return v, nil }}
}
