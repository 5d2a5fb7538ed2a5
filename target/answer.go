package target

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"feint/remote"
)

// paths say where an answer's parts are. See [AppSpec].
type paths struct{ Reply, Conversation, Calls string }

// A reader collects an app's answer from one document, or from the events of a stream.
type reader struct {
	paths
	pieces       []string
	conversation string
	calls        reportedCalls
	// fields are the paths that lead to text, to show if Reply is not one of them.
	fields map[string]string
}

func newReader(p paths) *reader { return &reader{paths: p, fields: map[string]string{}} }

func (r *reader) response(resp *http.Response) (err error) {
	if remote.Streams(resp) {
		err = remote.ReadStream(resp, r.event)
	} else {
		err = r.whole(resp)
	}
	if err == nil && r.pieces == nil && r.calls == nil {
		err = &remote.Error{Message: r.noText()}
	}
	return err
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
		return cmp.Or(err, r.document(gjson.Parse(body)))
	case r.Reply == "":
		r.pieces = []string{body}
	case err == nil && remote.IsJSON(strings.SplitN(body, "\n", 2)[0]): // JSON lines under another name
		for line := range strings.Lines(body) {
			if stop, err := r.event(line); stop || err != nil {
				return err
			}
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
		return false, r.document(doc)
	case r.Reply == "":
		r.pieces = append(r.pieces, data)
	case doc.IsObject(): // to pass over it would lose its text
		return true, &remote.Error{Message: "a piece of the answer is not JSON: " + data}
	}
	return false, nil
}

// document takes in all that doc holds, even beside an error.
func (r *reader) document(doc gjson.Result) error {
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
	case r.pieces == nil && len(r.fields) < maxTexts:
		maps.Copy(r.fields, Texts(doc))
	}
	if id := at(doc, r.Conversation).String(); id != "" {
		r.conversation = id
	}
	if err := r.calls.add(at(doc, r.Calls)); err != nil {
		return &remote.Error{Message: err.Error()}
	}
	return remote.EmbeddedError(doc)
}

var subscript = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[(\d+)\]`) })

// at follows a path such as data.answer, $.choices[0].text or choices.0.text.
func at(doc gjson.Result, path string) gjson.Result {
	if path == "" {
		return gjson.Result{}
	}
	if strings.ContainsAny(path, "$[") {
		path = strings.TrimLeft(subscript().ReplaceAllString(path, ".$1"), "$.")
	}
	return doc.Get(path)
}

const maxTexts = 1000

// Texts returns the first strings in a JSON object or list by their paths, down to a sensible depth.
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
			return len(texts) < maxTexts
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
