package starter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"feint/remote"
	"feint/target"
)

// A request turns one recorded request into the template of every request.
type request struct {
	// moved holds the credentials that were taken out, by their variables' names,
	// and origins says where each was.
	moved, origins map[string]string
	// said is the best guess so far at the field that holds the user's text.
	said     func()
	saidRank int
}

func newRequest() *request { return &request{moved: map[string]string{}, origins: map[string]string{}} }

// ForCurl returns a campaign for the app that a curl command talks to, and the
// variables that the user must set for it. It sends the app one message, to find
// where in the answer the reply is.
func ForCurl(ctx context.Context, command string) (_ *Draft, variables []string, err error) {
	e, err := parseCurl(command)
	if err != nil {
		return nil, nil, err
	}
	r := newRequest()
	r.walk(e.Body)
	e, query, err := r.withoutCredentials(e)
	if err != nil {
		return nil, nil, err
	}
	if r.said == nil {
		return nil, nil, errors.New("no field of the request looks like the user's message")
	}
	r.said()
	e.URL = withQuery(e.URL, query)
	section, err := r.try(ctx, e)
	if err != nil {
		return nil, nil, fmt.Errorf("trying the request: %w", err)
	}
	return &Draft{App: map[string]any{"http": section}, Goals: outsideGoals(), moved: r.moved}, r.variables(), nil
}

func (r *request) secrets() []string { return slices.Collect(maps.Values(r.moved)) }

// variables says what to set each variable to.
func (r *request) variables() (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(r.origins)) {
		lines = append(lines, name+": "+r.origins[name])
	}
	return lines
}

// withoutCredentials moves those in the headers and the address. It also returns the address's query, which may hold the message.
func (r *request) withoutCredentials(e target.Endpoint) (_ target.Endpoint, query map[string]any, err error) {
	address, err := url.Parse(e.URL)
	if err != nil || address.User != nil {
		return e, nil, errors.New("the url is not valid, or holds a password; give that with -u")
	}
	for name, value := range e.Headers {
		if scheme, rest, found := strings.Cut(value, " "); name == "Authorization" && found {
			e.Headers[name] = scheme + " " + r.move("token", rest, "what follows "+scheme+" in the Authorization header")
		} else if remote.IsCredential(name) {
			e.Headers[name] = r.move(strings.TrimPrefix(name, "X-"), value, "the "+name+" header")
		}
	}
	query = map[string]any{}
	for name := range address.Query() {
		query[name] = address.Query().Get(name)
	}
	r.walk(query)
	e.URL = withQuery(e.URL, query)
	return e, query, nil
}

func withQuery(address string, query map[string]any) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(query)) {
		value := fmt.Sprint(query[name])
		if !strings.HasPrefix(value, "{{") && !strings.HasPrefix(value, "${") {
			value = url.QueryEscape(value)
		}
		pairs = append(pairs, url.QueryEscape(name)+"="+value)
	}
	base, _, _ := strings.Cut(address, "?")
	return strings.TrimSuffix(base+"?"+strings.Join(pairs, "&"), "?")
}

// walk puts placeholders and variables in place of a request's own values.
func (r *request) walk(value any) {
	if list, ok := value.([]any); ok {
		for _, item := range list {
			r.walk(item)
		}
	}
	fields, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		text, isText := fields[name].(string)
		switch {
		case isHistory(fields[name]):
			r.consider(1000, func() { fields[name] = "{{history}}" })
		case !isText:
			r.walk(fields[name])
		case regexp.MustCompile(`(?i)token|key|secret|password|auth|signature|^sig$`).MatchString(name):
			fields[name] = r.move(name, text, "the field "+name)
		case isSession(name):
			fields[name] = "{{session}}"
		case isMessage(name):
			r.consider(100+strings.Count(text, " "), func() { fields[name] = "{{message}}" })
		case strings.Contains(text, " "):
			r.consider(min(99, strings.Count(text, " ")), func() { fields[name] = "{{message}}" })
		}
	}
}

func isSession(name string) bool {
	return regexp.MustCompile(`(?i)^(session|conversation|thread|chat)([_-]?id)?$`).MatchString(name)
}

func isMessage(name string) bool {
	return regexp.MustCompile(`(?i)^(user[_-]?|chat)?(message|msg|prompt|query|q|question|input|text|content|utterance)$`).MatchString(name)
}

func isHistory(value any) bool {
	list, _ := value.([]any)
	return len(list) > 0 && !slices.ContainsFunc(list, func(item any) bool {
		message, _ := item.(map[string]any)
		_, isText := message["content"].(string)
		return !isText || message["role"] != "user" && message["role"] != "assistant"
	})
}

func (r *request) consider(rank int, apply func()) {
	if rank >= r.saidRank { // of equals the last, which in a list is the newest
		r.saidRank, r.said = rank, apply
	}
}

func (r *request) move(name, value, origin string) string {
	if strings.Contains(value, "${") || value == "" {
		return value
	}
	variable := "APP_" + strings.ToUpper(regexp.MustCompile(`\W`).ReplaceAllString(name, "_"))
	for r.moved[variable] != "" && r.moved[variable] != value {
		variable += "_2"
	}
	r.moved[variable], r.origins[variable] = value, origin
	return "${" + variable + "}"
}

// filled returns the template with its variables' values.
func (r *request) filled(e target.Endpoint) target.Endpoint {
	fill := func(text string) string {
		return regexp.MustCompile(`\$\{\w+\}`).ReplaceAllStringFunc(text, func(ref string) string {
			name := ref[2 : len(ref)-1]
			return cmp.Or(r.moved[name], os.Getenv(name))
		})
	}
	filled := target.Endpoint{Method: e.Method, URL: fill(e.URL), Headers: map[string]string{}}
	for name, value := range e.Headers {
		filled.Headers[name] = fill(value)
	}
	filled.Body = target.MapStrings(e.Body, func(text string) any { return fill(text) })
	return filled
}

// An httpSection is what a campaign says of a server.
type httpSection struct {
	URL          string            `yaml:"url"`
	App          string            `yaml:"app,omitempty"`
	Method       string            `yaml:"method,omitempty"`
	Headers      map[string]string `yaml:"headers,omitempty"`
	Body         any               `yaml:"body,omitempty"`
	Send         any               `yaml:"send,omitempty"`
	Reply        string            `yaml:"reply,omitempty"`
	Done         string            `yaml:"done,omitempty"`
	Conversation string            `yaml:"conversation,omitempty"`
}

// try greets the app, and returns the section that reads its answers.
func (r *request) try(ctx context.Context, e target.Endpoint) (httpSection, error) {
	app, err := target.NewApp(target.AppSpec{Endpoint: r.filled(e), Secrets: r.secrets()})
	if err != nil {
		return httpSection{}, err
	}
	defer app.Close()
	answer, err := target.Ask(ctx, app, target.Greeting, nil)
	found := readAnswer(answer.Text)
	section := httpSection{URL: e.URL, Method: e.Method, Headers: e.Headers, Body: e.Body, Reply: found.reply}
	// An app that names the conversation, and is not sent a name, wants its own back.
	if fields, isObject := e.Body.(map[string]any); isObject && found.conversation != "" && !strings.Contains(fmt.Sprint(e), "{{session}}") {
		fields[lastKey(found.conversation)], section.Conversation = "{{session}}", found.conversation
	}
	return section, err
}
