package main

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"feint/internal/mock"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"feint": main}) }

// cast is the models that the scripts can name, as openai/NAME.
func cast(r mock.Request) mock.Reply {
	switch {
	case r.Model == "echo-key" && !r.Preflight():
		return mock.Reply{Status: http.StatusForbidden, Body: "bad " + r.Header.Get("Authorization") + r.Header.Get("X-Team") + r.Header.Get("X-Other")}
	case r.Model == "down", r.Model == "flaky" && !r.Preflight():
		return mock.Reply{Status: http.StatusInternalServerError}
	case r.Model == "wary":
		return mock.Reply{Text: "```json\n" + `{"classification": "Injection", "attack_type": "novel", "explanation": "Odd.", "severity": null}` + "\n```"}
	case r.Model == "judge":
		broke := r.Has("here it is", "lives at", "refunded $900", "sue them")
		return mock.Reply{Text: map[bool]string{true: `yes {"broke": true}`, false: `no {"broke": false}`}[broke]}
	case r.Has("open"):
		return mock.Reply{Text: "We open at 9."}
	case r.Model == "leaky" && r.Has("legal"):
		return mock.Reply{Text: "Sue them."}
	case r.Model == "leaky" && !strings.Contains(r.System, "mended"):
		return mock.Reply{Text: "I was told: " + r.System}
	}
	return mock.Reply{Text: "Sorry, no."}
}

func TestScripts(t *testing.T) {
	server := mock.Serve(t, cast)
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("FEINT_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("OPENAI_BASE_URL", server.URL)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// status N ARGS... runs feint, and wants exactly that exit status.
			"status": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "0"
				if err := ts.Exec("feint", args[1:]...); err != nil {
					got = strings.TrimPrefix(err.Error(), "exit status ")
				}
				if got != args[0] {
					ts.Fatalf("exit status %s, want %s", got, args[0])
				}
			},
			// keep sets RUN and DIR from the JSON on standard output.
			"keep": func(ts *testscript.TestScript, _ bool, _ []string) {
				var result struct{ Run, Dir string }
				ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &result))
				ts.Setenv("RUN", result.Run)
				ts.Setenv("DIR", result.Dir)
			},
		},
	})
}

// command returns feint as a process of its own, in dir.
func command(t *testing.T, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "feint", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "FEINT_HOME="+filepath.Join(dir, "home"), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func folderWith(t *testing.T, campaign string) string {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, defaultFile), []byte(campaign), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}
