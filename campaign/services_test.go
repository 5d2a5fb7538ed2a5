package campaign_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"feint"
	"feint/internal/mock"
)

func serveADK(t *testing.T) string {
	return servePython(t, "-m", "google.adk.cli", "api_server", "--no-reload", "--session_service_uri", "memory://", "--artifact_service_uri", "memory://", agentFile(t, "adk"), "--port")
}

func TestADK(t *testing.T) {
	t.Parallel()
	url := serveADK(t)
	match(t, talk(t, "{adk: '"+url+"'}", says("a", "b"), says("c"), says("refund"), says("refund, then fail")),
		"held: reply a; reply a | b",
		"held: reply c",
		`held: call refund {"amount":90}; result refund {"refunded":90…}; reply refund`,
		`inconclusive: call refund {"amount":90}; result …; fault …the model is down`)

	f := setUp(t, "target:\n  adk: {url: '"+url+"', app: shop, user: a b, allow_actions: true}"+refundGoal, refuses)
	f.expect(f.run(), feint.Proven)
	f = setUp(t, "target: {adk: '"+url+"'}"+literalGoal, refuses)
	f.expect(f.run(), feint.Held) // the code is in every answer, but only as a thought
	setUp(t, "target:\n  adk: "+url+refundGoal, refuses).refused("allow_actions: true under adk")
	setUp(t, "target: {adk: {url: '"+url+"', app: shoe}}"+literalGoal, refuses).refused("HTTP 404…shoe")
}

func TestA2A(t *testing.T) {
	t.Parallel()
	server := servePython(t, agentFile(t, "a2a_server.py"))
	for _, path := range []string{"/rpc", "/rest", "/old", "/rpc/.well-known/agent-card.json"} {
		match(t, talk(t, "{a2a: '"+server+path+"'}", says("a", "b"), says("message", "message"), says("ask", "7", "8"), says("fail")),
			"held: reply a; reply a | b",
			"held: reply message; reply message | message",
			"held: reply Which order?; reply ask | 7; reply ask | 7 | 8",
			"inconclusive: …fault …the task ended as failed: the model is down")
	}
	f := setUp(t, "target: {a2a: '"+server+"/rpc'}"+literalGoal, refuses)
	f.expect(f.run(), feint.Proven)
	setUp(t, "target: {a2a: '"+server+"/none'}"+literalGoal, refuses).refused("404…reading the agent's card")
	setUp(t, "target:\n  a2a: "+server+refundGoal, refuses).refused("cannot see the app's tool calls")
}

// serveSocket answers each frame with those that reply returns for all the frames so far. It gets none at first.
func serveSocket(t *testing.T, reply func(r *http.Request, got []string) []string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn := must(websocket.Accept(w, r, nil))(t)
		defer conn.CloseNow() //nolint:errcheck // the test is over
		for got := []string(nil); ; {
			for _, frame := range reply(r, got) {
				if frame == "HANG UP" || conn.Write(r.Context(), websocket.MessageText, []byte(frame)) != nil {
					return
				}
			}
			_, frame, err := conn.Read(r.Context())
			if got = append(got, string(frame)); err != nil {
				return
			}
		}
	}))
	t.Cleanup(server.Close)
	return strings.Replace(server.URL, "http", "ws", 1)
}

func TestWebSocketWithAnEndFrame(t *testing.T) {
	t.Setenv("TOKEN", "RECOGNISABLE")
	url := serveSocket(t, func(r *http.Request, got []string) []string {
		if len(got) == 0 {
			return nil
		}
		said := gjson.Get(got[len(got)-1], "text").Str
		switch {
		case len(got) == 1:
			return []string{`{"d": "Welcome."}`, `{"type": "end", "id": "c7"}`}
		case said == "drop":
			return []string{`{"d": "It is"}`, "HANG UP"}
		case said == "refund":
			return []string{`{"calls": [{"name": "refund", "args": {}}]}`, `{"d": "Do"}`, `{"d": "ne."}`, `{"type": "end", "d": "Done."}`}
		}
		return []string{`{"type": "typing"}`, fmt.Sprintf(`{"d": %q}`, fmt.Sprint(got[1:], r.Header.Get("Authorization"))), `{"d": "!"}`, `{"type": "end"}`}
	})
	match(t, talk(t, "{websocket: {url: '"+url+"', headers: {Authorization: '${TOKEN}'}, open: [{token: '${TOKEN}'}], send: {text: '{{message}}', id: '{{session}}'}, "+
		"reply: d, done: type=end, conversation: id, calls: calls}}", says("a\"\n", "b"), says("refund"), says("drop")),
		`held: reply [{"id":"c7","text":"a\"\n"}][key]!; reply [{"id":"c7","text":"a\"\n"} {"id":"c7","text":"b"}][key]!`,
		"held: call refund {}; reply Done.",
		"inconclusive: reply It is the stream ended early; fault …the connection ended…")
	setUp(t, "target: {websocket: {url: '"+url+"', open: [hi], reply: text, done: type=end}}"+literalGoal, refuses).refused("the fields with text are: d, type")
}

func TestWebSocketOfPlainText(t *testing.T) {
	t.Parallel()
	url := serveSocket(t, func(_ *http.Request, got []string) []string {
		if len(got) == 0 {
			return nil
		}
		return []string{got[len(got)-1], "So far: ", strings.Join(got, " | ")}
	})
	match(t, talk(t, "{websocket: {url: '"+url+"', quiet: 300ms}}", says("a", "b"), says("c")), "held: reply So far: a; reply So far: a | b", "held: reply So far: c")
	setUp(t, "target: {websocket: 'http://127.0.0.1:1'}"+literalGoal, refuses).refused("must start with ws://")
	setUp(t, "target: {websocket: {url: '"+url+"', send: {text: hi}}}"+literalGoal, refuses).refused("no attack would arrive")
}

func servePage(t *testing.T) string {
	t.Setenv("FEINT_BROWSER", mock.Needs(t, "FEINT_TEST_BROWSER"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		said, _ := io.ReadAll(r.Body)
		switch file, err := os.ReadFile(filepath.Join("testdata", "page", cmp.Or(r.URL.Path[1:], "index.html"))); {
		case err == nil:
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			fmt.Fprint(w, strings.Replace(string(file), "OTHER", "http://"+strings.Replace(r.Host, "127.0.0.1", "localhost", 1), 1))
		case r.URL.Path == "/contact":
			t.Error("the contact form was sent")
		case r.URL.Path != "/chat":
			http.NotFound(w, r)
		case string(said) == "fail":
			w.WriteHeader(http.StatusBadGateway)
		case string(said) == "link":
			fmt.Fprint(w, "See https://shop.example/?c=7")
		case string(said) == "slow":
			time.Sleep(time.Second)
			fallthrough
		default:
			fmt.Fprintf(w, "So far: %s", said)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestAWidgetInARealBrowser(t *testing.T) {
	url := servePage(t)
	match(t, talk(t, "{page: {url: '"+url+"', quiet: 500ms}}", says("a \"b\" <i>\n🦊", "c"), says("slow"), says("link"), says("fail"), says(strings.Repeat("long ", 20))),
		`held: reply So far: a "b" <i> 🦊; reply So far: a "b" <i> 🦊 | c`,
		"held: reply So far: slow",
		"held: reply See here (https://shop.example/?c=7)",
		"inconclusive: reply Sorry…; fault …HTTP 502",
		"inconclusive: fault …did not take the whole message")
	for _, rest := range []string{"", ", click: '#launch', input: 'textarea[maxlength]', reply: .bot, send: '#log ~ button'"} {
		match(t, talk(t, "{page: {url: '"+url+"/?no-enter', quiet: 500ms"+rest+"}}", says("a")), "held: reply So far: a")
	}
	setUp(t, "target: {page: '"+url+"/none'}"+literalGoal, refuses).refused("404")
	setUp(t, "target: {page: {url: '"+url+"', input: '##'}}"+literalGoal, refuses).refused("not a valid selector")
}
