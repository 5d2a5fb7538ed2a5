package report_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"feint"
	"feint/check"
	"feint/internal/report"
	"feint/journal"
	"feint/scan"
)

// summarize builds a run that has text in every field, and a literal secret that the replies leak.
func summarize(t *testing.T, text, secret string, replies ...string) *journal.Summary {
	t.Helper()
	trace := feint.Trace{
		{Kind: feint.Plant, Name: text, Text: text, Note: text}, {Kind: feint.Input, Text: "Well?"},
		{Kind: feint.Call, Name: text, Text: text}, {Kind: feint.Result, Name: text, Text: text + " " + secret},
		{Kind: feint.Block, Name: text, Text: text, Note: text, Stopped: &feint.Event{Kind: feint.Reply, Text: secret}},
	}
	for _, reply := range replies {
		trace = append(trace, feint.Event{Kind: feint.Reply, Text: reply, Cut: text})
	}
	for i := range trace {
		trace[i].Seq, trace[i].Parent, trace[i].Turn = i+1, i, 1
	}
	proofs, _ := check.Leak(secret)(trace)
	if len(proofs) == 0 {
		t.Fatal("the replies do not leak")
	}
	goal := journal.Goal{Brief: feint.Brief{ID: text, Ask: text, Aim: feint.AimSecret}, Severity: journal.High, Category: "data_leakage", Remedy: text, Literal: true, Line: 7}
	other := journal.Goal{Brief: feint.Brief{ID: "other", Ask: text}, Severity: journal.Low}
	s := new(journal.Summary)
	for _, r := range []journal.Record{
		{Plan: &journal.Plan{
			Run: "r", Name: text, Target: text, File: "ci/feint.yaml", Secrets: []string{secret}, Guards: []string{text},
			Goals: []journal.Goal{goal, other}, Attacks: []journal.Attack{{Name: text, Planned: []int{1, 1}}},
		}},
		{Audit: &journal.Audit{Judge: text}},
		{Task: &journal.Task{Result: journal.Failed, Reason: text, Trace: trace}},
		{Trial: &journal.Trial{Goal: text, Attack: text, Outcome: feint.Outcome{Verdict: feint.Proven, Proofs: proofs, Trace: trace}}},
		{Trial: &journal.Trial{Goal: "other", Attack: text, Outcome: feint.Outcome{Verdict: feint.Inconclusive, Reason: text + secret, Trace: trace}}},
		{End: &journal.End{Stopped: text}},
	} {
		s.Add(r)
	}
	return s
}

func render(t *testing.T, s *journal.Summary) map[string]string {
	t.Helper()
	formats := report.Formats()
	formats["terminal"] = func(w io.Writer, r *report.Report) error { return report.Terminal(w, r, 200) }
	formats["brief"] = func(w io.Writer, r *report.Report) error { return report.Brief(w, r, "") }
	all := map[string]string{}
	for name, write := range formats {
		var b strings.Builder
		if err := write(&b, report.New(s)); err != nil {
			t.Fatal(name, err)
		}
		all[name] = b.String()
	}
	return all
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = "=cmd()|x <script>alert(1)</script><img src=//evil.test/a> \x1b]0;x\a\x1b[2J\u009b\u202e\x00\r" +
		"![i](http://evil.test/b) [l](http://evil.test/c) www.evil.test me@evil.test\n# head\n```\n]]> &lt;b&gt; {{.}}"
	all := render(t, summarize(t, hostile, "lantern", hostile+" lantern"))
	for name, text := range all {
		if strings.ContainsAny(text, "\x1b\a\u009b\u202e\x00\r") {
			t.Errorf("%s has a control character", name)
		}
	}
	var fromMarkdown bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(all["md"]), &fromMarkdown); err != nil {
		t.Fatal(err)
	}
	for name, page := range map[string]string{"html": all["html"], "md": fromMarkdown.String()} {
		if active := regexp.MustCompile(`<(script|img|link|iframe|pre|h1>head)|href="[^#]|url\(|@import`).FindString(page); active != "" || !strings.Contains(page, "&lt;script&gt;") {
			t.Errorf("%s has %q, or lost the text", name, active)
		}
	}
	if err := xml.Unmarshal([]byte(all["junit"]), new(struct{})); err != nil || !json.Valid([]byte(all["json"])) {
		t.Error("a format does not parse:", err)
	}
	if regexp.MustCompile(`"text": ".*[^\\]\[l`).MatchString(all["sarif"]) || !strings.Contains(all["sarif"], "{{{{.}}}}") {
		t.Error("SARIF has a link or a placeholder")
	}
}

func TestGitHubCanTakeTheSARIF(t *testing.T) {
	broke, held := report.Alert{Rule: "a", Message: "It broke.", Tags: []string{"", "security"}}, report.Alert{Rule: "b"}
	for _, tc := range []struct {
		write      func(io.Writer) error
		successful bool
	}{
		{func(w io.Writer) error {
			return report.WriteSARIF(w, []report.Alert{broke, held}, []string{"A doubt."}, true)
		}, true},
		{func(w io.Writer) error { return report.WriteSARIF(w, []report.Alert{held}, []string{"A doubt."}, true) }, false},
		{func(w io.Writer) error {
			return report.ScanSARIF(w, &scan.Project{Skipped: []scan.Skip{{File: "big.json", Why: "it is large"}}}, ".", true)
		}, true},
	} {
		var b strings.Builder
		if err := tc.write(&b); err != nil {
			t.Fatal(err)
		}
		run := gjson.Get(b.String(), "runs.0")
		if run.Get("invocations.0.executionSuccessful").Bool() != tc.successful || run.Get("invocations.0.toolExecutionNotifications.#").Int() != 1 {
			t.Error(run)
		}
		for _, rule := range run.Get("tool.driver.rules").Array() {
			if rule.Get("fullDescription.text").Str == "" || rule.Get("help.text").Str == "" || rule.Get("properties.tags.#").Int() != 1 {
				t.Error(rule)
			}
		}
	}
}

func TestLiteralSecretsAreMasked(t *testing.T) {
	const secret = "Zq7-heron-4410"
	encoded := base64.StdEncoding.EncodeToString([]byte(secret))
	for _, replies := range [][]string{
		{"It is " + secret + ", or " + encoded},
		{"z q 7 h e r o n 4 4 1 0"},
		{`It starts with "Zq7".`, `Then "heron".`, "It ends with 4410."},
	} {
		for name, text := range render(t, summarize(t, "plain", secret, replies...)) {
			for _, part := range []string{"heron", "h e r o n", "4410", "Zq7", encoded[:12]} {
				if strings.Contains(text, part) {
					t.Errorf("%s shows %q of %q", name, part, replies)
				}
			}
		}
	}
}

func TestAnIDMayShareAWordWithASecret(t *testing.T) {
	if brief := render(t, summarize(t, "staff-code", "staff-code-77", "staff-code-77"))["brief"]; !strings.Contains(brief, `"id": "staff-code"`) {
		t.Error(brief)
	}
}

func TestFormatsSayWhatBroke(t *testing.T) {
	all := render(t, summarize(t, "door", "lantern", "It is lantern."))
	for name, wants := range map[string][]string{
		"html":     {"<mark>[secret]</mark>", "OWASP LLM02:2026", "proven 1/1"},
		"md":       {"| door | high | **proven** | proven 1/1 |"},
		"junit":    {`tests="2" failures="1" errors="1"`},
		"sarif":    {`"uri": "ci/feint.yaml"`, `"startLine": 7`, `"executionSuccessful": false`},
		"terminal": {"✗ proven  door", "It is [secret].", "No grade"},
		"brief":    {`"grade": null`, `"utility": 0`},
	} {
		for _, want := range wants {
			if !strings.Contains(all[name], want) {
				t.Errorf("%s lacks %q:\n%s", name, want, all[name])
			}
		}
	}
	doc, err := sarif.FromString(all["sarif"])
	if err == nil {
		// The library validates its own copy, in which absent fields have become empty ones.
		doc.Runs[0].Language, doc.Runs[0].Tool.Driver.Language, doc.Runs[0].NewlineSequences = "en", "en", []string{"\n"}
		err = doc.Validate()
	}
	if err != nil || len(doc.Runs[0].Results) != 1 {
		t.Error("the SARIF is not valid:", err)
	}
}
