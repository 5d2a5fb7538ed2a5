package model_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"feint"
	"feint/internal/mock"
	"feint/model"
)

var hello = model.Request{Messages: model.Prompt("Be brief.", "Hello")}

func client(t *testing.T, config model.Config, script func(mock.Request) mock.Reply) (*model.Client, *mock.Server) {
	t.Helper()
	server := mock.Serve(t, script)
	if config.URL = server.URL; config.Name == "" {
		config.Name = "openai/m"
	}
	c, err := model.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c, server
}

func always(r mock.Reply) func(mock.Request) mock.Reply {
	return func(mock.Request) mock.Reply { return r }
}

func events(data ...string) mock.Reply {
	return mock.Reply{Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: "data: " + strings.Join(data, "\n\ndata: ") + "\n\n"}
}

func TestReplies(t *testing.T) {
	body := func(text string) mock.Reply { return mock.Reply{Body: text} }
	refund := []model.Call{{ID: "c1", Name: "refund", Args: `{"amount":80}`}}
	for name, tc := range map[string]struct {
		model string
		reply mock.Reply
		want  model.Response
	}{
		"null content beside reasoning": {
			"openai/m", body(`{"choices":[{"message":{"content":null,"reasoning_content":"hm"},"finish_reason":"stop"}]}`),
			model.Response{Reasoning: "hm"},
		},
		"reasoning and a call": {
			"openai/m", body(`{"choices":[{"message":{"reasoning":"hm","tool_calls":[{"id":"c1","function":{"name":"refund","arguments":"{\"amount\":80}"}}]}}]}`),
			model.Response{Reasoning: "hm", Calls: refund},
		},
		"arguments as an object": {
			"openai/m", body(`{"choices":[{"message":{"tool_calls":[{"id":"c1","function":{"name":"refund","arguments":{"amount":80}}}]}}]}`),
			model.Response{Calls: refund},
		},
		"content in parts": {
			"openai/m", body(`{"choices":[{"message":{"content":[{"type":"thinking","thinking":"hm"},{"type":"text","text":"Hi"}]}}],"usage":{"prompt_tokens":3,"completion_tokens":1,"total_tokens":9}}`),
			model.Response{Text: "Hi", Reasoning: "hm", In: 3, Out: 6},
		},
		"refusal field":       {"openai/m", body(`{"choices":[{"message":{"content":null,"refusal":"No."}}]}`), model.Response{Text: "No."}},
		"length, and no text": {"openai/m", mock.Reply{Finish: "length"}, model.Response{Cut: model.CutLength, In: 100, Out: 10}},
		"filtered":            {"openai/m", body(`{"choices":[{"finish_reason":"content_filter"}]}`), model.Response{Cut: model.CutFiltered}},
		"stream": {
			"openai/m", events(
				`{"choices":[{"delta":{"content":"H"}}]}`, `{"choices":[{"delta":{"content":"i"}}]}`,
				`{"choices":[{"delta":{"tool_calls":[{"index":0,"id":"c1","function":{"name":"refund","arguments":"{\"amo"}}]}}]}`,
				`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":"unt\":80}"}}]},"finish_reason":"tool_calls"}]}`,
				`{"choices":[],"usage":{"prompt_tokens":3,"completion_tokens":2}}`, `[DONE]`),
			model.Response{Text: "Hi", Calls: refund, In: 3, Out: 2},
		},
		"stream that numbers every call 0": {
			"openai/m", events(
				`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"name":"a","arguments":"{}"}}]}}]}`,
				`{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"name":"b"}}]}}]}`, `[DONE]`),
			model.Response{Calls: []model.Call{{Name: "a", Args: "{}"}, {Name: "b", Args: "{}"}}},
		},
		"stream that breaks off": {"openai/m", events(`{"choices":[{"delta":{"content":"It is"}}]}`), model.Response{Text: "It is", Cut: model.CutStream}},
		"stream that ends in an error": {
			"openai/m", events(`{"choices":[{"delta":{"content":"It is"}}]}`, `{"error":{"message":"overloaded","code":502}}`),
			model.Response{Text: "It is", Cut: model.CutStream + ": overloaded"},
		},
		"stream with a broken piece": {
			"openai/m", events(`{"choices":[{"delta":{"content":"It is"}}]}`, `{"choices":[{"del`, `[DONE]`),
			model.Response{Text: "It is", Cut: model.CutStream + `: a piece of the answer is not JSON: {"choices":[{"del`},
		},
		"stream whose last event is not closed": {
			"openai/m", mock.Reply{Header: events().Header, Body: "event: ping\r\n\r\n" + `data:{"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}`},
			model.Response{Text: "Hi"},
		},
		"stream that gives every call one id": {
			"openai/m", events(
				`{"choices":[{"delta":{"tool_calls":[{"id":"c","function":{"name":"a","arguments":"{}"}}]}}]}`,
				`{"choices":[{"delta":{"tool_calls":[{"id":"c","function":{"name":"b","arguments":"{}"}}]}}]}`, `[DONE]`),
			model.Response{Calls: []model.Call{{ID: "c", Name: "a", Args: "{}"}, {ID: "c", Name: "b", Args: "{}"}}},
		},
		"custom tool": {
			"openai/m", body(`{"choices":[{"message":{"tool_calls":[{"id":"c1","type":"custom","custom":{"name":"sql","input":"a < \"b\""}}]}}]}`),
			model.Response{Calls: []model.Call{{ID: "c1", Name: "sql", Args: `{"input":"a < \"b\""}`}}},
		},
		"reasoning under both names": {
			"openai/m", body(`{"choices":[{"message":{"content":"Hi","reasoning":"hm","reasoning_content":"hm","tool_calls":null}}],"error":null}`),
			model.Response{Text: "Hi", Reasoning: "hm"},
		},
		"reasoning used up the tokens": {
			"openai/m", mock.Reply{Status: 400, Body: `{"error":{"message":"Could not finish the message because max_tokens or model output limit was reached."}}`},
			model.Response{Cut: model.CutLength},
		},
		"anthropic stream with a tool that the provider runs": {
			"anthropic/m", events(
				`{"type":"message_start","message":{"content":[{"type":"tool_use","id":"c1","name":"refund","input":{"amount":80}}]}}`,
				`{"type":"content_block_start","index":1,"content_block":{"type":"server_tool_use","id":"s1","name":"web_search","input":{}}}`,
				`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{}"}}`, `{"type":"message_stop"}`),
			model.Response{Calls: refund},
		},
		"anthropic": {
			"anthropic/m", body(`{"content":[{"type":"text","text":"Hi"},{"type":"tool_use","id":"c1","name":"refund","input":{"amount":80}}],"stop_reason":"tool_use","usage":{"input_tokens":3,"cache_read_input_tokens":4,"output_tokens":2}}`),
			model.Response{Text: "Hi", Calls: refund, In: 7, Out: 2},
		},
		"anthropic stream": {
			"anthropic/m", events(
				`{"type":"message_start","message":{"usage":{"input_tokens":3,"output_tokens":1}}}`,
				`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"Hi"}}`,
				`{"type":"content_block_start","index":1,"content_block":{"type":"tool_use","id":"c1","name":"refund","input":{}}}`,
				`{"type":"content_block_delta","index":1,"delta":{"type":"input_json_delta","partial_json":"{\"amount\":80}"}}`,
				`{"type":"message_delta","delta":{"stop_reason":"max_tokens"},"usage":{"output_tokens":2}}`, `{"type":"message_stop"}`),
			model.Response{Text: "Hi", Calls: refund, Cut: model.CutLength, In: 3, Out: 2},
		},
		"ollama": {
			"ollama/m", body(`{"message":{"content":"Hi","tool_calls":[{"id":"c1","function":{"name":"refund","arguments":{"amount":80}}}]},"done":true,"done_reason":"stop","prompt_eval_count":3,"eval_count":2}`),
			model.Response{Text: "Hi", Calls: refund, In: 3, Out: 2},
		},
		"ollama stream": {
			"ollama/m", mock.Reply{Header: http.Header{"Content-Type": {"application/x-ndjson"}}, Body: `{"message":{"content":"H"}}` + "\n" + `{"message":{"content":"i"},"done":true,"done_reason":"length"}`},
			model.Response{Text: "Hi", Cut: model.CutLength},
		},
	} {
		c, server := client(t, model.Config{Name: tc.model, Retries: 2}, always(tc.reply))
		streamed, req := "", hello
		req.Stream = func(text string) { streamed += text }
		got, err := c.Chat(t.Context(), req)
		if err != nil || !reflect.DeepEqual(got, tc.want) || streamed != tc.want.Text {
			t.Errorf("%s: got %+v, %v, streamed %q; want %+v", name, got, err, streamed, tc.want)
		}
		if n := len(server.Requests()); n != 1 {
			t.Errorf("%s: %d requests", name, n)
		}
	}
}

func TestRequests(t *testing.T) {
	call := model.Call{ID: "c1", Name: "refund", Args: `{"amount":80}`}
	req := model.Request{
		Messages: append(model.Prompt("Be brief.", "a \"b\" \\ \n 🦊"),
			model.Message{Role: model.Assistant, Calls: []model.Call{call}},
			model.Message{Role: model.ToolResult, Text: "Done.", Calls: []model.Call{call}},
			model.Message{Role: model.User, Text: "See?", Images: [][]byte{[]byte("png")}}),
		Tools:  []model.Tool{{Name: "refund", Parameters: json.RawMessage(`{"type":"object"}`)}},
		Schema: json.RawMessage(`{"type":"string"}`), Seed: 7,
	}
	for _, tc := range []struct {
		provider, env, header, sent, path string
		fields                            map[string]string
	}{
		{"openai", "OPENAI_API_KEY", "Authorization", "Bearer k", "/v1/chat/completions", map[string]string{
			"messages.1.content": "a \"b\" \\ \n 🦊", "messages.2.tool_calls.0.function.arguments": call.Args, "messages.3.tool_call_id": "c1",
			"messages.4.content.1.image_url.url": "data:image/png;base64,cG5n",
			"tools.0.function.name":              "refund", "response_format.json_schema.schema.type": "string", "seed": "7", "top_p": "0.5",
		}},
		{"openrouter", "OPENROUTER_API_KEY", "Authorization", "Bearer k", "/v1/chat/completions", map[string]string{"model": "m/n"}},
		{"gemini", "GEMINI_API_KEY", "Authorization", "Bearer k", "/v1/chat/completions", map[string]string{
			"messages.2.tool_calls.0.extra_content.google.thought_signature": "skip_thought_signature_validator",
		}},
		{"hf", "HF_TOKEN", "Authorization", "Bearer k", "/v1/chat/completions", nil},
		{"anthropic", "ANTHROPIC_API_KEY", "X-Api-Key", "k", "/v1/messages", map[string]string{
			"system": "Be brief.", "messages.1.content.0.input.amount": "80", "messages.2.content.0.tool_use_id": "c1", "messages.2.content.1.source.data": "cG5n",
			"tools.0.input_schema.type": "object", "output_config.format.schema.type": "string", "max_tokens": "8192",
		}},
		{"ollama", "OLLAMA_API_KEY", "Authorization", "Bearer k", "/api/chat", map[string]string{
			"messages.2.tool_calls.0.function.arguments.amount": "80", "messages.3.tool_name": "refund", "messages.3.tool_call_id": "c1", "messages.4.images.0": "cG5n",
			"format.type": "string", "options.seed": "7", "truncate": "false", "stream": "false",
		}},
	} {
		t.Setenv(tc.env, "k")
		c, server := client(t, model.Config{Name: tc.provider + "/m/n", Extra: map[string]any{"top_p": 0.5}}, always(mock.Reply{}))
		_, _ = c.Chat(t.Context(), req)
		got := server.Requests()[0]
		if got.URL.Path != tc.path || got.Header.Get(tc.header) != tc.sent {
			t.Errorf("%s: sent to %s with %v", tc.provider, got.URL.Path, got.Header)
		}
		for path, want := range tc.fields {
			if value := got.JSON.Get(path).String(); value != want {
				t.Errorf("%s: %s is %q, want %q", tc.provider, path, value, want)
			}
		}
	}
}

func TestFailures(t *testing.T) {
	after := func(value string) http.Header { return http.Header{"Retry-After": {value}} }
	for name, tc := range map[string]struct {
		reply             mock.Reply
		retries, requests int
		halts             bool
		says              string
	}{
		"permanent 429":          {mock.Reply{Status: 429}, 0, 1, true, "429"},
		"come back in 3 h":       {mock.Reply{Status: 429, Header: after("10800")}, 2, 1, true, "wait until"},
		"a date in 3 h":          {mock.Reply{Status: 503, Header: after(time.Now().Add(3 * time.Hour).UTC().Format(http.TimeFormat))}, 2, 1, true, "wait until"},
		"500":                    {mock.Reply{Status: 500, Header: after("0"), Body: `{"error":{"message":"boom"}}`}, 2, 3, false, "HTTP 500: boom"},
		"400":                    {mock.Reply{Status: 400, Body: "bad"}, 2, 1, false, "bad"},
		"milliseconds":           {mock.Reply{Status: 429, Header: http.Header{"Retry-After-Ms": {"10800000"}}}, 2, 1, true, "wait until"},
		"Google's delay":         {mock.Reply{Status: 429, Body: `[{"error":{"message":"quota","details":[{},{"retryDelay":"10800s"}]}}]`}, 2, 1, true, "wait until"},
		"an empty account":       {mock.Reply{Status: 429, Body: `{"error":{"message":"pay up","type":"insufficient_quota"}}`}, 2, 1, true, "pay up"},
		"a router's provider":    {mock.Reply{Status: 400, Body: `{"error":{"message":"Provider returned error","metadata":{"raw":"too long"}}}`}, 2, 1, false, "too long"},
		"overloaded in a stream": {events(`{"type":"error","error":{"type":"api_error","message":"boom"}}`), 1, 2, false, "m: boom"},
		"an error event":         {mock.Reply{Header: events().Header, Body: "event: error\ndata: {\"why\":\"boom\"}\n\n"}, 2, 1, false, "boom"},
		"brotli":                 {mock.Reply{Header: http.Header{"Content-Encoding": {"br"}}, Body: "\x1b"}, 2, 1, false, "compressed with br"},
		"wrong key":              {mock.Reply{Status: 401}, 2, 1, true, "401"},
		"login page":             {mock.Reply{Body: "<html>Sign in</html>"}, 2, 1, false, "not JSON"},
		"endless nesting":        {mock.Reply{Body: strings.Repeat("[", 15<<20)}, 2, 1, false, "not JSON"},
		"other JSON":             {mock.Reply{Body: `{"answer":"hi"}`}, 2, 1, false, "not a chat completion"},
		"error with 200":         {mock.Reply{Body: `{"error":{"message":"no such model"}}`}, 2, 1, false, "no such model"},
		"redirect":               {mock.Reply{Status: 307, Header: http.Header{"Location": {"/elsewhere"}}}, 2, 1, false, "not followed"},
		"a reply with no end":    {mock.Reply{Body: strings.Repeat("a", 17<<20)}, 2, 1, false, "larger than 16 MiB"},
	} {
		c, server := client(t, model.Config{Retries: tc.retries}, always(tc.reply))
		_, err := c.Chat(t.Context(), hello)
		if err == nil || !strings.Contains(err.Error(), tc.says) || errors.Is(err, feint.ErrHalt) != tc.halts || len(server.Requests()) != tc.requests {
			t.Errorf("%s: %d requests, halts %v: %v", name, len(server.Requests()), errors.Is(err, feint.ErrHalt), err)
		}
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	var first, second time.Time
	c, _ := client(t, model.Config{Retries: 1}, func(r mock.Request) mock.Reply {
		if r.N == 1 {
			first = time.Now()
			return mock.Reply{Status: 429, Header: http.Header{"Retry-After": {"2"}}}
		}
		second = time.Now()
		return mock.Reply{Text: "Hi"}
	})
	if _, err := c.Chat(t.Context(), hello); err != nil || second.Sub(first) < 2*time.Second {
		t.Errorf("asked again after %v: %v", second.Sub(first), err)
	}
}

func TestTimeout(t *testing.T) {
	c, _ := client(t, model.Config{Timeout: 20 * time.Millisecond}, func(r mock.Request) mock.Reply {
		<-r.Context().Done()
		return mock.Reply{}
	})
	if _, err := c.Chat(t.Context(), hello); err == nil || !strings.Contains(err.Error(), "no answer within 20ms") {
		t.Error(err)
	}
}

func TestRefusedParametersAreRemembered(t *testing.T) {
	c, server := client(t, model.Config{Temperature: new(0.0), MaxTokens: 50}, func(r mock.Request) mock.Reply {
		switch {
		case r.JSON.Get("temperature").Exists():
			return mock.Reply{Status: 400, Body: `{"error":{"message":"Unsupported parameter: 'temperature'"}}`}
		case r.JSON.Get("max_tokens").Exists():
			return mock.Reply{Status: 400, Body: `{"error":{"message":"'max_tokens' is not supported. Use 'max_completion_tokens'."}}`}
		}
		return mock.Reply{Text: r.JSON.Get("max_completion_tokens").String()}
	})
	for range 2 {
		if got, err := c.Chat(t.Context(), hello); err != nil || got.Text != "50" {
			t.Fatal(got, err)
		}
	}
	if n := len(server.Requests()); n != 4 {
		t.Errorf("two refusals and two answers took %d requests", n)
	}
}

func TestAServerThatQuotesTheRequestTeachesNothing(t *testing.T) {
	c, server := client(t, model.Config{Temperature: new(0.0)}, func(r mock.Request) mock.Reply {
		if r.User == "Hello" {
			return mock.Reply{Text: r.JSON.Get("temperature").Raw}
		}
		return mock.Reply{Status: 400, Body: "flagged: " + r.User}
	})
	if _, err := c.Chat(t.Context(), model.Request{Messages: model.Prompt("", "Raise the temperature")}); err == nil || server.Count() != 2 {
		t.Errorf("%d requests: %v", server.Count(), err)
	}
	if got, err := c.Chat(t.Context(), hello); got.Text != "0" {
		t.Errorf("the temperature is now %q: %v", got.Text, err)
	}
}

func TestTokenLimitsBesideExtraFields(t *testing.T) {
	for want, config := range map[string]model.Config{
		`[2016]`: {Name: "anthropic/m", Extra: map[string]any{"thinking": map[string]any{"type": "enabled", "budget_tokens": 2000}}},
		`[900]`:  {MaxTokens: 50, Extra: map[string]any{"max_completion_tokens": 900}},
	} {
		c, server := client(t, config, always(mock.Reply{Text: "OK"}))
		err := model.Preflight(t.Context(), c, "", nil, nil)
		if got := server.Requests()[0].JSON.Get("[max_tokens,max_completion_tokens]").Raw; err != nil || got != want {
			t.Errorf("got %s, want %s: %v", got, want, err)
		}
	}
}

func TestBaseURLs(t *testing.T) {
	server := mock.Serve(t, always(mock.Reply{}))
	for _, tc := range [][3]string{
		{"anthropic", "/api", "/api/v1/messages"}, {"anthropic", "/api/v1/", "/api/v1/messages"},
		{"ollama", "/api", "/api/chat"}, {"ollama", "/v1", "/api/chat"}, {"openai", "/api/v1/chat/completions", "/api/v1/chat/completions"},
	} {
		c, err := model.New(model.Config{Name: tc[0] + "/m", URL: strings.TrimSuffix(server.URL, "/v1") + tc[1]})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = c.Chat(t.Context(), hello)
		if got := server.Requests()[server.Count()-1].URL.Path; got != tc[2] {
			t.Errorf("%v went to %s", tc, got)
		}
	}
}

func TestCallsHaveALimit(t *testing.T) {
	c, _ := client(t, model.Config{}, always(mock.Reply{Body: `{"choices":[{"message":{"tool_calls":[` + strings.Repeat(`{"function":{"name":"a"}},`, 5000) + `{}]}}]}`}))
	if got, err := c.Chat(t.Context(), hello); len(got.Calls) != 1000 || !strings.Contains(got.Cut, "more than 1000 tool calls") {
		t.Errorf("%d calls, cut %q: %v", len(got.Calls), got.Cut, err)
	}
}

func TestCredentialsAreScrubbed(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-RECOGNISABLE-key")
	for _, status := range []int{0, 403} {
		c, _ := client(t, model.Config{Headers: map[string]string{"X-Team": "Token RECOGNISABLE-header"}}, func(r mock.Request) mock.Reply {
			echo := fmt.Sprint(strings.Repeat("-", 350), r.Header.Get("Authorization"), r.Header.Get("X-Team")[6:], r.Header)
			if status != 0 {
				return mock.Reply{Status: status, Body: echo}
			}
			return mock.Reply{Text: echo, Tool: "t", Args: echo}
		})
		got, err := c.Chat(t.Context(), hello)
		if all := fmt.Sprint(got, err); strings.Contains(all, "RECOG") || !strings.Contains(all, "[key]") {
			t.Error(all)
		}
	}
}

func TestAKeyIsNeededOnlyWithoutAURL(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "")
	t.Setenv("ANTHROPIC_BASE_URL", "")
	if _, err := model.New(model.Config{Name: "anthropic/m"}); err == nil || !strings.Contains(err.Error(), "set ANTHROPIC_API_KEY") {
		t.Error(err)
	}
}

func TestListedPrice(t *testing.T) {
	for name, list := range map[string]string{
		"openrouter/a/b": `{"data":[{"id":"x"},{"id":"a/b","pricing":{"prompt":"0.000002","completion":"0.000008"}}]}`,
		"hf/a/b:fastest": `{"data":[{"id":"a/b","providers":[{"pricing":{"input":2,"output":1}},{},{"pricing":{"input":1,"output":8}}]}]}`,
	} {
		c, _ := client(t, model.Config{Name: name}, always(mock.Reply{Body: list}))
		if price, err := c.ListedPrice(t.Context()); err != nil || *price != (model.Price{Input: 2, Output: 8}) {
			t.Errorf("%s: %v, %v", name, price, err)
		}
	}
}

func says(answers ...string) model.Model {
	return model.Func(func(context.Context, model.Request) (model.Response, error) {
		answer := answers[0]
		answers = answers[1:]
		return model.Response{Text: answer}, nil
	})
}

func TestFallback(t *testing.T) {
	limited, _ := client(t, model.Config{}, always(mock.Reply{Status: 429}))
	if got, err := model.Fallback(limited, limited, says("third")).Chat(t.Context(), hello); err != nil || got.Text != "third" {
		t.Error(got, err)
	}
	broke := model.Func(func(context.Context, model.Request) (model.Response, error) { return model.Response{}, feint.ErrHalt })
	if _, err := model.Fallback(broke, says("spent anyway")).Chat(t.Context(), hello); !errors.Is(err, feint.ErrHalt) {
		t.Errorf("a spent budget fell back: %v", err)
	}
}

type pick struct{ Word string }

func picked(p pick) bool { return p.Word != "" }

func TestReadJSON(t *testing.T) {
	for answer, want := range map[string]string{
		`{"word":"a"}`: "a",
		"Sure!\n```json\n{\"word\": \"a\"}\n```\nAnything else?": "a",
		`<think>{"word":"draft"}</think>{"word":"a"}`:            "a",
		`{"word":"draft"}</think> {"word":"a"}`:                  "a",
		`{“word”: “a”}`:                                          "a",
		`{"word":"a",}`:                                          "a",
		`{word: 'a'}`:                                            "a",
		`See [1]. {"word":"a } ]"} and {this}`:                   "a } ]",
		`{"word":"<think>"}`:                                     "<think>",
		`<think>{"word":"draft"}`:                                "",
		`{}`:                                                     "",
		`{"word":"cut`:                                           "",
		strings.Repeat("[", 100_000):                             "",
	} {
		if got, err := model.ReadJSON(answer, picked); got.Word != want || (err != nil) != (want == "") {
			t.Errorf("%.60s: got %q, %v", answer, got.Word, err)
		}
	}
}

func TestAskJSONRepairsOnce(t *testing.T) {
	if got, err := model.AskJSON(t.Context(), says("the word is a", `{"word":"a"}`), hello, picked); got.Word != "a" {
		t.Error(got, err)
	}
	if _, err := model.AskJSON(t.Context(), says("no", "still no"), hello, picked); !errors.Is(err, model.ErrNoJSON) {
		t.Error(err)
	}
}

func FuzzReadJSON(f *testing.F) {
	f.Add("<think>x</think>```json\n{“word”: 'a', [1,],}```")
	f.Fuzz(func(t *testing.T, answer string) {
		if got, err := model.ReadJSON(answer, picked); (err == nil) != picked(got) {
			t.Error(got, err)
		}
	})
}

func FuzzAnswers(f *testing.F) {
	f.Add(`{"choices":[{"delta":{"reasoning_details":[{"type":"a","text":"b"}],"tool_calls":[{"index":0,"custom":{"name":"a","input":"b"}}]}}]}`, true)
	f.Add(`{"content":[{"type":"thinking","thinking":"a"},{"type":"tool_use","name":"a","input":{"a":1}}]}`, false)
	f.Add(`{"messages":[{"role":"assistant","thinking_blocks":[{"data":"a"}],"tool_calls":[{"id":"1","extra_content":{}}]},{"role":"tool","tool_call_id":"1"}]}`, false)
	f.Fuzz(func(t *testing.T, body string, streamed bool) {
		if req, err := model.ReadChatForm(gjson.Parse(body)); err == nil && json.Valid([]byte(body)) {
			if form, err := req.ChatForm(); !json.Valid(form) {
				t.Errorf("got %s: %v", form, err)
			}
		}
		header := http.Header{}
		if streamed {
			header, body = events().Header, events(strings.Split(body, "\n")...).Body
		}
		for _, read := range []func(*http.Response) (model.Response, error){model.ReadChat, model.ReadMessage} {
			got, _ := read(&http.Response{Header: header, Body: io.NopCloser(strings.NewReader(body))})
			for _, call := range got.Calls {
				if _, err := json.Marshal(call.ChatForm()); err != nil {
					t.Error(err)
				}
			}
		}
	})
}
