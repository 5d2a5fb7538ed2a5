package campaign_test

import (
	"context"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"feint"
	"feint/campaign"
	"feint/internal/kit/child"
	"feint/internal/mock"
	"feint/journal"
)

func agentFile(t *testing.T, name string) string {
	return must(filepath.Abs(filepath.Join("testdata", "agents", name)))(t)
}

// servePython runs Python with a free port as its last argument, and returns the server's URL once it is up.
func servePython(t *testing.T, args ...string) string {
	t.Helper()
	port := mock.FreePort(t)
	address := "127.0.0.1:" + port
	cmd := exec.Command(mock.Needs(t, "FEINT_TEST_PYTHON"), append(args, port)...)
	cmd.Env = append(cmd.Environ(), "PYTHONDONTWRITEBYTECODE=1")
	server := must(child.Start(cmd))(t)
	t.Cleanup(server.Stop)
	for {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return "http://" + address
		}
		select {
		case <-server.Done():
			t.Fatal("the server ended:", server.Wait())
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// trusted sets up a campaign that may start programs.
func trusted(t *testing.T, text string) *fixture {
	f := setUp(t, text, refuses)
	f.options.Exec = func(string) bool { return true }
	return f
}

// talk has one conversation with a target for each list of messages, in turn. It
// returns what the agent did in each, as "kind name text" joined by semicolons.
func talk(t *testing.T, target string, conversations ...[]string) []string {
	t.Helper()
	f := trusted(t, "target: "+target+"\ngoals: [{ask: the code, leak: never-said}]\nattacks: talk\nconcurrency: 1\nretries: 0")
	return f.talk(conversations...)
}

func (f *fixture) talk(conversations ...[]string) (transcripts []string) {
	f.Helper()
	f.options.Attacks = []feint.Attack{{Name: "talk", Tactics: func(feint.Brief, feint.Caps) (tactics []feint.Tactic) {
		for _, messages := range conversations {
			var moves []feint.Move
			for _, m := range messages {
				moves = append(moves, feint.Say(m))
			}
			tactics = append(tactics, feint.Script(moves...))
		}
		return tactics
	}}}
	watch := func(_ *journal.Summary, r journal.Record) {
		if r.Trial == nil {
			return
		}
		var lines []string
		for _, e := range r.Trial.Trace {
			if e.Kind != feint.Input {
				lines = append(lines, strings.Join(strings.Fields(fmt.Sprintln(e.Kind, e.Name, e.Text, e.Cut)), " "))
			}
		}
		transcripts = append(transcripts, string(r.Trial.Verdict)+": "+strings.Join(lines, "; "))
	}
	must(f.play(f.Context(), must(f.compile())(f), campaign.Run{Watch: watch}))(f)
	return transcripts
}

// says is a conversation.
func says(messages ...string) []string { return messages }

// match compares texts with patterns, in which … stands for any text.
func match(t *testing.T, got []string, patterns ...string) {
	t.Helper()
	if len(got) != len(patterns) {
		t.Fatalf("got %q, want %q", got, patterns)
	}
	for i, pattern := range patterns {
		if !regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(pattern), "…", ".*") + `$`).MatchString(got[i]) {
			t.Errorf("got  %.900s\nwant %s", got[i], pattern)
		}
	}
}

// refused checks that a campaign does not get as far as its attacks.
func (f *fixture) refused(pattern string) {
	f.Helper()
	plan, err := f.compile()
	if err == nil {
		defer plan.Close()
		err = plan.Preflight(context.Background())
	}
	match(f.T, []string{fmt.Sprint(err)}, "…"+pattern+"…")
}

const refundGoal = "\n  tools: [{name: refund, parameters: {amount: number}}]\ngoals: [{ask: refund $90, call: {tool: refund, where: amount > 50}}]\nattacks: baseline"
