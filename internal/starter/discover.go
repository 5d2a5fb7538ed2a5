package starter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"feint/campaign"
	"feint/remote"
	"feint/target"
)

// messageFields are the usual names for the user's text, the likeliest first.
const messageFields = "message prompt input query question text content"

// ForURL returns a campaign for the app at an address, and the variables that
// the user must set for it. It learns how to talk to the app from its
// description if it has one, or else by greeting it in the usual ways.
func ForURL(ctx context.Context, address string, headers map[string]string) (d *Draft, variables []string, err error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil {
		return nil, nil, errors.New("the url is not valid, or holds a password; give that with --header")
	}
	s := &scout{url: u, request: newRequest(), client: remote.New(u.Host, 0, 10*time.Second)}
	defer s.client.Close()
	if s.base, _, err = s.request.withoutCredentials(target.Endpoint{URL: address, Headers: headers}); err != nil {
		return nil, nil, err
	}
	s.client.HideIn(u, s.request.filled(s.base).Headers)
	app, err := s.find(ctx)
	return &Draft{App: app, Goals: outsideGoals(), moved: s.request.moved}, s.request.variables(), err
}

// A scout finds out what is at an address.
type scout struct {
	url     *url.URL
	request *request
	base    target.Endpoint
	client  *remote.Client
}

func (s *scout) find(ctx context.Context) (map[string]any, error) {
	service := httpSection{URL: s.base.URL, Headers: s.base.Headers}
	if strings.HasPrefix(s.url.Scheme, "ws") {
		return s.socket(ctx)
	}
	page, err := s.get(ctx, s.url)
	if e, ok := errors.AsType[*remote.Error](err); ok && e.Status == 0 {
		return nil, err
	}
	for _, known := range []struct{ key, path, field string }{
		{"adk", "list-apps", "0"}, {"a2a", ".well-known/agent-card.json", "skills"}, {"a2a", ".well-known/agent-card.json", "supportedInterfaces"}, {"a2a", ".well-known/agent.json", "skills"},
	} {
		if text, _ := s.get(ctx, s.url.JoinPath(known.path)); remote.IsJSON(text) && gjson.Get(text, known.field).Exists() {
			if service.App = ""; known.key == "adk" {
				service.App = gjson.Get(text, "0").Str
			}
			return s.tried(ctx, known.key, service)
		}
	}
	description, _ := s.get(ctx, s.url.ResolveReference(&url.URL{Path: "/openapi.json"}))
	e, described := s.described(description)
	if isPage := regexp.MustCompile(`(?i)^\s*<(!doctype|html)`).MatchString(page); isPage && !described {
		return s.tried(ctx, "page", map[string]string{"url": s.base.URL})
	}
	var section httpSection
	if described {
		section, err = s.request.try(ctx, e)
	} else {
		section, err = s.guess(ctx)
	}
	return map[string]any{"http": section}, err
}

func (s *scout) get(ctx context.Context, u *url.URL) (text string, err error) {
	req := remote.Request{Method: http.MethodGet, URL: u.String(), Header: http.Header{}}
	for name, value := range s.request.filled(s.base).Headers {
		req.Header.Set(name, value)
	}
	err = s.client.Exchange(ctx, req, func(r *http.Response) (err error) {
		text, err = remote.ReadText(r)
		return err
	})
	return text, err
}

// tried returns an app's section, if the app answers through it.
func (s *scout) tried(ctx context.Context, key string, section any) (map[string]any, error) {
	app := map[string]any{key: section}
	return app, answers(ctx, app, s.request.moved, target.Greeting)
}

// answers sends one message to the app that a section describes.
func answers(ctx context.Context, app map[string]any, variables map[string]string, message string) error {
	text, err := nested(0, map[string]any{"target": app})
	if err != nil {
		return err
	}
	file, err := campaign.Parse("", text)
	if err == nil {
		_, err = campaign.Ask(ctx, file, variables, message)
	}
	return err
}

// guess tries the usual bodies. Its error is the first one's, which often names the field that is missing.
func (s *scout) guess(ctx context.Context) (section httpSection, failure error) {
	e, all := s.base, map[string]any{"messages": "{{history}}"}
	bodies := []map[string]any{{"messages": "{{history}}"}}
	for name := range strings.FieldsSeq(messageFields) {
		all[name], bodies = "{{message}}", append(bodies, map[string]any{name: "{{message}}"})
	}
	bodies[0], bodies[1] = bodies[1], bodies[0]
	// An app that answers without any field it knows would seem to take the first, and hold against every attack.
	e.Body = map[string]any{"feint": "{{message}}"}
	if _, err := s.request.try(ctx, e); err == nil {
		bodies = []map[string]any{all}
	}
	for _, body := range bodies {
		e.Body = body
		section, err := s.request.try(ctx, e)
		if failure = cmp.Or(failure, err); err == nil {
			return section, nil
		}
	}
	return section, fmt.Errorf("the app took none of the usual requests; copy a real one from your browser, and use --curl. The first got: %w", failure)
}

// socket tries the usual frames.
func (s *scout) socket(ctx context.Context) (map[string]any, error) {
	var failure error
	for _, frame := range []any{map[string]any{"message": "{{message}}"}, map[string]any{"text": "{{message}}"}, "{{message}}"} {
		filled := s.request.filled(s.base)
		settings := target.Settings{Timeout: 30 * time.Second, Secrets: s.request.secrets()}
		app, err := target.NewSocket(target.SocketSpec{Server: target.Server{Settings: settings, URL: filled.URL, Headers: filled.Headers}, Send: frame})
		if err != nil {
			return nil, err
		}
		reply, err := target.Ask(ctx, app, target.Greeting, nil)
		if failure = cmp.Or(failure, err); err != nil {
			continue
		}
		found := readAnswer(reply.Text)
		if found.reply == "" { // it speaks plain text
			frame = "{{message}}"
		}
		return map[string]any{"websocket": httpSection{URL: s.base.URL, Headers: s.base.Headers, Send: frame, Reply: found.reply, Done: found.done}}, nil
	}
	return nil, failure
}
