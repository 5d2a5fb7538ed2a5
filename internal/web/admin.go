package web

import (
	"errors"
	"strings"

	"github.com/a-h/templ"

	"feint/internal/booth"
	"feint/internal/store"
	"feint/internal/team"
	"feint/model"
)

// An adminView is the server's settings. No key is ever drawn from its models.
type adminView struct {
	Staff  []store.User
	Models []store.Model
	Hosts  []store.Host
	Limits team.Limits
	// Link has just been made.
	Link string
}

func (s *Server) admin(r *request) error { return s.showAdmin(r, "", nil) }

func (s *Server) showAdmin(r *request, link string, failed error) error {
	v, ctx, db := adminView{Link: link}, r.Context(), s.Team.Store
	var errs [4]error
	v.Staff, errs[0] = db.Staff(ctx)
	v.Models, errs[1] = db.Models(ctx)
	v.Hosts, errs[2] = db.Hosts(ctx)
	v.Limits, errs[3] = s.Team.Limits(ctx)
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	return r.again(failed, func(err error) templ.Component { return adminPage(r, v, err) })
}

func (s *Server) administer(r *request) (err error) {
	ctx, n := r.Context(), numbers{request: r}
	var invited *store.User
	switch r.PathValue("action") {
	case "invite":
		invited, err = s.Team.Invite(ctx, r.text("email"), r.text("team"), store.Role(r.text("role")))
	case "link":
		invited, err = s.colleague(r)
	case "person":
		var u *store.User
		if u, err = s.colleague(r); err == nil {
			err = s.Team.Change(ctx, r.user, u, r.text("team"), store.Role(r.text("role")), r.text("disabled") != "")
		}
	case "model":
		err = s.addModel(r)
	case "play-on":
		err = s.Team.PlayOn(ctx, r.text("model"))
	case "remove-model":
		err = s.Team.Store.RemoveModel(ctx, r.text("model"))
	case "host":
		err = s.Team.AllowHost(ctx, r.text("host"), true)
	case "remove-host":
		err = s.Team.Store.RemoveHost(ctx, r.text("host"))
	case "limits":
		limits := team.Limits{Calls: n.whole("calls", 0), USD: n.read("usd", 0), Requests: n.read("requests", 0), Runs: n.whole("runs", 0)}
		if err = n.err; err == nil {
			err = s.Team.SetLimits(ctx, limits)
		}
	default:
		return errNotFound
	}
	s.limits.forget()
	s.paces.forget()
	s.booths.forget()
	if err == nil && invited == nil {
		return r.redirect("/admin")
	}
	var link string
	if err == nil {
		link, err = s.linkFor(r, invited)
	}
	return s.showAdmin(r, link, err)
}

func (s *Server) linkFor(r *request, u *store.User) (string, error) {
	token, err := s.Team.Link(r.Context(), u)
	if err != nil {
		return "", err
	}
	return r.address() + "/link/" + token, nil
}

func (s *Server) colleague(r *request) (*store.User, error) {
	u, err := s.Team.Store.User(r.Context(), r.text("user"))
	if err == nil && u.Role == store.Player {
		err = errNotFound
	}
	return u, err
}

func (s *Server) addModel(r *request) error {
	field, n := func(name string) string { return strings.TrimSpace(r.text(name)) }, numbers{request: r}
	// A key from the server's environment must not go wherever a page says.
	m := store.Model{Name: field("model"), URL: field("url"), Key: field("key"), KeyEnv: model.NoKey, Concurrency: n.whole("concurrency", 0), Fallback: r.list("fallback")}
	if price := (model.Price{Input: n.read("input_price", 0), Output: n.read("output_price", 0)}); price != (model.Price{}) {
		m.Price = &price
	}
	if booth.Provider(m.Name) == "local" {
		return team.Invalidf("a local model is a large download, so it is added with feint serve --model")
	}
	if n.err != nil {
		return n.err
	}
	return s.Team.AddModel(r.Context(), m)
}
