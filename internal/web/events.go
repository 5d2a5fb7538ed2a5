package web

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"rsc.io/qr"

	"feint"
	"feint/internal/event"
	"feint/internal/report"
	"feint/internal/store"
	"feint/internal/team"
	"feint/journal"
)

// formTime is how a browser sends a date and a time.
const formTime = "2006-01-02T15:04"

func eventURL(e *store.Event) string { return "/events/" + e.ID }

// JoinPath returns the page at which a player joins with a code.
func JoinPath(code string) string { return "/join?code=" + code }

// findEvent returns one of the team's events. A player has only their own.
func (s *Server) findEvent(r *request) (*store.Event, error) {
	if r.event != nil && r.event.ID != r.PathValue("event") {
		return nil, errNotFound
	}
	return s.Team.Store.Event(r.Context(), r.user.Team, r.PathValue("event"))
}

// An eventsView is a team's events, and what a new one can be made of.
type eventsView struct {
	Events   []store.Event
	Models   []store.Model
	Practice []store.Level
}

func (s *Server) eventList(r *request) error { return s.showEvents(r, nil) }

func (s *Server) showEvents(r *request, failed error) error {
	var (
		v    eventsView
		errs [3]error
	)
	v.Events, errs[0] = s.Team.Store.Events(r.Context(), r.user.Team)
	v.Models, errs[1] = s.Team.Store.Models(r.Context())
	v.Practice, errs[2] = event.PracticeLevels(r.Context())
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	return r.again(failed, func(err error) templ.Component { return eventsPage(r, v, err) })
}

func (s *Server) createEvent(r *request) error {
	rules, err := s.readRules(r)
	choice := event.Choice{Practice: r.PostForm["practice"], Own: r.text("own")}
	for _, text := range r.PostForm["quest"] {
		number, _ := strconv.Atoi(text) // there is no level 0
		choice.Quest = append(choice.Quest, number)
	}
	var e *store.Event
	if err == nil {
		e, err = s.Team.Events.Create(r.Context(), r.user.Team, rules, choice)
	}
	if err != nil {
		return s.showEvents(r, err)
	}
	return r.redirect(eventURL(e))
}

func (s *Server) readRules(r *request) (store.Rules, error) {
	rules, n := event.Defaults(), numbers{request: r}
	b, err := s.Team.Booth(r.Context(), r.text("model"))
	if b == nil {
		return rules, cmp.Or(err, team.Invalidf("there is no model to play against; an admin can add one"))
	}
	if starts := r.text("starts"); starts != "" {
		if rules.Starts, err = time.Parse(formTime, starts); err != nil {
			return rules, team.Invalidf("starts: want a time such as 2030-01-31T09:00")
		}
	}
	rules.Name, rules.Owner, rules.Model = r.text("name"), r.user.ID, b.Name
	rules.Ends = rules.Starts.Add(time.Duration(min(n.read("hours", 2), 24*366) * float64(time.Hour)))
	rules.Calls, rules.USD, rules.Attempts = n.whole("calls", rules.Calls), n.read("usd", rules.USD), n.whole("attempts", 0)
	rules.SquadSize, rules.Points, rules.HintPrice = n.whole("team_size", rules.SquadSize), n.whole("points", rules.Points), n.whole("hint_price", rules.HintPrice)
	return rules, n.err
}

// An eventView is what an organiser sees.
type eventView struct {
	*store.Event
	Board []event.Standing
	Spent feint.Cost
}

func (s *Server) event(r *request) error {
	e, err := s.findEvent(r)
	if err != nil {
		return err
	}
	board, failed := s.Team.Events.Board(r.Context(), e)
	spent, err := s.Team.Store.Spent(r.Context(), event.Quota(e))
	if err := cmp.Or(failed, err); err != nil {
		return err
	}
	return r.show(eventPage(r, eventView{e, board, spent}))
}

func (s *Server) changeEvent(r *request) error {
	e, err := s.findEvent(r)
	if err != nil {
		return err
	}
	ctx, host, now := r.Context(), s.Team.Events, s.Games.Now().UTC()
	switch r.PathValue("action") {
	case "rehearse":
		err = s.Team.Rehearse(ctx, r.user, e)
	case "start":
		err = host.SetWindow(ctx, e, now, now.Add(e.Ends.Sub(e.Starts)))
	case "extend":
		err = host.SetWindow(ctx, e, e.Starts, now.Add(max(e.Ends.Sub(now), 0)+15*time.Minute))
	case "end":
		err = host.SetWindow(ctx, e, e.Starts, now)
	case "close":
		e.Closed = !e.Closed
		err = s.Team.Store.SetRules(ctx, e)
	case "remove":
		err = s.Team.Store.RemoveSquad(ctx, e.ID, r.text("squad"))
	case "link":
		return s.readmit(r, e)
	default:
		err = errNotFound
	}
	if err != nil {
		return err
	}
	return r.redirect(eventURL(e))
}

// readmit makes a link for a player who has lost their browser.
func (s *Server) readmit(r *request, e *store.Event) error {
	u, err := s.Team.Store.User(r.Context(), r.text("user"))
	if err != nil {
		return err
	}
	return s.showSquad(r, e, u.Squad, u)
}

func (s *Server) squad(r *request) error {
	e, err := s.findEvent(r)
	if err != nil {
		return err
	}
	return s.showSquad(r, e, r.PathValue("squad"), nil)
}

// A squadView is a squad's transcripts, whole, for its organiser.
type squadView struct {
	Event       *store.Event
	Squad       *store.Squad
	Game        *store.Game
	Players     []store.User
	Transcripts [][]report.Transcript
	Link        string
}

func (s *Server) showSquad(r *request, e *store.Event, id string, readmitted *store.User) (err error) {
	v, ctx := squadView{Event: e}, r.Context()
	if v.Squad, err = s.Team.Store.Squad(ctx, id); err != nil || v.Squad.Event != e.ID {
		return cmp.Or(err, errNotFound)
	}
	if v.Game, err = s.Team.Store.Game(ctx, v.Squad.ID, v.Squad.Game); err != nil {
		return err
	}
	var errs [3]error
	v.Players, errs[0] = s.Team.Store.Players(ctx, e.ID)
	v.Players = slices.DeleteFunc(v.Players, func(u store.User) bool { return u.Squad != v.Squad.ID })
	v.Transcripts, errs[1] = s.transcribe(r, v.Game, func(t *journal.Trial, _ store.Level) report.Transcript { return report.Transcribe(t) })
	if readmitted != nil {
		v.Link, errs[2] = s.linkFor(r, readmitted)
	}
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	return r.show(squadPage(r, v))
}

// standings is an event's scoreboard, at most a second old, since a whole room asks for it.
func (s *Server) standings(r *request, e *store.Event) ([]event.Standing, error) {
	return s.boards.get(e.ID, func() ([]event.Standing, error) { return s.Team.Events.Board(r.Context(), e) })
}

func (s *Server) board(r *request) error {
	e, err := s.findEvent(r)
	if err != nil {
		return err
	}
	board, err := s.standings(r, e)
	if err != nil {
		return err
	}
	return r.show(boardPage(r, e, board))
}

func (s *Server) joinImage(r *request) error {
	e, err := s.findEvent(r)
	if err != nil {
		return err
	}
	code, err := qr.Encode(r.address()+JoinPath(e.Code), qr.M)
	if err != nil {
		return err
	}
	r.w.Header().Set("Content-Type", "image/png")
	_, _ = r.w.Write(code.PNG()) // it fails only if the browser has gone
	return nil
}

func (s *Server) results(r *request) error {
	e, err := s.findEvent(r)
	if err != nil {
		return err
	}
	r.download("text/csv; charset=utf-8", "results.csv")
	return s.Team.Events.WriteResults(r.Context(), r.w, e)
}

func (s *Server) challenges(r *request) error {
	e, err := s.findEvent(r)
	if err != nil {
		return err
	}
	r.download("text/csv; charset=utf-8", "ctfd.csv")
	return s.Team.Events.WriteChallenges(r.Context(), r.w, e, r.address())
}

func (s *Server) joinForm(r *request) error { return r.show(joinPage(r, nil)) }

func (s *Server) join(r *request) error {
	code := event.Code(r.text("code"))
	e, err := s.Team.EventFor(r.Context(), r.from(), code)
	var u *store.User
	if err == nil {
		u, err = s.Team.Events.Join(r.Context(), e, code, r.text("name"), r.text("team"))
	}
	if err != nil {
		return r.again(err, func(err error) templ.Component { return joinPage(r, err) })
	}
	return s.welcome(r, u, "/play")
}

func (s *Server) lobby(r *request) error {
	g, err := s.Team.Store.Game(r.Context(), r.player, r.squad.Game)
	if err != nil {
		return err
	}
	return r.show(lobbyPage(r, g))
}
