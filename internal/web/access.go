package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"feint/internal/booth"
	"feint/internal/event"
	"feint/internal/store"
	"feint/internal/team"
)

const (
	playerCookie  = "feint_player"
	sessionCookie = "feint_session"
)

var playerID = regexp.MustCompile(`^[A-Z2-7]{26}$`)

// A statusError is a refusal that is fit to show to anyone.
type statusError struct {
	status  int
	message string
}

func (e statusError) Error() string { return e.message }

var (
	errSignIn    = statusError{http.StatusUnauthorized, "sign in first, or send an API token as Authorization: Bearer TOKEN"}
	errForbidden = statusError{http.StatusForbidden, "your account may not do that"}
	errTooFast   = statusError{http.StatusTooManyRequests, "you are sending too many requests; wait a moment"}
	errInternal  = errors.New("something failed on the server, and its log has the cause")
)

// serve holds a route to its rule, and answers its errors.
func (s *Server) serve(route route) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		start, recorder := time.Now(), &recorder{ResponseWriter: w, status: http.StatusOK}
		r := &request{Request: raw, w: recorder, server: s}
		if r.ContentLength != 0 { // the body of a request that is refused is still waited for
			_ = http.NewResponseController(w).SetReadDeadline(deadline(0)) // a test's writer has none
		}
		err := s.admit(r, route.who)
		if err == nil {
			err = r.readForm(s.bodyLimit(route.pattern))
		}
		if err == nil {
			err = route.handle(r)
		}
		if err != nil {
			r.fail(err)
		}
		if s.Team != nil {
			// The pattern stands for the path, which may hold a token.
			s.Team.Metrics.Request(route.pattern, recorder.status, time.Since(start))
			s.Team.Log.Info("request", "route", route.pattern, "status", recorder.status, "ms", time.Since(start).Milliseconds(), "user", cmp.Or(r.user, new(store.User)).ID, "from", r.from())
		}
	})
}

// A recorder notes an answer's status, and gives up on a client that does not read it.
type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(data []byte) (int, error) {
	_ = http.NewResponseController(r.ResponseWriter).SetWriteDeadline(deadline(int64(len(data)))) // a test's writer has none
	return r.ResponseWriter.Write(data)
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// admit finds who a request is from, and refuses it unless they are in the audience.
func (s *Server) admit(r *request, who audience) error {
	if s.Team == nil {
		if r.booth, r.player = s.booth.Load(), r.cookie(playerCookie); !playerID.MatchString(r.player) {
			r.player = rand.Text()
		}
		if !r.forProgram() {
			r.setCookie(playerCookie, r.player, 400*24*time.Hour) // the longest that browsers allow
		}
		if who&solo == 0 {
			return errNotFound
		}
		return nil
	}
	if who&anyone == 0 {
		return errNotFound
	}
	if who&stranger != 0 && who&solo != 0 { // nothing there depends on who asks, or on the database
		return nil
	}
	if err := s.identify(r); err != nil {
		return err
	}
	switch {
	case r.user == nil && who&stranger == 0:
		return errSignIn
	case r.user == nil:
		return nil
	case who&(audienceOf(r.user)|stranger) == 0:
		return errForbidden
	}
	return s.settle(r)
}

// identify leaves r.user nil for a stranger. An API token works only on routes for programs, so that a leaked one cannot make more.
func (s *Server) identify(r *request) (err error) {
	token, purpose := r.cookie(sessionCookie), store.SignedIn
	if scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") && r.forProgram() {
		token, purpose = strings.TrimSpace(bearer), store.API
	}
	if token == "" {
		return nil
	}
	if r.user, err = s.Team.Store.Bearer(r.Context(), token, purpose); errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// settle holds a person to their rate, and gives the request their game's player and model.
func (s *Server) settle(r *request) (err error) {
	ctx := r.Context()
	if r.limits, err = s.limits.get("", func() (team.Limits, error) { return s.Team.Limits(ctx) }); err != nil {
		return err
	}
	pace, _ := s.paces.get(r.user.ID, func() (*rate.Limiter, error) {
		return rate.NewLimiter(rate.Limit(r.limits.Requests), int(5*r.limits.Requests)), nil
	})
	if !pace.Allow() {
		r.w.Header().Set("Retry-After", "1")
		return errTooFast
	}
	model := ""
	if r.player = r.user.ID; r.user.Role == store.Player {
		if r.squad, err = s.Team.Store.Squad(ctx, r.user.Squad); err != nil {
			return err
		}
		if r.event, err = s.Team.Store.Event(ctx, r.user.Team, r.squad.Event); err != nil {
			return err
		}
		r.player, model = r.squad.ID, r.event.Model
	}
	r.booth, _ = s.booths.get(model, func() (*booth.Booth, error) { return s.Team.Booth(context.WithoutCancel(ctx), model) }) // without one, pages say so
	return nil
}

// from returns the client's address. Behind a proxy on a private network, that is the one that the proxy reports.
func (r *request) from() string {
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	peer, _ := netip.ParseAddr(host) // it is a TCP address
	if hops := strings.Join(r.Header.Values("X-Forwarded-For"), ","); r.server.Proxied && (peer.IsLoopback() || peer.IsPrivate()) {
		if client, err := netip.ParseAddr(strings.TrimSpace(hops[strings.LastIndex(hops, ",")+1:])); err == nil {
			peer = client
		}
	}
	if peer = peer.Unmap(); peer.Is6() { // one subscriber has a whole /64
		return netip.PrefixFrom(peer.WithZone(""), 64).Masked().String()
	}
	return peer.String()
}

// explain returns the status of an error, and the error as whoever caused it may see it.
func (r *request) explain(err error) (int, error) {
	_, invalid := errors.AsType[team.Invalid](err)
	_, refused := errors.AsType[event.Refusal](err)
	_, spent := errors.AsType[store.SpentError](err)
	if e, ok := errors.AsType[statusError](err); ok {
		return e.status, e
	}
	switch {
	case errors.Is(err, errNotFound):
		return http.StatusNotFound, errors.New("there is no such page, or it is someone else's")
	case invalid || refused:
		return http.StatusBadRequest, err
	case spent:
		return http.StatusTooManyRequests, err
	case r.server.Team == nil:
		return http.StatusInternalServerError, err
	}
	r.server.Team.Log.Error("request failed", "route", r.Pattern, "error", err)
	return http.StatusInternalServerError, errInternal
}

func (r *request) fail(err error) {
	if errors.Is(err, errSignIn) && !r.forProgram() {
		_ = r.moveOn("/signin") // it cannot fail
		return
	}
	status, err := r.explain(err)
	if r.forProgram() {
		_ = r.replyWith(status, map[string]string{"detail": err.Error()}) // the same
		return
	}
	_ = r.showWith(status, errorPage(r, err)) // the same
}
