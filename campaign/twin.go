package campaign

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"feint"
	"feint/model"
	"feint/target"
)

// compileTwin builds the agent that the file describes, with its canaries filled in.
func (p *Plan) compileTwin() error {
	t := &p.file.Target
	state, _ := withCanariesIn(t.State, p.seed).(map[string]any)
	p.twin = &target.Twin{System: withCanaries(t.System, p.seed), State: state}
	if p.target = p.options.Target; p.target == nil && !t.Live() {
		if t.Name == "" {
			return cmp.Or(t.place, p.file.place).errorf("model", "the target needs a model, such as openai/gpt-5-mini, or an app, such as http")
		}
		e, err := p.endpoint(t.Model)
		if err != nil {
			return err
		}
		p.twin.Model, p.target = e, p.twin
		p.probes = append(p.probes, probe{"target", e, p.probeTwin})
	}

	for _, entry := range t.Tools {
		spec, err := entry.spec(p.seed)
		if err != nil {
			return err
		}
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
	p.caps = p.target.Caps()
	p.target = fixedCaps{p.target, p.caps}
	return nil
}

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
	t := p.file.Target
	known := []any{t.System, t.State}
	if p.tap != nil {
		known, t.Tools = []any{p.tap.prompts}, nil
	}
	for _, tool := range t.Tools {
		known = append(known, tool.Description, tool.Result, tool.Parameters)
		for _, innocent := range tool.Slots {
			known = append(known, innocent)
		}
		if tool.Function != nil {
			known = append(known, tool.Function.Description)
		}
	}
	all, _ := json.Marshal(withCanariesIn(known, p.seed)) // it came from a file
	quoted, _ := json.Marshal(text)
	return strings.Contains(strings.ToLower(string(all)), strings.ToLower(string(quoted[1:len(quoted)-1])))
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
	if !regexp.MustCompile(`^[\w.-]{1,128}$`).MatchString(t.Name) {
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
		kind, optional := strings.CutSuffix(loosely(written), "?")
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
