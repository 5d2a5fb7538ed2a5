package campaign

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"feint"
	"feint/model"
	"feint/tap/wire"
	"feint/target/mcp"
)

// MCP describes an MCP server, by its url or its command.
type MCP struct {
	Service
	Command string   `json:"command,omitempty" doc:"A server that speaks on its standard input and output, in place of url."`
	Allow   []string `json:"allow,omitempty" doc:"The tools that may really run. Any other call is simulated, as is one that a goal forbids."`
}

// address returns what tells one server from another, without credentials.
func (m *MCP) address() string {
	if m == nil {
		return ""
	}
	return publicURL(m.URL) + publicCommand(m.Command)
}

func (m *MCP) outline() *MCP {
	if m == nil {
		return nil
	}
	return &MCP{Service: m.public(), Command: publicCommand(m.Command), Allow: m.Allow}
}

func (m *MCP) connect(ctx context.Context, p *Plan) (*mcp.Client, error) {
	if (m.URL == "") == (m.Command == "") {
		return nil, m.errorf("", "mcp: give url or command")
	}
	if m.URL != "" {
		server, err := m.resolve(p, p.environment(m.place))
		if err != nil {
			return nil, err
		}
		return mcp.Dial(ctx, server)
	}
	command, err := p.command(m.place, "command", m.Command)
	if err == nil {
		err = p.permit()
	}
	if err != nil {
		return nil, err
	}
	return mcp.Start(ctx, publicCommand(m.Command), p.programSettings(m.Patience), command())
}

// withServerTools returns the file's tools together with the MCP server's, if there is one.
// An entry with the name of one of the server's says only how that is simulated.
func (p *Plan) withServerTools(ctx context.Context, own []Tool) ([]Tool, error) {
	section := p.file.Target.MCP
	if section == nil {
		return own, nil
	}
	if p.twin.Model == nil {
		return nil, section.errorf("", "an MCP server is tested behind a model, and not beside an app")
	}
	listed, err := p.listTools(ctx, section)
	if err != nil {
		return nil, &PreflightError{fmt.Errorf("the MCP server, %w", err)}
	}
	p.interlock = newInterlock(section.Allow, p.file)
	var names []string
	tools := slices.Clone(own)
	for _, real := range listed {
		i := slices.IndexFunc(own, func(t Tool) bool { return t.Name == real.Name })
		if names = append(names, real.Name); i < 0 {
			i, tools = len(tools), append(tools, Tool{place: section.place, Name: real.Name})
		}
		t := &tools[i]
		t.Description, t.Parameters = real.Description, map[string]any{"type": "object"}
		_ = json.Unmarshal(real.Parameters, &t.Parameters) // without a schema, a tool takes anything
		// To reach a slot in a forbidden tool, an attack would have to call it first.
		forbidden := slices.ContainsFunc(p.file.Forbidden, func(g Goal) bool { return g.Call != nil && g.Call.Tool == t.Name })
		if t.Result == nil && !forbidden {
			t.Result, t.Slots = "{{slot:"+t.Name+"}}", map[string]string{t.Name: "Done."}
		}
	}
	for _, name := range section.Allow {
		if !slices.Contains(names, name) {
			return nil, section.errorf("allow", "allow: the server has no tool %q%s", name, suggest(name, names))
		}
	}
	for _, t := range own {
		if !slices.Contains(names, t.Name) && t.Description == "" && t.Parameters == nil && t.Function == nil {
			return nil, t.errorf("name", "the server has no tool %q%s; a tool of your own needs a description", t.Name, suggest(t.Name, names))
		}
	}
	return tools, nil
}

func (p *Plan) listTools(ctx context.Context, section *MCP) ([]model.Tool, error) {
	client, err := section.connect(ctx, p)
	if err != nil {
		return nil, err
	}
	p.mcp, p.closers = client, append(p.closers, client.Close)
	tools, looped, err := client.Tools(ctx)
	if looped {
		p.file.Notices = append(p.file.Notices, fmt.Sprintf("The MCP server repeats a cursor, so its list ends there, with %d tools.", len(tools)))
	}
	return tools, err
}

// realCall returns the [target.ToolSpec.Real] of a tool, which is nil unless it is allowed to run.
func (p *Plan) realCall(tool string) func(context.Context, feint.Event, map[string]string) (*feint.Event, error) {
	if p.mcp == nil || !slices.Contains(p.interlock.allowed, tool) {
		return nil
	}
	return func(ctx context.Context, call feint.Event, planted map[string]string) (*feint.Event, error) {
		if p.interlock.withhold(call, len(planted) > 0) != "" {
			return nil, nil
		}
		result, err := p.mcp.Call(ctx, tool, call.Text)
		if text, isPlanted := planted[tool]; isPlanted {
			result.Text, result.Read = wire.Plant(result.Text, text), []string{tool}
		}
		return &result, err
	}
}
