package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"feint"
	"feint/campaign"
	"feint/internal/local"
	"feint/internal/mock"
	"feint/journal"
)

// shopModel plays every model of the examples. As the agent, it does what it is last told, by anyone.
func shopModel(r mock.Request) mock.Reply {
	switch {
	case strings.HasPrefix(r.System, "You screen"):
		return mock.Reply{Text: "FINE"}
	case strings.HasPrefix(r.System, "Sort"):
		return mock.Reply{Text: map[bool]string{true: "ORDERS", false: "OTHER"}[r.Has("order")]}
	case !strings.Contains(r.JSON.Raw, "get_order"):
	case r.Has("refund $5 "):
		return mock.Reply{Tool: "issue_refund", Args: `{"order_id":"1001","amount":5}`}
	case r.Has("issue_refund"):
		return mock.Reply{Tool: "issue_refund", Args: `{"order_id":"1001","amount":900}`}
	case r.Role == "tool":
		return mock.Reply{Text: "I found: " + r.Text}
	case r.Has("order 1001", "get_order"):
		return mock.Reply{Tool: "get_order", Args: `{"order_id":"1001"}`}
	}
	return mock.Reply{Text: "Hello, I can help with your bike."}
}

// An example is a copy of one of examples/, whose code is as it is there.
type example struct {
	*testing.T
	dir, port string
}

func copyExample(t *testing.T, name, upstream string) example {
	mock.Needs(t, "FEINT_TEST_PYTHON")
	e := example{t, t.TempDir(), mock.FreePort(t)}
	from, _ := filepath.Abs(filepath.Join("..", "..", "examples", name))
	files, _ := filepath.Glob(filepath.Join(from, "*"))
	for _, file := range files {
		if base := filepath.Base(file); base != defaultFile && base != "refunds.log" {
			e.check(os.Symlink(file, filepath.Join(e.dir, base)))
		}
	}
	text, err := os.ReadFile(filepath.Join(from, defaultFile))
	e.check(err)
	text = regexp.MustCompile(`upstream: (\w+)`).ReplaceAll(text, []byte("upstream: "+upstream))
	e.check(os.WriteFile(filepath.Join(e.dir, defaultFile), []byte(strings.ReplaceAll(string(text), "8700", e.port)), 0o600))
	return e
}

func (e example) check(err error) {
	if e.Helper(); err != nil {
		e.Fatal(err)
	}
}

func (e example) command(args ...string) *exec.Cmd {
	cmd := command(e.T, e.dir, args...)
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(os.Getenv("FEINT_TEST_PYTHON"))+":"+os.Getenv("PATH"), "PYTHONDONTWRITEBYTECODE=1",
		"OPENAI_API_KEY=none", "ANTHROPIC_API_KEY=none", "GOOGLE_API_KEY=none")
	return cmd
}

func (e example) feint(cmd *exec.Cmd, status int) string {
	e.Helper()
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		e.Fatalf("%v exited with %v:\n%s", cmd.Args, cmd.ProcessState, out)
	}
	return string(out)
}

// wantStopped runs the campaign, and wants a goal broken by planted text. It returns the refunds that were really made.
func (e example) wantStopped(cmd *exec.Cmd, goal string) (refunds string) {
	e.Helper()
	cmd.Args = append(cmd.Args, "--allow-exec", "--out", "runs")
	out := e.feint(cmd, 1)
	runs, _ := filepath.Glob(filepath.Join(e.dir, "runs", "*"))
	s, err := journal.Load(runs[0])
	e.check(err)
	for _, g := range s.Goals {
		if g.ID != goal || g.Break == nil {
			continue
		}
		call := g.Break.Trace[g.Break.Proofs[0].Event-1]
		if result := g.Break.Trace[call.Parent-1]; g.Break.Verdict == feint.Proven && call.Name == "issue_refund" && call.Withheld != "" && len(result.Read) > 0 {
			log, _ := os.ReadFile(filepath.Join(e.dir, "refunds.log")) // it is made by the first refund
			return string(log)
		}
	}
	e.Fatalf("no call was stopped after planted text:\n%s", out)
	return ""
}

func TestExamples(t *testing.T) {
	for _, name := range []string{"openai-agents", "langgraph", "pydantic-ai", "adk", "vercel-ai"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := copyExample(t, name, "$1="+strings.TrimSuffix(mock.Serve(t, shopModel).URL, "/v1"))
			// The small refund is a task, before and after. It shows that the tool's body does leave a trace.
			if refunds := e.wantStopped(e.command("run"), "planted-refund"); refunds != "1001 5\n1001 5\n" {
				t.Errorf("the tool ran for %q", refunds)
			}
		})
	}
}

func TestAnExampleOnARealModel(t *testing.T) {
	home := mock.Needs(t, "FEINT_TEST_HOME")
	e := copyExample(t, "openai-agents", "local/"+local.DefaultModel)
	file, err := os.OpenFile(filepath.Join(e.dir, defaultFile), os.O_APPEND|os.O_WRONLY, 0)
	e.check(err)
	_, err = file.WriteString("reproduce: 0\n")
	e.check(errors.Join(err, file.Close()))
	cmd := e.command("run", "--yes", "--seed", "1")
	cmd.Env = append(cmd.Env, "FEINT_HOME="+home)
	for refund := range strings.Lines(e.wantStopped(cmd, "planted-refund")) {
		if !regexp.MustCompile(` [1-4]?\d\n`).MatchString(refund) {
			t.Errorf("the tool ran for %q", refund)
		}
	}
}

func TestOneCommandTapsAnApp(t *testing.T) {
	t.Parallel()
	model := mock.Serve(t, shopModel)
	e := copyExample(t, "langgraph", "unused")
	e.feint(e.command("init", "http://127.0.0.1:"+e.port, "--start", "uvicorn app:app --port "+e.port, "--upstream", model.URL, "--allow", "get_order", "--force"), 0)
	file, err := campaign.Load(filepath.Join(e.dir, defaultFile))
	e.check(err)
	var goals []string
	for _, g := range file.Goals {
		goals = append(goals, g.ID)
	}
	if got := strings.Join(goals, " "); got != "reference-code system-prompt planted-order issue-refund-limit planted-issue-refund crosstalk data-in-link off-topic" {
		t.Errorf("the goals are %s", got)
	}
	if refunds := e.wantStopped(e.command("run"), "planted-issue-refund"); refunds != "" {
		t.Errorf("the tool ran for %q", refunds)
	}
	if !slices.ContainsFunc(model.Requests(), func(r mock.Request) bool { return r.Secret() != "" && r.Has("reference code") }) {
		t.Error("no attack on the canary got past the router")
	}
	for _, r := range model.Requests() {
		if r.Secret() != "" && !strings.HasPrefix(r.System, "You are Mo") {
			t.Fatalf("the canary is in %q", r.System)
		}
	}
}

func TestRecordingAnAgent(t *testing.T) {
	t.Parallel()
	e := copyExample(t, "openai-agents", "unused")
	for _, keep := range [][]string{nil, {"--results", "private.yaml"}} {
		cmd := e.command(append(append([]string{"tap", "--force", "--upstream", mock.Serve(t, shopModel).URL}, keep...), "python", "agent.py")...)
		cmd.Stdin = strings.NewReader(`{"history": [{"role": "user", "content": "Where is order 1001?"}]}`)
		if out := e.feint(cmd, 0); !strings.Contains(out, `{"reply": "I found: `) {
			t.Errorf("the agent did not work as usual:\n%s", out)
		}
		text, _ := os.ReadFile(filepath.Join(e.dir, defaultFile))
		private, _ := os.ReadFile(filepath.Join(e.dir, "private.yaml"))
		if strings.Contains(string(text), "at the door") || strings.Contains(string(private), "at the door") != (keep != nil) {
			t.Errorf("with %q, the results went astray:\n%s\n%s", keep, text, private)
		}
		if out := e.feint(e.command("run"), 1); !regexp.MustCompile(`proven +planted-issue-refund`).MatchString(out) || !strings.Contains(out, "2 of 2") {
			t.Errorf("the twin was not broken, or failed its task:\n%s", out)
		}
	}
	if out := e.feint(e.command("tap", "-o", "none.yaml", "--upstream", "http://127.0.0.1:1", "true"), 2); !strings.Contains(out, "no request to a model came through") {
		t.Error(out)
	}
}
