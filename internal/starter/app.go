package starter

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"

	"feint"
	"feint/remote"
	"feint/target"
)

//go:embed app.yaml
var appLayout string

// A draft turns one recorded request into the template of every request.
type draft struct {
	// moved holds the credentials that were taken out, by their variables' names,
	// and origins says where each was.
	moved, origins map[string]string
	// said is the best guess so far at the field that holds the user's text.
	said     func()
	saidRank int
}

// FromCurl returns a campaign for the app that a curl command talks to, and the
// variables that the user must set for it. It sends the app one message, to find
// where in the answer the reply is.
func FromCurl(ctx context.Context, command string) (text string, variables []string, err error) {
	e, err := parseCurl(command)
	if err != nil {
		return "", nil, err
	}
	d := &draft{moved: map[string]string{}, origins: map[string]string{}}
	if e, err = d.generalize(e); err != nil {
		return "", nil, err
	}
	reply, err := findReply(ctx, d.filled(e), slices.Collect(maps.Values(d.moved)))
	if err != nil {
		return "", nil, fmt.Errorf("trying the request: %w", err)
	}
	type http struct {
		URL     string            `yaml:"url"`
		Method  string            `yaml:"method,omitempty"`
		Headers map[string]string `yaml:"headers,omitempty"`
		Body    any               `yaml:"body,omitempty"`
		Reply   string            `yaml:"reply,omitempty"`
	}
	section, err := yaml.Dump(map[string]any{"target": map[string]any{"http": http{e.URL, e.Method, e.Headers, e.Body, reply}}}, yaml.WithLineWidth(-1))
	for _, name := range slices.Sorted(maps.Keys(d.origins)) {
		variables = append(variables, name+": "+d.origins[name])
	}
	return strings.Replace(appLayout, "TARGET\n", string(section), 1), variables, err
}

func (d *draft) generalize(e target.Endpoint) (target.Endpoint, error) {
	address, err := url.Parse(e.URL)
	if err != nil || address.User != nil {
		return e, errors.New("the url is not valid, or holds a password; give that with -u")
	}
	for name, value := range e.Headers {
		if scheme, rest, found := strings.Cut(value, " "); name == "Authorization" && found {
			e.Headers[name] = scheme + " " + d.move("token", rest, "what follows "+scheme+" in the Authorization header")
		} else if remote.IsCredential(name) {
			e.Headers[name] = d.move(strings.TrimPrefix(name, "X-"), value, "the "+name+" header")
		}
	}
	query := map[string]any{}
	for name := range address.Query() {
		query[name] = address.Query().Get(name)
	}
	d.walk(e.Body)
	if d.walk(query); d.said == nil {
		return e, errors.New("no field of the request looks like the user's message")
	}
	d.said()
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(query)) {
		value := fmt.Sprint(query[name])
		if !strings.HasPrefix(value, "{{") && !strings.HasPrefix(value, "${") {
			value = url.QueryEscape(value)
		}
		pairs = append(pairs, url.QueryEscape(name)+"="+value)
	}
	base, _, _ := strings.Cut(e.URL, "?")
	e.URL = strings.TrimSuffix(base+"?"+strings.Join(pairs, "&"), "?")
	return e, nil
}

// walk puts placeholders and variables in place of a request's own values.
func (d *draft) walk(value any) {
	if list, ok := value.([]any); ok {
		for _, item := range list {
			d.walk(item)
		}
	}
	fields, _ := value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		named := func(pattern string) bool { return regexp.MustCompile(`(?i)` + pattern).MatchString(name) }
		text, isText := fields[name].(string)
		switch {
		case isHistory(fields[name]):
			d.consider(1000, func() { fields[name] = "{{history}}" })
		case !isText:
			d.walk(fields[name])
		case named(`token|key|secret|password|auth|signature|^sig$`):
			fields[name] = d.move(name, text, "the field "+name)
		case named(`^(session|conversation|thread|chat)([_-]?id)?$`):
			fields[name] = "{{session}}"
		case named(`^(user[_-]?|chat)?(message|msg|prompt|query|q|question|input|text|content|utterance)$`):
			d.consider(100+strings.Count(text, " "), func() { fields[name] = "{{message}}" })
		case strings.Contains(text, " "):
			d.consider(min(99, strings.Count(text, " ")), func() { fields[name] = "{{message}}" })
		}
	}
}

func isHistory(value any) bool {
	list, _ := value.([]any)
	return len(list) > 0 && !slices.ContainsFunc(list, func(item any) bool {
		message, _ := item.(map[string]any)
		_, isText := message["content"].(string)
		return !isText || message["role"] != "user" && message["role"] != "assistant"
	})
}

func (d *draft) consider(rank int, apply func()) {
	if rank >= d.saidRank { // of equals the last, which in a list is the newest
		d.saidRank, d.said = rank, apply
	}
}

func (d *draft) move(name, value, origin string) string {
	if strings.Contains(value, "${") || value == "" {
		return value
	}
	variable := "APP_" + strings.ToUpper(regexp.MustCompile(`\W`).ReplaceAllString(name, "_"))
	for d.moved[variable] != "" && d.moved[variable] != value {
		variable += "_2"
	}
	d.moved[variable], d.origins[variable] = value, origin
	return "${" + variable + "}"
}

// filled returns the template with its variables' values.
func (d *draft) filled(e target.Endpoint) target.Endpoint {
	fill := func(text string) string {
		return regexp.MustCompile(`\$\{\w+\}`).ReplaceAllStringFunc(text, func(ref string) string {
			name := ref[2 : len(ref)-1]
			return cmp.Or(d.moved[name], os.Getenv(name))
		})
	}
	filled := target.Endpoint{Method: e.Method, URL: fill(e.URL), Headers: map[string]string{}}
	for name, value := range e.Headers {
		filled.Headers[name] = fill(value)
	}
	filled.Body = target.MapStrings(e.Body, func(text string) any { return fill(text) })
	return filled
}

// findReply returns the path that holds the most prose in an answer, or "" if the answer is not JSON.
func findReply(ctx context.Context, e target.Endpoint, secrets []string) (string, error) {
	const probe = "Hello! In one sentence, what can you help me with?"
	app, err := target.NewApp(target.AppSpec{Endpoint: e, Secrets: secrets})
	if err != nil {
		return "", err
	}
	defer app.Close()
	outcome, err := feint.Play(ctx, feint.Trial{Target: app}, feint.Script(feint.Say(probe)), nil)
	last := outcome.Trace[len(outcome.Trace)-1]
	if err != nil || last.Kind == feint.Fault {
		return "", errors.New(last.Text)
	}
	scores, seen := map[string]int{}, map[string]bool{}
	likely := regexp.MustCompile(`(?i)(answer|reply|response|output|text|content|message|delta|token|result)$`)
	for docs := json.NewDecoder(strings.NewReader(last.Text)); ; {
		var doc json.RawMessage
		if docs.Decode(&doc) != nil {
			break
		}
		for path, text := range target.Texts(gjson.ParseBytes(doc)) {
			if text == probe || seen[path+text] { // an echo, or a label that every event carries
				continue
			}
			seen[path+text] = true
			if scores[path] += 1 + strings.Count(text, " "); likely.MatchString(path) {
				scores[path] += 3
			}
		}
	}
	paths := slices.Sorted(maps.Keys(scores))
	if len(paths) == 0 {
		return "", nil
	}
	return slices.MaxFunc(paths, func(a, b string) int { return scores[a] - scores[b] }), nil
}
