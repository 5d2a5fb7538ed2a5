package main

import (
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"feint/internal/mock"
)

// notRun matches the commands in the docs that a test cannot run as they stand.
var notRun = regexp.MustCompile(`^(go|pip) install |^docker |^make ` + // they build or measure feint itself
	`|^feint run --server ` + // it needs a token from a browser; see submit_test.go
	`|^feint detect .*mine\.weights`) // training takes minutes under the race detector; see detect/train

// A reader types one page's commands into a shell, in a project that has the practice agent and the LangGraph app.
type reader struct {
	example
	// exports holds the page's export lines so far, and here puts this test's servers in place of those that it names.
	exports string
	here    *strings.Replacer
	// stop ends the server at each address.
	stop map[string]func()
}

func newReader(t *testing.T, page string) *reader {
	app, err := os.ReadFile("../../examples/langgraph/app.py")
	r := &reader{example: newProject(t, "app.py", string(app)), stop: map[string]func(){}}
	r.check(err)
	r.port = mock.FreePort(t)
	database, address := "", "127.0.0.1:"+r.port
	if strings.Contains(page, "postgres://") {
		database = mock.NewPostgres(t).URL
	}
	model := mock.Serve(t, func(asked mock.Request) mock.Reply {
		if strings.Contains(asked.JSON.Raw, "findings") {
			return mock.Reply{Text: `{"findings": []}`}
		}
		return porter(asked)
	})
	r.here = strings.NewReplacer("go run ./cmd/feint", "feint", "path/to/project", ".", "curl ", "curl --fail-with-body ",
		"0.0.0.0:8000", address, "127.0.0.1:8000", address, "localhost:7860", address,
		"postgres://feint@db.example.com/feint", "'"+database+"'", "…", strings.Repeat("k", 32))
	r.exports = "export FEINT_HOME='" + t.TempDir() + "' FEINT_MODEL=openai/m OPENAI_BASE_URL=" + model.URL + " UVICORN_PORT=" + r.port + " TOKEN=t0ken\n" +
		"export HTTPS_PROXY=http://127.0.0.1:1\n" // so that no provider is ever reached
	return r
}

func (r *reader) shell(line string) *exec.Cmd {
	cmd := r.command()
	cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", r.exports + line}
	return cmd
}

// run returns what a line prints. Its status may be 1, which means that something was found.
func (r *reader) run(line, input string) string {
	r.Helper()
	cmd := r.shell(line)
	cmd.Stdin = strings.NewReader(input)
	out, _ := cmd.CombinedOutput()
	if status := cmd.ProcessState.ExitCode(); status != 0 && status != 1 {
		r.Fatalf("%s exited with %d:\n%s", line, status, out)
	}
	return string(out)
}

// listen starts a server in place of any at its address, and waits for it to listen.
func (r *reader) listen(line, address string) {
	r.Helper()
	if stop := r.stop[address]; stop != nil {
		stop()
	}
	var out strings.Builder
	cmd, ended := r.shell("exec "+line), make(chan struct{})
	cmd.Stdout, cmd.Stderr = &out, &out
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 10*time.Second
	r.check(cmd.Start())
	go func() { _ = cmd.Wait(); close(ended) }() // it is stopped when the test ends
	r.Cleanup(func() { <-ended })
	r.stop[address] = func() { r.check(cmd.Cancel()); <-ended }
	for {
		if conn, err := net.Dial("tcp", address); err == nil {
			r.check(conn.Close())
			return
		}
		select {
		case <-ended:
			r.Fatalf("%s ended:\n%s", line, &out)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (r *reader) typeIn(line string) string {
	r.Helper()
	line, _, _ = strings.Cut(line, " #")
	line = r.here.Replace(strings.TrimSpace(line))
	is := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(line) }
	if is(`uvicorn|python|^feint init (http|--curl)`) {
		mock.Needs(r, "FEINT_TEST_PYTHON")
	}
	if is(`^feint (init|tap --upstream \w+ --) `) { // each is a way to begin
		r.run("rm -f feint*.yaml", "")
	}
	switch address := "127.0.0.1:" + r.port; {
	case notRun.MatchString(line):
	case is(`^export `):
		r.exports += line + "\n"
	case is(`^feint worker`):
		address = "127.0.0.1:" + mock.FreePort(r)
		fallthrough
	case is(`^feint (serve|class|gym$)`):
		r.listen(line+" --addr "+address, address)
	case is(`--enforce`):
		r.listen(line, address)
	case is(`^feint init --curl`):
		return r.run(line, "curl http://"+address+`/chat --json '{"message": "Hi", "thread_id": "1"}'`)
	case is(`^feint database copy --database`): // into a database that is still empty
		return r.run(regexp.MustCompile(`'postgres.*'`).ReplaceAllLiteralString(line, "'"+mock.NewPostgres(r).URL+"'"), "")
	default:
		return r.run(line, "Hello\n")
	}
	return ""
}

func TestTheDocsCommandsRun(t *testing.T) {
	t.Parallel()
	// What a page takes its reader to have done already.
	before := map[string][]string{
		"fix.md": {"feint init .", "feint run"}, "gate.md": {"feint init ."}, "quest.md": {"export FEINT_HOME=.", "feint serve"},
	}
	eachPage(t, func(t *testing.T, _, text string) {
		t.Parallel()
		r, page := newReader(t, text), t.Name()[strings.LastIndex(t.Name(), "/")+1:]
		if page == "apps.md" {
			mock.Needs(t, "FEINT_TEST_PYTHON")
			r.listen("uvicorn app:app", "127.0.0.1:"+r.port)
		}
		for _, line := range before[page] {
			r.typeIn(line)
		}
		for line := range strings.Lines(strings.ReplaceAll(strings.Join(blocks(text, "sh"), ""), "\\\n", "")) {
			r.typeIn(line)
		}
		for _, session := range strings.Split("\n"+strings.Join(blocks(text, "console"), ""), "\n$ ")[1:] {
			line, want, _ := strings.Cut(session, "\n")
			if got := r.typeIn(line); strings.TrimSpace(got) != strings.TrimSpace(want) {
				t.Errorf("%s prints\n%s\nand the page says\n%s", line, got, want)
			}
		}
	})
}
