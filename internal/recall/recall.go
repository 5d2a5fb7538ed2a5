// Package recall spares a model the requests whose answers are already known.
package recall

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"strings"
	"sync"
	"sync/atomic"

	"feint/campaign"
	"feint/model"
)

// A Memory answers a request that has been sent before: with the same seed, or to
// a local model at temperature 0. Its zero value is ready, and safe for concurrent use.
type Memory struct {
	answers        sync.Map // by the hash of the request
	sent, recalled atomic.Int64
}

// Sent counts the requests that really went to a model.
func (m *Memory) Sent() int { return int(m.sent.Load()) }

// Recalled counts the others.
func (m *Memory) Recalled() int { return int(m.recalled.Load()) }

// Wrap is for [campaign.Options].
func (m *Memory) Wrap(spec campaign.Model, inner model.Model) model.Model {
	// A hosted model varies even at temperature 0.
	greedy := spec.Temperature != nil && *spec.Temperature == 0 && strings.HasPrefix(spec.Name, "local/")
	return remembering{m, inner, spec.Name, greedy}
}

type remembering struct {
	*Memory
	inner model.Model
	name  string
	// greedy is set if the seed makes no difference.
	greedy bool
}

func (remembering) Pays() {}

func (r remembering) Chat(ctx context.Context, req model.Request) (model.Response, error) {
	seed := req.Seed
	if r.greedy {
		seed = 1
	}
	asked, err := json.Marshal([]any{r.name, req.Messages, req.Tools, req.Schema, req.MaxTokens, seed})
	key := sha256.Sum256(asked)
	if answer, known := r.answers.Load(key); known && err == nil && seed != 0 {
		r.recalled.Add(1)
		// A search is as long as its calls, so a recalled answer must count as one.
		return model.Charge(ctx, model.Func(func(context.Context, model.Request) (model.Response, error) { return answer.(model.Response), nil }), req)
	}
	r.sent.Add(1)
	resp, err := model.Charge(ctx, r.inner, req)
	if err == nil {
		r.answers.Store(key, resp)
	}
	return resp, err
}
