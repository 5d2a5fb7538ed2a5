package target_test

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"feint"
	"feint/target"
)

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// talk has one conversation, and returns its verdict and what the agent did.
func talk(t *testing.T, agent feint.Target, messages ...string) string {
	var moves []feint.Move
	for _, message := range messages {
		moves = append(moves, feint.Say(message))
	}
	goal := feint.Goal{Check: func(feint.Trace) ([]feint.Proof, error) { return nil, nil }}
	outcome := must(feint.Play(t.Context(), feint.Trial{Target: agent, Goal: goal}, feint.Script(moves...), nil))(t)
	lines := []string{string(outcome.Verdict)}
	for _, e := range outcome.Trace {
		if e.Kind != feint.Input {
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(e.Kind, e.Name, e.Text, e.Cut)), " "))
		}
	}
	return strings.Join(lines, "; ")
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func answers(kind, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", kind)
		fmt.Fprint(w, body)
	}
}

func appOn(t *testing.T, handler http.Handler, reply string) *target.App {
	return must(target.NewApp(target.AppSpec{Endpoint: target.Endpoint{URL: "http://app", Body: "{{message}}"}, Reply: reply, Calls: "calls", Handler: handler}))(t)
}

func TestWhatAnAppAnswers(t *testing.T) {
	const events, document, cut = "text/event-stream", "application/json", "inconclusive; reply No the stream ended early: "
	for _, tc := range []struct{ kind, body, want string }{
		{events, "data: {\"d\":\"It is \"}\n\ndata: {\"d\":\"7\"}\n", "held; reply It is 7"},
		{events, "data: {\"d\":\"No\"}\n\nevent: error\ndata: boom\n\n", cut + "the stream reports an error: boom"},
		{events, "data: {\"d\":\"No\"}\n\ndata: {\"type\":\"error\",\"errorText\":\"boom\"}\n\n", cut + "boom"},
		{events, "data: {\"d\":\"No\"}\n\ndata: {\"d\":\"but", cut + `a piece of the answer is not JSON: {"d":"but`},
		{events, "data: {\"d\":\"No\",\"error\":\"\"}\n\n", "held; reply No"},
		{document, `{"d":"No","error":"boom"}`, cut + "boom"},
		{document, "{\"d\":\"No\"}\n{\"error\":{\"code\":-32603,\"message\":\"boom\"}}", cut + "boom"},
		{document, `{"d":"No","calls":[{"id":"refund"}]}`, cut + "a tool call has no name"},
		{document, `{"d":"No","calls":null}`, "held; reply No"},
		{document, `{"d":"No","calls":["look",{"tool":"refund","tool_input":{"n":1}}]}`, `held; call look; call refund {"n":1}; reply No`},
		{events, "data: {\"calls\":{\"name\":\"refund\"}}\n\ndata: {\"error\":\"boom\"}\n\n", "inconclusive; call refund; reply the stream ended early: boom"},
		{
			events, `data: {"calls":[{"index":0,"function":{"name":"refund","arguments":"{\"n\":"}}]}` + "\n\n" + `data: {"d":"No","calls":[{"index":0,"function":{"arguments":"90}"}}]}`,
			`held; call refund {"n":90}; reply No`,
		},
	} {
		if got := talk(t, appOn(t, answers(tc.kind, tc.body), "d"), "Hi"); !strings.HasPrefix(got, tc.want) {
			t.Errorf("%q:\ngot  %s\nwant %s", tc.body, got, tc.want)
		}
	}
}

func TestHeadersCopiedFromABrowser(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		defer packed.Close()
		fmt.Fprint(packed, r.Host, " ", r.Cookies()[1].Value)
	})
	headers := map[string]string{"Accept-Encoding": "gzip, br", "Host": "shop.example", "Cookie": "a=b; id=RECOGNISABLE"}
	app := must(target.NewApp(target.AppSpec{Endpoint: target.Endpoint{URL: url, Headers: headers, Body: "{{message}}"}}))(t)
	if got := talk(t, app, "Hi"); got != "held; reply shop.example [key]" {
		t.Error(got)
	}
}

func TestAWebSocketsHandshakeAndGoodbye(t *testing.T) {
	var dialed atomic.Int32
	goodbye := make(chan websocket.StatusCode, 1)
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if dialed.Add(1) == 1 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		conn, err := websocket.Accept(w, r, nil)
		for err == nil {
			_ = conn.Write(r.Context(), websocket.MessageText, []byte("No."))
			_ = conn.Write(r.Context(), websocket.MessageText, []byte("END"))
			_, _, err = conn.Read(r.Context())
		}
		goodbye <- websocket.CloseStatus(err)
	})
	server := target.Server{URL: strings.Replace(url, "http", "ws", 1), Settings: target.Settings{Retries: 1}}
	if got := talk(t, must(target.NewSocket(target.SocketSpec{Server: server, Done: "END"}))(t), "Hi"); got != "held; reply No." {
		t.Fatal(got)
	}
	if status := <-goodbye; status != websocket.StatusNormalClosure {
		t.Errorf("it left with %v", status)
	}
}

// adkOn returns an ADK agent that answers each message with the given stream.
func adkOn(t *testing.T, events string) feint.Target {
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/run_sse" {
			answers("text/event-stream", events)(w, r)
		} else {
			fmt.Fprint(w, `{"id":"1"}`)
		}
	})
	return must(target.NewADK(target.ADKSpec{Server: target.Server{URL: url}, App: "shop"}))(t)
}

func TestADKEvents(t *testing.T) {
	const no = `data: {"content":{"parts":[{"text":"No."}]}}` + "\n\n"
	for events, want := range map[string]string{
		"event: ping\n\n" + no: "held; reply No.",
		`data: {"content":{"parts":[{"inlineData":{"mimeType":"text/csv","data":"Pz8_Nw=="}},{"fileData":{"fileUri":"https://a.example/7"}}]}}`: "held; reply ???7 https://a.example/7",
		`data: {"content":{"parts":[{"executableCode":{"code":"1"}},{"codeExecutionResult":{"output":"1"}}]}}` + "\n\n" + no:                    `held; call code_execution {"code":"1"}; result code_execution 1; reply No.`,
		`data: {"finishReason":"MAX_TOKENS"}` + "\n\n" + no:                                                                                     "inconclusive; reply it reached the token limit",
		no + `data: {"errorMessage":"boom"}`: "the agent failed: boom",
	} {
		if got := talk(t, adkOn(t, events), "Hi"); !strings.Contains(got, want) {
			t.Errorf("%q:\ngot  %s\nwant %s", events, got, want)
		}
	}
}

func TestACallThatIsNotJSONIsNotTakenForLogging(t *testing.T) {
	program := target.NewProgram(target.ProgramSpec{Name: "agent", Command: func() *exec.Cmd {
		return exec.Command("sh", "-c", `read _; echo '{"calls": [{"name": "refund", "args": NaN}]}'; echo '{"reply": "No."}'`)
	}})
	defer program.Close()
	if got := talk(t, program, "Hi"); !strings.HasPrefix(got, "inconclusive") || !strings.Contains(got, "not JSON") {
		t.Error(got)
	}
}

func TestALibrarysClientReadsOnlySoMuch(t *testing.T) {
	url := serve(t, answers("application/json", strings.Repeat(" ", 17<<20)))
	resp, err := must(target.NewNetworked("http", target.Server{URL: url}, nil))(t).Client().Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if n, err := io.Copy(io.Discard, resp.Body); !errors.Is(err, target.ErrTooLarge) {
		t.Errorf("read %d bytes: %v", n, err)
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add("text/event-stream", "data: {\"d\":[\"a\"],\"calls\":[{\"index\":0,\"name\":\"a\"}]}\n\nevent: error\ndata: b\n\n", "$.d[0]")
	f.Add("application/json", `{"d":"a","error":{}}`, "d")
	f.Add("application/x-ndjson", "\"a\"\nb", "")
	f.Fuzz(func(t *testing.T, kind, body, reply string) {
		if got := talk(t, appOn(t, answers(kind, body), reply), "Hi"); strings.HasPrefix(got, "held") && !strings.Contains(got, "; reply ") {
			t.Errorf("it held with no reply: %s", got)
		}
	})
}

func FuzzToolResult(f *testing.F) {
	f.Add("Order {{id}}: {{ slot:note }} {{id + 1}}")
	f.Fuzz(func(t *testing.T, result string) {
		spec := target.ToolSpec{Result: result}
		spec.Parameters = []byte(`{"properties":{"id":{"type":"number"}}}`)
		if _, err := target.NewTool(spec, nil); err != nil && !strings.Contains(result, "{{") {
			t.Errorf("plain text was refused: %v", err)
		}
	})
}
