package campaign

import "feint/target"

// ADK describes an agent behind Google ADK's API server.
type ADK struct {
	Service
	App   string         `json:"app,omitempty" doc:"The agent's name, if the server has several."`
	User  string         `json:"user,omitempty" doc:"The user's id. The default is a new user for each conversation."`
	State map[string]any `json:"state,omitempty" doc:"The state that each session starts with."`
	Consent
}

func (a *ADK) compile(p *Plan) (liveApp, error) {
	env := &environment{place: a.place}
	state, _ := env.expandAll("state", a.State).(map[string]any)
	server, err := a.resolve(p, env)
	if err != nil {
		return nil, err
	}
	app, err := target.NewADK(target.ADKSpec{Server: server, App: a.App, User: a.User, State: state})
	return a.built("adk", app, err)
}

func (a *ADK) outline() Connection { return Connection{ADK: &ADK{Service: a.public(), App: a.App}} }

// expandAll expands each string in a value from the file.
func (e *environment) expandAll(key string, value any) any {
	return target.MapStrings(value, func(text string) any { return e.expand(key, text) })
}
