package wire_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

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
