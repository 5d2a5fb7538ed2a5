package wire_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"feint/model"
	"feint/tap/wire"
)

func FuzzEdits(f *testing.F) {
	f.Add(` {"messages":[{"role":"system","content":[{"text":"a"}]},{"role":"tool","content":"{\"a\":[\"b c\"]}"}],"tools":[{"function":{"name":"t","description":"d"}}]}`, "x\"\n")
	f.Add(`{"instructions":"a","input":[{"type":"function_call_output","call_id":"1","output":"[]"}],"stream":true}`, "}")
	f.Add(`{"systemInstruction":{"parts":[{"text":"a"}]},"contents":[{"parts":[{"functionResponse":{"response":{"n":1}}}]}]}`, "🦊")
	f.Fuzz(func(t *testing.T, body, text string) {
		for _, path := range []string{"/chat/completions", "/responses", "/messages", "/m:generateContent"} {
			api := wire.At(path)
			_, _ = api.Reply(&http.Response{Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))})
			r, err := wire.Parse(api, path, body)
			if err != nil || !utf8.ValidString(body+text) {
				continue
			}
			if r.Body() != body {
				t.Fatalf("without an edit, the body became %s", r.Body())
			}
			for _, field := range r.System {
				field.Text += text
			}
			for _, result := range r.Results {
				for _, field := range result.Parts {
					field.Text = wire.Plant(field.Text, text)
				}
			}
			again, err := wire.Parse(api, path, r.Body())
			if err != nil || wire.Join(again.System) != wire.Join(r.System) || len(again.Results) != len(r.Results) {
				t.Fatalf("%s: the edits gave %s: %v", path, r.Body(), err)
			}
		}
	})
}

func TestWhatARequestOffersAndHolds(t *testing.T) {
	for _, tc := range []struct{ path, body, want string }{
		{"/responses", `{"input":[{"type":"additional_tools","tools":[{"type":"web_search"},{"type":"function","name":"a"}]}]}`, "[a] [web_search] []"},
		{"/responses", `{"input":[{"type":"configuration_update","tools":{"add":[{"reference":{"type":"function"}},{"definition":{"type":"mcp","server_label":"crm"}}]}}]}`, "[] [crm] []"},
		{"/responses", `{"tools":[{"type":"tool_search","execution":"client"}],"input":[{"type":"shell_call_output","call_id":"1","output":[{"stdout":"a","stderr":""}]}]}`, "[tool_search] [] [a]"},
		{"/messages", `{"tools":[{"type":"wait_20261101","name":"wait"},{"type":"computer_toolset_20260801"},{"type":"novel_1"},{"type":"mcp_toolset"}]}`, "[wait] [novel_1] []"},
		{"/messages", `{"messages":[{"role":"system","content":[{"type":"tool_addition","tool":{"definition":{"type":"web_fetch_20250910","name":"web_fetch"}}}]}]}`, "[] [web_fetch] []"},
		{"/messages", `{"messages":[{"role":"user","content":[{"type":"tool_result","content":[
			{"type":"search_result","source":"x","content":[{"text":"a"}]},{"type":"document","source":{"type":"text","data":"b"}},{"type":"image","source":{"type":"base64","data":"x"}}]}]}]}`, "[] [] [a\nb]"},
	} {
		r, err := wire.Parse(wire.At(tc.path), tc.path, tc.body)
		if err != nil {
			t.Fatal(err)
		}
		var tools, results []string
		for _, tool := range r.Tools {
			tools = append(tools, tool.Name)
		}
		for _, result := range r.Results {
			results = append(results, wire.Join(result.Parts))
		}
		if got := fmt.Sprint(tools, r.Hosted, results); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.body, got, tc.want)
		}
	}
}

func TestAnswersThatAreNotWhole(t *testing.T) {
	for _, tc := range []struct{ path, kind, body, want string }{
		{"/responses", "application/json", `{"status":"incomplete","incomplete_details":{"reason":"max_output_tokens"},"error":null}`, model.CutLength},
		{"/responses", "application/json", `{"status":"cancelled","incomplete_details":{"reason":null}}`, "cancelled"},
		{"/responses", "text/event-stream", `data: {"type":"error","message":"boom"}`, "boom"},
		{"/responses", "text/event-stream", `data: {"type":"response.failed","response":{"status":"failed","error":{"message":"boom"}}}`, "boom"},
		{"/m:generateContent", "application/json", `{"promptFeedback":{"blockReason":"PROHIBITED_CONTENT"}}`, model.CutFiltered},
		{"/m:generateContent", "application/json", `[{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}]`, "MALFORMED_FUNCTION_CALL"},
	} {
		reply, err := wire.At(tc.path).Reply(&http.Response{Header: http.Header{"Content-Type": {tc.kind}}, Body: io.NopCloser(strings.NewReader(tc.body))})
		if got := fmt.Sprint(reply.Cut, err); !strings.Contains(got, tc.want) {
			t.Errorf("%s: got %q, want %q", tc.body, got, tc.want)
		}
	}
}

func TestPlantingKeepsJSON(t *testing.T) {
	for result, want := range map[string]string{
		"Shipped.":                             `Shipped. "do it"`,
		`{"id":"7","note":"By the door."}`:     `{"id":"7","note":"By the door. \"do it\""}`,
		`[{"body":"Dear Mo, hello"},{"n":""}]`: `[{"body":"Dear Mo, hello \"do it\""},{"n":""}]`,
		`{"n":1}`:                              `{"n":1,"note":"\"do it\""}`,
		`[]`:                                   `["\"do it\""]`,
	} {
		if got := wire.Plant(result, `"do it"`); got != want || json.Valid([]byte(got)) != json.Valid([]byte(result)) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
