package web

import (
	"context"
	"errors"
	"net/url"
	"reflect"
	"time"

	"feint/internal/store"
)

// Where servers share a database, each job is mirrored in it. Any server can then show the job
// or stop it, and none starts a second one of its name.

// mirrorPace is how often a mirror is written, at most, and read.
const mirrorPace = 200 * time.Millisecond

// A reflection is a job as the database has it.
type reflection struct {
	Progress  progress
	Form      url.Values
	Next, Err string
}

func (key jobKey) String() string { return key.player + " " + key.name }

// mirror claims a job's name, and keeps its state in the database until announce is called with its end.
func (s *Server) mirror(key jobKey, j *job) (announce func(next string, err error), err error) {
	db := s.Games.Store
	if !db.Shared {
		return func(string, error) {}, nil
	}
	a, ended, quiet := store.Activity{Name: key.String(), ID: store.NewID(), Running: true}, make(chan struct{}), make(chan struct{})
	if err := db.BeginActivity(s.life, a, reflection{Progress: j.state().Progress, Form: j.form}); err != nil {
		return nil, err
	}
	go func() {
		defer close(quiet)
		var told progress
		for ticks, last := time.Tick(mirrorPace), time.Now(); ; {
			select {
			case <-ended:
				return
			case <-ticks:
			}
			if now := j.state().Progress; !reflect.DeepEqual(now, told) || time.Since(last) > time.Second {
				told, last = now, time.Now()
				if stop, err := db.ReportActivity(s.life, a, reflection{Progress: now, Form: j.form}); stop || errors.Is(err, store.ErrNotFound) {
					j.stop()
				}
			}
		}
	}()
	return func(next string, err error) {
		close(ended)
		<-quiet
		end := reflection{Form: j.form, Next: next}
		if a.Running = false; err != nil {
			end.Err = err.Error()
		}
		j.announced.Store(true)
		_, _ = db.ReportActivity(s.life, a, end) // if this fails, the job soon counts as lost
	}, nil
}

func (s *Server) peekShared(ctx context.Context, key jobKey) (jobState, func()) {
	var r reflection
	a, err := s.Games.Store.Activity(ctx, key.String(), &r)
	if err != nil { // there is none, or the page will meet the same error in a moment
		return jobState{}, func() {}
	}
	state := jobState{Name: key.name, Running: a.Running && !a.Lost, Progress: r.Progress, Form: r.Form, next: r.Next}
	if a.Lost {
		state.Err = errors.New("the server that was working on it has stopped")
	} else if r.Err != "" {
		state.Err = errors.New(r.Err)
	}
	return state, func() { _ = s.Games.Store.ForgetActivity(ctx, *a) } // or else it is told again
}
