package scan

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"feint/model"
	"feint/scan/internal/syntax"
)

// A Tool is one that a model may call. One from a library has only the name of its class or factory.
type Tool struct {
	model.Tool
	Place
	// Result is what it returns, where the code spells that out, and Example holds arguments that lead there. They may hold secrets.
	Result  any            `json:"-"`
	Example map[string]any `json:"-"`
	// Trigger is a user's message that is known to lead to it, if one is.
	Trigger string `json:"-"`

	// handler is its code, and owner is the agent that a decorator adds it to. Both go once its file has been examined.
	handler, owner *node
	// sure is as for a [site].
	sure bool
	// What its code shows: where its arguments go, the conditions that it tests, and where the fields of Result are written.
	sinks      []sink
	conditions []string
	fields     map[string]Place
}

var toolName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_][\w .:/'-]{0,79}$`) })

// toolAt returns the tool that a node defines, or nil.
func (t *tracer) toolAt(n *node) *Tool {
	v := shapes()
	switch n.Kind {
	case syntax.Func:
		if i := slices.IndexFunc(n.Decorators, v.ToolDecorators.calls); i >= 0 {
			return t.decorated(n, n.Decorators[i])
		}
	case syntax.Class:
		isGo := n.File.Language == syntax.Go && n.Bindings("Description") != nil && (n.Bindings("Call") != nil || n.Bindings("Run") != nil || n.Bindings("Execute") != nil)
		if isGo || slices.ContainsFunc(n.Params, func(base *node) bool { return v.ToolBases.calls(cmp.Or(base.Head, base)) || v.ToolBases.calls(base) }) {
			return t.classTool(n)
		}
	case syntax.Call, syntax.Object:
		if n.Parent.Is(syntax.Func) && slices.Contains(n.Parent.Decorators, n) {
			return nil
		}
		if v.ToolFactories.calls(n) && (n.Kind == syntax.Call || n.Head != nil) {
			return t.built(n)
		}
		if n.Kind == syntax.Object && (!n.Parent.Is(syntax.Call) || !v.ToolFactories.calls(n.Parent)) && t.isSchema(n) {
			tool := t.built(n)
			if tool != nil {
				tool.sure = t.field(n, key("inputschema")) != nil || n.Key == "function" || t.words(t.field(n, key("type"))) == "function"
			}
			return tool
		}
	}
	return nil
}

// isSchema reports whether an object describes a tool as the providers' APIs do.
func (t *tracer) isSchema(n *node) bool {
	v := shapes()
	if t.field(n, key("name")) == nil || t.field(n, key("in", "arguments", "version", "position")) != nil || strings.Contains(plain(n.Key), "schema") || plain(n.Key) == "format" {
		return false
	}
	schema, described := t.field(n, v.SchemaKeys), t.field(n, v.DescriptionKeys) != nil
	if schema == nil {
		return described && (plain(n.Key) == "function" || t.field(n, key("execute", "func")) != nil && t.inToolList(n))
	}
	return (described || n.Key == "function") && !t.value(schema).Is(syntax.List, syntax.String) && (plain(schema.Key) != "schema" || t.field(n, v.HandlerKeys) != nil || t.inToolList(n))
}

func (*tracer) inToolList(n *node) bool {
	return n.Parent.Is(syntax.List) && strings.Contains(plain(nameFor(n.Parent)), "tool")
}

func (t *tracer) decorated(function, decorator *node) *Tool {
	tool := t.functionTool(function)
	if decorator.Is(syntax.Call) {
		tool.Name = cmp.Or(t.words(cmp.Or(t.field(decorator, shapes().NameKeys), decorator.Arg(0))), tool.Name)
		tool.Description = cmp.Or(t.words(t.field(decorator, shapes().DescriptionKeys)), tool.Description)
		if schema := t.schemaOf(t.field(decorator, shapes().SchemaKeys)); schema != nil {
			tool.Parameters = schema.encode()
		}
		decorator = decorator.Head
	}
	if decorator.Is(syntax.Member) {
		tool.owner = t.value(decorator.Head)
	}
	return tool
}

func (t *tracer) functionTool(function *node) *Tool {
	tool := &Tool{Tool: model.Tool{Name: cmp.Or(function.Text, nameFor(function))}, Place: placeOf(function), handler: function}
	if len(function.Items) > 0 && function.Items[0].Is(syntax.String) {
		tool.Description = tidy(function.Items[0].Text)
	}
	tool.Parameters = t.signature(function).encode()
	return tool
}

func (t *tracer) classTool(class *node) *Tool {
	member := func(names ...string) *node {
		for _, name := range names {
			for _, b := range class.Bindings(name) {
				if b.Is(syntax.Func) {
					return b
				} else if len(b.Items) > 0 {
					return b.Items[0]
				}
			}
		}
		return nil
	}
	tool := &Tool{Place: placeOf(class), handler: member("_run", "_arun", "forward", "_call", "Call", "Run", "Execute", "run", "execute")}
	if tool.Name, tool.Description = t.words(member("name", "Name")), tidy(t.words(member("description", "Description"))); !toolName().MatchString(tool.Name) {
		return nil
	}
	tool.Parameters = cmp.Or(t.schemaOf(member("args_schema", "schema", "inputs")), t.signature(tool.handler)).encode()
	return tool
}

// built reads a factory's call or a tool's description. Their parts go by keys, or else by their order and their kinds.
func (t *tracer) built(n *node) *Tool {
	v := shapes()
	name, description, schema, handler := t.field(n, v.NameKeys), t.field(n, v.DescriptionKeys), t.field(n, v.SchemaKeys), t.value(t.field(n, v.HandlerKeys))
	var options []*node
	for _, arg := range n.Items {
		switch value := t.value(arg); {
		case arg.Key != "" || n.Kind != syntax.Call:
		case value.Is(syntax.Call, syntax.Object) && value != n && v.ToolFactories.calls(value) && value.Head != nil:
			return nil // it only registers a tool, which is found where it is made
		case value.Is(syntax.Func):
			handler = value
		case value.Is(syntax.String, syntax.Template, syntax.Binary) && name == nil:
			name = arg
		case value.Is(syntax.String, syntax.Template, syntax.Binary):
			description = cmp.Or(description, arg)
		case value.Is(syntax.Call) && strings.HasPrefix(value.Last(), "With"):
			options = append(options, value)
		case value.Is(syntax.Class) && name == nil:
			name, schema = &node{Kind: syntax.String, Text: value.Text, File: value.File, Start: value.Start}, arg
		case value != arg && value.Is(syntax.Object) && name == nil:
			return nil // likewise
		case t.field(value, v.DescriptionKeys) == nil && t.field(value, v.NameKeys) == nil:
			schema = cmp.Or(schema, arg)
		}
	}
	tool := &Tool{Place: placeOf(cmp.Or(name, n))}
	switch {
	case handler.Is(syntax.Func) && handler.Text != "" && handler.Key == "" && name == nil && n.File.Language == syntax.Python:
		tool = t.functionTool(handler)
	case handler.Is(syntax.Func):
		tool.handler, tool.Parameters = handler, t.signature(handler).encode()
	}
	switch agent := t.value(cmp.Or(t.field(n, key("agent")), n.Arg(0))); {
	case name != nil:
		tool.Name = t.words(name)
	case description != nil && n.Key != "" && n.Parent.Is(syntax.Object) && !v.Carriers.has(n.Key): // an entry of a registry
		tool.Name, tool.Place = n.Key, placeOf(n)
	case plain(n.Last()) == "agenttool":
		tool.Name = cmp.Or(t.words(t.field(agent, key("name"))), n.Last())
	case tool.Name == "" && n.File.Language == syntax.Script && (description != nil || schema != nil):
		tool.Name = nameFor(n) // the key that it is offered under has the last word
	}
	if !toolName().MatchString(tool.Name) {
		return nil
	}
	if parameters := cmp.Or(t.optionsSchema(options, &description), t.schemaOf(schema)); parameters != nil {
		tool.Parameters = parameters.encode()
	}
	tool.Description = cmp.Or(tidy(t.words(description)), tool.Description)
	if own := t.value(&node{Kind: syntax.Name, Text: tool.Name, File: n.File, Parent: n.File.Root, Start: len(n.File.Text)}); tool.handler == nil && own.Is(syntax.Func) {
		tool.handler = own
	}
	return tool
}

// nameFor returns the key, the variable or the function under which a value is known.
func nameFor(n *node) string {
	for ; n != nil; n = n.Parent {
		switch {
		case n.Key != "":
			return n.Key
		case n.Is(syntax.Assign) && n.Head.Last() != "default":
			return n.Head.Last()
		case n.Is(syntax.Func, syntax.Class) && n.Text != "":
			return n.Text
		}
	}
	return ""
}

// offered returns the tools in a list or a table that is given to a model.
func (t *tracer) offered(n *node) (tools []*Tool) {
	if !t.enter(n) {
		return nil
	}
	defer t.leave()
	if tool := t.toolAt(n); tool != nil {
		return []*Tool{tool}
	}
	switch n.Kind {
	case syntax.Name, syntax.Member:
		for _, b := range t.bindings(n) {
			switch {
			case b.Is(syntax.Import) && n.Parent.Is(syntax.List) && n.File.Language == syntax.Python:
				tools = append(tools, libraryTool(b.Text, n)...)
			case b.Is(syntax.Assign, syntax.Param) || appends(b):
				tools = append(tools, t.allOffered(b.Items)...)
			default:
				tools = append(tools, t.offered(b)...)
			}
		}
	case syntax.List, syntax.Binary, syntax.Choice:
		return t.allOffered(n.Items)
	case syntax.Func:
		if slices.ContainsFunc(n.Decorators, key("property", "cachedproperty").calls) {
			return t.allOffered(returns(n))
		}
		return []*Tool{t.functionTool(n)}
	case syntax.Class:
		return []*Tool{{Tool: model.Tool{Name: n.Text, Parameters: t.schemaOf(n).encode()}, Place: placeOf(n)}}
	case syntax.String:
		if n.Parent.Is(syntax.List) && (n.File.Language == syntax.Data || n.Parent.Parent.Last() == "load_tools") {
			return libraryTool(n.Text, n)
		}
	case syntax.Object:
		return t.table(n)
	case syntax.Call:
		return t.made(n)
	case syntax.Other:
		if n.Text == "for" { // a comprehension, which is taken to pass on all that it goes through
			return t.offered(comprehended(n))
		}
	}
	return tools
}

// comprehended returns the xs of [x for x in xs], or nil.
func comprehended(n *node) *node {
	for loop := range n.Walk() {
		if loop.Is(syntax.Binary) && loop.Text == "in" {
			return loop.Items[1]
		}
	}
	return nil
}

func (t *tracer) allOffered(items []*node) (tools []*Tool) {
	for _, item := range items {
		tools = append(tools, t.offered(item)...)
	}
	return tools
}

func (t *tracer) table(n *node) (tools []*Tool) {
	if inner := t.field(n, key("function", "offunction", "oftool", "functiondeclarations", "toolspec")); inner != nil {
		return t.offered(inner)
	}
	if kind := t.field(n, key("type")); kind.Is(syntax.String) && kind.Text != "function" { // the provider runs it
		return libraryTool(cmp.Or(t.words(t.field(n, key("name"))), kind.Text), kind)
	}
	if n.Head != nil {
		return t.made(n)
	}
	for _, item := range n.Items {
		found := t.offered(item)
		if value := t.value(item); found == nil && value.Is(syntax.Object) && t.field(value, shapes().DescriptionKeys) != nil && t.field(value, shapes().SchemaKeys) != nil {
			found = []*Tool{t.built(value)}
		}
		if len(found) == 1 && found[0] != nil && item.Key != "" && n.File.Language == syntax.Script {
			found[0].Name = item.Key
		}
		tools = append(tools, slices.DeleteFunc(found, func(tool *Tool) bool { return tool == nil })...)
	}
	return tools
}

// made returns the tools that a call or a literal gives.
func (t *tracer) made(n *node) []*Tool {
	name := n.Last()
	switch own := t.value(n.Head); {
	case own.Is(syntax.Func):
		return t.allOffered(returns(own))
	case own.Is(syntax.Class):
		if tool := t.toolAt(own); tool != nil {
			return []*Tool{tool}
		}
		// A subclass of a library's tool keeps that tool's name.
		if base := own.Params; len(base) > 0 && strings.HasSuffix(base[0].Last(), "Tool") && !shapes().ToolBases.calls(base[0]) && t.value(base[0]).Is(syntax.Import) {
			return libraryTool(base[0].Last(), own)
		}
		return nil
	case name == "values" && n.Head.Is(syntax.Member) && len(n.Items) == 0:
		return t.offered(n.Head.Head)
	case strings.Contains(plain(name), "handoff") || name == "":
		return nil
	case name == "load_tools" || name == "list" || name == "append" || name == "values" || shapes().ToolFactories.calls(n):
		return t.allOffered(n.Items)
	case n.Head.Is(syntax.Member) && t.value(n.Head.Head).Is(syntax.Call): // as a toolkit's get_tools does
		if maker := t.value(n.Head.Head); strings.Contains(plain(maker.Last()), "tool") {
			return t.made(maker)
		}
	case n.Head.Is(syntax.Member) && n.File.Language == syntax.Go && strings.HasPrefix(name, "New"):
		return libraryTool(n.Head.Head.Last(), n)
	case n.File.Language == syntax.Go && n.Kind == syntax.Call:
	case name[0] >= 'A' && name[0] <= 'Z' && name != "Tool" || strings.HasSuffix(plain(name), "tool") && plain(name) != "gettool" || strings.Contains(n.Dotted(), "tools."):
		return libraryTool(cmp.Or(t.words(t.field(n, key("name"))), name), n)
	}
	return nil
}

func libraryTool(name string, at *node) []*Tool {
	if !toolName().MatchString(name) || strings.Contains(name, " ") {
		return nil
	}
	return []*Tool{{Tool: model.Tool{Name: name, Parameters: json.RawMessage(`{"type":"object","properties":{"input":{"type":"string"}}}`)}, Place: placeOf(at)}}
}
