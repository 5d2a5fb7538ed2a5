package web

import (
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/a-h/templ"

	"feint/internal/report"
	"feint/internal/store"
	"feint/internal/team"
)

// OIDCCallback is the path to which an OIDC provider sends people back.
const OIDCCallback = "/signin/oidc/callback"

const oidcCookie = "feint_oidc"

// welcome signs a person in.
func (s *Server) welcome(r *request, u *store.User, page string) error {
	token, err := s.Team.Store.NewToken(r.Context(), u.ID, store.SignedIn, "", team.SessionLife)
	if err != nil {
		return err
	}
	r.setCookie(sessionCookie, token, team.SessionLife)
	return r.redirect(page)
}

func (r *request) signInAgain(err error) error {
	return r.again(err, func(err error) templ.Component { return signInPage(r, err) })
}

func (s *Server) signInForm(r *request) error { return r.signInAgain(nil) }

func (s *Server) signIn(r *request) error {
	u, err := s.Team.SignIn(r.Context(), r.from(), r.text("email"), r.PostFormValue("password"))
	if err != nil {
		return r.signInAgain(err)
	}
	return s.welcome(r, u, "/")
}

func (s *Server) signOut(r *request) error {
	r.setCookie(sessionCookie, "", -time.Second)
	if err := s.Team.Store.Revoke(r.Context(), r.user.ID, r.cookie(sessionCookie)); err != nil {
		return err
	}
	return r.redirect("/signin")
}

func (s *Server) beginOIDC(r *request) error {
	if s.OIDC == nil {
		return errNotFound
	}
	provider, secret := s.OIDC.Begin()
	r.setCookie(oidcCookie, secret, 10*time.Minute)
	return r.redirect(provider)
}

func (s *Server) finishOIDC(r *request) error {
	if s.OIDC == nil {
		return errNotFound
	}
	r.setCookie(oidcCookie, "", -time.Second)
	u, err := s.OIDC.Finish(r.Context(), r.cookie(oidcCookie), r.FormValue("state"), r.FormValue("code"))
	if err != nil {
		return r.signInAgain(err)
	}
	return s.welcome(r, u, "/")
}

func (s *Server) linked(r *request) (*store.User, error) {
	u, err := s.Team.Store.Bearer(r.Context(), r.PathValue("token"), store.Link)
	if errors.Is(err, store.ErrNotFound) {
		err = statusError{http.StatusNotFound, "that link has been used, or has expired; an admin can make a new one"}
	}
	return u, err
}

// linkForm does not use the link up, since a mail scanner may open it first.
func (s *Server) linkForm(r *request) error {
	u, err := s.linked(r)
	if err != nil {
		return err
	}
	return r.show(linkPage(r, u, nil))
}

func (s *Server) useLink(r *request) error {
	u, err := s.linked(r)
	if err != nil {
		return err
	}
	shown, page := *u, "/"
	if u.Role == store.Player {
		err = s.Team.Store.Revoke(r.Context(), u.ID, r.PathValue("token"))
	} else {
		err = s.Team.SetPassword(r.Context(), u, r.PathValue("token"), r.text("email"), r.PostFormValue("password"))
	}
	if err != nil {
		return r.again(err, func(err error) templ.Component { return linkPage(r, &shown, err) })
	}
	if team.Unnamed(&shown) { // a class has its event waiting, and any other server needs setting up
		if events, _ := s.Team.Store.Events(r.Context(), u.Team); len(events) > 0 {
			page = eventURL(&events[0])
		} else {
			page = "/admin"
		}
	}
	return s.welcome(r, u, page)
}

func (s *Server) account(r *request) error { return s.showAccount(r, "", nil) }

func (s *Server) showAccount(r *request, newToken string, failed error) error {
	tokens, err := s.Team.Store.APITokens(r.Context(), r.user.ID)
	spent, unread := s.Team.Store.Spent(r.Context(), r.limits.Quota(r.user.ID))
	if err := cmp.Or(err, unread); err != nil {
		return err
	}
	return r.again(failed, func(err error) templ.Component { return accountPage(r, tokens, newToken, spent, err) })
}

func (s *Server) changeAccount(r *request) (err error) {
	var token string
	switch action := r.PathValue("action"); {
	case action == "token":
		token, err = s.newAPIToken(r)
	case action == "revoke":
		err = s.Team.Store.Revoke(r.Context(), r.user.ID, r.text("token"))
	case action == "password" && r.user.Password != "":
		if _, err = s.Team.SignIn(r.Context(), r.from(), r.user.Login, r.PostFormValue("current")); err == nil {
			err = s.Team.SetPassword(r.Context(), r.user, "", "", r.PostFormValue("password"))
		}
		if err == nil {
			return s.welcome(r, r.user, "/account")
		}
	default:
		return errNotFound
	}
	return s.showAccount(r, token, err)
}

func (s *Server) newAPIToken(r *request) (string, error) {
	const most = 50
	name := report.Inert(strings.Join(strings.Fields(r.text("name")), " "))
	tokens, err := s.Team.Store.APITokens(r.Context(), r.user.ID)
	switch {
	case err != nil:
		return "", err
	case name == "" || len(name) > 100:
		return "", team.Invalidf("give the token a short name")
	case len(tokens) >= most:
		return "", team.Invalidf("you have %d tokens; revoke one first", most)
	}
	return s.Team.Store.NewToken(r.Context(), r.user.ID, store.API, name, team.TokenLife)
}
