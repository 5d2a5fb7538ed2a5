package team

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/mail"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/bcrypt"

	"feint/internal/store"
)

// How long each kind of token lasts.
const (
	SessionLife = 14 * 24 * time.Hour
	TokenLife   = 365 * 24 * time.Hour
	linkLife    = 3 * 24 * time.Hour
)

// FirstTeam is the name of the first admin's team.
const FirstTeam = "main"

// founder is the login of the first admin, until they have used their link.
const founder = "first admin"

// MinPassword is the length of the shortest password.
const MinPassword = 10

// errSignIn does not say which part was wrong.
var errSignIn = Invalid{errors.New("that e-mail address and password do not match an account")}

// Founder returns an admin who can sign in. If there is none it adds one, who is [Unnamed] and needs a [Service.Link].
func (s *Service) Founder(ctx context.Context) (*store.User, error) {
	team, failed := s.Store.Team(ctx, FirstTeam)
	staff, err := s.Store.Staff(ctx)
	if err := cmp.Or(failed, err); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(staff, func(u store.User) bool { return u.Role == store.Admin && !u.Disabled && u.Password+u.Subject != "" }); i >= 0 {
		return &staff[i], nil
	}
	if err := s.Store.AddUser(ctx, &store.User{Team: team, Role: store.Admin, Login: founder}); err != nil && !errors.Is(err, store.ErrTaken) {
		return nil, err
	}
	return s.Store.User(ctx, founder)
}

// Unnamed reports whether a user has yet to give their e-mail address.
func Unnamed(u *store.User) bool { return u.Login == founder }

// Link returns a token with which a user can set their password, or a player can sign in, once.
func (s *Service) Link(ctx context.Context, u *store.User) (string, error) {
	return s.Store.NewToken(ctx, u.ID, store.Link, "", linkLife)
}

func loginOf(email string) (string, error) {
	address, err := mail.ParseAddress(email)
	if err != nil || len(address.Address) > 254 {
		return "", Invalidf("%.80q is not an e-mail address", email)
	}
	return strings.ToLower(address.Address), nil
}

// Invite adds an admin or a member, who can then sign in by OIDC or by a [Service.Link].
func (s *Service) Invite(ctx context.Context, email, team string, role store.Role) (*store.User, error) {
	login, err := loginOf(email)
	if err != nil {
		return nil, err
	}
	u := &store.User{Login: login, Name: login}
	if err := s.place(ctx, u, team, role); err != nil {
		return nil, err
	}
	if err = s.Store.AddUser(ctx, u); errors.Is(err, store.ErrTaken) {
		err = Invalidf("%s already has an account", login)
	}
	return u, err
}

func (s *Service) place(ctx context.Context, u *store.User, team string, role store.Role) (err error) {
	team = strings.ToLower(strings.Join(strings.Fields(team), " "))
	switch u.Role = role; {
	case role != store.Admin && role != store.Member:
		return Invalidf("the role is admin or member")
	case team == "" || len(team) > 60:
		return Invalidf("a team's name has 1 to 60 characters")
	}
	u.Team, err = s.Store.Team(ctx, team)
	return err
}

// Change sets another person's access. Nobody can change their own, so that there is always an admin.
func (s *Service) Change(ctx context.Context, by, u *store.User, team string, role store.Role, disabled bool) error {
	if by.ID == u.ID {
		return Invalidf("another admin must change your own account")
	}
	u.Disabled = disabled
	if err := s.place(ctx, u, team, role); err != nil {
		return err
	}
	return s.Store.SetAccess(ctx, u)
}

// SetPassword changes a password, and uses up the link if there is one. The first admin gives their address too.
func (s *Service) SetPassword(ctx context.Context, u *store.User, link, email, password string) (err error) {
	if Unnamed(u) {
		if u.Login, err = loginOf(email); err != nil {
			return err
		}
		u.Name = u.Login
	}
	if utf8.RuneCountInString(password) < MinPassword || len(password) > 72 {
		return Invalidf("a password has at least %d characters, and at most 72 bytes", MinPassword)
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	if u.Password = string(hash); err != nil {
		return err
	}
	if err = s.Store.SetPassword(ctx, u, link); errors.Is(err, store.ErrTaken) {
		err = Invalidf("%s already has an account", u.Login)
	}
	return err
}

// failures returns a charge for one failure within this quarter of an hour.
func failures(of string, limit float64) store.Charge {
	const window = 15 * time.Minute
	end := time.Now().Truncate(window).Add(window)
	return store.Charge{
		Counter: fmt.Sprintf("failures %d %.300s", end.Unix(), of), Amount: 1, Limit: limit, Expires: end,
		Refusal: store.SpentError(fmt.Sprintf("there have been too many failed tries; wait %d min", int(time.Until(end).Minutes())+1)),
	}
}

// SignIn checks a password that came from a network address.
func (s *Service) SignIn(ctx context.Context, from, email, password string) (*store.User, error) {
	login := strings.ToLower(strings.TrimSpace(email))
	// Each try is counted first, or many at once would all get through. One address alone cannot lock a person out.
	tries := []store.Charge{failures(from+" "+login, 10), failures("of "+login, 50), failures("from "+from, 100)}
	if err := s.Store.Spend(ctx, tries...); err != nil {
		return nil, err
	}
	u, err := s.Store.User(ctx, login)
	switch {
	case err != nil && !errors.Is(err, store.ErrNotFound):
		return nil, err
	case err != nil || u.Password == "":
		_, _ = bcrypt.GenerateFromPassword(nil, bcrypt.DefaultCost) // so that this takes as long
		return nil, errSignIn
	case bcrypt.CompareHashAndPassword([]byte(u.Password), []byte(password)) != nil || u.Disabled:
		return nil, errSignIn
	}
	for i := range tries {
		tries[i].Amount = -1
	}
	return u, s.Store.Spend(ctx, tries...)
}

// EventFor returns the event of a join code. Only wrong codes count against an address, which a whole class may share.
func (s *Service) EventFor(ctx context.Context, from, code string) (*store.Event, error) {
	wrong := failures("to join from "+from, 500)
	if used, err := s.Store.Used(ctx, wrong.Counter); err != nil || used >= wrong.Limit {
		return nil, cmp.Or(err, wrong.Refusal)
	}
	e, err := s.Store.EventByCode(ctx, code)
	if errors.Is(err, store.ErrNotFound) {
		err = cmp.Or(s.Store.Spend(ctx, wrong), Invalidf("no event has that code"))
	}
	return e, err
}
