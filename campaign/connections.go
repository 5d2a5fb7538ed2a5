package campaign

import (
	"maps"
	"reflect"
)

// A Connection is the way to a live app. At most one of its fields is set.
type Connection struct {
	HTTP      *HTTP      `json:"http,omitempty" doc:"An app with an API of its own, in place of model."`
	WebSocket *WebSocket `json:"websocket,omitempty" doc:"An app behind a WebSocket, or just its url."`
	A2A       *A2A       `json:"a2a,omitempty" doc:"An agent that speaks the A2A protocol, or just its url."`
	Page      *Page      `json:"page,omitempty" doc:"A chat widget in a web page, or just the page's url."`
	CLI       *CLI       `json:"cli,omitempty" doc:"The command line of Claude Code, Codex or Hermes, or just the agent's name."`
	ADK       *ADK       `json:"adk,omitempty" doc:"An agent behind Google ADK's API server, or just its url."`
	Program   *Program   `json:"program,omitempty" doc:"A program that speaks JSON lines, or just its command."`
}

// sections returns the ones that are given, by their keys.
func (c Connection) sections() map[string]section {
	all := map[string]section{
		"http": c.HTTP, "websocket": c.WebSocket, "a2a": c.A2A, "adk": c.ADK, "page": c.Page, "program": c.Program, "cli": c.CLI,
	}
	maps.DeleteFunc(all, func(_ string, s section) bool { return reflect.ValueOf(s).IsNil() })
	return all
}
