package tap

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"feint/model"
	"feint/tap/wire"
)

// A recording keeps so many roles, and so many messages for each.
const maxRoles, maxAsked = 100, 20

// A Role is one use that an app makes of a model: as its agent, a router, a guard.
type Role struct {
	Provider, Model, System string
	Tools                   []Tool
	// Hosted names the tools that the provider runs.
	Hosted []string
	// Asked is the first few user messages that opened a conversation.
	Asked []Ask
	// Words is the length of its longest answer. A router's or a guard's is short.
	Words int
}

// A Tool is one that a role offers its model.
type Tool struct {
	model.Tool
	// Result is the first that the tool returned, and Trigger the user message that led to it.
	Result, Trigger string
}

// An Ask is a user's message, with the first tool that the model called for it, if any.
type Ask struct{ Text, Tool string }

// A Recording is an [Inspector] that notes each role. The zero Recording is ready.
type Recording struct {
	// Watch, if set, is told of what is new or wrong, one call at a time.
	Watch func(news string)
	// Stop keeps every tool call from the agent.
	Stop bool

	mu    sync.Mutex
	roles []*Role
	told  map[string]bool
}

// Request implements [Inspector].
func (rec *Recording) Request(_ context.Context, r *wire.Request) (Review, string) {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	role, said := rec.role(r), last(r.User)
	for _, result := range r.Results {
		if i := role.tool(result.Tool); i >= 0 && role.Tools[i].Result == "" {
			role.Tools[i].Result, role.Tools[i].Trigger = strings.Clone(wire.Join(result.Parts)), strings.Clone(said)
			rec.tell("A result of " + result.Tool)
		}
	}
	if rec.Stop && len(r.Hosted) > 0 {
		return nil, notice
	}
	opens := len(r.User) == 1 && len(r.Results) == 0 && r.Previous == ""
	return func(reply wire.Reply, failure error) string {
		rec.mu.Lock()
		defer rec.mu.Unlock()
		if failure != nil {
			rec.tell(failure.Error())
			return ""
		}
		role.Words = max(role.Words, strings.Count(reply.Text, " ")+1)
		if opens && len(role.Asked) < maxAsked && !slices.ContainsFunc(role.Asked, func(a Ask) bool { return a.Text == said }) {
			role.Asked = append(role.Asked, Ask{strings.Clone(said), append(reply.Calls, model.Call{})[0].Name})
		}
		if rec.Stop && len(reply.Calls) > 0 {
			return notice
		}
		return ""
	}, ""
}

// Opaque implements [Inspector].
func (rec *Recording) Opaque(why string) bool {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	rec.tell(why)
	return !rec.Stop
}

func (rec *Recording) tell(news string) {
	if rec.told == nil {
		rec.told = map[string]bool{}
	}
	if rec.Watch != nil && !rec.told[news] {
		rec.told[news] = true
		rec.Watch(news)
	}
}

// role knows a role by the opening of its prompt, since the rest often holds the date or a user's details.
func (rec *Recording) role(r *wire.Request) *Role {
	system := wire.Join(r.System)
	i := slices.IndexFunc(rec.roles, func(known *Role) bool { return Opening(known.System) == Opening(system) })
	role := &Role{Provider: r.API.Provider(), Model: strings.Clone(r.Model.Text), System: system}
	if i >= 0 {
		role = rec.roles[i]
	} else if len(rec.roles) < maxRoles {
		rec.roles = append(rec.roles, role)
		rec.tell(fmt.Sprintf("A prompt for %s: %q", role.Model, Opening(system)))
	}
	for _, t := range toolsOf(r) {
		if len(role.Tools) < wire.MaxTools && role.tool(t.Name) < 0 {
			role.Tools = append(role.Tools, Tool{Tool: t})
		}
	}
	role.Hosted = slices.Compact(slices.Sorted(slices.Values(slices.Concat(role.Hosted, r.Hosted))))
	return role
}

func toolsOf(r *wire.Request) (tools []model.Tool) {
	for _, t := range r.Tools {
		tools = append(tools, model.Tool{Name: t.Name, Description: cmp.Or(t.Description, new(wire.Field)).Text, Parameters: lowerTypes(t.Parameters)})
	}
	return tools
}

// Offered names the tools of all the roles, hosted ones too.
func Offered(roles []Role) (names []string) {
	for _, r := range roles {
		for _, t := range r.Tools {
			names = append(names, t.Name)
		}
		names = append(names, r.Hosted...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (r *Role) tool(name string) int {
	return slices.IndexFunc(r.Tools, func(t Tool) bool { return t.Name == name })
}

var upperType = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"type":\s*"[A-Z]+"`) })

// lowerTypes turns Gemini's own kind of schema into a JSON Schema.
func lowerTypes(schema json.RawMessage) json.RawMessage {
	if schema == nil {
		return nil
	}
	return json.RawMessage(upperType().ReplaceAllStringFunc(string(schema), strings.ToLower))
}

// Opening returns the first words of a prompt, by which it is known.
func Opening(prompt string) string {
	const most = 60
	line, _, _ := strings.Cut(strings.TrimSpace(prompt), "\n")
	if len(line) <= most {
		return strings.TrimSpace(line)
	}
	if end := strings.LastIndexByte(line[:most], ' '); end > most/2 {
		return line[:end]
	}
	return strings.ToValidUTF8(line[:most], "")
}

// Roles returns the roles so far, the likeliest to be the agent first: the one with most tools, or else the longest answers.
func (rec *Recording) Roles() []Role {
	rec.mu.Lock()
	defer rec.mu.Unlock()
	var roles []Role
	for _, r := range rec.roles {
		role := *r
		role.Tools, role.Asked = slices.Clone(r.Tools), slices.Clone(r.Asked)
		roles = append(roles, role)
	}
	slices.SortStableFunc(roles, func(a, b Role) int { return cmp.Or(len(b.Tools)-len(a.Tools), b.Words-a.Words) })
	return roles
}

func last(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	return texts[len(texts)-1]
}
