package campaign

import (
	"maps"
	"reflect"
)

// A Connection is the way to a live app. At most one of its fields is set.
type Connection struct {
	HTTP    *HTTP    `json:"http,omitempty" doc:"An app with an API of its own, in place of model."`
	ADK     *ADK     `json:"adk,omitempty" doc:"An agent behind Google ADK's API server, or just its url."`
	Program *Program `json:"program,omitempty" doc:"A program that speaks JSON lines, or just its command."`
}

// sections returns the ones that are given, by their keys.
func (c Connection) sections() map[string]section {
	all := map[string]section{
		"http": c.HTTP, "adk": c.ADK, "program": c.Program,
	}
	maps.DeleteFunc(all, func(_ string, s section) bool { return reflect.ValueOf(s).IsNil() })
	return all
}
