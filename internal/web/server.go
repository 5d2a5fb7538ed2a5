// Package web is the app that feint serve opens: Break It, the Quest and the runs,
// and with accounts, agents and events.
//
// Every page is drawn on the server from what is stored. Slow work is a [job],
// whose progress reaches its page as server-sent events; when it ends, the page is drawn again.
package web

import (
	"context"
	"embed"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"feint/internal/booth"
	"feint/internal/event"
	"feint/internal/game"
	"feint/internal/listen"
	"feint/internal/local"
	"feint/internal/quest"
	"feint/internal/team"
)

//go:embed static
var static embed.FS

// A Server is the web app.
type Server struct {
	Games *game.Host
	Quest *quest.Quest
	// Model is the one to play against. Without a name, the first page asks.
	Model booth.Choice
	// Campaigns are the files that can be started from the runs page. The browser names none itself.
	Campaigns []string
	// Local starts local models. Install is consent to install what Model needs, if it is one.
	Local   func(local.UI) booth.Starter
	Install bool

	// Team is set on a server with accounts, whose models and runs are in the database. Model and Campaigns are then unused.
	Team *team.Service
	OIDC *team.OIDC
	// Proxied is set if requests come through a reverse proxy.
	Proxied bool

	limits memo[team.Limits]
	paces  memo[*rate.Limiter]
	booths memo[*booth.Booth]
	boards memo[[]event.Standing]

	booth atomic.Pointer[booth.Booth]
	jobs  jobs
	runs  runCache
	// life ends when the server stops, which then waits for work.
	life context.Context
	work sync.WaitGroup
	// draining is set once the server has been told to stop.
	draining atomic.Bool
}

// grace is how long a server with accounts lets turns finish, once it has been told to stop.
const grace = 20 * time.Second

// Serve answers on listener until ctx ends. It calls ready once it can.
func (s *Server) Serve(ctx context.Context, listener net.Listener, ready func()) error {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer s.work.Wait()
	defer stop()
	s.life = life
	s.limits.life, s.booths.life, s.boards.life, s.paces.life = time.Second, time.Second, time.Second, time.Minute
	defer context.AfterFunc(ctx, func() {
		s.draining.Store(true)
		for start := time.Now(); s.Team != nil && s.jobs.running.Load() > 0 && time.Since(start) < grace; {
			time.Sleep(50 * time.Millisecond)
		}
		stop()
	})()
	handler := s.handler()
	if s.Team == nil {
		if err := s.connect(life); err != nil {
			return err
		}
		handler = listen.AsLoopback(handler)
	}
	s.work.Go(s.sweep)
	ready()
	return listen.Serve(life, handler, listener)
}

func (s *Server) ready(r *request) error {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	switch {
	case s.draining.Load():
		return statusError{http.StatusServiceUnavailable, "the server is stopping"}
	case s.Games.Store.Ping(ctx) != nil:
		return statusError{http.StatusServiceUnavailable, "the database does not answer"}
	}
	return r.reply(map[string]string{"status": "ready"})
}

// sweep frees what has expired.
func (s *Server) sweep() {
	for ticks := time.Tick(10 * time.Minute); ; {
		if err := s.Quest.Store.Sweep(s.life, time.Now().Add(-quest.SessionLife)); err != nil {
			s.Quest.Log.Error("sweep_failed", "reason", err.Error())
		}
		select {
		case <-ticks:
		case <-s.life.Done():
			return
		}
	}
}
