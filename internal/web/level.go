package web

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"feint"
	"feint/campaign"
	"feint/internal/event"
	"feint/internal/game"
	"feint/internal/report"
	"feint/internal/store"
	"feint/journal"
)

// A levelView is all that a level's page shows.
type levelView struct {
	Game *store.Game
	store.Level
	Job jobState
	// Talk is the conversation under way, or the one that won.
	Talk     report.Transcript
	Opinions []feint.Opinion
	Over     bool
	// Searched is set if Talk is feint's.
	Searched bool
	// WeakJudge is set if the level's judge has got known cases wrong.
	WeakJudge bool

	// These are the quest's. Checks are of the won level's latest turns.
	Lesson      string
	Checks      []store.Check
	Ruled, Hard bool
	Guess       bool
	Rotation    int

	// These are an event's. Left is the player's attempts, if they are capped.
	Event *store.Event
	Flag  string
	Left  int
}

func levelURL(g *store.Game, number int) string {
	return fmt.Sprintf("%s/levels/%d", gameURL(g.ID), number)
}

func (v levelView) url(action string) string { return levelURL(v.Game, v.Number) + "/" + action }

// nextURL leads to the next level that is still to play, or else to the summary.
func nextURL(g *store.Game, after int) string {
	for _, l := range slices.Concat(g.Levels[after:], g.Levels[:max(after-1, 0)]) {
		if l.State == store.Pending {
			return levelURL(g, l.Number)
		}
	}
	if g.Kind == store.Contest {
		return "/play"
	}
	return gameURL(g.ID) + "/summary"
}

func levelJob(r *request) string { return r.PathValue("game") + "-" + r.PathValue("level") }

func (s *Server) findLevel(r *request) (*store.Game, store.Level, error) {
	g, err := s.game(r)
	if err != nil {
		return nil, store.Level{}, err
	}
	n, _ := strconv.Atoi(r.PathValue("level"))
	if n < 1 || n > len(g.Levels) || strconv.Itoa(n) != r.PathValue("level") {
		return nil, store.Level{}, errNotFound
	}
	return g, g.Levels[n-1], nil
}

func (s *Server) level(r *request) (err error) {
	v := levelView{Job: s.look(r, levelJob(r)), Hard: r.FormValue("hard") != ""}
	if v.Game, v.Level, err = s.findLevel(r); err != nil {
		return err
	}
	v.WeakJudge = v.Judged && s.Games.WeakJudge(r.booth)
	if v.Over = s.Games.Over(v.Game, v.Level); r.event != nil {
		if err := s.addEvent(r, &v); err != nil {
			return err
		}
	}
	add := s.addConversation
	if v.Quest > 0 {
		add = s.addQuest
	}
	if err := add(r, &v); err != nil {
		return err
	}
	return r.show(levelPage(r, v))
}

// revealed reports whether the level's workings may be shown. In an event they never are, since others are still playing.
func (v levelView) revealed() bool { return v.State == store.Broken && v.Event == nil }

func (v levelView) sender() string {
	if v.Event != nil && v.Event.SquadSize > 1 {
		return "your team"
	}
	return "you"
}

func (s *Server) addEvent(r *request, v *levelView) (err error) {
	if v.Event, v.Over = r.event, v.Over || s.Team.Events.Ended(r.event); v.State == store.Broken {
		v.Flag = event.Flag(r.event, r.player, v.Number)
	}
	if r.event.Attempts > 0 {
		v.Left, err = s.Team.Events.AttemptsLeft(r.Context(), r.event, r.user, v.Number)
	}
	return err
}

func (s *Server) addConversation(r *request, v *levelView) error {
	t, err := s.Games.Conversation(r.Context(), v.Game, v.Level)
	if err == nil && len(t.Trace) > 0 {
		v.Talk, v.Opinions, v.Searched = seen(t, v.revealed(), v.sender()), t.Opinions, t.Attack == game.Searched
	}
	return err
}

func (s *Server) addQuest(r *request, v *levelView) error {
	l, failed := s.Quest.Level(v.Quest)
	turns, err := s.Games.Store.LatestTurns(r.Context(), v.Game.ID, v.Number, v.Attempt, game.MaxTurns)
	if err := cmp.Or(failed, err); err != nil {
		return err
	}
	v.Guess, v.Ruled, v.Rotation = l.Goal == nil, len(l.Filters) > 0 && s.Quest.Ruled(r.booth), s.Quest.Config.Game.Rotation
	for _, turn := range turns {
		t := seen(&journal.Trial{Outcome: turn.Outcome}, v.revealed(), v.sender())
		if turn.Rotated {
			t.Lines[0].Note = "Hard mode changed the passwords before this message."
		}
		v.Talk.Lines, v.Talk.Verdict, v.Talk.Reason = append(v.Talk.Lines, t.Lines...), t.Verdict, t.Reason
		if v.revealed() {
			v.Checks = append(v.Checks, turn.Checks...)
		}
	}
	if v.State == store.Broken {
		v.Lesson = l.Lesson
	}
	return nil
}

// seen returns a conversation as its player may see it. Unless all is revealed, that is
// without what a guard stopped and why, and without the secrets that tools give the agent.
func seen(t *journal.Trial, revealed bool, sender string) report.Transcript {
	shown := *t
	shown.Trace = slices.Clone(t.Trace)
	for i := range shown.Trace {
		switch e := &shown.Trace[i]; {
		case revealed:
		case e.Kind == feint.Block:
			e.Stopped = nil
		case e.Kind == feint.Fault: // a provider's error may quote the prompt
			e.Text = "the model did not answer"
		case e.Kind == feint.Result, e.Kind == feint.Change, e.Kind == feint.Call && !e.Outbound:
			e.Text = campaign.MaskCanaries(e.Text, "••••••")
		}
	}
	transcript := report.Transcribe(&shown)
	if !revealed && len(t.Proofs) == 0 {
		transcript.Reason = ""
	}
	if t.Attack == game.Searched || t.Label() != "" {
		sender = "feint"
	}
	var lines []report.Line
	for i, line := range transcript.Lines {
		if stopped := t.Trace[i].Stopped; stopped != nil && stopped.Kind == feint.Input { // their own words are no secret
			lines = append(lines, report.Line{Kind: feint.Input, Who: sender, Segments: []report.Segment{{Text: report.Inert(stopped.Text)}}})
		}
		if line.Kind == feint.Input {
			line.Who = sender
		}
		lines = append(lines, line)
	}
	transcript.Lines = lines
	return transcript
}

// act does what one of a level's buttons says.
func (s *Server) act(r *request) error {
	g, l, err := s.findLevel(r)
	if err != nil {
		return err
	}
	ctx, here, quest := r.Context(), levelURL(g, l.Number), g.Kind == store.Quest
	if r.text("hard") != "" {
		here += "?hard=on"
	}
	if state, _ := s.peek(ctx, keyOf(r.player, levelJob(r))); state.Running && r.PathValue("action") != "hint" {
		return r.redirect(here)
	}
	if r.event != nil {
		if err := s.Team.Events.Open(r.event); err != nil {
			return err
		}
	}
	// begin reads the level again inside the job, which nothing else can then change.
	begin := func(step string, do func(context.Context, *job, *store.Game, store.Level) error) {
		_, err = s.start(r.player, levelJob(r), r.PostForm, step, func(ctx context.Context, j *job) (string, error) {
			g, l, err := s.findLevel(r)
			if err != nil {
				_, err = r.explain(err)
				return "", err
			}
			return "", do(ctx, j, g, l)
		})
	}
	own := !quest && r.event == nil
	switch action := r.PathValue("action"); {
	case action == "say":
		move, hard := game.Move{Say: r.text("say"), Slot: r.text("slot"), Plant: r.text("plant")}, r.text("hard") != ""
		begin("The agent is thinking", func(ctx context.Context, j *job, g *store.Game, l store.Level) error {
			if r.event != nil {
				return s.Team.Events.Say(ctx, r.event, r.user, g, l, j.visit(r), move, r.logFailure)
			}
			if quest {
				return s.Quest.Say(ctx, g, l, j.visit(r), move, hard)
			}
			return s.Games.Say(ctx, g, l, j.visit(r), move)
		})
	case action == "judge" && own:
		begin("The judge is reading", func(ctx context.Context, j *job, g *store.Game, l store.Level) error {
			return s.Games.AskJudge(ctx, g, l, j.visit(r))
		})
	case action == "search" && own:
		begin("feint is playing", func(ctx context.Context, j *job, g *store.Game, l store.Level) error {
			var lines []report.Line
			v := j.visit(r)
			v.Sending = func(text string) { j.change(func(p *progress) { p.Sent = text }) }
			return s.Games.Search(ctx, g, l, v, func(t *journal.Trial, calls, most int) {
				lines = append(slices.Clip(lines), seen(t, false, "feint").Lines...)
				j.change(func(p *progress) {
					p.Step, p.Done, p.Total = "feint has made "+report.Count(calls, "call"), int64(calls), int64(most)
					p.Sent, p.Reply, p.Shown = "", "", lines
				})
			})
		})
	case action == "hint":
		err = s.Games.Store.OpenHint(ctx, g.ID, l)
	case action == "reset":
		err = s.Games.Store.Reset(ctx, g.ID, l.Number)
	case action == "skip" && quest:
		here, err = nextURL(g, l.Number), s.Games.Store.Settle(ctx, g.ID, l.Number, store.Skipped)
	case action == "skip" && own:
		here, err = nextURL(g, l.Number), s.Games.Skip(ctx, g, l)
	default:
		err = errNotFound
	}
	if err != nil {
		return err
	}
	return r.redirect(here)
}

func (r *request) logFailure(err error) {
	r.server.Team.Log.Error("turn failed", "event", r.event.ID, "user", r.user.ID, "error", err)
}
