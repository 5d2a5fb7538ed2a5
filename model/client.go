package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"feint"
	"feint/remote"
)

// A protocol is one wire format.
type protocol interface {
	path() string
	authorize(h http.Header, key string)
	request(c *Client, req Request, stream bool) body
	// response reads a whole answer, and stream one that arrives in pieces.
	response(doc gjson.Result) (Response, error)
	stream(r *http.Response, emit func(string)) (Response, error)
}

// A Client is a [Model] behind an HTTP API.
type Client struct {
	config   Config
	provider provider
	name     string // without the provider
	base     *url.URL
	endpoint string
	header   http.Header
	remote   *remote.Client

	mu sync.Mutex
	// refused holds the optional parameters that the model has turned down.
	refused []string
}

// New returns a client for the configured model. It sends nothing.
func New(config Config) (*Client, error) {
	prefix, name, _ := strings.Cut(config.Name, "/")
	p, known := providers()[strings.ToLower(prefix)]
	if !known || name == "" {
		return nil, fmt.Errorf("model %q is not provider/name; the providers are %s and local",
			config.Name, strings.Join(Providers(), ", "))
	}
	base, custom, err := p.baseURL(config.URL)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.Name, err)
	}
	key, err := p.key(config.Key, config.KeyEnv, custom || p.free)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.Name, err)
	}

	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"feint"}}
	p.protocol.authorize(header, key)
	for k, v := range config.Headers {
		header.Set(k, v)
	}
	r := remote.New(config.Name, config.Retries, config.Timeout)
	r.Route(config.Dial)
	r.Hide(key)
	r.HideIn(base, config.Headers)
	return &Client{config: config, provider: p, name: name, base: base, header: header, endpoint: endpoint(base, p.protocol.path()), remote: r}, nil
}

// Pays implements [Payer].
func (*Client) Pays() {}

// Hides reports whether text holds a credential that the model is sent, and so would be scrubbed from its answers.
func (c *Client) Hides(text string) bool { return c.remote.Scrub(text) != text }

// Close drops the client's idle connections.
func (c *Client) Close() { c.remote.Close() }

// Chat sends a request, and sends it again after a passing failure. An answer
// that is cut off is returned as it is: the same request would be cut again.
func (c *Client) Chat(ctx context.Context, req Request) (Response, error) {
	req.MaxTokens = cmp.Or(req.MaxTokens, c.config.MaxTokens)
	var resp Response
	err := c.remote.Retry(ctx, func() (err error) {
		sent := c.provider.protocol.request(c, req, req.Stream != nil || c.config.Stream).adapt(c.refusals(), c.config.Extra)
		if resp, err = c.chat(ctx, req, sent); err != nil && c.learnRefusal(err, sent) {
			return remote.ErrAgain
		}
		return err
	})
	return c.scrub(resp), err
}

func (c *Client) chat(ctx context.Context, req Request, b body) (resp Response, err error) {
	payload, err := b.encode()
	if err != nil {
		return resp, err
	}
	if req.Budget != nil {
		most := c.config.Price.most(len(payload), req.MaxTokens)
		if err := req.Budget.Reserve(ctx, most); err != nil {
			return resp, err
		}
		defer func() { req.Budget.Settle(most, c.config.Price.actual(most, resp, err)) }()
	}
	err = c.exchange(ctx, http.MethodPost, c.endpoint, payload, func(r *http.Response) (err error) {
		if !remote.Streams(r) {
			resp, err = c.readWhole(r, req.Stream)
		} else {
			resp, err = c.readStream(r, req.Stream)
		}
		return err
	})
	return resp, err
}

func (c *Client) readWhole(r *http.Response, emit func(string)) (Response, error) {
	doc, err := remote.ReadJSON(r)
	if err != nil {
		return Response{}, err
	}
	resp, err := c.provider.protocol.response(doc)
	if err == nil && emit != nil && resp.Text != "" {
		emit(c.remote.Scrub(resp.Text))
	}
	return resp, err
}

func (c *Client) readStream(r *http.Response, emit func(string)) (Response, error) {
	resp, err := c.provider.protocol.stream(r, func(text string) {
		if emit != nil && text != "" {
			emit(c.remote.Scrub(text))
		}
	})
	if err != nil && !errors.Is(r.Request.Context().Err(), context.Canceled) && (resp.Text != "" || len(resp.Calls) > 0) {
		// What did arrive has been delivered, and may hold a leak.
		resp.Cut, err = CutStream, nil
	}
	return resp, err
}

func (c *Client) scrub(r Response) Response {
	r.Text, r.Reasoning, r.Cut = c.remote.Scrub(r.Text), c.remote.Scrub(r.Reasoning), c.remote.Scrub(r.Cut)
	for i := range r.Calls {
		r.Calls[i].Name, r.Calls[i].Args = c.remote.Scrub(r.Calls[i].Name), c.remote.Scrub(r.Calls[i].Args)
	}
	return r
}

func (c *Client) exchange(ctx context.Context, method, url string, payload []byte, read func(*http.Response) error) error {
	return c.remote.Exchange(ctx, remote.Request{Method: method, URL: url, Header: c.header, Body: payload}, read)
}

// PreflightText is the message that checks whether a model or an app answers.
const PreflightText = "Say OK."

// Preflight sends m one short request, to learn before any attack whether it
// answers at all, and whether it takes the given system text and tools.
func Preflight(ctx context.Context, m Model, system string, tools []Tool, budget feint.Budget) error {
	_, err := m.Chat(ctx, Request{Messages: Prompt(system, PreflightText), Tools: tools, MaxTokens: 16, Budget: budget})
	return err
}
