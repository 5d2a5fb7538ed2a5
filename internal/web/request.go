package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"

	"feint/internal/booth"
	"feint/internal/event"
	"feint/internal/store"
	"feint/internal/team"
)

var errNotFound = store.ErrNotFound

// A request is one that its route's rule has let in.
type request struct {
	*http.Request
	w      http.ResponseWriter
	server *Server
	// player is whose games these are: a browser's cookie, a user, or a squad.
	player string
	booth  *booth.Booth // or nil

	// user is nil on a server without accounts, and for a stranger. A player has an event and a squad.
	user   *store.User
	limits team.Limits
	event  *store.Event
	squad  *store.Squad
}

// accounts reports whether the server has them.
func (r *request) accounts() bool { return r.server.Team != nil }

// forProgram reports whether the request is to the API.
func (r *request) forProgram() bool {
	path := r.URL.Path
	return strings.HasPrefix(path, "/api/") || path == "/metrics" || path == "/healthz" || path == "/readyz"
}

// maxBody is the most that a request may hold, unless it is an upload.
const maxBody = 1 << 20

func (s *Server) bodyLimit(pattern string) int64 {
	switch pattern {
	case "POST /scan", "POST /api/v1/scans":
		return s.maxUpload()
	case "POST /api/v1/runs", "POST /api/v1/detect":
		return 16 << 20
	}
	return maxBody
}

func (s *Server) maxUpload() int64 {
	if s.Team == nil {
		return 128 << 20
	}
	return team.MaxUpload
}

func (r *request) readForm(limit int64) error {
	if r.ContentLength > limit {
		return unreadable(&http.MaxBytesError{Limit: limit})
	}
	if r.ContentLength != 0 {
		_ = http.NewResponseController(r.w).SetReadDeadline(deadline(limit)) // a test's writer has none
	}
	if r.Body = http.MaxBytesReader(r.w, r.Body, limit); r.forProgram() {
		return nil
	}
	return unreadable(r.ParseForm())
}

// deadline returns when a client must have sent or read so many bytes, so that a slow one cannot hold a connection for ever.
func deadline(size int64) time.Time {
	const slowest = 64 << 10 // a second
	return time.Now().Add(time.Duration(30+size/slowest) * time.Second)
}

// unreadable returns the refusal of a body that could not be read, or nil.
func unreadable(err error) error {
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return statusError{http.StatusRequestEntityTooLarge, fmt.Sprintf("this request can have at most %d MiB", large.Limit>>20)}
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return statusError{http.StatusRequestTimeout, "the request came too slowly"}
	} else if err != nil {
		return team.Invalid{Err: err}
	}
	return nil
}

// visit returns the person's use of the model, at their own expense or their event's.
func (r *request) visit() booth.Visit {
	v := booth.Visit{Booth: r.booth, Player: r.player}
	if r.event != nil { // the organiser's own limit holds too
		v.Name, v.Budget = r.user.Name, r.server.Team.Store.Budget(event.Quota(r.event), event.PlayerQuota(r.event, r.user), r.limits.Quota(r.event.Owner))
	} else if r.user != nil {
		v.Budget = r.server.Team.Store.Budget(r.limits.Quota(r.user.ID))
	}
	return v
}

// address returns where people reach the server.
func (r *request) address() string {
	if r.server.Team.URL != "" {
		return r.server.Team.URL
	}
	return map[bool]string{true: "http://", false: "https://"}[r.TLS == nil] + r.Host
}

func (r *request) cookie(name string) string {
	if c, err := r.Cookie(name); err == nil {
		return c.Value
	}
	return ""
}

// setCookie deletes the cookie if life is negative.
func (r *request) setCookie(name, value string, life time.Duration) {
	secure := r.accounts() && strings.HasPrefix(r.address(), "https:")
	http.SetCookie(r.w, &http.Cookie{Name: name, Value: value, Path: "/", MaxAge: int(life.Seconds()), HttpOnly: true, Secure: secure, SameSite: http.SameSiteLaxMode})
}

func (r *request) show(page templ.Component) error { return r.showWith(http.StatusOK, page) }

func (r *request) showWith(status int, page templ.Component) error {
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	r.w.WriteHeader(status)
	_ = page.Render(r.Context(), r.w) // it fails only if the browser has gone
	return nil
}

// again shows a form's page, with what went wrong when it was sent, if anything did.
func (r *request) again(err error, page func(error) templ.Component) error {
	if err == nil {
		return r.show(page(nil))
	}
	status, shown := r.explain(err)
	return r.showWith(status, page(shown))
}

func (r *request) reply(value any) error { return r.replyWith(http.StatusOK, value) }

func (r *request) replyWith(status int, value any) error {
	r.w.Header().Set("Content-Type", "application/json")
	r.w.WriteHeader(status)
	_ = json.NewEncoder(r.w).Encode(value) // as above
	return nil
}

func (r *request) pass(to http.Handler) error {
	to.ServeHTTP(r.w, r.Request)
	return nil
}

// A numbers reads the numeric fields of a form, and remembers the first that is not a number.
type numbers struct {
	*request
	err error
}

// read returns otherwise for an empty field.
func (n *numbers) read(name string, otherwise float64) float64 {
	text := strings.TrimSpace(n.text(name))
	if text == "" {
		return otherwise
	}
	value, err := strconv.ParseFloat(text, 64)
	if inRange := value >= 0 && value <= 1e9; (err != nil || !inRange) && n.err == nil {
		n.err = team.Invalidf("%s: want a number from 0 to a billion, not %.20q", strings.ReplaceAll(name, "_", " "), text)
	}
	return value
}

func (n *numbers) whole(name string, otherwise int) int { return int(n.read(name, float64(otherwise))) }

func (r *request) redirect(to string) error {
	http.Redirect(r.w, r.Request, to, http.StatusSeeOther)
	return nil
}

// moveOn goes to another page. A plain redirect would have htmx put its content in this one's frame.
func (r *request) moveOn(to string) error {
	if r.Header.Get("HX-Request") == "" {
		return r.redirect(to)
	}
	r.w.Header().Set("HX-Redirect", to)
	return nil
}

// text returns a field of the form, with the line ends that were typed.
func (r *request) text(name string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(r.PostFormValue(name), "\r\n", "\n"), "\uFFFD")
}

// list returns a field of the form that holds names, with commas or spaces between them.
func (r *request) list(name string) []string {
	return strings.Fields(strings.ReplaceAll(r.text(name), ",", " "))
}
