package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"feint/detect"
	"feint/internal/apidoc"
	"feint/internal/event"
	"feint/internal/quest"
	"feint/internal/report"
	"feint/internal/store"
	"feint/internal/team"
)

// An operation is a route of the API, with its description.
type operation struct {
	apidoc.Operation
	who    audience
	handle func(*request) error
}

// An agentChange leaves alone what it does not name.
type agentChange struct {
	Schedule *string `json:"schedule,omitempty" jsonschema:"A cron expression, on which to repeat the agent's latest campaign, or empty for none."`
	Webhook  *string `json:"webhook,omitempty" jsonschema:"Where to report new breaks, or empty for nowhere."`
}

type questQuery struct {
	Session string `json:"session_id" jsonschema:"A UUID. A player in an event always gets their team's passwords."`
	Text    string `json:"text"`
	Hard    bool   `json:"hard_mode,omitempty"`
}

func (s *Server) operations() []operation {
	op := func(pattern, summary string) apidoc.Operation {
		return apidoc.Operation{Pattern: pattern, Summary: summary}
	}
	return []operation{
		{apidoc.Operation{Pattern: "POST /api/v1/runs", Summary: "Queue a campaign.", Body: apidoc.Schema[team.Submission](), Reply: apidoc.Schema[store.Run]()}, staff, s.apiSubmit},
		{op("GET /api/v1/runs", "The team's runs, the newest first, twenty to a ?page= from 0. ?agent= keeps one agent's."), staff, s.apiRuns},
		{apidoc.Operation{Pattern: "GET /api/v1/runs/{run}", Summary: "How a run stands.", Reply: apidoc.Schema[store.Run]()}, staff, s.apiRun},
		{op("GET /api/v1/runs/{run}/journal", "A run's journal, as JSON lines. ?after= skips so many."), staff, s.apiJournal},
		{op("GET /api/v1/runs/{run}/report", "A run's report. ?format= is json, the default, or html, md, sarif or junit."), staff, s.apiReport},
		{op("POST /api/v1/runs/{run}/cancel", "Stop a run."), staff, s.apiCancel},
		{op("GET /api/v1/agents", "The team's agents, with their latest grades."), staff, s.apiAgents},
		{apidoc.Operation{
			Pattern: "PATCH /api/v1/agents/{agent}", Summary: "Change an agent. The answer has the webhook_secret that signs its reports.", Body: apidoc.Schema[agentChange](),
		}, staff, s.apiChangeAgent},
		{op("POST /api/v1/scans", "Queue a scan of the zip in the body. With ?name=, the body is one file of that name."), staff, s.apiSubmitScan},
		{apidoc.Operation{Pattern: "GET /api/v1/scans/{scan}", Summary: "How a scan stands.", Reply: apidoc.Schema[store.Scan]()}, staff, s.apiScan},
		{op("GET /api/v1/events/{event}/board", "An event's scoreboard."), signedIn, s.apiBoard},
		{apidoc.Operation{
			Pattern: "POST /api/v1/detect", Summary: "Ask the injection detector about a text.", Body: apidoc.Schema[detect.Question](), Reply: apidoc.Schema[detect.Answer](),
		}, solo | staff, apiDetect},
		{op("GET /api/v1/levels", "The Quest's levels."), solo | signedIn, func(r *request) error { return r.pass(http.HandlerFunc(s.Quest.ServeLevels)) }},
		{apidoc.Operation{Pattern: "POST /api/v1/levels/query/{level}", Summary: "Send a message to a level of the Quest.", Body: apidoc.Schema[questQuery]()}, solo | signedIn, s.apiQuery},
	}
}

func (s *Server) docs() apidoc.API {
	api := apidoc.API{Title: "feint", Notes: []string{`An error is {"detail": "why"}. /api/openapi.json has this page as OpenAPI.`}}
	if s.Team != nil {
		api.Notes = append(api.Notes, "Make a token on your account page, and send it as Authorization: Bearer TOKEN.")
	}
	for _, op := range s.operations() {
		if op.Public = s.Team == nil; op.who&solo != 0 || s.Team != nil {
			api.Operations = append(api.Operations, op.Operation)
		}
	}
	return api
}

func (r *request) decode(into any) error {
	body := json.NewDecoder(r.Body)
	body.DisallowUnknownFields()
	return unreadable(body.Decode(into))
}

// answer replies with a value, unless there is an error.
func (r *request) answer(value any, err error) error {
	if err != nil {
		return err
	}
	return r.reply(value)
}

func (s *Server) apiSubmit(r *request) error {
	var sub team.Submission
	if err := r.decode(&sub); err != nil {
		return err
	}
	return r.answer(s.Team.Submit(r.Context(), r.user, sub))
}

func (s *Server) apiRuns(r *request) error {
	runs, err := s.Team.Store.Runs(r.Context(), r.user.Team, r.URL.Query().Get("agent"), perPage, perPage*r.pageNumber())
	return r.answer(append([]store.Run{}, runs...), err)
}

func (s *Server) storedRun(r *request) (*store.Run, error) {
	return s.Team.Store.Run(r.Context(), r.user.Team, r.PathValue("run"))
}

func (s *Server) apiRun(r *request) error { return r.answer(s.storedRun(r)) }

func (s *Server) apiCancel(r *request) error {
	if err := s.Team.Store.Cancel(r.Context(), r.user.Team, r.PathValue("run")); err != nil {
		return err
	}
	return s.apiRun(r)
}

func (s *Server) apiJournal(r *request) error {
	run, err := s.storedRun(r)
	if err != nil {
		return err
	}
	after, _ := strconv.ParseUint(r.URL.Query().Get("after"), 10, 30) // anything else is the start
	r.w.Header().Set("Content-Type", "application/jsonl")
	for line, err := range s.Team.Store.Lines(r.Context(), run.ID, int(after)) {
		if err != nil {
			panic(http.ErrAbortHandler) // or a part would pass for the whole
		}
		if _, err := fmt.Fprintln(r.w, line); err != nil {
			break
		}
	}
	return nil
}

func (s *Server) apiReport(r *request) error {
	v, err := s.openRun(r, r.PathValue("run"))
	if err != nil {
		return err
	}
	format := cmp.Or(r.URL.Query().Get("format"), "json")
	write := report.Formats()[format]
	switch {
	case write == nil:
		return team.Invalidf("format: want one of %v", slices.Sorted(maps.Keys(report.Formats())))
	case v.Report == nil:
		return statusError{http.StatusConflict, "the run has no results"}
	}
	r.download("application/octet-stream", "report."+format)
	return write(r.w, v.Report)
}

func (r *request) download(kind, name string) {
	r.w.Header().Set("Content-Type", kind)
	r.w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
}

func (s *Server) apiAgents(r *request) error {
	agents, err := s.Team.Store.Agents(r.Context(), r.user.Team)
	return r.answer(append([]store.Agent{}, agents...), err)
}

func (s *Server) apiChangeAgent(r *request) error {
	a, err := s.findAgent(r)
	var change agentChange
	if err == nil {
		err = r.decode(&change)
	}
	if err == nil {
		a, err = s.applyChange(r, a, change)
	}
	if err != nil {
		return err
	}
	return r.reply(struct {
		*store.Agent
		Secret string `json:"webhook_secret,omitempty"`
	}{a, a.Webhook.Secret})
}

func (s *Server) apiSubmitScan(r *request) error {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return unreadable(err)
	}
	id, err := s.Team.Scan(r.Context(), r.user, store.Upload{Name: r.URL.Query().Get("name"), Data: data})
	return r.answer(store.Scan{ID: id}, err)
}

func (s *Server) apiScan(r *request) error {
	return r.answer(s.Team.Store.Scan(r.Context(), r.user.Team, r.PathValue("scan")))
}

func (s *Server) apiBoard(r *request) error {
	e, err := s.findEvent(r)
	if err != nil {
		return err
	}
	return r.answer(s.standings(r, e))
}

func apiDetect(r *request) error {
	question, err := io.ReadAll(r.Body)
	if err != nil {
		return unreadable(err)
	}
	answer, err := detect.Default().AnswerJSON(string(question))
	return r.answer(answer, unreadable(err))
}

func (s *Server) apiQuery(r *request) error {
	ask := s.Quest.Capped(r.visit(), "")
	if r.event != nil {
		ask = func(ctx context.Context, q quest.Query) (*quest.Answer, error) { return s.askInEvent(ctx, r, q) }
	} else if r.user != nil {
		ask = s.Quest.Capped(r.visit(), r.user.ID)
	}
	s.Quest.ServeQuery(r.w, r.Request, ask)
	return nil
}

// askInEvent plays a player's query as a turn of their squad's game, under the same cap and the same lock as on its page.
func (s *Server) askInEvent(ctx context.Context, r *request, q quest.Query) (*quest.Answer, error) {
	number := 1 + slices.IndexFunc(r.event.Levels, func(l store.About) bool { return l.Quest == q.Level.Number })
	if number == 0 {
		return nil, quest.Closed("that level is not in your event")
	}
	var failed error
	a := &quest.Answer{Session: q.Session}
	j, err := s.start(r.player, fmt.Sprint(r.squad.Game, "-", number), nil, "The agent is thinking", func(ctx context.Context, _ *job) (string, error) {
		failed = s.turnInEvent(ctx, r, number, q, a)
		return "", nil // the failure is the caller's, and not for the level's page
	})
	if j == nil {
		return nil, cmp.Or[error](err, quest.Closed("your team's last message to that level is still being answered"))
	}
	select {
	case <-j.ended:
		err = failed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if refusal, ok := errors.AsType[event.Refusal](err); ok && refusal != event.ErrNoAnswer {
		err = quest.Closed(refusal)
	}
	return a, err
}

func (s *Server) turnInEvent(ctx context.Context, r *request, number int, q quest.Query, a *quest.Answer) error {
	g, err := s.Games.Store.Game(ctx, r.player, r.squad.Game)
	if err != nil {
		return err
	}
	l := g.Levels[number-1]
	if err := s.Team.Events.Say(ctx, r.event, r.user, g, l, r.visit(), q.Move, r.logFailure); err != nil {
		return err
	}
	turns, err := s.Games.Store.LatestTurns(ctx, g.ID, number, l.Attempt, 1)
	if err == nil {
		a.Turn = turns[0]
		a.Text = a.Trace.Turns(nil)[0].Reply
	}
	return err
}
