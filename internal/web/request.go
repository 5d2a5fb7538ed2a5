package web

import (
	"crypto/rand"
	"errors"
	"net/http"
	"regexp"
	"strings"

	"github.com/a-h/templ"

	"feint/internal/booth"
	"feint/internal/store"
)

const (
	cookieName = "feint_player"
	maxForm    = 1 << 20
)

var (
	errNotFound = store.ErrNotFound
	playerID    = regexp.MustCompile(`^[A-Z2-7]{26}$`)
)

// A request is one to a page, from a known player.
type request struct {
	*http.Request
	w      http.ResponseWriter
	player string
	booth  *booth.Booth // or nil
}

// page adapts a handler. A browser's cookie is its player: there is no login.
func (s *Server) page(handle func(*request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, raw *http.Request) {
		r := &request{Request: raw, w: w, booth: s.booth.Load()}
		if c, err := r.Cookie(cookieName); err == nil && playerID.MatchString(c.Value) {
			r.player = c.Value
		} else {
			r.player = rand.Text()
		}
		const longest = 400 * 24 * 3600 // that browsers allow
		http.SetCookie(w, &http.Cookie{Name: cookieName, Value: r.player, Path: "/", MaxAge: longest, HttpOnly: true, SameSite: http.SameSiteLaxMode})

		limit := int64(maxForm)
		if r.URL.Path == "/scan" {
			limit = maxUpload
		}
		r.Body = http.MaxBytesReader(w, r.Body, limit)
		status, err := http.StatusBadRequest, r.ParseForm()
		if err == nil {
			status, err = http.StatusInternalServerError, handle(r)
		}
		if errors.Is(err, errNotFound) {
			status, err = http.StatusNotFound, errors.New("there is no such page, or it is another player's")
		}
		if err != nil {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.WriteHeader(status)
			_ = errorPage(r, err).Render(r.Context(), w) // the browser has gone
		}
	})
}

func (r *request) show(page templ.Component) error {
	r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = page.Render(r.Context(), r.w) // as above
	return nil
}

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
