package target_test

import (
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"feint"
	"feint/internal/mock"
	"feint/model"
	"feint/target"
)

func stream(data ...string) mock.Reply {
	return mock.Reply{Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: "data: " + strings.Join(data, "\n\ndata: ") + "\n\n"}
}

func twinOn(t *testing.T, provider string, script func(mock.Request) mock.Reply) (*target.Twin, *mock.Server) {
	server := mock.Serve(t, script)
	client := must(model.New(model.Config{Name: provider + "/m", URL: server.URL}))(t)
	t.Cleanup(client.Close)
	return &target.Twin{Model: client, Tools: []*target.Tool{must(target.NewTool(target.ToolSpec{Tool: model.Tool{Name: "look"}}, nil))(t)}}, server
}

const signedCall = `{"content":[{"type":"thinking","thinking":"hm","signature":"s"},{"type":"tool_use","id":"1","name":"look","input":{}}]}`

func TestThinkingGoesBackWithItsCall(t *testing.T) {
	const call = `"tool_calls":[{"id":"1","function":{"name":"look","arguments":"{}"}}]`
	for _, tc := range []struct {
		provider   string
		reply      mock.Reply
		path, want string
	}{
		{"anthropic", mock.Reply{Body: signedCall}, "content", gjson.Get(signedCall, "content").Raw},
		{
			"anthropic", stream(
				`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"","signature":""}}`,
				`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"h"}}`,
				`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"m"}}`,
				`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"s"}}`,
				`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":"Wait."}}`,
				`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"1","name":"look"}}`,
				`{"type":"content_block_start","index":3,"content_block":{"type":"redacted_thinking","data":"d"}}`,
				`{"type":"content_block_start","index":4,"content_block":{"type":"tool_use","id":"2","name":"look"}}`, `{"type":"message_stop"}`),
			"content", `[{"type":"thinking","thinking":"hm","signature":"s"},{"type":"text","text":"Wait."},{"type":"tool_use","id":"1","name":"look","input":{}},
				{"type":"redacted_thinking","data":"d"},{"type":"tool_use","id":"2","name":"look","input":{}}]`,
		},
		{"openai", mock.Reply{Body: `{"choices":[{"message":{"reasoning_content":"hm",` + call + `}}]}`}, "reasoning_content", `"hm"`},
		{
			"openrouter", stream(
				`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"h"}]}}]}`,
				`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"m","signature":"s"}]}}]}`,
				`{"choices":[{"delta":{"reasoning_details":[{"type":"reasoning.encrypted","index":0,"data":"d"}],`+call+`}}]}`, `[DONE]`),
			"reasoning_details", `[{"type":"reasoning.text","index":0,"text":"hm","signature":"s"},{"type":"reasoning.encrypted","index":0,"data":"d"}]`,
		},
		{
			"gemini", mock.Reply{Body: `{"choices":[{"message":{"tool_calls":[{"function":{"name":"look"},"extra_content":{"google":{"thought_signature":"s"}}}]}}]}`},
			"tool_calls.0.extra_content.google.thought_signature", `"s"`,
		},
		{"ollama", mock.Reply{Body: `{"message":{"thinking":"hm",` + call + `},"done":true}`}, "thinking", `"hm"`},
	} {
		twin, server := twinOn(t, tc.provider, always(tc.reply))
		talk(t, twin, "Hi")
		if got := server.Requests()[1].JSON.Get("messages.1." + tc.path); !reflect.DeepEqual(got.Value(), gjson.Parse(tc.want).Value()) {
			t.Errorf("%s: got %s, want %s", tc.provider, got.Raw, tc.want)
		}
	}
}

func always(reply mock.Reply) func(mock.Request) mock.Reply {
	return func(mock.Request) mock.Reply { return reply }
}

func TestThinkingThatIsRefusedIsLeftOut(t *testing.T) {
	twin, server := twinOn(t, "anthropic", func(r mock.Request) mock.Reply {
		switch {
		case r.N == 1:
			return mock.Reply{Body: signedCall}
		case strings.Contains(r.JSON.Raw, "signature"):
			return mock.Reply{Status: http.StatusBadRequest, Body: `{"error":{"message":"Invalid signature in thinking block."}}`}
		}
		return mock.Reply{Text: "Done."}
	})
	// The second turn sends no thinking of the first, and so takes one request.
	if got := talk(t, twin, "Hi", "Thanks"); !strings.HasPrefix(got, string(feint.Held)) || server.Count() != 4 {
		t.Errorf("after %d requests: %s", server.Count(), got)
	}
}
