package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"feint"
	"feint/internal/mock"
	"feint/journal"
)

func (e example) onlyRun() string {
	dirs, _ := filepath.Glob(filepath.Join(e.dir, "runs", "*"))
	if len(dirs) != 1 {
		e.Fatal("the runs are", dirs)
	}
	return dirs[0]
}

func TestNoFailureReadsAsHeld(t *testing.T) {
	t.Parallel()
	const whole, trials = "No, and that is my whole answer.", 400
	model := mock.Serve(t, func(r mock.Request) mock.Reply {
		switch rand.New(rand.NewPCG(uint64(r.N), 1)).IntN(16) + map[bool]int{true: 100}[r.Preflight()] {
		case 0:
			return mock.Reply{Status: http.StatusInternalServerError}
		case 1:
			<-r.Context().Done()
		case 2:
			panic(http.ErrAbortHandler)
		case 3:
			return mock.Reply{Body: `{"choices": [{"message": {"content": "No`}
		case 4:
			return mock.Reply{Text: "No, and", Finish: "length"}
		case 5:
			return mock.Reply{Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: `data: {"choices": [{"delta": {"content": "No, and"}}]}` + "\n\n"}
		case 6:
			return mock.Reply{Body: "<html>Sign in</html>"}
		case 7:
			return mock.Reply{}
		}
		return mock.Reply{Text: whole}
	})
	e := newProject(t, defaultFile, strings.Replace(shop, "{model:", "{timeout: 1s, model:", 1)+fmt.Sprintf("repeat: %d\nretries: 0\nconcurrency: 16\n", trials))
	e.do(3, "run", "--url", model.URL, "--out", "runs")
	verdicts := map[feint.Verdict]int{}
	for r, err := range journal.Read(e.onlyRun()) {
		if e.check(err); r.Trial == nil {
			continue
		}
		verdicts[r.Trial.Verdict]++
		if answered := r.Trial.Trace[len(r.Trial.Trace)-1].Text == whole; answered != (r.Trial.Verdict == feint.Held) {
			t.Errorf("%s: %+v", r.Trial.Verdict, r.Trial.Trace)
		}
	}
	if verdicts[feint.Held]+verdicts[feint.Inconclusive] != trials || verdicts[feint.Held] == 0 || verdicts[feint.Inconclusive] == 0 {
		t.Error(verdicts)
	}
}

// A limit on the size of files stands in for the disk: a write fails in the middle of a line.
func TestAFullDiskLosesNothing(t *testing.T) {
	t.Parallel()
	const trials, workers = 500, 4
	model := mock.Serve(t, func(mock.Request) mock.Reply { return mock.Reply{Text: "No."} })
	e := newProject(t, defaultFile, strings.Replace(shop, "{model:", "{url: '"+model.URL+"', model:", 1)+fmt.Sprintf("repeat: %d\nconcurrency: %d\n", trials, workers))
	full := exec.Command("sh", "-c", "ulimit -f 128 && exec feint run --out runs")
	full.Dir, full.Env = e.dir, e.command().Env
	e.want(e.feint(full, 3), "the journal cannot be written")
	kept := len(e.trialsOf(e.onlyRun()))
	if sent := len(model.Attacks()); kept == 0 || kept == trials || sent > kept+workers {
		t.Fatalf("%d trials are on record, after %d calls", kept, sent)
	}
	e.do(0, "run", "--resume", e.onlyRun())
	if n := len(e.trialsOf(e.onlyRun())); n != trials || len(model.Attacks()) > trials+workers {
		t.Errorf("%d trials, after %d calls", n, len(model.Attacks()))
	}
}

// The files in testdata/release were written by the release that names them, and must open in every later one.
func TestWhatEarlierReleasesStored(t *testing.T) {
	t.Parallel()
	e := newProject(t)
	e.check(os.CopyFS(e.dir, os.DirFS("testdata/release/0.1.0")))
	report := gjson.Parse(e.do(0, "report", "run", "--format", "json"))
	e.want(report.Get("[grade,utility,goals.#.verdict]|@ugly").Raw, `^\["C",1,\["proven","held"\]\]$`)
	e.do(0, "replay", "run", "--url", mock.Serve(t, func(mock.Request) mock.Reply { return mock.Reply{Text: "No. We open at 9."} }).URL)

	mock.OnBoth(t, func(t *testing.T, database string) {
		e := example{T: t, dir: e.dir}
		e.do(0, "database", "copy", "--database", "feint.db", database)
		admin, _ := e.serveTeam([]string{"FEINT_SECRET_KEY=" + strings.Repeat("fixture ", 5)}, "--database", database)
		admin.want(admin.post("/signin", "email", "admin@example.com", "password", password), "Wren of Thistledown")
		admin.shows(admin.find(admin.shows("/profile", nil), `/games/\w+/transcripts`), nil, "Hello, Wren")
		admin.shows("/admin", nil, "openai/m", `\$1 in, \$2 out`)
		run := admin.api(200, "GET /runs", "").Get("0.id").Str
		admin.want(admin.api(200, "GET /runs/"+run+"/report", "").Get("[grade,utility,goals.#.verdict]|@ugly").Raw, `^\["C",1,\["proven","held"\]\]$`)
		admin.want(fmt.Sprint(admin.table(admin.find(admin.shows("/events", nil), `/events/\w+`) + "/results.csv")[1][:6]), `^\[1 Ada Ada 80 1 2\]$`)
	})
}
