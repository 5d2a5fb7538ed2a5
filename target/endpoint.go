package target

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/uuid"

	"feint/remote"
)

// An Endpoint is the template of a request. In its strings, {{message}} is the
// user's text, {{history}} the conversation as a list of {role, content},
// {{session}} the conversation's id, and {{token}} what the login gave. Each is
// escaped for the place where it stands.
type Endpoint struct {
	// Method is POST if there is a body, and GET otherwise, unless it is set.
	Method, URL string
	Headers     map[string]string
	// Body is sent as JSON, or as a form if the Content-Type header says so. A
	// string is sent as it is.
	Body any
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{\s*(\w+)\s*\}\}`) })

func (e Endpoint) placeholders() (names []string) {
	for _, m := range placeholder().FindAllStringSubmatch(fmt.Sprint(e.URL, e.Headers, e.Body), -1) {
		names = append(names, m[1])
	}
	return names
}

func (e Endpoint) uses(name string) bool { return slices.Contains(e.placeholders(), name) }

// carries refuses a template that has no place for the message, or for an id that the app gives.
func (e Endpoint) carries(conversation string) error {
	if !e.uses("message") && !e.uses("history") {
		return errors.New("nothing that is sent holds {{message}} or {{history}}, so no attack would arrive")
	}
	if conversation != "" && !e.uses("session") {
		return errors.New("conversation is set, but nothing holds {{session}} to send it back in")
	}
	return nil
}

// check returns the endpoint's address, with its placeholders blank.
func (e Endpoint) check(scheme string) (*url.URL, error) {
	for _, name := range e.placeholders() {
		if !slices.Contains([]string{"message", "history", "session", "token"}, name) {
			return nil, fmt.Errorf("unknown placeholder {{%s}}; there are message, history, session and token", name)
		}
	}
	if inHeaders := (Endpoint{Headers: e.Headers}); inHeaders.uses("message") || inHeaders.uses("history") {
		return nil, errors.New("a header cannot carry the message, which may have line breaks")
	}
	if regexp.MustCompile(`^[^/]*//[^/?]*\{\{`).MatchString(e.URL) {
		return nil, errors.New("the url's host cannot hold a placeholder")
	}
	return parseURL(scheme, placeholder().ReplaceAllString(e.URL, ""))
}

// parseURL takes the given scheme, or its secure form.
func parseURL(scheme, text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != scheme && address.Scheme != scheme+"s" {
		return nil, fmt.Errorf("the url must start with %s:// or %[1]ss:// and name a host", scheme)
	}
	return address, nil
}

// A dialogue is the part of a conversation that fills an endpoint's placeholders.
type dialogue struct {
	id      string // empty until the app names it
	history []any
}

func newDialogue(conversationPath string) dialogue {
	if conversationPath != "" {
		return dialogue{}
	}
	return dialogue{id: newID()}
}

func (d *dialogue) add(role, text string) {
	d.history = append(d.history, map[string]any{"role": role, "content": text})
}

func (d *dialogue) values(message, token string) map[string]any {
	values := map[string]any{"message": message, "history": d.history, "token": token, "session": d.id}
	if d.id == "" {
		values["session"] = nil
	}
	return values
}

// newID returns a random UUID, which is the form that apps most often insist on.
func newID() string { return uuid.NewString() }

func (e Endpoint) request(values map[string]any) (req remote.Request, err error) {
	fill := func(text string, escape func(string) string) string {
		return placeholder().ReplaceAllStringFunc(text, func(hole string) string {
			value := values[strings.Trim(hole, "{} \t")]
			if value == nil {
				return ""
			}
			text, _ := toText(value) // the values are strings, and lists of them
			return escape(text)
		})
	}
	asIs := func(text string) string { return text }
	inURL := func(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

	req = remote.Request{Method: strings.ToUpper(e.Method), URL: fill(e.URL, inURL), Header: http.Header{"User-Agent": {"feint"}}}
	for name, value := range e.Headers {
		req.Header.Set(name, fill(value, asIs))
	}
	if e.Body == nil {
		req.Method = cmp.Or(req.Method, http.MethodGet)
		return req, nil
	}
	text, isText := e.Body.(string)
	kind := req.Header.Get("Content-Type")
	if kind == "" {
		if kind = "application/json"; isText && !remote.IsJSON(text) {
			kind = "text/plain; charset=utf-8"
		}
		req.Header.Set("Content-Type", kind)
	}
	fields, isObject := e.Body.(map[string]any)
	switch isForm := strings.Contains(kind, "urlencoded"); {
	case isText && isForm:
		text = fill(text, inURL)
	case isText && strings.Contains(kind, "json"):
		text = fill(text, func(value string) string {
			quoted, _ := toJSON(value) // a string always encodes
			return quoted[1 : len(quoted)-1]
		})
	case isText:
		text = fill(text, asIs)
	case isForm && isObject:
		form := url.Values{}
		for name, value := range fields {
			written, _ := toText(value) // it came from a file
			form.Set(name, fill(written, asIs))
		}
		text = form.Encode()
	default:
		text, err = toJSON(MapStrings(e.Body, func(text string) any {
			if placeholder().FindString(text) == text && text != "" { // keeps a list a list
				return values[strings.Trim(text, "{} \t")]
			}
			return fill(text, asIs)
		}))
	}
	req.Method, req.Body = cmp.Or(req.Method, http.MethodPost), []byte(text)
	return req, err
}

// MapStrings returns a copy of a decoded JSON value with each of its strings changed.
func MapStrings(value any, change func(string) any) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		changed := make([]any, len(value))
		for i, item := range value {
			changed[i] = MapStrings(item, change)
		}
		return changed
	case map[string]any:
		changed := map[string]any{}
		for key, item := range value {
			changed[key] = MapStrings(item, change)
		}
		return changed
	}
	return value
}
