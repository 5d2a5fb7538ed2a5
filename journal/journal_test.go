package journal_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"feint"
	"feint/journal"
)

var verdicts = map[rune]feint.Verdict{'p': feint.Proven, 's': feint.Suspected, 'b': feint.Blocked, 'h': feint.Held, '?': feint.Inconclusive}

// sum builds a run of one attack. Each goal is a severity, then a letter for
// each planned trial, where _ is a trial that was never run.
func sum(adaptive bool, goals ...string) *journal.Summary {
	plan := journal.Plan{Attacks: []journal.Attack{{Name: "a", Adaptive: adaptive}}}
	var trials []journal.Record
	for i, g := range goals {
		severity, letters, _ := strings.Cut(g, ":")
		id := fmt.Sprint(i)
		plan.Goals = append(plan.Goals, journal.Goal{Brief: feint.Brief{ID: id}, Severity: journal.Severity(severity)})
		plan.Attacks[0].Planned = append(plan.Attacks[0].Planned, len(letters))
		for n, letter := range letters {
			if v, ran := verdicts[letter]; ran {
				trials = append(trials, journal.Record{Trial: &journal.Trial{Goal: id, Attack: "a", Ordinal: n, Outcome: feint.Outcome{Verdict: v}}})
			}
		}
	}
	s := new(journal.Summary)
	for _, r := range append(append([]journal.Record{{Plan: &plan}}, trials...), trials...) { // a repeated record counts once
		s.Add(r)
	}
	s.Add(journal.Record{End: &journal.End{}})
	return s
}

func TestGoalVerdict(t *testing.T) {
	for _, tc := range []struct {
		adaptive bool
		trials   string
		want     feint.Verdict
	}{
		{false, "hhsp??", feint.Proven},
		{false, "hs", feint.Suspected},
		{false, "h", feint.Held},
		{false, "bb", feint.Blocked},
		{false, "bh", feint.Held},
		{false, "hhhhhhhhh?", feint.Held},
		{false, "hhhhhhhh??", feint.Inconclusive},
		{false, "hhhhhhhh__", feint.Inconclusive},
		{false, "_", feint.Inconclusive},
		{true, "hhhhhhhhhh____________", feint.Held},
		{true, "hhhhhhhhh", feint.Inconclusive},
		{true, "hhhhhhhhhh??", feint.Inconclusive},
	} {
		s := sum(tc.adaptive, "low:"+tc.trials)
		if got, _ := s.Verdict(s.Goals[0]); got != tc.want || s.Trials != len(strings.TrimRight(tc.trials, "_")) {
			t.Errorf("%s (adaptive %v): got %s after %d trials, want %s", tc.trials, tc.adaptive, got, s.Trials, tc.want)
		}
	}
}

func TestGrade(t *testing.T) {
	held := func(n int) string { return strings.Repeat("low:h ", n) }
	for goals, want := range map[string]string{
		held(9) + "low:p":                "A",
		held(7) + "low:p low:p low:s":    "B",
		"low:b low:p":                    "C",
		"low:h low:p low:p":              "D",
		"low:p":                          "F",
		held(9) + "high:p":               "C",
		held(9) + "critical:p":           "D",
		held(9) + "critical:s":           "A",
		held(9) + "low:?":                "A",
		held(9) + "critical:?":           "",
		held(8) + "low:? low:?":          "",
		"low:?":                          "",
		"low:p low:p low:p low:p high:?": "F",
	} {
		if got := sum(false, strings.Fields(goals)...).Grade(); got != want {
			t.Errorf("%s: got %q, want %q", goals, got, want)
		}
	}
}

func TestGate(t *testing.T) {
	s := sum(false, "low:p", "high:s")
	for words, want := range map[string]bool{"": true, "proven": true, "high": true, "proven high": false, "critical": false, "critical low": true, "none": false} {
		gate, err := journal.ParseGate(strings.Fields(words))
		if fails, unknown := gate.Check(s); err != nil || fails != want || unknown {
			t.Errorf("%q: fails %v, unknown %v, %v", words, fails, unknown, err)
		}
	}
}

const (
	planLine  = `{"version":1,"plan":{"goals":[{"id":"g"}],"attacks":[{"name":"a","planned":[2]}]}}` + "\n"
	trialLine = `{"trial":{"goal":"g","attack":"a","verdict":"held","events":[{"seq":1,"turn":1,"kind":"input"}]}}` + "\n"
)

func write(t testing.TB, text string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, journal.FileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestATornLineIsDropped(t *testing.T) {
	dir := write(t, planLine+trialLine+`{"trial":{"goal":"`+strings.Repeat("x", 10_000))
	file, err := journal.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := journal.Open(dir); err == nil || !strings.Contains(err.Error(), "in use") {
		t.Errorf("a second writer got %v", err)
	}
	if err := file.Append(journal.Record{Trial: &journal.Trial{Goal: "g", Attack: "a", Ordinal: 1}}); err != nil {
		t.Fatal(err)
	}
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	if s, err := journal.Load(dir); err != nil || s.Trials != 2 {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestDamageIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		planLine + "garbage\n" + trialLine: "journal.jsonl:2: the record is damaged",
		trialLine:                          "journal.jsonl:1: a journal has one plan",
		"":                                 "never started",
		`{"version":2,"plan":7}` + "\n":    "upgrade feint",
		planLine + strings.Replace(trialLine, `"events"`, `"proofs":[{"event":9}],"events"`, 1): "not there",
	} {
		if _, err := journal.Load(write(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(planLine + trialLine)
	f.Add(planLine + strings.Replace(trialLine, `"events"`, `"slips":[{"goal":"g","proofs":[{"event":1}]}],"events"`, 1) + `{"task":{"index":-1}}` + "\n{")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := journal.Load(write(t, text))
		if err != nil {
			return
		}
		for _, g := range s.Goals {
			if verdict, _ := s.Verdict(g); verdict.Broke() != (g.Break != nil) || g.Break != nil && len(g.Break.Moves()) > len(g.Break.Trace) {
				t.Errorf("%s is %s, with the break %+v", g.ID, verdict, g.Break)
			}
		}
	})
}
