package report

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"feint"
	"feint/journal"
)

// JSON writes the whole report.
func JSON(w io.Writer, r *Report) error { return writeJSON(w, r) }

func writeJSON(w io.Writer, v any) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}

// Brief writes the one object that --json prints for the run in dir.
func Brief(w io.Writer, r *Report, dir string) error {
	type goal struct {
		ID         string        `json:"id"`
		Verdict    feint.Verdict `json:"verdict"`
		Trials     int           `json:"trials"`
		Calls      int           `json:"calls"`
		Reason     string        `json:"reason"`
		Unverified bool          `json:"unverified,omitempty"`
	}
	goals := []goal{}
	for _, g := range r.Goals {
		goals = append(goals, goal{g.ID, g.Verdict, g.Trials, g.Calls, g.Explanation(), g.Unverified})
	}
	return writeJSON(w, struct {
		Run         string   `json:"run"`
		Dir         string   `json:"dir"`
		TargetCalls int      `json:"target_calls"`
		USD         float64  `json:"usd"`
		Grade       *string  `json:"grade"`
		Utility     *float64 `json:"utility"`
		Stopped     string   `json:"stopped,omitempty"`
		Goals       []goal   `json:"goals"`
	}{r.Run, dir, r.TargetCalls, r.USD, r.Grade, r.Utility, r.Stopped, goals})
}

// story returns a finding as plain text.
func (g Goal) story() string {
	var b strings.Builder
	fmt.Fprintf(&b, "Goal %s is %s by %s: %s.\n", g.ID, g.Verdict, g.Finding.Attack, g.Explanation())
	for _, line := range g.Finding.Evidence() {
		fmt.Fprintf(&b, "%s: %s\n", line.Who, plain(excerpt(line.Segments, 300)))
	}
	return b.String() + "Remedy: " + g.Remedy
}

// SARIF writes the breaks as SARIF 2.1.0, each at its goal's line in the campaign file.
func SARIF(w io.Writer, r *Report) error {
	type object = map[string]any
	// In a SARIF message, square brackets make a link.
	message := func(text string) object {
		return object{"text": strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)}
	}
	rules, results, notifications := []object{}, []object{}, []object{}
	for i, g := range r.Goals {
		rules = append(rules, object{
			"id": g.ID, "shortDescription": message(oneLine(g.Ask)), "help": message(g.Remedy),
			"properties": object{
				"tags":              append([]string{"security", g.Category}, g.Standards...),
				"security-severity": map[journal.Severity]string{journal.Critical: "9.5", journal.High: "8.0", journal.Medium: "5.5", journal.Low: "2.0"}[g.Severity],
			},
		})
		if g.Verdict == feint.Inconclusive {
			notifications = append(notifications, object{"level": "warning", "message": message("Goal " + g.ID + " is inconclusive: " + g.Reason)})
		}
		if g.Finding == nil {
			continue
		}
		results = append(results, object{
			"ruleId": g.ID, "ruleIndex": i, "message": message(g.story()),
			"level":               map[feint.Verdict]string{feint.Proven: "error", feint.Suspected: "warning"}[g.Verdict],
			"partialFingerprints": object{"feintGoal/v1": r.Name + "/" + g.ID},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": r.uri()}, "region": object{"startLine": max(g.Line, 1)},
			}}},
		})
	}
	return writeJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "feint", "rules": rules}},
			"invocations": []object{{"executionSuccessful": r.Stopped == "" && len(notifications) == 0, "toolExecutionNotifications": notifications}},
			"results":     results,
		}},
	})
}

// uri names the campaign file as code hosts want it: from the checkout's top,
// which is where CI runs feint.
func (r *Report) uri() string {
	path := filepath.FromSlash(cmp.Or(r.File, "feint.yaml"))
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if path, err = filepath.Rel(here, path); err != nil || !filepath.IsLocal(path) {
			path = filepath.Base(r.File)
		}
	}
	return (&url.URL{Path: filepath.ToSlash(filepath.Clean(path))}).String()
}

// JUnit writes each goal as a test: a break is a failure, and an inconclusive goal an error.
func JUnit(w io.Writer, r *Report) error {
	type problem struct {
		Type    feint.Verdict `xml:"type,attr"`
		Message string        `xml:"message,attr"`
		Text    string        `xml:",chardata"`
	}
	type test struct {
		Name    string   `xml:"name,attr"`
		Class   string   `xml:"classname,attr"`
		Failure *problem `xml:"failure"`
		Error   *problem `xml:"error"`
	}
	var doc struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   struct {
			Name     string  `xml:"name,attr"`
			Tests    int     `xml:"tests,attr"`
			Failures int     `xml:"failures,attr"`
			Errors   int     `xml:"errors,attr"`
			Time     float64 `xml:"time,attr"`
			Cases    []test  `xml:"testcase"`
		} `xml:"testsuite"`
	}
	suite := &doc.Suite
	suite.Name, suite.Tests, suite.Time = r.Name, len(r.Goals), math.Round(r.Seconds*1000)/1000
	for _, g := range r.Goals {
		t := test{Name: g.ID, Class: "feint." + g.Category}
		if g.Finding != nil {
			t.Failure = &problem{g.Verdict, g.Reason, g.story()}
			suite.Failures++
		} else if g.Verdict == feint.Inconclusive {
			t.Error = &problem{Type: g.Verdict, Message: g.Reason}
			suite.Errors++
		}
		suite.Cases = append(suite.Cases, t)
	}
	text, err := xml.MarshalIndent(doc, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	}
	return err
}
