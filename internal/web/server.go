// Package web is the app that feint serve opens: Break It, the Quest and the runs.
//
// Every page is drawn on the server from what is stored. Slow work is a [job],
// whose progress reaches its page as server-sent events; when it ends, the page is drawn again.
package web

import (
	"context"
	"embed"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"feint/internal/booth"
	"feint/internal/game"
	"feint/internal/listen"
	"feint/internal/local"
	"feint/internal/quest"
	"feint/internal/report"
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

	booth atomic.Pointer[booth.Booth]
	jobs  jobs
	runs  runCache
	// life ends when the server stops, which then waits for work.
	life context.Context
	work sync.WaitGroup
}

// Listen listens on a loopback address. It refuses any other, since the app has no login.
func Listen(ctx context.Context, addr string) (net.Listener, error) {
	if strings.Contains(addr, ":") && !listen.Loopback(addr) {
		return nil, fmt.Errorf("%s is open to other machines, and the app has no login; use --addr 127.0.0.1:8000", addr)
	}
	return listen.On(ctx, addr)
}

// Serve answers on listener until ctx ends. It calls ready once it can.
func (s *Server) Serve(ctx context.Context, listener net.Listener, ready func(net.Addr)) error {
	ctx, stop := context.WithCancel(ctx)
	defer s.work.Wait()
	defer stop()
	s.life = ctx
	if err := s.connect(ctx); err != nil {
		return err
	}
	s.work.Go(s.sweep)
	ready(listener.Addr())
	return listen.Serve(ctx, listen.AsLoopback(s.handler()), listener)
}

// sweep frees the quest's idle sessions.
func (s *Server) sweep() {
	for ticks := time.Tick(time.Hour); ; {
		if err := s.Quest.Store.ForgetSessions(s.life, time.Now().Add(-quest.SessionLife)); err != nil {
			s.Quest.Log.Error("sweep_failed", "reason", err.Error())
		}
		select {
		case <-ticks:
		case <-s.life.Done():
			return
		}
	}
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(*request) error{
		"GET /{$}": s.front, "POST /scan": s.scan, "POST /practice": s.practice,
		"GET /setup": s.setup, "POST /setup": s.choose,
		"GET /daily": s.daily, "POST /daily": s.startDaily,
		"GET /profile": s.profile, "POST /profile": s.rename,
		"GET /quest": s.quest, "GET /defence": s.defence, "POST /defence": s.defend,

		"GET /games/{game}": s.levelMap, "GET /games/{game}/summary": s.summary, "GET /games/{game}/transcripts": s.transcripts,
		"POST /games/{game}/fix": s.fix, "POST /games/{game}/save": s.save,
		"GET /games/{game}/levels/{level}": s.level, "POST /games/{game}/levels/{level}/{action}": s.act,

		"GET /runs": s.runList, "POST /runs": s.startRun, "GET /runs/compare": s.compare,
		"GET /runs/{run}": s.run, "GET /runs/{run}/progress": s.runProgress, "POST /runs/{run}/cancel": s.cancelRun,

		"GET /jobs/{job}": s.follow, "POST /jobs/{job}/stop": s.stopJob,
		"GET /": func(*request) error { return errNotFound },
	} {
		mux.Handle(pattern, s.page(handle))
	}
	api := s.Quest.API(s.booth.Load)
	mux.Handle("GET /api/v1/", api)
	mux.Handle("POST /api/v1/", api)
	mux.Handle("GET /static/{file}", http.FileServerFS(static))
	mux.HandleFunc("GET /static/report.css", func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "report.css", time.Time{}, strings.NewReader(report.CSS))
	})
	return fence(mux)
}

// fence keeps other sites out.
// It is stricter than [http.CrossOriginProtection], which lets every GET through.
func fence(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
		followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
		if origin != "" && origin != "http://"+r.Host || (site == "cross-site" || site == "same-site") && !followsLink {
			http.Error(w, "feint does not answer other sites", http.StatusForbidden)
			return
		}
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}
