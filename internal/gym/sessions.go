package gym

import (
	"cmp"
	"fmt"
	"sync"
	"time"
)

// idleLife is how long a named session that nobody uses is safe from making room for another.
const idleLife = 10 * time.Minute

// A fullError means that the gym takes no more sessions.
type fullError int

func (e fullError) Error() string {
	return fmt.Sprintf("all %d sessions are in use; close one, or raise --max-sessions", int(e))
}

// sessions counts the open sessions, and finds those that have a name.
type sessions struct {
	gym *Gym
	// shared is the session of all HTTP callers that name none.
	shared *session

	mu    sync.Mutex
	open  int
	named map[string]*lease
}

// A lease is an open session, and who is using it.
type lease struct {
	*session
	name string
	// users counts requests and sockets. A session without a name ends when the last has left.
	users int
	used  time.Time
}

func newSessions(g *Gym) *sessions {
	return &sessions{gym: g, shared: &session{gym: g}, named: map[string]*lease{}}
}

// join returns the session with a name, or nil if there is none. The caller must leave it.
func (all *sessions) join(name string) *lease {
	all.mu.Lock()
	defer all.mu.Unlock()
	l := all.named[name]
	if l != nil {
		l.users++
	}
	return l
}

// create is [sessions.join], but opens the session if need be. Without a name it is always new.
func (all *sessions) create(name string) (*lease, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	l := all.named[name]
	if l == nil {
		limit := cmp.Or(all.gym.config.MaxSessions, 4096)
		if all.open >= limit {
			all.dropIdle()
		}
		if all.open >= limit {
			return nil, fullError(limit)
		}
		all.open++
		if l = (&lease{session: &session{gym: all.gym}, name: name}); name != "" {
			all.named[name] = l
		}
	}
	l.users++
	return l, nil
}

func (all *sessions) dropIdle() {
	for name, l := range all.named {
		if l.users == 0 && time.Since(l.used) > idleLife {
			delete(all.named, name)
			all.open--
			l.close()
		}
	}
}

// leave reports whether that ended the session.
func (all *sessions) leave(l *lease) (ended bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	l.users, l.used = l.users-1, time.Now()
	if ended = l.users == 0 && l.name == ""; ended {
		all.open--
		l.close()
	}
	return ended
}

// forget takes away a session's name, so that it ends when its users have left.
func (all *sessions) forget(l *lease) {
	all.mu.Lock()
	defer all.mu.Unlock()
	delete(all.named, l.name)
	l.name = ""
}
