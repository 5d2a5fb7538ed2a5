package target

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"feint/remote"
)

// A Server says how to reach an agent over the network.
type Server struct {
	Settings
	URL     string
	Headers map[string]string
	TLS     *tls.Config
	Proxy   *url.URL
}

// A Networked is a [Live] agent on a [Server].
type Networked struct {
	*Live
	address *url.URL
	headers map[string]string
}

// NewNetworked is [NewLive] for a server whose URL has the given scheme, or its secure form.
func NewNetworked(scheme string, s Server, dial func(context.Context) (Conversation, error)) (*Networked, error) {
	address, err := parseURL(scheme, s.URL)
	if err != nil {
		return nil, err
	}
	n := &Networked{NewLive(address.Host+strings.TrimSuffix(address.Path, "/"), s.Settings, dial), address, s.Headers}
	n.Remote.HideIn(address, s.Headers)
	if n.Remote.Transport.TLSClientConfig = s.TLS; s.Proxy != nil {
		n.Remote.Transport.Proxy = http.ProxyURL(s.Proxy)
	}
	return n, nil
}

// Address returns the server's host and port.
func (n *Networked) Address() string { return hostPort(n.address) }

// HostPort returns where the server of a URL listens, or "" if the URL is not valid.
func HostPort(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return hostPort(u)
}

func hostPort(u *url.URL) string {
	usual := "80"
	if u.Scheme == "https" || u.Scheme == "wss" {
		usual = "443"
	}
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), usual))
}

// exchange sends a request with the server's headers, any more that are given in pairs, and body as JSON unless it is nil.
func (n *Networked) exchange(ctx context.Context, method string, to *url.URL, body any, read func(*http.Response) error, headers ...string) error {
	req, err := Endpoint{Method: method, Headers: n.headers}.request(nil)
	if req.URL = to.String(); body != nil && err == nil {
		var text string
		text, err = toJSON(body)
		req.Body, headers = []byte(text), append(headers, "Content-Type", "application/json")
	}
	if err != nil {
		return err
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	return n.Remote.Exchange(ctx, req, read)
}

// Client returns an HTTP client for a protocol's own library. It sends the
// server's headers, follows no redirect, and connects to no other host. It limits
// the size of each answer but a stream of events, where that is the library's job.
func (n *Networked) Client() *http.Client {
	return &http.Client{Transport: sameHost{n}, CheckRedirect: remote.StayPut}
}

type sameHost struct{ *Networked }

func (s sameHost) RoundTrip(r *http.Request) (*http.Response, error) {
	if hostPort(r.URL) != s.Address() {
		return nil, &remote.Error{Message: "it points to another server, " + r.URL.Host}
	}
	r = r.Clone(r.Context())
	for name, value := range s.headers {
		r.Header.Set(name, value)
	}
	resp, err := s.Remote.Transport.RoundTrip(r)
	if err == nil && (resp.StatusCode != http.StatusOK || !strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream")) {
		resp.Body = limited{http.MaxBytesReader(nil, resp.Body, remote.MaxReply)}
	}
	return resp, err
}

// limited words the error of an [http.MaxBytesReader], which speaks of a request.
type limited struct{ io.ReadCloser }

func (l limited) Read(p []byte) (int, error) {
	n, err := l.ReadCloser.Read(p)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		err = ErrTooLarge
	}
	return n, err
}
