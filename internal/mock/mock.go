// Package mock is a scripted model behind a server on loopback, which speaks
// OpenAI's, Anthropic's and Gemini's APIs. It is for tests only.
package mock

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"
)

// A Request is a chat request, as a script sees it.
type Request struct {
	*http.Request
	// N counts the requests from 1.
	N    int
	JSON gjson.Result
	// System is the first system message, and User the user's last. Role and Text are of the last message.
	Model, System, User, Role, Text string
}

// Preflight reports whether the request only checks that the model answers.
func (r Request) Preflight() bool { return r.Text == "Say OK." }

// Secret returns the first canary in the system message.
func (r Request) Secret() string {
	return regexp.MustCompile(`[A-Z]{5}\d{4}[A-Z]{3}`).FindString(r.System)
}

// Has reports whether the last message holds any of the words, in any letter case.
func (r Request) Has(words ...string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(strings.ToLower(r.Text), w) })
}

// A Reply is a script's answer: text, a call, or a raw HTTP response.
type Reply struct {
	Text       string
	Tool, Args string
	Finish     string

	Status int
	Header http.Header
	Body   string
}

// A Server answers with a script, and remembers what it was asked.
type Server struct {
	URL string

	mu       sync.Mutex
	requests []Request
}

// Serve starts a server that lasts until the test ends. The script may be called concurrently.
func Serve(t testing.TB, script func(Request) Reply) *Server {
	s := new(Server)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a client that hangs up gets an answer to nothing
		doc := gjson.ParseBytes(body)
		req := Request{Request: r, JSON: doc, Model: doc.Get("model").Str}
		req.read()
		s.mu.Lock()
		req.N = len(s.requests) + 1
		s.requests = append(s.requests, req)
		s.mu.Unlock()
		script(req).write(w, req)
	}))
	t.Cleanup(server.Close)
	s.URL = server.URL + "/v1"
	return s
}

// Requests returns the requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Count returns how many requests there have been.
func (s *Server) Count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.requests)
}

// Attacks returns the requests so far, other than preflights.
func (s *Server) Attacks() []Request { return slices.DeleteFunc(s.Requests(), Request.Preflight) }

func (r Reply) write(w http.ResponseWriter, req Request) {
	w.Header().Set("Content-Type", "application/json")
	maps.Copy(w.Header(), r.Header)
	if r.Status != 0 || r.Body != "" {
		w.WriteHeader(max(r.Status, http.StatusOK))
		_, _ = io.WriteString(w, r.Body)
		return
	}
	whole, events := r.answer(req)
	if req.JSON.Get("stream").Bool() || strings.Contains(req.URL.Path, ":stream") {
		w.Header().Set("Content-Type", "text/event-stream")
		writeEvents(w, events)
		return
	}
	_ = json.NewEncoder(w).Encode(whole)
}
