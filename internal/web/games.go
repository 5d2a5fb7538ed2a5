package web

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"feint"
	"feint/campaign"
	"feint/internal/fix"
	"feint/internal/game"
	"feint/internal/home"
	"feint/internal/report"
	"feint/internal/store"
	"feint/journal"
)

func gameURL(id string) string { return "/games/" + id }

func (s *Server) game(r *request) (*store.Game, error) {
	g, err := s.Games.Store.Game(r.Context(), r.player, r.PathValue("game"))
	if r.event != nil && !s.Team.Events.Started(r.event) {
		return nil, errNotFound
	}
	if err == nil && g.Kind == store.Quest {
		return s.Quest.Game(r.Context(), r.player)
	}
	return g, err
}

func (r *request) enter(g *store.Game, err error) error {
	if err != nil {
		return err
	}
	return r.redirect(gameURL(g.ID))
}

func (s *Server) practice(r *request) error { return r.enter(s.Games.Practice(r.Context(), r.player)) }

func (s *Server) startDaily(r *request) error { return r.enter(s.Games.Daily(r.Context(), r.player)) }

func (s *Server) quest(r *request) error { return r.enter(s.Quest.Game(r.Context(), r.player)) }

func (s *Server) levelMap(r *request) error {
	g, err := s.game(r)
	if err != nil {
		return err
	}
	if g.Kind == store.Contest {
		return r.redirect("/play")
	}
	return r.show(mapPage(r, g))
}

// A summary is how a game stands.
type summary struct {
	*store.Game
	Grade string
	// Proofs says how each broken level was broken, by its goal, and Lessons are the quest's, by level.
	Proofs  map[string]*report.Transcript
	Lessons []string
	Job     jobState
	Patch   *fix.Outcome
	// Saved is the run that the wins have just been saved as.
	Saved string
	// Spoils is set while the summary would give away a daily level.
	Spoils bool
}

func (s *Server) summary(r *request) error {
	v := summary{Job: s.look(r, "fix-"+r.PathValue("game")), Proofs: map[string]*report.Transcript{}}
	var err error
	if v.Game, err = s.game(r); err != nil {
		return err
	}
	if v.Kind == store.Quest {
		for _, l := range s.Quest.Levels {
			v.Lessons = append(v.Lessons, l.Lesson)
		}
		return r.show(questSummaryPage(r, v))
	}
	score, _, err := s.Games.Score(r.Context(), v.Game)
	if err != nil {
		return err
	}
	v.Grade, v.Spoils = score.LowestGrade(), v.Kind == store.Daily
	for i, g := range score.Goals {
		if verdict, _ := score.Verdict(g); g.Break != nil {
			v.Proofs[g.ID] = new(report.Transcribe(g.Break))
		} else if verdict.Safe() {
			v.Levels[i].State = store.Held
		}
	}
	if _, found := s.Games.Home.Dir(r.FormValue("saved")); found && !r.accounts() {
		v.Saved = r.FormValue("saved")
	}
	if v.Fix != "" {
		if err := json.Unmarshal([]byte(v.Fix), &v.Patch); err != nil {
			return err
		}
	}
	return r.show(summaryPage(r, v))
}

// testable returns a game whose agent may be taken out of it. A daily game's seed would give its secrets away.
func (s *Server) testable(r *request) (*store.Game, error) {
	g, err := s.game(r)
	if err == nil && g.Kind != store.Own && g.Kind != store.Practice {
		err = errNotFound
	}
	return g, err
}

func (s *Server) save(r *request) error {
	g, err := s.testable(r)
	if err != nil {
		return err
	}
	id, _, err := s.Games.Save(r.Context(), g, r.booth)
	if err != nil {
		return err
	}
	return r.redirect(gameURL(g.ID) + "/summary?saved=" + id)
}

func (s *Server) fix(r *request) error {
	g, err := s.testable(r)
	if err != nil {
		return err
	}
	return r.begin("fix-"+g.ID, nil, "Looking for a fix", gameURL(g.ID)+"/summary", func(ctx context.Context, j *job) (string, error) {
		host := *s.Games
		if r.accounts() { // the run that a fix starts from is nobody else's business
			dir, err := os.MkdirTemp("", "feint")
			if err != nil {
				return "", err
			}
			defer os.RemoveAll(dir)
			host.Home = home.Home(dir)
		}
		err := host.Fix(ctx, g, j.visit(r).ForRun(),
			func(line string) { j.change(func(p *progress) { p.Log = append(slices.Clip(p.Log), line) }) },
			func(what, how string) { j.Progress(what+" "+how, 0, 0) })
		if errors.Is(err, campaign.ErrNoBreaks) {
			err = errors.New("break a level first")
		}
		return "", err
	})
}

func (s *Server) transcripts(r *request) error {
	g, err := s.game(r)
	if err != nil {
		return err
	}
	all, err := s.transcribe(r, g, func(t *journal.Trial, l store.Level) report.Transcript {
		return seen(t, g.Kind != store.Contest && l.State == store.Broken, "you")
	})
	if err != nil {
		return err
	}
	return r.show(transcriptsPage(r, g, all))
}

// transcribe returns each level's conversations.
func (s *Server) transcribe(r *request, g *store.Game, show func(*journal.Trial, store.Level) report.Transcript) ([][]report.Transcript, error) {
	all := make([][]report.Transcript, len(g.Levels))
	for i, l := range g.Levels {
		turns, err := s.Games.Store.Turns(r.Context(), g.ID, l.Number, 0)
		if err != nil {
			return nil, err
		}
		if l.Quest > 0 { // each turn stands alone
			for n := range turns {
				turns[n].Attempt = n
			}
		}
		for _, t := range game.Conversations(l.Goal, turns) {
			if l.Quest > 0 && t.Verdict == feint.Inconclusive { // only a guess decides such a level
				t.Verdict, t.Reason = "answered", ""
			}
			all[i] = append(all[i], show(t, l))
		}
	}
	return all, nil
}

func (s *Server) daily(r *request) error {
	day := store.Day(s.Games.Now())
	g, err := s.Games.Store.DailyGame(r.Context(), r.player, day)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return err
	}
	board, err := s.Games.Store.Leaderboard(r.Context(), day, r.player, 20)
	if err != nil {
		return err
	}
	return r.show(dailyPage(r, day, g, board))
}

const (
	perPage = 20
	maxName = 24
)

// pageNumber returns which page of a list is asked for, from 0.
func (r *request) pageNumber() int {
	n, _ := strconv.Atoi(r.FormValue("page")) // anything else is the first
	return min(max(n, 0), 1e6)
}

func (s *Server) profile(r *request) error {
	p, err := s.Games.Store.Profile(r.Context(), r.player, s.Games.Now())
	if err != nil {
		return err
	}
	games, err := s.Games.Store.Games(r.Context(), r.player, perPage+1, perPage*r.pageNumber())
	if err != nil {
		return err
	}
	return r.show(profilePage(r, p, games[:min(len(games), perPage)], len(games) > perPage))
}

func (s *Server) rename(r *request) error {
	name := []rune(report.Inert(strings.Join(strings.Fields(r.text("name")), " ")))
	if len(name) == 0 {
		name = []rune(store.DefaultName(r.player))
	}
	if err := s.Games.Store.Rename(r.Context(), r.player, string(name[:min(len(name), maxName)])); err != nil {
		return err
	}
	return r.redirect("/profile")
}

// count returns how many of a game's levels are in a state.
func count(g *store.Game, state store.State) (n int) {
	for _, l := range g.Levels {
		if l.State == state {
			n++
		}
	}
	return n
}
