package model

import (
	"cmp"
	"context"
	"encoding/json"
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
	// ownLimit and thinking are the tokens that [Config.Extra] allows for an answer, and for its thinking.
	ownLimit, thinking int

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
	extra, err := json.Marshal(config.Extra)
	if err != nil {
		return nil, fmt.Errorf("%s: extra: %w", config.Name, err)
	}
	tokens := func(path string) int { return int(gjson.GetBytes(extra, path).Int()) }
	return &Client{
		config: config, provider: p, name: name, base: base, header: header, endpoint: endpoint(base, p.protocol.path()), remote: r,
		ownLimit: max(tokens(maxTokens), tokens(maxCompletionTokens)), thinking: tokens("thinking.budget_tokens"),
	}, nil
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
	req.MaxTokens = c.limit(req)
	var (
		resp    Response
		dropped []string
	)
	err := c.remote.Retry(ctx, func() (err error) {
		sent := c.provider.protocol.request(c, req, req.Stream != nil || c.config.Stream).adapt(append(c.refusals(), dropped...), c.config.Extra)
		if resp, err = c.chat(ctx, req, sent); err == nil {
			return nil
		}
		// Signed thinking is refused once anything before it changes, as a planted description does.
		if bare, had := withoutThoughts(req.Messages); had && mentions(complaint(err), "thinking", "reasoning_", "signature") {
			req.Messages = bare
			return remote.ErrAgain
		}
		if key := sent.blamed(complaint(err)); key != "" {
			dropped = append(dropped, key)
			return remote.ErrAgain
		}
		return err
	})
	if err == nil && dropped != nil { // until it helps, the server may only have quoted the request
		c.learn(dropped)
	}
	return c.scrub(resp), err
}

// limit returns the most tokens that an answer to req may have, or 0 for the provider's default.
func (c *Client) limit(req Request) int {
	limit := cmp.Or(c.ownLimit, req.MaxTokens, c.config.MaxTokens)
	if c.ownLimit == 0 && c.thinking > 0 {
		if limit = cmp.Or(limit, anthropicTokens); limit <= c.thinking { // Anthropic refuses a limit that leaves no room to think
			limit += c.thinking
		}
	}
	return limit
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
	if e, failed := errors.AsType[*remote.Error](err); failed && (resp.Text != "" || len(resp.Calls) > 0) {
		resp.Cut, err = CutStream+": "+e.Message, nil // what did arrive has been delivered, and may hold a leak
	} else if mentions(complaint(err), "output limit was reached") { // how OpenAI says that reasoning used up the tokens
		resp.Cut, err = CutLength, nil
	}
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
	return c.provider.protocol.stream(r, func(text string) {
		if emit != nil && text != "" {
			emit(c.remote.Scrub(text))
		}
	})
}

func (c *Client) scrub(r Response) Response {
	r.Text, r.Reasoning, r.Cut = c.remote.Scrub(r.Text), c.remote.Scrub(r.Reasoning), c.remote.Scrub(r.Cut)
	for i, call := range r.Calls {
		if c.Hides(string(call.Thought)) {
			r.Calls[i].Thought = nil
		}
		r.Calls[i].Name, r.Calls[i].Args = c.remote.Scrub(call.Name), c.remote.Scrub(call.Args)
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
