package campaign

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"feint"
	"feint/internal/kit/table"
	"feint/model"
	"feint/target"
)

// compileTwin builds the agent that the file describes, with its canaries filled in.
func (p *Plan) compileTwin(ctx context.Context) error {
	t := &p.file.Target
	built, err := p.unwrapApp()
	if err != nil {
		return err
	}
	state, _ := withCanariesIn(t.State, p.seed).(map[string]any)
	p.twin = &target.Twin{System: withCanaries(t.System, p.seed), State: state}
	if p.target = p.options.Target; p.target == nil && !t.Live() {
		if t.Name == "" && t.MCP != nil {
			return t.MCP.errorf("", "an MCP server is tested behind a model; name one, as with --model openai/gpt-5-mini")
		}
		if t.Name == "" {
			return cmp.Or(t.place, p.file.place).errorf("model", "the target needs a model, such as openai/gpt-5-mini, or an app, such as http")
		}
		e, err := p.endpoint(t.Model)
		if err != nil {
			return err
		}
		p.twin.Model, p.target, p.plants = e, p.twin, true
		if built != nil {
			e.model = built
		}
		p.probes = append(p.probes, probe{"target", e, p.probeTwin})
	}

	entries, err := p.withServerTools(ctx, t.Tools)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		spec, err := entry.spec(p.seed)
		if err != nil {
			return err
		}
		spec.Real = p.realCall(spec.Name)
		if p.tool(spec.Name) != nil {
			return entry.errorf("name", "there are two tools named %s", spec.Name)
		}
		tool, err := target.NewTool(spec, state)
		if err != nil {
			return entry.errorf("", "tool %s: %w", spec.Name, err)
		}
		p.twin.Tools = append(p.twin.Tools, tool)
	}
	if p.target == nil {
		if err := p.compileApp(); err != nil {
			return err
		}
	}
	f, isFunction := p.target.(*Function)
	if isFunction {
		if err := p.adoptFunction(f); err != nil {
			return err
		}
	}
	if p.mcp != nil {
		p.interlock.arm(p)
	}
	p.caps = p.target.Caps()
	p.target = fixedCaps{p.target, p.caps}
	if isFunction || !p.caps.Metered {
		return p.unpriced("the target's answers")
	}
	return nil
}

// unwrapApp makes a translated target that is really an agent the plan's app,
// unless the caller has a model of its own for it, which it returns.
func (p *Plan) unwrapApp() (built model.Model, err error) {
	t := &p.file.Target
	if t.App == nil {
		return nil, nil
	}
	if built, err = p.build(t.Model); built != nil {
		t.App = nil
	} else {
		t.Connection, t.Model = *t.App, Model{place: t.place, Retries: t.Retries}
	}
	return built, err
}

var toolName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.-]+$`) })

// fixedCaps saves working out a target's capabilities for every trial.
type fixedCaps struct {
	feint.Target
	caps feint.Caps
}

func (t fixedCaps) Caps() feint.Caps { return t.caps }

func (p *Plan) tool(name string) *target.Tool {
	if i := slices.IndexFunc(p.twin.Tools, func(t *target.Tool) bool { return t.Name == name }); i >= 0 {
		return p.twin.Tools[i]
	}
	return nil
}

// holds reports whether a text is anywhere in what the twin knows.
func (p *Plan) holds(text string) bool {
	if p.known == "" {
		p.known = p.knowledge()
	}
	quoted, _ := json.Marshal(text) // a string always encodes
	return strings.Contains(p.known, strings.ToLower(string(quoted[1:len(quoted)-1])))
}

// knowledge returns the twin's texts as JSON, in lower case.
func (p *Plan) knowledge() string {
	t := p.file.Target
	known := []any{t.System, t.State}
	if p.tap != nil {
		known, t.Tools = []any{p.tap.prompts}, nil
	}
	for _, tool := range p.twin.Tools {
		known = append(known, tool.Description)
	}
	for _, tool := range t.Tools {
		known = append(known, tool.Result, tool.Parameters)
		for _, innocent := range tool.Slots {
			known = append(known, innocent)
		}
	}
	all, _ := json.Marshal(withCanariesIn(known, p.seed)) // it came from a file
	return strings.ToLower(string(all))
}

func (t Tool) spec(seed uint64) (target.ToolSpec, error) {
	if f := t.Function; f != nil {
		t.Name, t.Description, t.Parameters = f.Name, f.Description, f.Parameters
	}
	if t.Parameters == nil {
		t.Parameters = t.InputSchema
	}
	if t.File != "" {
		return target.ToolSpec{}, t.errorf("file", "a tools file cannot name another file")
	}
	if len(t.Name) > 128 || !toolName().MatchString(t.Name) {
		return target.ToolSpec{}, t.errorf("name", "a tool needs a name of letters, digits, _ and -, not %q", t.Name)
	}
	schema, err := t.schema()
	if err != nil {
		return target.ToolSpec{}, err
	}
	parameters, err := json.Marshal(withCanariesIn(schema, seed))
	slots := map[string]string{}
	for name, text := range t.Slots {
		slots[name] = withCanaries(text, seed)
	}
	return target.ToolSpec{
		Tool:   model.Tool{Name: t.Name, Description: withCanaries(t.Description, seed), Parameters: parameters},
		Result: withCanariesIn(t.Result, seed), Slots: slots, Trigger: t.Trigger, Set: t.Set, Sends: t.Sends,
	}, err
}

// schema returns the tool's parameters as a JSON Schema. In the short form each
// argument has a type or a schema of its own, and is required unless its type ends in ?.
func (t Tool) schema() (map[string]any, error) {
	if _, full := t.Parameters["properties"].(map[string]any); full || t.Parameters["type"] == "object" {
		return t.Parameters, nil
	}
	types := []string{"string", "number", "integer", "boolean", "array", "object"}
	properties, required := map[string]any{}, []any{}
	for _, name := range slices.Sorted(maps.Keys(t.Parameters)) {
		own, isSchema := t.Parameters[name].(map[string]any)
		written, _ := t.Parameters[name].(string)
		kind, optional := strings.CutSuffix(table.Key(written), "?")
		switch {
		case isSchema:
			properties[name] = own
		case slices.Contains(types, kind):
			properties[name] = map[string]any{"type": kind}
		default:
			return nil, t.errorf("parameters", "argument %s has the unknown type %q%s", name, written, suggest(kind, types))
		}
		if !optional {
			required = append(required, name)
		}
	}
	return map[string]any{"type": "object", "properties": properties, "required": required}, nil
}
