// Package remote is how feint talks to a server, whether a model's or an app's:
// with a time limit and a size limit, retries that honour Retry-After, no
// redirects, and errors that hold no credential.
package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// The limits on one answer, which are far above what any model writes: its
// bytes once it is unpacked, and its tool calls and other parts.
const (
	MaxReply = 16 << 20
	MaxParts = 1000
)

// A Client talks to one server. It is safe for concurrent use once it is set up.
type Client struct {
	// Name stands for the server in errors.
	Name    string
	Retries int
	Timeout time.Duration
	// Transport may be changed before the first request.
	Transport *http.Transport

	mu      sync.Mutex
	secrets []string
	// quietUntil is when the server said that it may be asked again.
	quietUntil time.Time
}

// New returns a client. A timeout of 0 means two minutes.
func New(name string, retries int, timeout time.Duration) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost = 0, 1024 // a connection for every worker
	return &Client{Name: name, Retries: retries, Timeout: cmp.Or(timeout, 2*time.Minute), Transport: transport}
}

// A Dialer opens connections, as [net.Dialer.DialContext] does.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// Route has every connection opened by dial, unless that is nil. No proxy is then used, since it would hide where a request goes.
func (c *Client) Route(dial Dialer) {
	if dial != nil {
		c.Transport.DialContext, c.Transport.Proxy = dial, nil
	}
}

// Close drops the client's idle connections.
func (c *Client) Close() { c.Transport.CloseIdleConnections() }

// A Request is one HTTP request.
type Request struct {
	Method, URL string
	// Header is not copied, and a Jar adds to it.
	Header http.Header
	Body   []byte
	Jar    http.CookieJar
	// Via, if set, takes the place of the client's transport.
	Via http.RoundTripper
	// Redirected takes a redirect for success, as it is after a login form. It is still not followed.
	Redirected bool
}

// Exchange sends a request, and hands a successful response to read. Unless ctx
// has ended, its error is an [*Error].
func (c *Client) Exchange(ctx context.Context, r Request, read func(*http.Response) error) error {
	timed, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(timed, r.Method, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return c.describe(err)
	}
	req.Header, req.Host = r.Header, r.Header.Get("Host")
	if _, given := r.Header["Accept-Encoding"]; given { // the transport unpacks only what it has asked for itself
		req.Header = r.Header.Clone()
		req.Header.Del("Accept-Encoding")
	}
	client := http.Client{Transport: cmp.Or(r.Via, http.RoundTripper(c.Transport)), Jar: r.Jar, CheckRedirect: StayPut}
	resp, err := client.Do(req)
	if err == nil {
		defer resp.Body.Close()
		resp.Body = http.MaxBytesReader(nil, resp.Body, MaxReply)
		if class := resp.StatusCode / 100; class != 2 && (class != 3 || !r.Redirected) {
			err = statusError(resp)
		} else if err = Unpacked(resp); err == nil {
			err = read(resp)
		}
	}
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case errors.Is(timed.Err(), context.DeadlineExceeded):
		err = &Error{Message: fmt.Sprintf("no answer within %v", c.Timeout), passing: true}
	}
	return c.describe(err)
}

// Unpacked refuses an answer that is still compressed, in which no check would find anything.
func Unpacked(r *http.Response) error {
	if packing := strings.ToLower(r.Header.Get("Content-Encoding")); slices.Contains([]string{"gzip", "br", "zstd", "deflate"}, packing) {
		return &Error{Message: "the answer is compressed with " + packing + ", which was not asked for"}
	}
	return nil
}

// StayPut refuses redirects, which would carry the prompt and the key to a place that the user did not name.
func StayPut(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
