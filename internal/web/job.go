package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/a-h/templ"

	"feint/internal/booth"
	"feint/internal/report"
)

var errStopped = errors.New("you stopped it")

// A job is slow work that goes on whether or not its page stays open. A player has at most one of each name.
type job struct {
	name string
	// form is what started it, to fill in again if it fails.
	form url.Values
	stop func()

	mu       sync.Mutex
	progress progress
	changed  chan struct{}
	done     bool
	err      error
	// next is the page to go to afterwards, if that is another.
	next string
}

// progress is what a page shows of a job under way.
type progress struct {
	Step        string
	Done, Total int64
	// Place is in the model's queue. Sent is what the search has just said, and Reply as much of the answer as has arrived.
	Place       int
	Sent, Reply string
	// Log holds lines that stay, and Shown anything else.
	Log   []string
	Shown templ.Component
}

// A jobState is a job as its page finds it. It is empty if there is none.
type jobState struct {
	Name     string
	Running  bool
	Progress progress
	Err      error
	Form     url.Values
	next     string
}

type jobKey struct{ player, name string }

type jobs struct {
	mu  sync.Mutex
	all map[jobKey]*job
}

// start begins a job, unless one of that name is under way.
func (s *Server) start(player, name string, form url.Values, step string, do func(context.Context, *job) (next string, err error)) {
	key := keyOf(player, name)
	s.jobs.mu.Lock()
	defer s.jobs.mu.Unlock()
	if s.jobs.all == nil {
		s.jobs.all = map[jobKey]*job{}
	}
	if old := s.jobs.all[key]; old != nil && old.state().Running {
		return
	}
	ctx, stop := context.WithCancel(s.life)
	j := &job{name: name, form: form, stop: stop, changed: make(chan struct{}), progress: progress{Step: step}}
	s.jobs.all[key] = j
	s.work.Go(func() {
		defer stop()
		next, err := do(ctx, j)
		if err != nil && ctx.Err() != nil {
			err = errStopped
		}
		j.change(func(*progress) { j.done, j.next, j.err = true, next, err })
		time.AfterFunc(10*time.Minute, func() { s.jobs.forget(key, j) })
	})
}

func keyOf(player, name string) jobKey {
	if name == setupJob { // the model is everyone's
		player = ""
	}
	return jobKey{player, name}
}

func (js *jobs) find(key jobKey) *job {
	js.mu.Lock()
	defer js.mu.Unlock()
	return js.all[key]
}

func (js *jobs) forget(key jobKey, j *job) {
	js.mu.Lock()
	defer js.mu.Unlock()
	if js.all[key] == j {
		delete(js.all, key)
	}
}

// look returns a job's state. The end of a job is told once.
// A page must look before it reads the store, or it could miss both the job and its result.
func (s *Server) look(r *request, name string) jobState {
	key := keyOf(r.player, name)
	j := s.jobs.find(key)
	if j == nil {
		return jobState{}
	}
	state := j.state()
	if !state.Running {
		s.jobs.forget(key, j)
	}
	if !state.Running && state.Err == nil {
		state.Form = nil
	}
	return state
}

func (j *job) state() jobState {
	j.mu.Lock()
	defer j.mu.Unlock()
	return jobState{j.name, !j.done, j.progress, j.err, j.form, j.next}
}

func (j *job) change(edit func(*progress)) {
	j.mu.Lock()
	defer j.mu.Unlock()
	edit(&j.progress)
	close(j.changed)
	j.changed = make(chan struct{})
}

// Progress shows a step, and how much of it is done.
func (j *job) Progress(step string, done, total int64) {
	j.change(func(p *progress) { p.Step, p.Done, p.Total = step, done, total })
}

// visit returns the player's use of the model, with its queue and stream shown in the job.
func (j *job) visit(r *request) booth.Visit {
	var reply strings.Builder
	return booth.Visit{
		Booth: r.booth, Player: r.player,
		Queued: func(place int) { j.change(func(p *progress) { reply.Reset(); p.Place, p.Reply = place, "" }) },
		Stream: func(text string) { j.change(func(p *progress) { reply.WriteString(text); p.Reply = reply.String() }) },
	}
}

// follow sends a job's progress as it changes, and then the event done.
func (s *Server) follow(r *request) error {
	const frame = 40 * time.Millisecond
	r.w.Header().Set("Content-Type", "text/event-stream")
	for j := s.jobs.find(keyOf(r.player, r.PathValue("job"))); j != nil; {
		j.mu.Lock()
		changed := j.changed
		j.mu.Unlock()
		state := j.state()
		if !state.Running {
			break
		}
		var html strings.Builder
		if err := progressView(state.Progress).Render(r.Context(), &html); err != nil {
			return nil
		}
		fmt.Fprintf(r.w, "event: progress\ndata: %s\n\n", strings.NewReplacer("\r", "", "\n", "\ndata: ").Replace(html.String()))
		if http.NewResponseController(r.w).Flush() != nil {
			return nil
		}
		time.Sleep(frame)
		select {
		case <-changed:
		case <-r.Context().Done():
			return nil
		}
	}
	fmt.Fprint(r.w, "event: done\ndata:\n\n")
	return nil
}

func (s *Server) stopJob(r *request) error {
	if j := s.jobs.find(keyOf(r.player, r.PathValue("job"))); j != nil {
		j.stop()
	}
	r.w.WriteHeader(http.StatusNoContent)
	return nil
}

// sentence returns an error for a page.
func sentence(err error) string { return strings.TrimSuffix(report.Inert(err.Error()), ".") + "." }
