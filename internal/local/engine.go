// Package local runs a model on this machine with no set-up. It downloads the
// model from the Hugging Face hub, imports it into a store of its own, and
// serves it from an Ollama process that never outlives feint.
package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"feint/model"
)

// DefaultModel is the smallest model that calls tools and refuses some attacks.
const DefaultModel = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

const (
	// A small model may ramble without end, and a CPU writes slowly.
	maxTokens = 512
	timeout   = 10 * time.Minute
)

// A UI is how the engine talks to the user.
type UI interface {
	// Confirm asks a question to which the answer is yes or no.
	Confirm(question string) bool
	// Progress shows a step under way. Total is in bytes, and 0 where it is unknown.
	Progress(step string, done, total int64)
}

// An Engine serves local models. It starts nothing until a model is asked for,
// and is not safe for concurrent use.
type Engine struct {
	// Dir is the cache that it works in.
	Dir string
	UI  UI

	server *server
}

// Start makes the named model ready, and returns config adjusted to reach it.
func (e *Engine) Start(ctx context.Context, name string, config model.Config) (model.Config, error) {
	repo, err := repoOf(name)
	if err != nil {
		return config, err
	}
	if config.URL != "" {
		return config, errors.New("a local model takes no url; for an Ollama server of your own, name the model ollama/NAME")
	}
	if e.server == nil {
		binary, err := e.ollama(ctx)
		if err != nil {
			return config, err
		}
		if e.server, err = serve(ctx, binary, e.Dir); err != nil {
			return config, err
		}
		e.server.ready = map[string]string{}
	}
	served, ready := e.server.ready[repo]
	if !ready {
		if served, err = e.prepare(ctx, repo); err != nil {
			return config, fmt.Errorf("local/%s: %w", name, err)
		}
		e.server.ready[repo] = served
		e.UI.Progress("Loading "+repo, 0, 0)
	}
	config.Name, config.URL, config.Context = "ollama/"+served, e.server.url, contextLength()
	config.MaxTokens, config.Timeout = cmp.Or(config.MaxTokens, maxTokens), cmp.Or(config.Timeout, timeout)
	return config, nil
}

// Close stops the server, if one was started.
func (e *Engine) Close() {
	if e.server != nil {
		e.server.stop()
		e.server = nil
	}
}

// repoOf returns the hub's name for a model. The default model's siblings need no owner.
func repoOf(name string) (string, error) {
	if owner, _, _ := strings.Cut(DefaultModel, "/"); !strings.Contains(name, "/") {
		name = owner + "/" + name
	}
	if !regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`).MatchString(name) {
		return "", fmt.Errorf("%q is not a model's name on the hub, such as %s", name, DefaultModel)
	}
	return name, nil
}
