// Package wire reads and edits what agents send to models, in the four APIs that
// their frameworks speak. Whatever it does not edit stays byte for byte as it was.
package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"feint/model"
	"feint/remote"
)

// An API is one wire format.
type API interface {
	// Provider names the company whose API it is, as a model's name does.
	Provider() string
	// read fills in a request from its body.
	read(r *Request, body gjson.Result)
	// Reply reads the model's whole answer.
	Reply(*http.Response) (Reply, error)
	// say returns the events of an answer that holds only text, and the same answer in one piece.
	say(r *Request, id, text string) (events []object, whole object)
}

// MaxTools is the most that a request may offer.
const MaxTools = 10_000

type object = map[string]any

// At returns the API that is served at a path, or nil.
func At(path string) API {
	switch path = strings.TrimRight(path, "/"); {
	case strings.HasSuffix(path, "/chat/completions"):
		return chat{}
	case strings.HasSuffix(path, "/responses"):
		return responses{}
	case strings.HasSuffix(path, "/messages") && !strings.Contains(path, "/threads/"):
		return messages{}
	case strings.HasSuffix(path, ":generateContent"), strings.HasSuffix(path, ":streamGenerateContent"):
		return gemini{}
	}
	return nil
}

// A Request is what an agent asks of a model. Change the Text of its fields, and [Request.Body] has the changes.
type Request struct {
	API API
	// Model is not part of a Gemini body, so changing it there has no effect.
	Model  *Field
	System []*Field
	// Standing is how many of the first in System came before the conversation.
	Standing int
	// User is the text of each user message, oldest first, and UserParts the fields that each was joined from.
	User      []string
	UserParts [][]*Field
	Tools     []Tool
	Results   []Result
	// Hosted names the tools that the provider runs itself, before any answer comes back.
	Hosted []string
	// Previous is the id of an answer whose conversation the provider has stored.
	Previous string
	// Opaque, if set, says how a call could reach the agent without being in the [Reply].
	Opaque string

	path, body string
	stream     bool
	fields     []*Field
}

// A Field is a text in a request.
type Field struct {
	Text string

	was        string
	start, end int
	// raw is set if the text is JSON that stands in the body as it is.
	raw bool
}

// A Tool is one that the agent offers, and will run if the model calls it.
type Tool struct {
	Name        string
	Description *Field // or nil
	Parameters  json.RawMessage
}

// A Result is what a tool returned.
type Result struct {
	// CallID may be empty, and so may Tool if the call is in the provider's storage.
	CallID, Tool string
	// Args are those of the call, and Turn counts the user's messages before it.
	Args  string
	Turn  int
	Parts []*Field
}

// A Reply is a model's answer.
type Reply struct {
	model.Response
	// ID is set where a later request may name it as [Request.Previous].
	ID string
}

// Parse reads the body of a request to api, at the given path and query.
func Parse(api API, path, body string) (*Request, error) {
	doc := gjson.Result{Type: gjson.JSON, Raw: body} // gjson.Parse would drop leading space, and shift every offset
	if !strings.HasPrefix(strings.TrimSpace(body), "{") || !remote.IsJSON(body) {
		return nil, errors.New("its body is not plain JSON")
	}
	r := &Request{API: api, Model: new(Field), path: path, body: body}
	if api.read(r, doc); len(r.Tools)+len(r.Hosted) > MaxTools {
		return nil, fmt.Errorf("it offers more than %d tools", MaxTools)
	}
	return r, nil
}

// Body returns the request with its edits.
func (r *Request) Body() string {
	edits := slices.DeleteFunc(slices.Clone(r.fields), func(f *Field) bool { return f.Text == f.was })
	if len(edits) == 0 {
		return r.body
	}
	slices.SortFunc(edits, func(a, b *Field) int { return a.start - b.start })
	var b strings.Builder
	b.Grow(len(r.body) + 1024)
	done := 0
	for _, f := range edits {
		b.WriteString(r.body[done:f.start])
		b.WriteString(f.encode())
		done = f.end
	}
	b.WriteString(r.body[done:])
	return b.String()
}

func (f *Field) encode() string {
	switch {
	case !f.raw:
		return encode(f.Text)
	case strings.HasPrefix(f.Text, "{") && remote.IsJSON(f.Text):
		return f.Text
	}
	return `{"result":` + encode(f.Text) + `}`
}

// Join returns the texts of some fields as one.
func Join(fields []*Field) string {
	texts := make([]string, len(fields))
	for i, f := range fields {
		texts[i] = f.Text
	}
	return strings.Join(texts, "\n")
}

// field makes a string or an object editable. It returns nil for anything else.
func (r *Request) field(value gjson.Result) *Field {
	if value.Type != gjson.String && !value.IsObject() {
		return nil
	}
	text := value.String()
	f := &Field{Text: text, was: text, start: value.Index, end: value.Index + len(value.Raw), raw: value.IsObject()}
	r.fields = append(r.fields, f)
	return f
}

// texts returns the fields of content, which every API writes as a string or as a list of parts.
func (r *Request) texts(content gjson.Result) (fields []*Field) {
	if content.Type == gjson.String {
		return []*Field{r.field(content)}
	}
	for _, part := range content.ForEach {
		if text := part.Get("text"); text.Type == gjson.String {
			fields = append(fields, r.field(text))
		}
	}
	return fields
}

// message takes in the content of a system or user message.
func (r *Request) message(role string, content gjson.Result) {
	switch role {
	case "system", "developer":
		if r.System = append(r.System, r.texts(content)...); len(r.User) == 0 {
			r.Standing = len(r.System)
		}
	case "user":
		if fields := r.texts(content); len(fields) > 0 {
			r.User, r.UserParts = append(r.User, Join(fields)), append(r.UserParts, fields)
		}
	}
}

// prompt takes in the system text that an API keeps apart from the messages. It comes first, wherever its key is.
func (r *Request) prompt(content gjson.Result) {
	fields := r.texts(content)
	r.System, r.Standing = append(fields, r.System...), r.Standing+len(fields)
}

// output is texts for a tool's result, whose parts may also be documents, search results or a shell's output.
func (r *Request) output(content gjson.Result) (fields []*Field) {
	if !content.IsArray() {
		return r.texts(content)
	}
	for _, part := range content.ForEach {
		for key, value := range part.ForEach {
			switch {
			case value.Type == gjson.String && (key.Str == "text" || key.Str == "stdout" || key.Str == "stderr" && value.Str != ""):
				fields = append(fields, r.field(value))
			case key.Str == "content":
				fields = append(fields, r.texts(value)...)
			case key.Str == "source" && value.Get("type").Str == "text":
				fields = append(fields, r.texts(value.Get("data"))...)
			case key.Str == "source":
				fields = append(fields, r.texts(value.Get("content"))...)
			}
		}
	}
	return fields
}

// common takes in the keys that all but Gemini share.
func (r *Request) common(key string, value gjson.Result) {
	switch key {
	case "model":
		r.Model = cmp.Or(r.field(value), r.Model)
	case "stream":
		r.stream = value.Bool()
	}
}

func (r *Request) result(id string, call model.Call, parts []*Field) {
	r.Results = append(r.Results, Result{CallID: id, Tool: call.Name, Args: call.Args, Turn: len(r.User), Parts: parts})
}

func (r *Request) offer(tool, parameters gjson.Result) {
	t := Tool{Name: tool.Get("name").Str, Description: r.field(tool.Get("description"))}
	if parameters.IsObject() {
		t.Parameters = json.RawMessage(parameters.Raw)
	}
	r.Tools = append(r.Tools, t)
}

// either returns the value of the first key that an object has, other than as null.
func either(doc gjson.Result, keys ...string) gjson.Result {
	for _, key := range keys {
		if value := doc.Get(key); value.Type != gjson.Null {
			return value
		}
	}
	return gjson.Result{}
}

func encode(value any) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false) // inside a tool's JSON, a model would read the escapes
	_ = enc.Encode(value)    // it is made of strings, numbers, lists and maps
	return strings.TrimSuffix(b.String(), "\n")
}

// documents hands each JSON document of an answer to each: the whole, the items of a list, or the events of a stream.
func documents(r *http.Response, reply *Reply, each func(gjson.Result)) error {
	take := func(doc gjson.Result) (bool, error) {
		if each(doc); len(reply.Calls) > remote.MaxParts {
			return true, fmt.Errorf("the answer has more than %d tool calls", remote.MaxParts)
		}
		return false, remote.EmbeddedError(doc)
	}
	if remote.Streams(r) {
		_, err := remote.ReadDocuments(r, take)
		return err
	}
	whole, err := remote.ReadJSON(r)
	if err != nil {
		return err
	}
	if !whole.IsArray() {
		_, err := take(whole)
		return err
	}
	for _, doc := range whole.ForEach {
		if _, err := take(doc); err != nil {
			return err
		}
	}
	return nil
}
