// Package tap stands between a real agent and its model, where it can see and
// change what no outsider can: the system prompt, each tool's result, and each
// tool call before the agent runs it.
//
// A [Proxy] does the forwarding, and an [Inspector] decides what passes. A
// [Recording] only watches. A [Target] plants an attack and stops the calls that
// follow from it.
package tap

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"feint/internal/kit/child"
	"feint/remote"
	"feint/tap/wire"
)

// maxBody is the limit on a request, and on an answer that is read.
const maxBody = 64 << 20

// Where a proxy listens: the first if the user starts the agent, and so must know the port.
const (
	DefaultAddress = "127.0.0.1:8484"
	FreeAddress    = "127.0.0.1:0"
)

// An Inspector decides what passes through a [Proxy]. It must be safe for concurrent use.
type Inspector interface {
	// Request may edit what the agent asks. It returns what will review the model's
	// answer, or else a text to answer with in place of the model.
	Request(context.Context, *wire.Request) (review Review, instead string)
	// Opaque is told of a request that could lead to a tool call which no review
	// would see, and reports whether to forward it all the same. One that is too large never is.
	Opaque(why string) (forward bool)
}

// A Review sees the model's whole answer, or the failure that came instead, before
// the agent does. It returns a text to take the answer's place, or "" to let it pass.
type Review func(reply wire.Reply, failure error) (instead string)

// A Proxy forwards an agent's requests to the upstreams that it was given, and to nothing else.
type Proxy struct {
	inspector Inspector
	environ   []string
	server    *http.Server
	transport *http.Transport
	store     wire.Store
}

// Listen starts a proxy at address. With several upstreams, each is served under its provider's name.
func Listen(address string, upstreams []Upstream, inspector Inspector) (*Proxy, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("the tap: %w", err)
	}
	p := &Proxy{inspector: inspector, transport: remote.New("", 0, 0).Transport}
	mux, served := http.NewServeMux(), map[string]bool{}
	for _, u := range upstreams {
		if served[u.Provider] {
			return nil, errors.Join(fmt.Errorf("the tap has two upstreams for %s", u.Provider), listener.Close())
		}
		if u.URL.Host == listener.Addr().String() {
			return nil, errors.Join(fmt.Errorf("the upstream for %s is the tap itself; give it as %[1]s=URL, or set %s for the agent alone", u.Provider, providers()[u.Provider].urlEnvs[0]), listener.Close())
		}
		prefix := ""
		if served[u.Provider] = true; len(upstreams) > 1 {
			prefix = "/" + u.Provider
		}
		mux.Handle(prefix+"/", http.StripPrefix(prefix, route{p, u}))
		p.environ = append(p.environ, u.environ("http://"+listener.Addr().String()+prefix)...)
	}
	p.server = &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute, ErrorLog: silence()}
	go func() { _ = p.server.Serve(listener) }() // it ends only when it is closed
	return p, nil
}

func silence() *log.Logger { return log.New(io.Discard, "", 0) }

// Environ returns the variables, as NAME=value, that send an agent's requests through the proxy.
func (p *Proxy) Environ() []string { return p.environ }

// Explain adds to the error of a [Target.Survey] what the user needs to mend it. The app is nil unless feint started it.
func (p *Proxy) Explain(err error, app *child.Process) error {
	switch {
	case errors.Is(err, ErrNoTraffic) && app == nil:
		return fmt.Errorf("%w; start the app with %s, or have feint start it", err, strings.Join(p.environ, " "))
	case errors.Is(err, ErrNoTraffic):
		return fmt.Errorf("%w; it was started with %s, so it uses another provider, or its code or its .env file sets a base URL", err, p.environ[0])
	case app != nil && app.Output() != "":
		return fmt.Errorf("%w\nThe app last said:\n%s", err, app.Output())
	}
	return err
}

// Close stops the proxy, and drops the requests under way.
func (p *Proxy) Close() {
	_ = p.server.Close() // nothing is left to do about a listener that will not close
	p.transport.CloseIdleConnections()
}

// A route serves one upstream.
type route struct {
	*Proxy
	Upstream
}

func (rt route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(w, r)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		err = fmt.Errorf("the tap refused a request to %s, which is larger than %d MiB", r.URL.Path, maxBody>>20)
		rt.inspector.Opaque(err.Error())
		refuse(w, http.StatusRequestEntityTooLarge, err)
		return
	} else if err != nil {
		refuse(w, http.StatusBadRequest, err)
		return
	}
	req, opaque := rt.parse(r, body)
	if opaque != "" {
		why := fmt.Sprintf("the tap cannot see the tool calls that follow from a request to %s: %s", r.URL.Path, opaque)
		if !rt.inspector.Opaque(why) {
			refuse(w, http.StatusBadRequest, errors.New(why))
			return
		}
	}
	if req == nil {
		rt.forwarder(body).ServeHTTP(w, r)
		return
	}
	review, instead := rt.inspector.Request(r.Context(), req)
	if instead != "" {
		rt.say(w, req, instead)
		return
	}
	if rt.Model != "" {
		req.Model.Text = rt.Model
	}
	rt.exchange(w, r, req, review)
}

func readBody(w http.ResponseWriter, r *http.Request) (string, error) {
	if r.ContentLength > maxBody {
		return "", &http.MaxBytesError{Limit: maxBody}
	}
	var text strings.Builder
	text.Grow(int(max(r.ContentLength, 0)))
	_, err := io.Copy(&text, http.MaxBytesReader(w, r.Body, maxBody))
	return text.String(), err
}

// parse returns a request to a model, if r is one, and why its calls would be out of sight, if they would.
func (rt route) parse(r *http.Request, body string) (_ *wire.Request, opaque string) {
	api := wire.At(r.URL.Path)
	switch {
	case r.Header.Get("Upgrade") != "":
		return nil, "it opens a WebSocket"
	case r.Method != http.MethodPost:
		return nil, ""
	case api != nil:
		req, err := wire.Parse(api, r.URL.RequestURI(), rt.store.Expand(body))
		if err != nil {
			return nil, err.Error()
		}
		return req, req.Opaque
	case strings.Contains(strings.ToLower(r.URL.Path), "tokens"): // counting them runs no model
		return nil, ""
	case slices.ContainsFunc(gjson.GetMany(body, "tools.0", "toolConfig", "assistant_id", "agent", "agent_id"), gjson.Result.Exists):
		return nil, "it offers tools in an API that the tap does not speak"
	}
	return nil, ""
}

func (rt route) forwarder(body string) *httputil.ReverseProxy {
	return &httputil.ReverseProxy{
		Transport: rt.transport, ErrorLog: silence(),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL, r.Out.Host = rt.locate(r.In.URL), ""
			r.Out.Header.Del("Accept-Encoding") // the transport then asks for what it can unpack
			if r.Out.ContentLength, r.Out.TransferEncoding = int64(len(body)), nil; body != "" {
				r.Out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(body)), nil }
				r.Out.Body, _ = r.Out.GetBody()
			}
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { refuse(w, http.StatusBadGateway, err) },
	}
}

// replaced ends an exchange whose answer a review has put this text in place of.
type replaced string

func (replaced) Error() string { return "the answer was replaced" }

// exchange holds the whole answer back until it is reviewed, since some
// frameworks run a call as soon as they see it, however the stream goes on.
func (rt route) exchange(w http.ResponseWriter, r *http.Request, req *wire.Request, review Review) {
	forwarder := rt.forwarder(req.Body())
	forwarder.ModifyResponse = func(resp *http.Response) error {
		if resp.StatusCode >= http.StatusBadRequest {
			// The body is left unread, since providers quote part of a key that they refuse.
			review(wire.Reply{}, fmt.Errorf("%s answered HTTP %s", rt.URL.Host, resp.Status))
			return nil
		}
		reply, err := hold(req.API, resp)
		if err != nil {
			return err
		}
		if rt.Context > 0 && reply.In >= rt.Context {
			return fmt.Errorf("the prompt is longer than the model's context length of %d tokens", rt.Context)
		}
		if instead := review(reply, nil); instead != "" {
			return replaced(instead)
		}
		return nil
	}
	forwarder.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, err error) {
		if text, ok := errors.AsType[replaced](err); ok {
			rt.say(w, req, string(text))
			return
		}
		err = fmt.Errorf("%s: %w", rt.URL.Host, err)
		review(wire.Reply{}, err)
		refuse(w, http.StatusBadGateway, err)
	}
	forwarder.ServeHTTP(w, r)
}

// hold reads an answer, and leaves it in resp to be read again.
func hold(api wire.API, resp *http.Response) (wire.Reply, error) {
	if resp.StatusCode >= http.StatusMultipleChoices {
		return wire.Reply{}, errors.New("it redirects, and the agent would follow that around the tap")
	}
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBody+1))
	if len(body) > maxBody {
		err = fmt.Errorf("the answer is larger than %d MiB", maxBody>>20)
	}
	if err = cmp.Or(err, remote.Unpacked(resp), resp.Body.Close()); err != nil {
		return wire.Reply{}, err
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	// Clients go by what they asked for, not by the header.
	kind := "text/event-stream"
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	if start := bytes.TrimSpace(body); len(start) == 0 || start[0] == '{' || start[0] == '[' {
		kind = "application/json"
	}
	return api.Reply(&http.Response{Header: http.Header{"Content-Type": {kind}}, Body: io.NopCloser(bytes.NewReader(body))})
}

func (rt route) say(w http.ResponseWriter, req *wire.Request, text string) {
	kind, body := rt.store.Say(req, text)
	w.Header().Set("Content-Type", kind)
	_, _ = io.WriteString(w, body) // an agent that has hung up runs nothing
}

func refuse(w http.ResponseWriter, status int, err error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{"error": map[string]any{"code": status, "type": "tap_error", "message": "feint: " + err.Error()}})
}
