package web

import (
	"github.com/a-h/templ"

	"feint/internal/store"
	"feint/internal/team"
)

func agentURL(id string) string { return "/agents/" + id }

func (s *Server) findAgent(r *request) (*store.Agent, error) {
	return s.Team.Store.Agent(r.Context(), r.user.Team, r.PathValue("agent"))
}

func (s *Server) agentList(r *request) error {
	agents, err := s.Team.Store.Agents(r.Context(), r.user.Team)
	if err != nil {
		return err
	}
	return r.show(agentsPage(r, agents))
}

func (s *Server) agent(r *request) error { return s.showAgent(r, nil) }

// showAgent shows an agent's history, and what went wrong with a change to it, if anything did.
func (s *Server) showAgent(r *request, failed error) error {
	const history = 60
	a, err := s.findAgent(r)
	if err != nil {
		return err
	}
	runs, err := s.Team.Store.Runs(r.Context(), a.Team, a.ID, history, 0)
	if err != nil {
		return err
	}
	return r.again(failed, func(err error) templ.Component { return agentPage(r, a, runs, err) })
}

func (s *Server) latestRun(r *request, a *store.Agent) (*store.Run, error) {
	runs, err := s.Team.Store.Runs(r.Context(), a.Team, a.ID, 1, 0)
	if err != nil {
		return nil, err
	}
	return &runs[0], nil // an agent begins with its first run
}

func (s *Server) applyChange(r *request, a *store.Agent, change agentChange) (*store.Agent, error) {
	if change.Webhook != nil {
		if err := s.Team.SetWebhook(r.Context(), a, *change.Webhook); err != nil {
			return nil, err
		}
	}
	if change.Schedule != nil {
		run, err := s.latestRun(r, a)
		if err == nil {
			err = s.Team.Schedule(r.Context(), r.user, run, *change.Schedule)
		}
		if err != nil {
			return nil, err
		}
	}
	return s.findAgent(r)
}

func (s *Server) changeAgent(r *request) error {
	a, err := s.findAgent(r)
	if err != nil {
		return err
	}
	next := agentURL(a.ID)
	switch r.PathValue("action") {
	case "schedule":
		_, err = s.applyChange(r, a, agentChange{Schedule: new(r.text("schedule"))})
	case "webhook":
		_, err = s.applyChange(r, a, agentChange{Webhook: new(r.text("webhook"))})
	case "run":
		next, err = s.runAgain(r, a)
	default:
		return errNotFound
	}
	if err != nil {
		return s.showAgent(r, err)
	}
	return r.redirect(next)
}

func (s *Server) runAgain(r *request, a *store.Agent) (page string, err error) {
	run, err := s.latestRun(r, a)
	if err != nil {
		return "", err
	}
	parcel, err := s.Team.Store.Parcel(r.Context(), run.ID)
	if err != nil {
		return "", err
	}
	if run, err = s.Team.Submit(r.Context(), r.user, team.Submission{Parcel: *parcel, Name: a.Name}); err != nil {
		return "", err
	}
	return runURL(run.ID), nil
}
