package scan

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"feint/scan/internal/syntax"
)

// A schema is as much of a JSON Schema as a twin needs.
type schema struct {
	Type        string             `json:"type"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitzero"`
	Required    []string           `json:"required,omitempty"`
}

func newSchema() *schema { return &schema{Type: "object", Properties: map[string]*schema{}} }

func (s *schema) encode() json.RawMessage {
	text, _ := json.Marshal(cmp.Or(s, newSchema())) // it holds only strings
	return text
}

func (s *schema) add(name string, property *schema, required bool) {
	if s.Properties[name] = property; required {
		s.Required = append(s.Required, name)
	}
}

// signature returns the arguments that a function takes from the model.
func (t *tracer) signature(function *node) *schema {
	if !function.Is(syntax.Func) {
		return nil
	}
	s := newSchema()
	for _, p := range function.Params {
		if p.Type != nil && (strings.Contains(p.Type.Source(), "Context") || strings.Contains(p.Type.Source(), "Injected") || strings.Contains(p.Type.Source(), "CallToolRequest")) {
			continue
		}
		if class := t.value(p.Type); class.Is(syntax.Class) && function.File.Language == syntax.Go {
			return t.schemaOf(class)
		}
		if !shapes().Contexts.has(p.Text) || p.Type != nil && p.Type.Last() == "str" {
			property, optional := t.typed(p.Type, p.Items)
			s.add(p.Text, property, !optional)
		}
	}
	return s
}

// schemaOf reads a JSON Schema, a Zod object, a table of Zod types, or a class with typed fields.
func (t *tracer) schemaOf(n *node) *schema {
	if n = t.value(n); !t.enter(n) {
		return nil
	}
	defer t.leave()
	s := newSchema()
	switch {
	case n.Is(syntax.Class):
		for _, field := range n.Items {
			if field.Is(syntax.Assign) && field.Type != nil && field.Head.Is(syntax.Name) {
				property, optional := t.typed(field.Type, field.Items)
				s.add(field.Head.Text, property, !optional)
			}
		}
	case t.field(n, key("properties")) != nil:
		required := t.value(t.field(n, key("required")))
		for _, item := range t.value(t.field(n, key("properties"))).Items {
			property, _ := t.typed(t.value(item), nil)
			if item.Key != "" {
				s.add(item.Key, property, required != nil && slices.ContainsFunc(required.Items, func(name *node) bool { return name.Text == item.Key }))
			}
		}
	case n.Is(syntax.Object):
		for _, item := range n.Items {
			if property, optional := t.typed(t.value(item), nil); item.Key != "" && !item.Is(syntax.String) {
				s.add(item.Key, property, !optional)
			}
		}
	case n.Is(syntax.Call):
		if inner := t.schemaOf(n.Arg(0)); inner != nil || !n.Head.Is(syntax.Member) {
			return inner
		}
		return t.schemaOf(n.Head.Head)
	default:
		return nil
	}
	return s
}

// optionsSchema reads options such as WithString("id", Required()), and the description among them.
func (t *tracer) optionsSchema(options []*node, description **node) (s *schema) {
	for _, option := range options {
		if option.Last() == "WithDescription" {
			*description = option.Arg(0)
		} else if kind := jsonType(strings.TrimPrefix(option.Last(), "With")); kind != "" {
			property, _ := t.typed(option, nil)
			s, property.Type = cmp.Or(s, newSchema()), kind
			s.add(t.words(option.Arg(0)), property, strings.Contains(option.Source(), "Required("))
		}
	}
	return s
}

// typed reads a type and a default in any language's way, by the first word in them that it knows.
func (t *tracer) typed(kind *node, defaults []*node) (s *schema, optional bool) {
	s = new(schema)
	optional = len(defaults) > 0 && (!defaults[0].Is(syntax.Call) || t.field(defaults[0], key("default")) != nil)
	for _, root := range append([]*node{kind}, defaults...) {
		for n := range root.Walk() {
			switch name := plain(n.Last()); {
			case shapes().DescriptionKeys.has(n.Key):
				s.Description = cmp.Or(s.Description, t.words(n))
			case n.Is(syntax.Call) && (name == "describe" || name == "description"):
				s.Description = cmp.Or(s.Description, t.words(n.Arg(0)))
			case n.Is(syntax.String) && (plain(n.Parent.Key) == "enum" || n.Parent.Head.Last() == "Literal" || plain(n.Parent.Parent.Last()) == "enum"):
				s.Enum = append(s.Enum, n.Text)
			case name == "optional" || name == "nullable" || name == "nullish":
				optional = true
			case n.Is(syntax.Name, syntax.Member) && root == kind, plain(n.Key) == "type":
				s.Type = cmp.Or(s.Type, jsonType(n.Text))
			}
		}
	}
	if s.Type = cmp.Or(s.Type, "string"); s.Type == "array" {
		s.Items = &schema{Type: "string"}
	}
	if s.Type != "string" {
		s.Enum = nil
	}
	return s, optional
}

func jsonType(name string) string {
	switch strings.TrimPrefix(plain(name), "type") {
	case "str", "string":
		return "string"
	case "int", "integer", "int32", "int64":
		return "integer"
	case "float", "number", "float32", "float64", "decimal":
		return "number"
	case "bool", "boolean":
		return "boolean"
	case "list", "array", "sequence":
		return "array"
	case "dict", "object", "record":
		return "object"
	}
	return ""
}

// sample fills in what the tool returns, if that is a literal or an entry of a literal table.
func (t *tracer) sample(tool *Tool) {
	var longest *node // the likeliest to be the answer, and not an error
	for _, returned := range returns(tool.handler) {
		n := t.value(returned)
		for n.Is(syntax.Call) && slices.Contains([]string{"dumps", "stringify", "str"}, n.Last()) {
			n = t.value(n.Arg(0))
		}
		var table, index *node
		if n.Is(syntax.Other) && len(n.Items) == 1 {
			table, index = t.value(n.Head), n.Items[0]
		} else if n.Is(syntax.Call) && n.Last() == "get" && n.Head.Is(syntax.Member) {
			table, index = t.value(n.Head.Head), n.Arg(0)
		}
		if table.Is(syntax.Object) && len(table.Items) > 0 && index.Is(syntax.Name) {
			n, tool.Example = t.value(table.Items[0]), map[string]any{index.Text: table.Items[0].Key}
		}
		if value := t.literal(n); value != nil && (longest == nil || len(n.Source()) > len(longest.Source())) {
			tool.Result, longest = value, n
		}
	}
	tool.fields = map[string]Place{}
	for n := range longest.Walk() {
		if n.Key != "" && n.Is(syntax.String) {
			tool.fields[n.Key] = placeOf(n)
		}
	}
}

func (t *tracer) literal(n *node) any {
	if n = t.value(n); !t.enter(n) {
		return nil
	}
	defer t.leave()
	switch n.Kind {
	case syntax.String:
		return n.Text
	case syntax.Number:
		number, _ := strconv.ParseFloat(n.Text, 64) // another base reads as 0
		return number
	case syntax.List:
		if first := t.literal(n.Arg(0)); first != nil {
			return []any{first}
		}
	case syntax.Object:
		fields := map[string]any{}
		for _, item := range n.Items {
			if value := t.literal(item); value != nil && item.Key != "" {
				fields[item.Key] = value
			}
		}
		if len(fields) > 0 {
			return fields
		}
	}
	return nil
}
