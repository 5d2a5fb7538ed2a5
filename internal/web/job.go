package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"feint/internal/booth"
	"feint/internal/report"
	"feint/internal/store"
)

var errStopped = errors.New("you stopped it")

// A job is slow work that goes on whether or not its page stays open. A player has at most one of each name.
type job struct {
	name string
	// form is what started it, to fill in again if it fails.
	form url.Values
	stop func()
	// announced is set once other servers may have been told of its end.
	announced atomic.Bool
	// ended is closed once another of its name can start.
	ended chan struct{}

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
	// Log holds lines that stay, and Shown the search's finished turns.
	Log   []string
	Shown []report.Line
}

// A jobState is a job as its page finds it. It is empty if there is none.
type jobState struct {
	Name     string
	Running  bool
	Progress progress
	Err      error
	Form     url.Values
	next     string
	// Fixed is set if it cannot be stopped.
	Fixed bool
}

type jobKey struct{ player, name string }

type jobs struct {
	mu      sync.Mutex
	all     map[jobKey]*job
	running atomic.Int32
}

// start begins a job. It returns nil if one of that name is under way.
func (s *Server) start(player, name string, form url.Values, step string, do func(context.Context, *job) (next string, err error)) (*job, error) {
	key := keyOf(player, name)
	ctx, stop := context.WithCancel(s.life)
	j := &job{name: name, form: form, stop: stop, ended: make(chan struct{}), changed: make(chan struct{}), progress: progress{Step: step}}
	if !s.jobs.add(key, j) {
		stop()
		return nil, nil
	}
	announce, err := s.mirror(key, j)
	if err != nil {
		stop()
		s.jobs.forget(key, j)
		if errors.Is(err, store.ErrTaken) {
			err = nil
		}
		return nil, err
	}
	s.jobs.running.Add(1)
	s.work.Go(func() {
		defer s.jobs.running.Add(-1)
		defer stop()
		next, err := do(ctx, j)
		if err != nil && ctx.Err() != nil {
			err = errStopped
		}
		announce(next, err)
		j.change(func(*progress) { j.done, j.next, j.err = true, next, err })
		close(j.ended)
		time.AfterFunc(10*time.Minute, func() { s.jobs.forget(key, j) })
	})
	return j, nil
}

// begin starts one of a player's jobs, and sends them to the page that follows it.
func (r *request) begin(name string, form url.Values, step, page string, do func(context.Context, *job) (next string, err error)) error {
	if _, err := r.server.start(r.player, name, form, step, do); err != nil {
		return err
	}
	return r.redirect(page)
}

func (js *jobs) add(key jobKey, j *job) bool {
	js.mu.Lock()
	defer js.mu.Unlock()
	if js.all == nil {
		js.all = map[jobKey]*job{}
	}
	if old := js.all[key]; old != nil && old.state().Running && !old.announced.Load() {
		return false
	}
	js.all[key] = j
	return true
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

// peek returns a job's state, on whichever server it is, and a function that forgets the job.
func (s *Server) peek(ctx context.Context, key jobKey) (jobState, func()) {
	if s.Games.Store.Shared {
		return s.peekShared(ctx, key)
	}
	if j := s.jobs.find(key); j != nil {
		return j.state(), func() { s.jobs.forget(key, j) }
	}
	return jobState{}, func() {}
}

// look is [Server.peek] for a page. The end of a job is told once.
// A page must look before it reads the store, or it could miss both the job and its result.
func (s *Server) look(r *request, name string) jobState {
	state, forget := s.peek(r.Context(), keyOf(r.player, name))
	if state.Fixed = r.event != nil; !state.Running {
		forget()
	}
	if !state.Running && state.Err == nil {
		state.Form = nil
	}
	return state
}

func (j *job) state() jobState {
	j.mu.Lock()
	defer j.mu.Unlock()
	return jobState{j.name, !j.done, j.progress, j.err, j.form, j.next, false}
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
	v := r.visit()
	v.Queued = func(place int) { j.change(func(p *progress) { reply.Reset(); p.Place, p.Reply = place, "" }) }
	v.Stream = func(text string) { j.change(func(p *progress) { reply.WriteString(text); p.Reply = reply.String() }) }
	return v
}

// watch returns a job's state, and a channel that is ready when that is worth asking for again.
func (s *Server) watch(ctx context.Context, key jobKey) (jobState, <-chan struct{}) {
	if j := s.jobs.find(key); j != nil {
		j.mu.Lock()
		changed := j.changed
		j.mu.Unlock()
		if state := j.state(); state.Running {
			return state, changed
		}
	}
	state, _ := s.peek(ctx, key)
	later := make(chan struct{})
	time.AfterFunc(mirrorPace, func() { close(later) })
	return state, later
}

// follow sends a job's progress as it changes, and then the event done.
func (s *Server) follow(r *request) error {
	const frame = 40 * time.Millisecond
	r.w.Header().Set("Content-Type", "text/event-stream")
	for {
		state, changed := s.watch(r.Context(), keyOf(r.player, r.PathValue("job")))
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
	if r.event != nil { // or a player could read a reply as it arrives, and then take the attempt back
		return errForbidden
	}
	key := keyOf(r.player, r.PathValue("job"))
	if j := s.jobs.find(key); j != nil {
		j.stop()
	}
	if s.Games.Store.Shared {
		if err := s.Games.Store.StopActivity(r.Context(), key.String()); err != nil {
			return err
		}
	}
	r.w.WriteHeader(http.StatusNoContent)
	return nil
}

// sentence returns an error for a page.
func sentence(err error) string { return strings.TrimSuffix(report.Inert(err.Error()), ".") + "." }
