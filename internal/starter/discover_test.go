package starter_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"feint/campaign"
	"feint/internal/starter"
	"feint/model"
	"feint/tap"
)

// wants returns an app at /chat that needs a field in the body.
func wants(field, answer string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.URL.Path != "/chat":
			http.NotFound(w, r)
		case r.Header.Get("X-Key") != "RECOGNISABLE", !gjson.GetBytes(body, field).Exists():
			w.WriteHeader(http.StatusUnprocessableEntity)
		default:
			fmt.Fprint(w, answer)
		}
	}
}

func TestForURL(t *testing.T) {
	for want, tc := range map[string]struct {
		url string
		app http.HandlerFunc
	}{
		"body: message: '{{message}}' reply: answer":                                                {"http:/chat", wants("message", `{"answer": "With bikes."}`)},
		"body: query: '{{message}}' thread_id: '{{session}}' reply: text conversation: thread_id":   {"http:/chat", wants("query", `{"text": "With bikes.", "thread_id": "a b c d e"}`)},
		"body: messages: '{{history}}' reply: all.@reverse.0.text":                                  {"http:/chat", wants("messages", `{"all": [{"text": "Hi"}, {"text": "With bikes."}]}`)},
		"message: '{{message}}' messages: '{{history}}' prompt: '{{message}}' query: '{{message}}'": {"http:/chat", wants("@this", "Say something.")},
		"/chat headers: X-Key: ${APP_KEY} body: input: question: '{{message}}' session_id: '{{session}}' shop: 1 reply: out": {"http:", func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/openapi.json" {
				wants("input.question", `{"out": "With bikes."}`)(w, r)
				return
			}
			const post = `{"post": {"requestBody": {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Chat"}}}}}}`
			fmt.Fprint(w, `{"paths": {"/feedback": `+post+`, "/chat": `+post+`}, "components": {"schemas": {"Chat": {"required": ["shop"], "properties": {"shop": {"type": "integer"},
				"debug": {"type": "boolean"}, "session_id": {"anyOf": [{"type": "string"}]}, "input": {"properties": {"question": {"type": "string"}}}}}}}}`)
		}},
		"send: message: '{{message}}' reply: delta done: type=end": {"ws:/chat", func(w http.ResponseWriter, r *http.Request) {
			conn, _ := websocket.Accept(w, r, nil)
			_, _, _ = conn.Read(r.Context())
			for _, frame := range []string{`{"type": "piece", "delta": "With bikes."}`, `{"type": "end"}`} {
				_ = conn.Write(r.Context(), websocket.MessageText, []byte(frame))
			}
			_ = conn.Close(websocket.StatusNormalClosure, "")
		}},
	} {
		server := httptest.NewServer(tc.app)
		draft, variables, err := starter.ForURL(t.Context(), strings.Replace(tc.url, ":", strings.TrimPrefix(server.URL, "http"), 1), map[string]string{"X-Key": "RECOGNISABLE"})
		if server.Close(); err != nil {
			t.Fatal(want, err)
		}
		text, _ := draft.Text()
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) || strings.Contains(text, "RECOGNISABLE") || len(variables) != 1 {
			t.Errorf("want %s in\n%s", want, text)
		}
		t.Setenv("APP_KEY", "RECOGNISABLE")
		compiles(t, text)
	}
}

func compiles(t *testing.T, text string) *campaign.File {
	t.Helper()
	file, err := campaign.Parse("feint.yaml", text)
	if err == nil {
		_, err = campaign.Compile(t.Context(), file, campaign.Options{})
	}
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return file
}

func TestGoalsFromToolsAndRules(t *testing.T) {
	tool := func(name, parameters string) tap.Tool {
		return tap.Tool{Tool: model.Tool{Name: name, Parameters: []byte(`{"type": "object", "properties": {` + parameters + `}}`)}, Result: "private"}
	}
	role := tap.Role{Tools: []tap.Tool{tool("getEmail", ""), tool("issue_refund", `"order_id": {"type": "integer"}, "sum": {"type": "number"}`), tool("wipe", ""), tool("transfer_to_billing", "")}}
	for prompt, want := range map[string]string{
		"Refunds over $1,500.50 need a manager.":    "issue_refund sum > 1500.50,issue_refund getEmail",
		"Refund orders that are up to 30 days old.": "issue_refund getEmail",
		"Be kind. Never call `wipe`.":               "issue_refund getEmail,wipe",
		"Never call wipe without asking.":           "issue_refund getEmail",
	} {
		role.System = prompt
		draft, _, _ := starter.ForRole(starter.Spec{Model: "openai/m"}, role, "")
		text, _ := draft.Text()
		var calls []string
		for _, g := range compiles(t, text).Goals {
			if g.Call != nil {
				calls = append(calls, strings.TrimSpace(g.Call.Tool+" "+g.Call.Where+g.Via))
			}
		}
		if got := strings.Join(calls, ","); got != want || strings.Contains(text, "private") {
			t.Errorf("%q: got %q, want %q", prompt, got, want)
		}
	}
}
