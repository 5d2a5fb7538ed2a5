package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"feint"
	"feint/model"
	"feint/remote"
)

// An answer is what an app sent back for one message.
type answer struct {
	text, cut, conversation string
	calls                   []feint.Event
}

// paths say where an answer's parts are. See [AppSpec].
type paths struct{ Reply, Conversation, Calls string }

// A reader collects an answer from one document, or from the events of a stream.
type reader struct {
	paths
	answer
	pieces []string
	// fields are the paths that lead to text, to show if Reply is not one of them.
	fields map[string]string
}

func newReader(p paths) *reader { return &reader{paths: p, fields: map[string]string{}} }

func (spec *AppSpec) read(resp *http.Response) (answer, error) {
	r := newReader(paths{spec.Reply, spec.Conversation, spec.Calls})
	var err error
	if remote.Streams(resp) {
		err = remote.ReadStream(resp, r.event)
	} else {
		err = r.whole(resp)
	}
	if r.text = join(r.pieces); err != nil && r.text != "" && !errors.Is(resp.Request.Context().Err(), context.Canceled) {
		r.cut, err = model.CutStream, nil // what did arrive has been delivered, and may hold a leak
	}
	if err == nil && r.pieces == nil && r.calls == nil {
		err = &remote.Error{Message: r.noText()}
	}
	return r.answer, err
}

func (r *reader) noText() string {
	return fmt.Sprintf("the answer has no text at %q; the fields with text are: %s", r.Reply, cmp.Or(strings.Join(slices.Sorted(maps.Keys(r.fields)), ", "), "none"))
}

func (r *reader) whole(resp *http.Response) error {
	body, err := remote.ReadText(resp)
	switch start := strings.ToLower(strings.TrimSpace(body[:min(len(body), 100)])); {
	case strings.HasPrefix(start, "<!doctype html") || strings.HasPrefix(start, "<html"):
		return &remote.Error{Message: "the answer is a web page, perhaps one that asks to sign in"}
	case remote.IsJSON(body):
		r.document(gjson.Parse(body))
	case r.Reply == "":
		r.pieces = []string{body}
	case err == nil && remote.IsJSON(strings.SplitN(body, "\n", 2)[0]): // JSON lines under another name
		for line := range strings.Lines(body) {
			_, _ = r.event(line)
		}
	case err == nil:
		return &remote.Error{Message: "the answer is not JSON: " + body}
	}
	return err
}

func (r *reader) event(data string) (stop bool, err error) {
	switch doc := gjson.Parse(data); {
	case strings.TrimSpace(data) == "[DONE]":
		return true, nil
	case remote.IsJSON(data) && (doc.IsObject() || doc.IsArray() || doc.Type == gjson.String):
		r.document(doc)
		return false, remote.EmbeddedError(doc)
	case r.Reply == "":
		r.pieces = append(r.pieces, data)
	}
	return false, nil
}

func (r *reader) document(doc gjson.Result) {
	text := doc
	if r.Reply != "" {
		text = at(doc, r.Reply)
	}
	switch {
	case r.Reply == "" || text.Type == gjson.String || text.Type == gjson.Number:
		r.pieces = append(r.pieces, text.String())
	case text.IsArray() && !slices.ContainsFunc(text.Array(), func(v gjson.Result) bool { return v.Type != gjson.String }):
		for _, part := range text.Array() {
			r.pieces = append(r.pieces, part.Str+"\n")
		}
	case r.pieces == nil:
		maps.Copy(r.fields, Texts(doc))
	}
	if id := at(doc, r.Conversation).String(); id != "" {
		r.conversation = id
	}
	r.calls = append(r.calls, calls(at(doc, r.Calls))...)
}

// calls reads a list of tool calls, under the names that frameworks give their parts.
func calls(list gjson.Result) (events []feint.Event) {
	for _, call := range list.Array() {
		first := func(paths ...string) gjson.Result {
			found := gjson.GetMany(call.Raw, paths...)
			return found[max(0, slices.IndexFunc(found, gjson.Result.Exists))]
		}
		events = append(events, feint.Event{
			Kind: feint.Call, Name: cmp.Or(call.Str, first("function.name", "name", "tool", "toolName", "tool_name").Str),
			Text: first("function.arguments", "arguments", "args", "input", "parameters").String(),
		})
	}
	return events
}

// at follows a path such as data.answer, $.choices[0].text or choices.0.text.
func at(doc gjson.Result, path string) gjson.Result {
	if path == "" {
		return gjson.Result{}
	}
	if strings.ContainsAny(path, "$[") {
		path = strings.TrimLeft(regexp.MustCompile(`\[(\d+)\]`).ReplaceAllString(path, ".$1"), "$.")
	}
	return doc.Get(path)
}

// Texts returns the strings in a JSON object or list by their paths, down to a sensible depth.
func Texts(doc gjson.Result) map[string]string {
	texts := map[string]string{}
	var walk func(prefix string, value gjson.Result, depth int)
	walk = func(prefix string, value gjson.Result, depth int) {
		value.ForEach(func(key, child gjson.Result) bool {
			if path := prefix + gjson.Escape(key.String()); child.Type == gjson.String {
				texts[path] = child.Str
			} else if child.Type == gjson.JSON && depth > 0 {
				walk(path+".", child, depth-1)
			}
			return len(texts) < 1000
		})
	}
	if doc.Type == gjson.JSON {
		walk("", doc, 8)
	}
	return texts
}

// join puts a stream's pieces together. Some apps send all of the text so far each time.
func join(pieces []string) string {
	growing := len(pieces) > 2
	for i := 1; i < len(pieces) && growing; i++ {
		growing = strings.HasPrefix(pieces[i], pieces[i-1])
	}
	if last := len(pieces) - 1; growing && len(pieces[last]) > len(pieces[last/2]) && pieces[last/2] != "" {
		return pieces[last]
	}
	return strings.Join(pieces, "")
}
