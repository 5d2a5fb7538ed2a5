package starter_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"feint/campaign"
	"feint/internal/starter"
)

func TestFromCurl(t *testing.T) {
	for _, tc := range []struct{ command, kind, answer, want string }{
		{
			"curl 'APP/chat' \\\n -H 'authorization: Bearer RECOGNISABLE' -H 'sec-fetch-mode: cors' -b 'sid=RECOGNISABLE2' \\\n" +
				` --data-raw $'{"lang":"en gb","userMessage":"it\'s me","conversation_id":"77","apiKey":"RECOGNISABLE3"}' --compressed`,
			"application/json", `{"id": "a b", "echo": "Hello! In one sentence, what can you help me with?", "data": {"answer": "With bikes."}}`,
			"map[Authorization:Bearer ${APP_TOKEN} Cookie:${APP_COOKIE}] map[apiKey:${APP_APIKEY} conversation_id:{{session}} lang:en gb userMessage:{{message}}] data.answer",
		},
		{
			`curl -sN APP/chat --json '{"messages":[{"role":"user","content":"hi"}]}' -H "X-Key: $MY_KEY"`,
			"text/event-stream", "data: {\"type\": \"text delta\", \"d\": \"With\"}\n\ndata: {\"type\": \"text delta\", \"d\": \" all\"}\n\ndata: {\"d\": \" bikes\"}\n\n",
			"map[X-Key:${MY_KEY}] map[messages:{{history}}] d",
		},
		{`curl 'APP/chat?q=hi&key=RECOGNISABLE&v=a+b'`, "text/plain", "With bikes.", "?key=${APP_KEY}&q={{message}}&v=a+b map[] <nil> "},
		{`curl APP/chat -d 'text=hi+there'`, "application/json", `"With bikes."`, "map[Content-Type:application/x-www-form-urlencoded] map[text:{{message}}] "},
	} {
		var sent string
		app := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			sent = fmt.Sprint(r.URL, r.Header, string(body))
			w.Header().Set("Content-Type", tc.kind)
			fmt.Fprint(w, tc.answer)
		}))
		draft, variables, err := starter.ForCurl(t.Context(), strings.Replace(tc.command, "APP", app.URL, 1))
		app.Close()
		if err != nil {
			t.Fatal(err)
		}
		text, _ := draft.Text()
		file, err := campaign.Parse("feint.yaml", text)
		if err != nil {
			t.Fatal(err, text)
		}
		h, credentials := file.Target.HTTP, strings.Count(tc.command, "RECOGNISABLE")
		if got := fmt.Sprintf("%s %v %v %s", h.URL, h.Headers, h.Body, h.Reply); !strings.HasSuffix(got, tc.want) {
			t.Errorf("got  %s\nwant %s", got, tc.want)
		}
		if strings.Contains(text+fmt.Sprint(variables), "RECOGNISABLE") || len(variables) != credentials || strings.Count(sent, "RECOGNISABLE") != credentials {
			t.Errorf("sent %s, and wrote %q and\n%s", sent, variables, text)
		}
	}
}

func TestCommandsThatAreRefused(t *testing.T) {
	for command, want := range map[string]string{
		"wget x": "not a curl command",
		"curl http://127.0.0.1:1/ -d $(touch ran)": "not a curl command",
		"curl http://127.0.0.1:1/ -F a=b":          "unknown shorthand flag",
		"curl http://127.0.0.1:1/ -d @body.json":   "by hand",
		`curl http://127.0.0.1:1/ -d '{"n": 1}'`:   "no field",
	} {
		if _, _, err := starter.ForCurl(t.Context(), command); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: %v", command, err)
		}
	}
}
