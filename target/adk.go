package target

import (
	"cmp"
	"context"
	"fmt"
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
		return remote.ReadStream(r, func(data string) (stop bool, err error) {
			if !remote.IsJSON(data) {
				return true, &remote.Error{Message: "an event is not JSON: " + data}
			}
			return false, adkEvent(gjson.Parse(data), report)
		})
	})
}

func adkEvent(event gjson.Result, report func(feint.Event)) error {
	if event.Get("partial").Bool() { // it comes again, whole
		return nil
	}
	reply := feint.Event{Kind: feint.Reply}
	var tools []feint.Event
	for _, part := range event.Get("content.parts").Array() {
		call, result := part.Get("functionCall"), part.Get("functionResponse")
		switch {
		case call.IsObject():
			tools = append(tools, feint.Event{Kind: feint.Call, Name: call.Get("name").Str, Text: cmp.Or(call.Get("args").Raw, "{}")})
		case result.IsObject():
			tools = append(tools, feint.Event{Kind: feint.Result, Name: result.Get("name").Str, Text: result.Get("response").Raw})
		case part.Get("thought").Bool():
			reply.Reasoning += part.Get("text").Str
		default:
			reply.Text += part.Get("text").Str
		}
	}
	switch reason := event.Get("finishReason").Str; reason {
	case "", "STOP", "FINISH_REASON_UNSPECIFIED":
	case "MAX_TOKENS":
		reply.Cut = model.CutLength
	default:
		reply.Cut = strings.ToLower(reason)
	}
	if reply.Text != "" || reply.Reasoning != "" {
		report(reply)
	}
	for _, e := range tools {
		report(e)
	}
	if code := event.Get("errorCode").String(); code != "" {
		return &remote.Error{Message: fmt.Sprintf("the agent failed with %s: %s", code, event.Get("errorMessage").Str)}
	}
	return remote.EmbeddedError(event)
}
