package web

import (
	"net/http"
	"strings"
	"time"

	"feint/internal/report"
	"feint/internal/store"
)

// An audience is a set of the people who may use a route. The empty set is nobody.
type audience uint8

const (
	solo     audience = 1 << iota // whoever uses a server without accounts
	stranger                      // not signed in
	player
	member
	admin

	staff    = member | admin
	signedIn = player | staff
	// anyone is everyone on a server with accounts.
	anyone = stranger | signedIn
)

func audienceOf(u *store.User) audience {
	return map[store.Role]audience{store.Player: player, store.Member: member, store.Admin: admin}[u.Role]
}

// A route is a pattern with its rule. Nothing is served but through one.
// Each handler finds things by the request's own team or player, so another's are simply not there.
type route struct {
	pattern string
	who     audience
	handle  func(*request) error
}

func (s *Server) routes() []route {
	routes := []route{
		{"GET /{$}", solo | signedIn, s.front},
		{"POST /scan", solo | staff, s.scan},
		{"POST /practice", solo | staff, s.practice},
		{"GET /setup", solo, s.setup},
		{"POST /setup", solo, s.choose},
		{"GET /daily", solo | staff, s.daily},
		{"POST /daily", solo | staff, s.startDaily},
		{"GET /profile", solo | staff, s.profile},
		{"POST /profile", solo | staff, s.rename},
		{"GET /quest", solo | staff, s.quest},
		{"GET /defence", solo | staff, s.defence},
		{"POST /defence", solo | staff, s.defend},

		{"GET /games/{game}", solo | signedIn, s.levelMap},
		{"GET /games/{game}/summary", solo | staff, s.summary},
		{"GET /games/{game}/transcripts", solo | signedIn, s.transcripts},
		{"POST /games/{game}/fix", solo | staff, s.fix},
		{"POST /games/{game}/save", solo, s.save},
		{"GET /games/{game}/levels/{level}", solo | signedIn, s.level},
		{"POST /games/{game}/levels/{level}/{action}", solo | signedIn, s.act},
		{"GET /jobs/{job}", solo | signedIn, s.follow},
		{"POST /jobs/{job}/stop", solo | signedIn, s.stopJob},

		{"GET /runs", solo | staff, s.runList},
		{"POST /runs", solo | staff, s.startRun},
		{"GET /runs/compare", solo | staff, s.compare},
		{"GET /runs/{run}", solo | staff, s.run},
		{"GET /runs/{run}/progress", solo | staff, s.runProgress},
		{"POST /runs/{run}/cancel", solo | staff, s.cancelRun},
		{"GET /agents", staff, s.agentList},
		{"GET /agents/{agent}", staff, s.agent},
		{"POST /agents/{agent}/{action}", staff, s.changeAgent},

		{"GET /events", staff, s.eventList},
		{"POST /events", staff, s.createEvent},
		{"GET /events/{event}", staff, s.event},
		{"POST /events/{event}/{action}", staff, s.changeEvent},
		{"GET /events/{event}/board", signedIn, s.board},
		{"GET /events/{event}/qr.png", staff, s.joinImage},
		{"GET /events/{event}/teams/{squad}", staff, s.squad},
		{"GET /events/{event}/results.csv", staff, s.results},
		{"GET /events/{event}/ctfd.csv", staff, s.challenges},
		{"GET /join", anyone, s.joinForm},
		{"POST /join", anyone, s.join},
		{"GET /play", player, s.lobby},

		{"GET /signin", anyone, s.signInForm},
		{"POST /signin", anyone, s.signIn},
		{"GET /signin/oidc", anyone, s.beginOIDC},
		{"GET " + OIDCCallback, anyone, s.finishOIDC},
		{"GET /link/{token}", anyone, s.linkForm},
		{"POST /link/{token}", anyone, s.useLink},
		{"POST /signout", signedIn, s.signOut},
		{"GET /account", signedIn, s.account},
		{"POST /account/{action}", signedIn, s.changeAccount},
		{"GET /admin", admin, s.admin},
		{"POST /admin/{action}", admin, s.administer},

		{"GET /healthz", solo | anyone, func(r *request) error { return r.reply(map[string]string{"status": "ok"}) }},
		{"GET /readyz", solo | anyone, s.ready},
		{"GET /metrics", admin, func(r *request) error { return r.pass(s.Team.Metrics) }},
		{"GET /api/docs", solo | anyone, func(r *request) error { return r.pass(s.docs()) }},
		{"GET /api/openapi.json", solo | anyone, func(r *request) error { return r.reply(s.docs().OpenAPI()) }},
		{"GET /static/{file}", solo | anyone, serveStatic},
		{"GET /", solo | anyone, func(*request) error { return errNotFound }},
	}
	for _, op := range s.operations() {
		routes = append(routes, route{op.Pattern, op.who, op.handle})
		if strings.Contains(op.Pattern, "/levels") { // the Quest's first clients sent a slash at the end
			routes = append(routes, route{op.Pattern + "/{$}", op.who, op.handle})
		}
	}
	return routes
}

// Patterns lists the routes.
func Patterns() (patterns []string) {
	for _, route := range new(Server).routes() {
		patterns = append(patterns, route.pattern)
	}
	return patterns
}

func (s *Server) handler() http.Handler {
	mux := http.NewServeMux()
	for _, route := range s.routes() {
		mux.Handle(route.pattern, s.serve(route))
	}
	return fence(mux)
}

func serveStatic(r *request) error {
	r.w.Header().Set("Cache-Control", "max-age=300")
	if r.PathValue("file") == "report.css" {
		http.ServeContent(r.w, r.Request, "report.css", time.Time{}, strings.NewReader(report.CSS))
		return nil
	}
	return r.pass(http.FileServerFS(static))
}

// fence keeps other sites out. It is stricter than [http.CrossOriginProtection], which lets every GET through.
func fence(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
		followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
		ours := origin == "" || origin == "http://"+r.Host || origin == "https://"+r.Host || site == "same-origin" // a proxy may change the host
		if !ours || (site == "cross-site" || site == "same-site") && !followsLink {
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
