package scan

import (
	"maps"
	"slices"
	"strings"

	"feint/scan/internal/syntax"
)

// A sink is where a tool's argument becomes part of a query, a command, a path or an address.
type sink struct {
	// kind is sql, shell, path or url.
	kind, argument string
	// whole is set if the argument is all of it, and not a part.
	whole bool
	at    *node
}

// A taint maps the variables that hold a model's argument to that argument.
type taint map[string]flow

type flow struct {
	argument string
	// leads is set while the value still begins with the argument, and whole while it is nothing else.
	leads, whole bool
}

func (t *tracer) sinksOf(handler *node) []sink {
	from := taint{}
	for _, p := range handler.Params {
		if kind, _ := t.typed(p.Type, nil); p.Text != "self" && p.Text != "ctx" && kind.Type == "string" && kind.Enum == nil {
			from[p.Text] = flow{p.Text, true, true}
		}
	}
	return t.follow(handler, from)
}

func (t *tracer) follow(function *node, from taint) (sinks []sink) {
	if !t.enter(function) {
		return nil
	}
	defer t.leave()
	for n := range function.Walk() {
		switch n.Kind {
		case syntax.Assign:
			if len(n.Items) > 0 && n.Head.Is(syntax.Name) {
				if f, tainted := from.of(n.Items[0]); tainted {
					from[n.Head.Text] = f
				}
			}
		case syntax.If: // code that looks into a value is taken to check it
			if f, tainted := from.of(n.Head); tainted && inspects(n.Head) {
				maps.DeleteFunc(from, func(_ string, other flow) bool { return other.argument == f.argument })
			}
		case syntax.Call:
			sinks = append(sinks, t.reached(n, from)...)
		}
	}
	return sinks
}

// inspects tells a check of what a value holds from one of whether it is there.
func inspects(condition *node) bool {
	for n := range condition.Walk() {
		if name := plain(n.Last()); n.Is(syntax.Binary) && (n.Text == "in" || n.Text == "not") || n.Is(syntax.Call) && !strings.Contains(name, "exists") && name != "isfile" && name != "len" {
			return true
		}
	}
	return false
}

func (t *tracer) reached(call *node, from taint) []sink {
	if own := t.value(call.Head); own.Is(syntax.Func) {
		inner, params := taint{}, slices.DeleteFunc(slices.Clone(own.Params), func(p *node) bool { return p.Text == "self" })
		for i, p := range params {
			if f, tainted := from.of(call.Arg(i)); tainted {
				inner[p.Text] = f
			}
		}
		if len(inner) == 0 {
			return nil
		}
		return t.follow(own, inner)
	}
	for _, kind := range []string{"sql", "shell", "path", "url"} {
		if !shapes().Sinks[kind].calls(call) {
			continue
		}
		value := call.Arg(0)
		if kind == "path" && call.Head.Is(syntax.Member) && strings.Contains(call.Last(), "_") { // a method of the path itself
			value = call.Head.Head
		} else if kind == "shell" && strings.Contains(call.Source(), `"-c"`) {
			value = call.Items[len(call.Items)-1]
		}
		f, tainted := from.of(value)
		isSQL := f.whole && matchesAny(f.argument, "sql", "statement") || strings.Contains(call.Dotted(), "cur") || matchesAny(t.words(value), "select ", "insert ", "update ", "delete ")
		if tainted && (kind != "url" || f.leads) && (kind != "sql" || isSQL) && (kind != "shell" || !t.value(value).Is(syntax.List)) {
			return []sink{{kind, f.argument, f.whole, call.Detach()}}
		}
	}
	return nil
}

func matchesAny(text string, parts ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// of returns the argument that an expression holds, if any.
func (from taint) of(n *node) (flow, bool) {
	switch {
	case n == nil, n.Is(syntax.Call) && shapes().Cleaners.calls(n), n.Is(syntax.Func):
		return flow{}, false
	case n.Is(syntax.Name):
		f, tainted := from[n.Text]
		return f, tainted
	case n.Is(syntax.Member) && n.Head.Is(syntax.Name) && n.Parent.Head != n: // a field of the arguments
		f, tainted := from[n.Head.Text]
		f.argument = n.Text
		return f, tainted
	}
	parts := slices.DeleteFunc(append([]*node{n.Head}, n.Items...), func(part *node) bool { return part == nil || part.Is(syntax.String) && part.Text == "" })
	for i, part := range parts {
		if f, tainted := from.of(part); tainted {
			if n.Is(syntax.Template, syntax.Binary) || n.Is(syntax.Call) && len(n.Items) > 1 || plain(n.Last()) == "format" {
				f.leads, f.whole = f.leads && i == 0, f.whole && len(parts) == 1
			}
			return f, true
		}
	}
	return flow{}, false
}

// conditions returns those that a function tests, as they are written.
func conditions(function *node) (all []string) {
	for n := range function.Walk() {
		if n.Is(syntax.If) && n.Head != nil {
			all = append(all, n.Head.Source())
		}
	}
	return all
}

// checks reports whether the tool's code has a condition on an argument or, given none, on who is asking.
func (t *Tool) checks(argument string) bool {
	for _, condition := range t.conditions {
		if argument == "" && matchesAny(condition, "admin", "auth", "role", "permi", "verif", "approv", "staff", "owner") ||
			argument != "" && matchesAny(condition, strings.ToLower(argument)) && strings.ContainsAny(condition, "<>(") && !strings.HasSuffix(strings.TrimRight(condition, ")"), " 0") {
			return true
		}
	}
	return false
}
