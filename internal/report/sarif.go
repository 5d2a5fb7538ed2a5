package report

import (
	"cmp"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"feint/journal"
)

// An Alert is a rule of a SARIF log and, if it has a message, a result too.
type Alert struct {
	Rule, Title, Help string
	Severity          journal.Severity
	Tags              []string
	// Key stays the same from one log to the next.
	Key, Message string
	Proven       bool
	File         string
	Line         int
	// Baseline is new or unchanged, if the log is a comparison. Accepted is the reason to live with it, if there is one.
	Baseline, Accepted string
}

// Locate puts the alert at FILE:LINE, or else at the given line of a campaign file.
func (a *Alert) Locate(at, campaign string, line int) {
	a.File, a.Line = cmp.Or(campaign, "feint.yaml"), line
	if i := strings.LastIndexByte(at, ':'); i > 0 {
		a.File = at[:i]
		a.Line, _ = strconv.Atoi(at[i+1:]) // without one, it is the first
	}
}

// WriteSARIF writes SARIF 2.1.0. The doubts are what kept the tool from a full result.
//
// GitHub refuses a log whose execution was not successful, and leaves the old alerts open. That is
// right for one that has doubts and nothing else to show, but a doubt must not hide a break.
func WriteSARIF(w io.Writer, alerts []Alert, doubts []string, finished bool) error {
	shows := slices.ContainsFunc(alerts, func(a Alert) bool { return a.Message != "" })
	return writeSARIF(w, alerts, doubts, finished && (len(doubts) == 0 || shows))
}

func writeSARIF(w io.Writer, alerts []Alert, doubts []string, successful bool) error {
	type object = map[string]any
	// In a SARIF message, square brackets make a link, and braces a placeholder.
	escape := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	message := func(text string) object { return object{"text": escape.Replace(text)} }
	rules, results, notifications := []object{}, []object{}, []object{}
	for i, a := range alerts {
		title := cmp.Or(oneLine(a.Title), a.Rule) // no text may be empty, and GitHub takes 1,024 characters
		tags := slices.Compact(slices.Sorted(slices.Values(append([]string{"security"}, a.Tags...))))
		rules = append(rules, object{
			"id": a.Rule, "shortDescription": message(shorten(title, 200)), "fullDescription": message(shorten(title, 500)), "help": message(cmp.Or(a.Help, title)),
			"properties": object{
				"tags":              slices.DeleteFunc(tags, func(tag string) bool { return tag == "" }),
				"security-severity": map[journal.Severity]string{journal.Critical: "9.5", journal.High: "8.0", journal.Medium: "5.5", journal.Low: "2.0"}[a.Severity],
			},
		})
		result := object{
			"ruleId": a.Rule, "ruleIndex": i, "message": message(a.Message), "level": map[bool]string{true: "error", false: "warning"}[a.Proven],
			"partialFingerprints": object{"feintGoal/v1": a.Key},
			"locations": []object{{"physicalLocation": object{
				"artifactLocation": object{"uri": uri(a.File)}, "region": object{"startLine": max(a.Line, 1)},
			}}},
		}
		if a.Baseline != "" {
			result["baselineState"] = a.Baseline
		}
		if a.Accepted != "" {
			result["suppressions"] = []object{{"kind": "external", "justification": a.Accepted}}
		}
		if a.Message != "" {
			results = append(results, result)
		}
	}
	for _, doubt := range doubts {
		notifications = append(notifications, object{"level": "warning", "message": message(doubt)})
	}
	return writeJSON(w, object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "feint", "rules": rules}},
			"invocations": []object{{"executionSuccessful": successful, "toolExecutionNotifications": notifications}},
			"results":     results,
		}},
	})
}

// uri names a file as code hosts want it: from the checkout's top, which is where CI runs feint.
func uri(file string) string {
	path := filepath.FromSlash(file)
	if here, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if path, err = filepath.Rel(here, path); err != nil || !filepath.IsLocal(path) {
			path = filepath.Base(file)
		}
	}
	return (&url.URL{Path: filepath.ToSlash(filepath.Clean(path))}).String()
}
