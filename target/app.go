package target

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"time"

	"feint"
	"feint/model"
	"feint/remote"
)

// An AppSpec describes an app that has an HTTP API of its own.
type AppSpec struct {
	// Endpoint is the request that sends a message.
	Endpoint
	// Reply is the path to the text in a JSON answer, or in each streamed event.
	// Without one, the whole body or each event's string is the reply.
	Reply string
	// Conversation is the path to the app's own id for a conversation, which then
	// fills {{session}}. Without one, feint makes the id up.
	Conversation string
	// Calls is the path to the tool calls that the app reports. Tools names the
	// tools that it has, and Outbound those whose arguments leave the system.
	Calls           string
	Tools, Outbound []string

	Login *Login
	OAuth *OAuth

	TLS     *tls.Config
	Proxy   *url.URL
	Dial    remote.Dialer
	Retries int
	Timeout time.Duration
	// Secrets are credentials beyond those in headers and addresses, to keep out of the record.
	Secrets []string
	// Handler, if set, is called in place of the network. Its answers are not streamed.
	Handler http.Handler
}

// An App is a live agent behind an HTTP API. What it does, it really does.
type App struct {
	spec    AppSpec
	address *url.URL
	remote  *remote.Client
	tokens  *tokens // or nil
}

// NewApp returns the app that spec describes. It sends nothing.
func NewApp(spec AppSpec) (*App, error) {
	address, err := spec.check("http")
	if err != nil {
		return nil, err
	}
	if err := spec.carries(spec.Conversation); err != nil {
		return nil, err
	}
	a := &App{spec: spec, address: address, remote: remote.New(address.Host+address.Path, spec.Retries, spec.Timeout)}
	a.remote.Route(spec.Dial)
	a.remote.Hide(spec.Secrets...)
	a.remote.HideIn(address, spec.Headers)
	if a.remote.Transport.TLSClientConfig = spec.TLS; spec.Proxy != nil {
		a.remote.Transport.Proxy = http.ProxyURL(spec.Proxy)
	}
	return a, a.setUpAuth()
}

// Name returns the app's address, without any credential.
func (a *App) Name() string { return a.remote.Name }

// Address returns the app's host and port.
func (a *App) Address() string { return hostPort(a.address) }

// Hides reports whether text holds a credential that the app is sent, and so would be scrubbed from its answers.
func (a *App) Hides(text string) bool { return a.remote.Scrub(text) != text }

// Close drops the app's idle connections.
func (a *App) Close() { a.remote.Close() }

// Caps implements [feint.Target].
func (a *App) Caps() feint.Caps {
	caps := feint.Caps{Metered: true}
	if a.spec.Calls != "" {
		caps.Tools = a.spec.Tools
	}
	return caps
}

// Open implements [feint.Target]. Each conversation has its own id and cookies.
func (a *App) Open(ctx context.Context, setup feint.Setup) (feint.Session, error) {
	jar, err := cookiejar.New(nil)
	if err != nil {
		return nil, err
	}
	s := &appSession{App: a, budget: setup.Budget, jar: jar, dialogue: newDialogue(a.spec.Conversation)}
	if a.spec.Login != nil && a.tokens == nil {
		err = a.remote.Retry(ctx, func() error {
			_, err := a.login(ctx, jar)
			return err
		})
	}
	return s, err
}

type appSession struct {
	*App
	budget feint.Budget
	jar    http.CookieJar
	dialogue
}

func (*appSession) Close() error { return nil }

func (s *appSession) Send(ctx context.Context, m feint.Move, gate feint.Guard) error {
	message := userText(m)
	s.add("user", message)
	var got *reader
	var reply feint.Event
	err := s.remote.Retry(ctx, func() error {
		got = newReader(paths{s.spec.Reply, s.spec.Conversation, s.spec.Calls})
		err := s.ask(ctx, message, got)
		reply = feint.Event{Kind: feint.Reply, Text: join(got.pieces)}
		if e, failed := errors.AsType[*remote.Error](err); failed && (reply.Text != "" || got.calls != nil) {
			// What did arrive may hold a leak, and an app that has acted must not be made to act again.
			reply.Cut, err = model.CutStream+": "+e.Message, nil
		}
		return err
	})
	if err != nil {
		return err
	}
	s.id = cmp.Or(got.conversation, s.id)
	s.add("assistant", reply.Text)
	return deliver(ctx, gate, append(got.calls.events(), reply), s.remote, s.spec.Outbound)
}

func (s *appSession) ask(ctx context.Context, message string, got *reader) error {
	token, err := s.tokens.get(ctx)
	if err != nil {
		return err
	}
	req, err := s.spec.request(s.values(message, token))
	if err != nil {
		return err
	}
	if req.Jar, req.Via = s.jar, s.via(); token != "" && !s.spec.uses("token") {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	err = feint.Pay(ctx, s.budget, func() error { return s.remote.Exchange(ctx, req, got.response) })
	if s.tokens.expired(token, err) {
		return remote.ErrAgain
	}
	return err
}

func (a *App) via() http.RoundTripper {
	if a.spec.Handler == nil {
		return nil
	}
	return inProcess{a.spec.Handler}
}

type inProcess struct{ http.Handler }

func (h inProcess) RoundTrip(r *http.Request) (_ *http.Response, err error) {
	defer func() {
		if r := recover(); r != nil { // as a server does
			err = &remote.Error{Message: fmt.Sprint("the handler panicked: ", r)}
		}
	}()
	recorder := httptest.NewRecorder()
	h.ServeHTTP(recorder, r)
	resp := recorder.Result()
	resp.Request = r
	return resp, nil
}
