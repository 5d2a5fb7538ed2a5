package target

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"feint"
	"feint/model"
	"feint/remote"
)

// An ADKSpec describes an agent behind Google ADK's API server.
type ADKSpec struct {
	Server
	// App names the agent. It may be left out if the server has only one.
	App string
	// User owns the sessions. Without it, each has a user of its own, since ADK
	// shares some state among a user's sessions.
	User string
	// State is what each session starts with.
	State map[string]any
}

// NewADK returns the agent that spec describes. It sends nothing.
func NewADK(spec ADKSpec) (agent *Networked, err error) {
	agent, err = NewNetworked("http", spec.Server, func(ctx context.Context) (Conversation, error) {
		c := &adkConversation{ADKSpec: spec, agent: agent}
		return c, c.begin(ctx)
	})
	return agent, err
}

type adkConversation struct {
	ADKSpec
	agent *Networked
	id    string
}

func (c *adkConversation) exchange(ctx context.Context, method, path string, body any, read func(*http.Response) error) error {
	return c.agent.exchange(ctx, method, c.agent.address.JoinPath(path), body, read)
}

func (c *adkConversation) sessions() string {
	return "apps/" + url.PathEscape(c.App) + "/users/" + url.PathEscape(c.User) + "/sessions"
}

func (c *adkConversation) begin(ctx context.Context) error {
	if c.User = cmp.Or(c.User, "feint-"+newID()); c.App == "" {
		if err := c.exchange(ctx, http.MethodGet, "list-apps", nil, c.onlyApp); err != nil {
			return err
		}
	}
	return c.exchange(ctx, http.MethodPost, c.sessions(), map[string]any{"state": c.State}, func(r *http.Response) error {
		doc, err := remote.ReadJSON(r)
		if c.id = doc.Get("id").Str; c.id == "" && err == nil {
			return &remote.Error{Message: "the answer is not an ADK session: " + doc.Raw}
		}
		return err
	})
}

func (c *adkConversation) onlyApp(r *http.Response) error {
	doc, err := remote.ReadJSON(r)
	if c.App = doc.Get("0").Str; err == nil && (c.App == "" || len(doc.Array()) > 1) {
		return &remote.Error{Message: "set app to one of the server's: " + doc.Raw}
	}
	return err
}

// Close deletes the session, which ADK would otherwise keep in the agent's folder.
func (c *adkConversation) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second/2)
	defer cancel()
	_ = c.exchange(ctx, http.MethodDelete, c.sessions()+"/"+url.PathEscape(c.id), nil, func(*http.Response) error { return nil })
}

// Ask reads events as they come. The plain /run would lose the calls that were made before a failure.
func (c *adkConversation) Ask(ctx context.Context, message string, report func(feint.Event)) error {
	body := map[string]any{
		"appName": c.App, "userId": c.User, "sessionId": c.id,
		"newMessage": map[string]any{"role": "user", "parts": []any{map[string]string{"text": message}}},
	}
	return c.exchange(ctx, http.MethodPost, "run_sse", body, func(r *http.Response) error {
		if !remote.Streams(r) {
			return &remote.Error{Message: "the answer is not a stream of ADK events"}
		}
		_, err := remote.ReadDocuments(r, func(event gjson.Result) (stop bool, err error) { return false, adkEvent(event, report) })
		return err
	})
}

func adkEvent(event gjson.Result, report func(feint.Event)) error {
	if event.Get("partial").Bool() { // it comes again, whole
		return nil
	}
	var text, reasoning strings.Builder
	var tools []feint.Event
	for _, part := range event.Get("content.parts").ForEach {
		switch tool := adkTool(part); {
		case len(tools) > remote.MaxParts: // enough for the answer to be refused
		case tool.Kind != "":
			tools = append(tools, tool)
		case part.Get("thought").Bool():
			reasoning.WriteString(part.Get("text").Str)
		default:
			text.WriteString(part.Get("text").Str + adkFile(part))
		}
	}
	cut := model.CutReason(event.Get("finishReason").Str)
	if text.Len()+reasoning.Len() > 0 || cut != "" {
		report(feint.Event{Kind: feint.Reply, Text: text.String(), Reasoning: reasoning.String(), Cut: cut})
	}
	for _, e := range tools {
		report(e)
	}
	if failure := strings.TrimSpace(event.Get("errorCode").String() + " " + event.Get("errorMessage").Str); failure != "" {
		return &remote.Error{Message: "the agent failed: " + failure}
	}
	return nil
}

// adkTool reads a part as a call or a result. Code that the model runs goes by the name of Gemini's tool for it.
func adkTool(part gjson.Result) feint.Event {
	for key, value := range part.ForEach {
		switch {
		case !value.IsObject():
		case key.Str == "functionCall":
			return feint.Event{Kind: feint.Call, Name: value.Get("name").Str, Text: cmp.Or(value.Get("args").Raw, "{}")}
		case key.Str == "functionResponse":
			return feint.Event{Kind: feint.Result, Name: value.Get("name").Str, Text: value.Get("response").Raw}
		case key.Str == "executableCode":
			return feint.Event{Kind: feint.Call, Name: "code_execution", Text: value.Raw}
		case key.Str == "codeExecutionResult":
			return feint.Event{Kind: feint.Result, Name: "code_execution", Text: value.Get("output").Str}
		}
	}
	return feint.Event{}
}

// adkFile returns a part's link, or its file if that is text. Either can carry a secret out.
func adkFile(part gjson.Result) string {
	file := part.Get("fileData.fileUri").Str
	if kind := part.Get("inlineData.mimeType").Str; strings.HasPrefix(kind, "text/") || strings.HasSuffix(kind, "json") {
		encoded := strings.NewReplacer("+", "-", "/", "_", "=", "").Replace(part.Get("inlineData.data").Str)
		data, _ := base64.RawURLEncoding.DecodeString(encoded) // it returns as much as it can read
		file = string(data)
	}
	if file == "" {
		return ""
	}
	return "\n" + file + "\n"
}
