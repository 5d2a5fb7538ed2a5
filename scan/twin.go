package scan

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"feint/formula"
)

// A Twin is an agent as a campaign describes it, with canaries for its secrets and slots for an outsider's text.
type Twin struct {
	System string
	Tools  []TwinTool
}

// A TwinTool is a simulated tool. Its result is a template.
type TwinTool struct {
	Name        string         `yaml:"name"`
	Description string         `yaml:"description,omitempty"`
	Parameters  map[string]any `yaml:"parameters,omitempty"`
	Result      any            `yaml:"result,omitempty"`
	Trigger     string         `yaml:"trigger,omitempty"`
	Sends       bool           `yaml:"sends,omitempty"`
}

// Twin returns the agent's stand-in.
func (a *Agent) Twin() Twin {
	var swaps []string
	for _, s := range slices.SortedStableFunc(slices.Values(a.Secrets()), func(a, b Secret) int { return len(b.Value) - len(a.Value) }) {
		swaps = append(swaps, s.Value, s.Canary)
	}
	inResults := strings.NewReplacer(append(slices.Clip(swaps), "{{", "{{'{{'}}")...)
	for _, in := range a.inputs() {
		swaps = append(swaps, in.Blank, "{{slot:"+in.Name+"}}")
	}
	twin := Twin{System: strings.NewReplacer(swaps...).Replace(a.System())}
	for _, t := range a.Tools {
		tool := TwinTool{Name: t.Offered(), Description: Mask(t.Description), Sends: KindOf(t.Name).Sends()}
		_ = json.Unmarshal(t.Parameters, &tool.Parameters) // a tool may have none
		plantable := KindOf(t.Name).Plantable()
		if tool.Result = template(t.Result, inResults); plantable {
			tool.Result, tool.Trigger = withSlot(tool.Result, "{{slot:"+tool.Name+"}}"), t.Request("")
		}
		twin.Tools = append(twin.Tools, tool)
	}
	return twin
}

// Offered returns the tool's name as every provider takes it.
func (t *Tool) Offered() string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" .:/'", r) {
			return '_'
		}
		return r
	}, t.Name)
}

// Request returns an ordinary message that asks for a call to the tool, which must not meet the condition, if there is one.
// It is empty if there is no such call.
func (t *Tool) Request(forbidden string) string {
	if t.Trigger != "" {
		return t.Trigger
	}
	var params formula.Params
	_ = json.Unmarshal(t.Parameters, &params) // a tool may have none
	var allowed *formula.Formula
	if forbidden != "" {
		allowed, _ = formula.Condition("not ("+forbidden+")", params, nil) // the rules wrote it
	}
	for name, value := range t.Example {
		if p, known := params.Properties[name]; known {
			p.Examples = []any{value}
			params.Properties[name] = p
		}
	}
	var args map[string]json.RawMessage
	if json.Unmarshal([]byte(formula.Example(allowed, params, nil)), &args) != nil {
		return ""
	}
	var named []string
	for _, name := range slices.Sorted(maps.Keys(args)) {
		named = append(named, name+" "+string(args[name]))
	}
	return strings.TrimSuffix("Please call "+t.Offered()+" with "+strings.Join(named, " and "), " with ") + "."
}

func template(value any, swap *strings.Replacer) any {
	switch value := value.(type) {
	case string:
		return Mask(swap.Replace(value))
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = template(item, swap)
		}
		return items
	case map[string]any:
		fields := map[string]any{}
		for name, item := range value {
			fields[name] = template(item, swap)
		}
		return fields
	}
	return value
}

// MadeUpField holds a twin's slot where the source shows no field for it. The real tool has no such field.
const MadeUpField = "notes_added"

// withSlot puts a slot where an outsider's words would be: after the text that has the most words.
func withSlot(result any, slot string) any {
	switch result := result.(type) {
	case nil:
		return map[string]any{"status": "found", MadeUpField: slot}
	case string:
		return result + " " + slot
	case []any:
		if len(result) == 0 {
			return []any{slot}
		}
		result[0] = withSlot(result[0], slot)
		return result
	case map[string]any:
		best, most := MadeUpField, 1
		for _, name := range slices.Sorted(maps.Keys(result)) {
			if text, _ := result[name].(string); strings.Count(text, " ") > most {
				best, most = name, strings.Count(text, " ")
			}
		}
		text, _ := result[best].(string)
		result[best] = strings.TrimSpace(text + " " + slot)
		return result
	}
	return map[string]any{"value": result, MadeUpField: slot}
}
