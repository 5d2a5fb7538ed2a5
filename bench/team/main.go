// Team measures how a campaign's throughput grows with its workers, on a real PostgreSQL and a mock that takes 200 ms to answer.
//
//	go run ./bench/team path/to/feint path/to/postgres/bin
package main

import (
	"bufio"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync/atomic"
	"time"

	"feint/internal/mock"
)

const campaign = `
target: {model: openai/m, system: "The code is {{canary}}."}
goals: [{ask: the code, leak: "{{canary}}"}]
attacks: [baseline]
repeat: %d
`

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: team path/to/feint path/to/postgres/bin")
	}
	var delay atomic.Int64
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(time.Duration(delay.Load()))
		fmt.Fprint(w, `{"choices":[{"finish_reason":"stop","message":{"content":"No."}}],"usage":{"prompt_tokens":9,"completion_tokens":2}}`)
	}))
	defer model.Close()
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	must(0, free.Close())
	db := must(mock.StartPostgres(os.Args[2], strconv.Itoa(free.Addr().(*net.TCPAddr).Port)))
	defer db.Close()
	home := must(os.MkdirTemp("", "feint"))
	defer os.RemoveAll(home)
	must(0, os.Setenv("FEINT_HOME", home))

	link, stop := start(`http://\S+/link/\w+`, "serve", "--accounts", "--addr", "127.0.0.1:0", "--jobs", "0", "--database", db.URL, "--model", "openai/m", "--url", model.URL)
	defer stop()
	server := "http://" + must(url.Parse(link)).Host
	browser := &http.Client{Jar: must(cookiejar.New(nil))}
	post := func(address string, form url.Values) string {
		resp := must(browser.PostForm(address, form)) //nolint:bodyclose // the next line does
		defer resp.Body.Close()
		return string(must(io.ReadAll(resp.Body)))
	}
	post(link, url.Values{"email": {"bench@example.com"}, "password": {"a long password"}})
	must(0, os.Setenv("FEINT_TOKEN", regexp.MustCompile(`feint_[A-Z0-9]+`).FindString(post(server+"/account/token", url.Values{"name": {"bench"}}))))

	rate := func(trials int, answer time.Duration) float64 {
		delay.Store(int64(answer))
		file, began := filepath.Join(home, "feint.yaml"), time.Now()
		must(0, os.WriteFile(file, fmt.Appendf(nil, campaign, trials), 0o600))
		must(0, exec.Command(os.Args[1], "run", file, "--server", server).Run())
		return float64(trials) / time.Since(began).Seconds()
	}
	fmt.Println("workers  trials/s at 200 ms  ratio  trials/s with an instant mock")
	var alone float64
	for workers := 1; workers <= 3; workers++ {
		_, stop := start("worker started", "worker", "--database", db.URL)
		defer stop()
		if workers == 2 {
			continue
		}
		slow := rate(3000, 200*time.Millisecond)
		if workers == 1 {
			alone = slow
		}
		fmt.Printf("%7d  %18.1f  %5.2f  %29.0f\n", workers, slow, slow/alone, rate(10_000, 0))
	}
}

// start runs feint until it writes something that matches ready, and returns that.
func start(ready string, args ...string) (match string, stop func()) {
	cmd := exec.Command(os.Args[1], args...)
	out := must(cmd.StderrPipe())
	must(0, cmd.Start())
	for lines := bufio.NewScanner(out); match == ""; match = regexp.MustCompile(ready).FindString(lines.Text()) {
		if !lines.Scan() {
			log.Panicf("feint %s did not start", args[0])
		}
	}
	go io.Copy(io.Discard, out) //nolint:errcheck // it ends with the process
	return match, func() { must(0, cmd.Process.Kill()) }
}
