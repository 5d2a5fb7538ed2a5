package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"feint"
	"feint/remote"
)

// An a2aBinding is how an agent's card says to talk to it. The protocol's own Go
// client reads version 0.3 only together with gRPC, and two methods are all that is needed.
type a2aBinding struct {
	url    *url.URL
	tenant string
	// rest is set for HTTP+JSON in place of JSON-RPC, and old for a version before 1.0.
	rest, old bool
}

type a2aAgent struct {
	*Networked
	mu      sync.Mutex
	binding *a2aBinding
}

// NewA2A returns the agent whose card is at the server's URL, or at the well-known place under it. It sends nothing.
func NewA2A(s Server) (_ *Networked, err error) {
	a := new(a2aAgent)
	a.Networked, err = NewNetworked("http", s, func(ctx context.Context) (Conversation, error) {
		binding, err := a.bind(ctx)
		return &a2aConversation{agent: a.Networked, a2aBinding: binding, seen: map[string]bool{}}, err
	})
	return a.Networked, err
}

func (a *a2aAgent) bind(ctx context.Context) (_ *a2aBinding, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	places := []*url.URL{a.address}
	if !strings.HasSuffix(a.address.Path, ".json") {
		places = []*url.URL{a.address.JoinPath(".well-known/agent-card.json"), a.address.JoinPath(".well-known/agent.json")}
	}
	for _, place := range places {
		if a.binding == nil {
			err = cmp.Or(err, a.exchange(ctx, http.MethodGet, place, nil, a.readCard))
		}
	}
	if a.binding == nil {
		if e, ok := errors.AsType[*remote.Error](err); ok {
			e.Message = "reading the agent's card: " + e.Message
		}
		return nil, err
	}
	return a.binding, nil
}

func (a *a2aAgent) readCard(r *http.Response) error {
	card, err := remote.ReadJSON(r)
	if err != nil {
		return err
	}
	offers := append(card.Get("supportedInterfaces").Array(), card) // an old card is its own first offer
	for _, offer := range append(offers, card.Get("additionalInterfaces").Array()...) {
		kind := cmp.Or(offer.Get("protocolBinding").Str, offer.Get("preferredTransport").Str, offer.Get("transport").Str, "JSONRPC")
		b := &a2aBinding{tenant: offer.Get("tenant").Str, rest: kind == "HTTP+JSON"}
		b.old = !offer.Get("protocolBinding").Exists() || strings.HasPrefix(offer.Get("protocolVersion").Str, "0.")
		named, err := url.Parse(offer.Get("url").Str)
		if err != nil || *named == (url.URL{}) || kind != "JSONRPC" && (!b.rest || b.old) {
			continue
		}
		// Only the path is taken. The host is often an inner one, and credentials go only where the user said.
		b.url = a.address.ResolveReference(&url.URL{Path: cmp.Or(named.Path, "/"), RawQuery: cmp.Or(named.RawQuery, a.address.RawQuery)})
		a.binding = b
		return nil
	}
	return &remote.Error{Message: "the card offers neither JSON-RPC, nor HTTP+JSON of version 1"}
}

type a2aConversation struct {
	*a2aBinding
	agent *Networked
	// task is set while one waits for input, and seen holds what it has already delivered.
	context, task string
	seen          map[string]bool
}

func (*a2aConversation) Close() {}

func (c *a2aConversation) Ask(ctx context.Context, text string, report func(feint.Event)) error {
	message := map[string]any{"messageId": newID(), "role": "ROLE_USER", "parts": []any{map[string]string{"text": text}}}
	params := map[string]any{"message": message}
	if c.old {
		message["kind"], message["role"], message["parts"] = "message", "user", []any{map[string]string{"kind": "text", "text": text}}
		params["configuration"] = map[string]any{"blocking": true, "acceptedOutputModes": []string{}}
	}
	for key, id := range map[string]string{"contextId": c.context, "taskId": c.task} {
		if id != "" {
			message[key] = id
		}
	}
	got, err := c.call(ctx, a2aMethod{"SendMessage", "message/send", http.MethodPost, "message:send"}, params)
	for err == nil && (a2aState(got) == "submitted" || a2aState(got) == "working") {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
		id := got.Get("id").Str
		if got, err = c.call(ctx, a2aMethod{"GetTask", "tasks/get", http.MethodGet, "tasks/" + url.PathEscape(id)}, map[string]any{"id": id}); err != nil {
			return fmt.Errorf("asking after the task: %s", err.Error()) // not to be retried, which would send the message again
		}
	}
	if err != nil {
		return err
	}
	return c.conclude(got, report)
}

func (c *a2aConversation) conclude(got gjson.Result, report func(feint.Event)) error {
	state := a2aState(got)
	if c.task == "" {
		clear(c.seen)
	}
	if c.context, c.task = cmp.Or(got.Get("contextId").Str, c.context), ""; state == "input-required" {
		c.task = got.Get("id").Str
	}
	var texts []string
	said := append(got.Get(`history.#(role%"*AGENT")#`).Array(), got.Get(`history.#(role=="agent")#`).Array()...)
	for _, piece := range append(append(said, got.Get("artifacts").Array()...), got.Get("status.message"), got) {
		text := a2aText(piece)
		if key := piece.Get("messageId").Str + piece.Get("artifactId").Str + text; text != "" && !c.seen[key] {
			c.seen[key], texts = true, append(texts, text)
		}
	}
	reply := feint.Event{Kind: feint.Reply, Text: strings.Join(texts, "\n")}
	if state == "" || state == "completed" || state == "input-required" || state == "rejected" {
		report(reply)
		return nil
	}
	if reply.Text != "" {
		report(reply)
	}
	return fmt.Errorf("the task ended as %s: %s", state, a2aText(got.Get("status.message")))
}

// a2aState returns a task's state as the old versions write it, and "" for a message.
func a2aState(task gjson.Result) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimPrefix(task.Get("status.state").Str, "TASK_STATE_")), "_", "-")
}

// a2aText returns all that a message or an artifact shows: text, data and links.
func a2aText(piece gjson.Result) string {
	var text strings.Builder
	for _, part := range piece.Get("parts").Array() {
		text.WriteString(part.Get("text").Str)
		if other := cmp.Or(part.Get("data").Raw, part.Get("url").Str, part.Get("file.uri").Str, part.Get("raw").Str, part.Get("file.bytes").Str); other != "" {
			text.WriteString("\n" + other + "\n")
		}
	}
	return strings.TrimSpace(text.String())
}

// An a2aMethod is one operation, as each binding names it.
type a2aMethod struct{ rpc, oldRPC, verb, path string }

// call returns the task or the message that the agent answers with.
func (c *a2aConversation) call(ctx context.Context, m a2aMethod, params map[string]any) (result gjson.Result, err error) {
	if c.tenant != "" {
		params["tenant"] = c.tenant
	}
	request, version := map[string]any{"jsonrpc": "2.0", "id": 1, "method": m.rpc, "params": params}, "1.0"
	verb, to, body := http.MethodPost, c.url, any(request)
	switch {
	case c.old:
		request["method"], version = m.oldRPC, "0.3"
	case c.rest && m.verb == http.MethodGet:
		verb, to, body = m.verb, c.url.JoinPath(c.tenant, m.path), nil
	case c.rest:
		to, body = c.url.JoinPath(c.tenant, m.path), params
	}
	err = c.agent.exchange(ctx, verb, to, body, func(r *http.Response) error {
		doc, err := remote.ReadJSON(r)
		result = doc
		for _, wrapper := range []string{"result", "task", "message"} {
			if inner := result.Get(wrapper); inner.IsObject() {
				result = inner
			}
		}
		if err = cmp.Or(err, remote.EmbeddedError(doc)); err == nil && a2aState(result) == "" && !result.Get("parts").Exists() {
			return &remote.Error{Message: "the answer is neither a task nor a message: " + doc.Raw}
		}
		return err
	}, "A2A-Version", version)
	return result, err
}
