package local

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"feint/internal/kit/child"
)

// A server is a running Ollama process.
type server struct {
	// ready holds the name under which each model that has been asked for is served.
	ready map[string]string
	url   string
	stop  func()
}

// serve starts Ollama on a free loopback port, apart from any that the user runs.
func serve(ctx context.Context, binary, dir string) (*server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	address := listener.Addr().String()
	if err := errors.Join(listener.Close(), os.MkdirAll(dir, 0o700)); err != nil {
		return nil, err
	}
	log, err := os.OpenFile(filepath.Join(dir, "ollama.log"), os.O_CREATE|os.O_WRONLY|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := exec.Command(binary, "serve")
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Env = append(os.Environ(),
		"OLLAMA_HOST="+address, "OLLAMA_MODELS="+storeIn(dir), "HOME="+dir, "USERPROFILE="+dir,
		"OLLAMA_NO_CLOUD=1", "OLLAMA_KEEP_ALIVE=-1", "OLLAMA_DEBUG=0",
		"OLLAMA_NOPRUNE=1", // another feint may be in the middle of an import
		"OLLAMA_CONTEXT_LENGTH="+strconv.Itoa(contextLength()))
	process, err := child.Start(cmd)
	if err != nil {
		return nil, fmt.Errorf("starting Ollama: %w", err)
	}
	s := &server{url: "http://" + address, stop: process.Stop}

	for deadline := time.After(time.Minute); s.call(ctx, http.MethodGet, "/api/version", nil, nil) != nil; {
		select {
		case <-time.After(20 * time.Millisecond):
			continue
		case <-ctx.Done():
		case <-process.Done():
		case <-deadline:
		}
		s.stop()
		output, _ := os.ReadFile(log.Name()) // the error stands without it
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%s did not start: %s", binary, lastLines(string(output))))
	}
	return s, nil
}

// call makes a request to Ollama's API, and hands each line of the answer to each.
func (s *server) call(ctx context.Context, method, path string, body any, each func(gjson.Result)) error {
	payload, err := json.Marshal(body)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, method, s.url+path, bytes.NewReader(payload))
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	lines := bufio.NewScanner(resp.Body)
	for lines.Scan() {
		line := gjson.Parse(lines.Text())
		if failure := line.Get("error"); failure.Exists() {
			return errors.New("ollama: " + failure.String())
		}
		if each != nil {
			each(line)
		}
	}
	if resp.StatusCode != http.StatusOK {
		return errors.New("ollama: HTTP " + resp.Status)
	}
	return lines.Err()
}

func lastLines(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(0, len(lines)-5):], "\n")
}

func contextLength() int {
	n, _ := strconv.Atoi(os.Getenv("OLLAMA_CONTEXT_LENGTH")) // Ollama too ignores what is no number
	return cmp.Or(n, 8192)
}
