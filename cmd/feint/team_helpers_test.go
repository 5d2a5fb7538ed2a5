package main

import (
	"bufio"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

const password = "correct horse battery"

// A process is a server or a worker, with all that it has written.
type process struct {
	*exec.Cmd
	mu  sync.Mutex
	log strings.Builder
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.String()
}

// launch returns once the process has written something that matches ready.
func (e example) launch(ready string, env []string, args ...string) *process {
	e.Helper()
	p := &process{Cmd: e.command(args...)}
	p.Env = append(p.Env, env...)
	out, err := p.StderrPipe()
	e.check(err)
	p.Stdout = p.Stderr
	e.check(p.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for lines := bufio.NewScanner(out); lines.Scan(); {
			p.mu.Lock()
			fmt.Fprintln(&p.log, lines.Text())
			p.mu.Unlock()
		}
	}()
	e.Cleanup(func() {
		_ = p.Process.Kill()
		<-ended
		_ = p.Wait()
		if strings.Contains(p.output(), "DATA RACE") || strings.Contains(p.output(), "panic") {
			e.Error(p.output())
		} else if e.Failed() {
			e.Log(regexp.MustCompile(`(?m)^.*"level":"INFO".*\n`).ReplaceAllString(p.output(), ""))
		}
	})
	e.eventually(func() bool { return regexp.MustCompile(ready).MatchString(p.output()) })
	return p
}

func (e example) eventually(done func() bool) {
	e.Helper()
	for start := time.Now(); !done(); time.Sleep(30 * time.Millisecond) {
		if time.Since(start) > 2*time.Minute {
			e.Fatal("it never happened")
		}
	}
}

// serveTeam starts a server with accounts, and returns it as a stranger sees it.
func (e example) serveTeam(env []string, args ...string) (*site, *process) {
	e.Helper()
	p := e.launch("Ctrl-C stops it", env, append([]string{"serve", "--accounts", "--addr", "127.0.0.1:0"}, args...)...)
	return (&site{example: e, url: regexp.MustCompile(`feint is at (\S+)\. `).FindStringSubmatch(p.output())[1]}).stranger(), p
}

func (s *site) stranger() *site {
	jar, _ := cookiejar.New(nil)
	return &site{example: s.example, url: s.url, client: &http.Client{Jar: jar}}
}

// on returns the same browser at another server. Cookies do not know ports.
func (s site) on(other *site) *site {
	s.url = other.url
	return &s
}

func (s *site) find(text, pattern string) string {
	s.Helper()
	found := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if found == nil {
		s.Fatalf("no %s in:\n%s", pattern, text)
	}
	return found[len(found)-1]
}

func (s *site) post(path string, fields ...string) string {
	s.Helper()
	page, _ := s.visit(path, append(fields, "sent", "1")...)
	return page
}

// found signs in as the first admin, and lifts the limit on requests.
func (s *site) found(p *process) *site {
	admin := s.stranger()
	admin.want(admin.post(s.find(p.output(), `/link/\w+`), "email", "Admin@example.com", "password", password), "admin@example.com")
	admin.post("/admin/limits", "calls", "100000", "usd", "20", "requests", "1000", "runs", "20")
	return admin
}

func (s *site) invite(email, team string) *site {
	invited := s.stranger()
	invited.post(s.find(s.post("/admin/invite", "email", email, "team", team, "role", "member"), `/link/\w+`), "password", password)
	return invited
}

func (s *site) token() string {
	return s.find(s.post("/account/token", "name", "CI"), `id="once">(\w+)`)
}

func (s *site) api(status int, pattern, body string) gjson.Result {
	s.Helper()
	method, path, _ := strings.Cut(pattern, " ")
	got, answer, _ := s.send(s.request(method, "/api/v1"+path, body))
	if got != status {
		s.Fatalf("%s: %d %s", pattern, got, answer)
	}
	return gjson.Parse(answer)
}

// await returns a run once it has ended.
func (s *site) await(id string) (run gjson.Result) {
	s.Helper()
	s.eventually(func() bool { run = s.api(200, "GET /runs/"+id, ""); return run.Get("stage").Str == "done" })
	return run
}

func (s *site) submit(campaign string) gjson.Result {
	s.Helper()
	return s.await(s.api(200, "POST /runs", fmt.Sprintf(`{"campaign": %q}`, campaign)).Get("id").Str)
}

// remotely returns feint run, from another machine with a folder of its own.
func (s *site) remotely(token string, args ...string) *exec.Cmd {
	cmd := s.command(append([]string{"run", "--server", s.url}, args...)...)
	cmd.Env = append(cmd.Env, "FEINT_TOKEN="+token, "FEINT_HOME="+s.TempDir())
	return cmd
}

// newEvent returns the path and the join code of a new event.
func (s *site) newEvent(fields ...string) (path, code string) {
	s.Helper()
	page, path := s.visit("/events", append(fields, "name", "Friday")...)
	return path, s.find(page, `id="code">([\w-]+)`)
}

// join returns a new player, with the path of their game and their team's code.
func (s *site) join(code, name string) (player *site, game, teamCode string) {
	s.Helper()
	player = s.stranger()
	page := player.post("/join", "code", code, "name", name)
	return player, s.find(page, `/games/\w+`), strings.Join(regexp.MustCompile(`\b\w{4}-\w{4}\b`).FindStringSubmatch(strings.Split(page, `class="lead"`)[1][:300]), "")
}

func hostOf(t *testing.T, address string) string {
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	return u.Host
}
