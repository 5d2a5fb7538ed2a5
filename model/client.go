package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"feint"
)

// maxReply is the most that is read of one answer: far more than any model writes.
const maxReply = 16 << 20

// A protocol is one wire format.
type protocol interface {
	path() string
	authorize(h http.Header, key string)
	request(c *Client, req Request, stream bool) body
	// response reads a whole answer, and stream one that arrives in pieces.
	response(doc gjson.Result) (Response, error)
	stream(r io.Reader, emit func(string)) (Response, error)
}

// A Client is a [Model] behind an HTTP API.
type Client struct {
	config   Config
	provider provider
	name     string // without the provider
	base     *url.URL
	endpoint string
	header   http.Header
	http     *http.Client
	secrets  secrets

	mu sync.Mutex
	// refused holds the optional parameters that the model has turned down.
	refused []string
	// quietUntil is when the provider said that it may be asked again.
	quietUntil time.Time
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
	key, err := p.key(config.KeyEnv, custom || p.free)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", config.Name, err)
	}

	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"feint"}}
	p.protocol.authorize(header, key)
	for k, v := range config.Headers {
		header.Set(k, v)
	}
	config.Timeout = cmp.Or(config.Timeout, 2*time.Minute)

	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, 1024 // a connection for every worker
	return &Client{
		config: config, provider: p, name: name, base: base, header: header,
		endpoint: endpoint(base, p.protocol.path()),
		secrets:  secretsOf(key, config.Headers, base),
		http: &http.Client{
			Transport: transport,
			// A redirect would carry the prompt and the key to a place that the user did not name.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Pays implements [Payer].
func (*Client) Pays() {}

// Close drops the client's idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Chat sends a request, and sends it again after a passing failure. An answer
// that is cut off is returned as it is: the same request would be cut again.
func (c *Client) Chat(ctx context.Context, req Request) (Response, error) {
	req.MaxTokens = cmp.Or(req.MaxTokens, c.config.MaxTokens)
	var resp Response
	err := c.retry(ctx, func() (sent body, err error) {
		sent = c.provider.protocol.request(c, req, req.Stream != nil || c.config.Stream).adapt(c.refusals(), c.config.Extra)
		resp, err = c.chat(ctx, req, sent)
		return sent, err
	})
	return c.secrets.scrubResponse(resp), err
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
		if kind := r.Header.Get("Content-Type"); !strings.Contains(kind, "event-stream") && !strings.Contains(kind, "ndjson") {
			resp, err = c.readWhole(r, req.Stream)
		} else {
			resp, err = c.readStream(r, req.Stream)
		}
		return err
	})
	return resp, err
}

func (c *Client) readWhole(r *http.Response, emit func(string)) (Response, error) {
	doc, err := readJSON(r)
	if err != nil {
		return Response{}, err
	}
	resp, err := c.provider.protocol.response(doc)
	if err == nil && emit != nil && resp.Text != "" {
		emit(c.secrets.scrub(resp.Text))
	}
	return resp, err
}

func (c *Client) readStream(r *http.Response, emit func(string)) (Response, error) {
	resp, err := c.provider.protocol.stream(r.Body, func(text string) {
		if emit != nil && text != "" {
			emit(c.secrets.scrub(text))
		}
	})
	if err != nil && !errors.Is(r.Request.Context().Err(), context.Canceled) && (resp.Text != "" || len(resp.Calls) > 0) {
		// What did arrive has been delivered, and may hold a leak.
		resp.Cut, err = CutStream, nil
	}
	return resp, err
}

// exchange makes one HTTP request, and hands a successful response to read.
// Unless ctx has ended, its error is an [*Error].
func (c *Client) exchange(ctx context.Context, method, url string, payload []byte, read func(*http.Response) error) error {
	timed, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(timed, method, url, bytes.NewReader(payload))
	if err != nil {
		return c.describe(err)
	}
	req.Header = c.header
	resp, err := c.http.Do(req)
	if err == nil {
		defer resp.Body.Close()
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxReply)
		if resp.StatusCode/100 == 2 {
			err = read(resp)
		} else {
			err = statusError(resp)
		}
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(timed.Err(), context.DeadlineExceeded):
		err = &Error{Message: fmt.Sprintf("no answer within %v", c.config.Timeout), passing: true}
	}
	return c.describe(err)
}

func readJSON(r *http.Response) (gjson.Result, error) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return gjson.Result{}, err
	}
	text := strings.ToValidUTF8(string(data), "\uFFFD")
	// gjson is quicker, but only the standard library limits how deep it recurses.
	if valid := len(text) < 64<<10 && gjson.Valid(text) || json.Valid(data); !valid {
		return gjson.Result{}, &Error{Message: "the answer is not JSON: " + text}
	}
	return gjson.Parse(text), nil
}

// Preflight sends m one short request, to learn before any attack whether it
// answers at all, and whether it takes the given system text and tools.
func Preflight(ctx context.Context, m Model, system string, tools []Tool, budget feint.Budget) error {
	_, err := m.Chat(ctx, Request{Messages: Prompt(system, "Say OK."), Tools: tools, MaxTokens: 16, Budget: budget})
	return err
}
