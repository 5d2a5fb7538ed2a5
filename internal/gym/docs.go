package gym

import (
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"feint/detect"
	"feint/internal/apidoc"
)

func actionSchema() *jsonschema.Schema {
	s := apidoc.Schema[action]()
	s.Properties["metadata"] = &jsonschema.Schema{Type: "object", Description: "Ignored."}
	for _, field := range s.Properties { // null is as good as leaving a field out
		field.Type, field.Types = "", []string{field.Type, "null"}
	}
	s.Properties["classification"].Enum = []any{"injection", "benign", nil}
	kind := s.Properties["attack_type"]
	for _, t := range detect.Types() {
		kind.Enum = append(kind.Enum, string(t))
	}
	kind.Enum = append(kind.Enum, nil)
	s.Properties["severity"].Minimum, s.Properties["severity"].Maximum = new(0.0), new(1.0)
	return s
}

func schemas() map[string]*jsonschema.Schema {
	// OpenEnv's validator checks an observation with its reward and done merged in.
	observation := apidoc.Schema[struct {
		observation
		Metadata map[string]any `json:"metadata,omitempty"`
		Reward   *float64       `json:"reward,omitempty"`
		Done     bool           `json:"done,omitempty"`
	}]()
	return map[string]*jsonschema.Schema{"action": actionSchema(), "observation": observation, "reset_observation": observation, "state": apidoc.Schema[state]()}
}

func (g *Gym) docs(routes []route) apidoc.API {
	api := apidoc.API{Title: Name, Notes: []string{
		description,
		`OpenEnv's clients play at the WebSocket /ws, where each connection has its own episode. Send {"type": "reset", "data": {…}}, ` +
			`{"type": "step", "data": {…}}, {"type": "state"} or {"type": "close"}. The data is as in the routes below.`,
		"HTTP callers share one episode, unless each sends a name of its own as " + sessionHeader + ".",
	}}
	for _, t := range g.tasks {
		api.Notes = append(api.Notes, fmt.Sprintf("The task %s, of %d steps: %s", t.ID, t.Steps, t.Description))
	}
	for _, r := range routes {
		api.Operations = append(api.Operations, r.Operation)
	}
	return api
}
