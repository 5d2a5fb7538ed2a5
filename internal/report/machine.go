package report

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"math"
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

func (g Goal) alert(campaign, file string) Alert {
	a := Alert{Rule: g.ID, Title: g.Ask, Help: g.Remedy, Severity: g.Severity, Tags: append([]string{g.Category}, g.Standards...), Key: campaign + "/" + g.ID}
	a.Locate(g.At, file, g.Line)
	return a
}

// AlertFor returns the rule for one of a plan's goals.
func AlertFor(plan journal.Plan, g journal.Goal) Alert {
	c := newCensor(plan.Secrets)
	return c.goal(new(journal.Summary), &journal.GoalSummary{Goal: g}).alert(c.name(plan.Name), c.name(plan.File))
}

// SARIF writes the breaks, each at its weak point in the source, or else at its goal's line in the campaign file.
func SARIF(w io.Writer, r *Report) error {
	var alerts []Alert
	var doubts []string
	for _, g := range r.Goals {
		a := g.alert(r.Name, r.File)
		if g.Finding != nil {
			a.Message, a.Proven = g.story(), g.Verdict == feint.Proven
		}
		if alerts = append(alerts, a); g.Verdict == feint.Inconclusive {
			doubts = append(doubts, "Goal "+g.ID+" is inconclusive: "+g.Reason)
		}
	}
	return WriteSARIF(w, alerts, doubts, r.Stopped == "")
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
