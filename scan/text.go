package scan

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"feint/scan/internal/syntax"
)

// maxVersions is the most texts that one expression is taken to have.
const maxVersions = 12

// A piece is part of a text: a literal, or else a hole that is filled at run time.
type piece struct {
	text    string
	literal *node
	hole    *node
	// via is the name through which a literal elsewhere came into a longer text.
	via *node
	// wordless marks a hole for a number or a truth value, which can carry no instruction.
	wordless bool
}

// A text is what an expression comes to, as far as the code shows.
type text []piece

func (x text) String() string {
	var b strings.Builder
	for _, p := range x {
		b.WriteString(p.text)
	}
	return b.String()
}

// detach returns the text with nodes that keep no syntax tree in memory.
func (x text) detach() text {
	x, copies := slices.Clone(x), map[*node]*node{}
	for i := range x {
		for _, n := range []**node{&x[i].literal, &x[i].hole, &x[i].via} {
			if copies[*n] == nil {
				copies[*n] = (*n).Detach()
			}
			*n = copies[*n]
		}
	}
	return x
}

// known returns the length of what is literal in the text.
func (x text) known() (n int) {
	for _, p := range x {
		if p.literal != nil {
			n += len(strings.TrimSpace(p.text))
		}
	}
	return n
}

// words returns the text that an expression comes to, or "".
func (t *tracer) words(n *node) string {
	if all := t.texts(n); len(all) > 0 {
		return strings.TrimSpace(all[0].String())
	}
	return ""
}

// texts returns each text that an expression may come to.
func (t *tracer) texts(n *node) (all []text) {
	if !t.enter(n) {
		return nil
	}
	defer t.leave()
	switch n.Kind {
	case syntax.String:
		if f := t.mentioned(n); f != nil && f.Language == syntax.Prose && !strings.Contains(n.Text, " ") {
			return t.texts(f.Root)
		}
		all = []text{{{text: n.Text, literal: n}}}
	case syntax.Module:
		if n.File.Language == syntax.Prose {
			return t.texts(n.Items[len(n.Items)-1])
		}
	case syntax.Template:
		all = t.joined(n.Items, "")
	case syntax.List:
		if !slices.ContainsFunc(n.Items, t.isMessage) {
			all = t.joined(n.Items, "\n")
		}
	case syntax.Binary:
		all = t.combined(n)
	case syntax.Choice:
		all = t.either(n.Items)
	case syntax.Func:
		all = t.either(returns(n))
	case syntax.Object:
		all = t.texts(t.field(n, shapes().TextKeys))
	case syntax.Name, syntax.Member:
		all = t.named(n)
	case syntax.Call:
		all = t.called(n)
	case syntax.Other: // an entry of a table
		if table := t.value(n.Head); table.Is(syntax.Object) {
			all = t.either(table.Items)
		}
	}
	return all[:min(len(all), maxVersions)]
}

func (t *tracer) either(options []*node) (all []text) {
	for _, option := range options {
		all = append(all, t.texts(option)...)
	}
	return slices.DeleteFunc(all, func(x text) bool { return x.known() == 0 })
}

// joined returns the parts as one text, or nothing if none is known.
func (t *tracer) joined(parts []*node, between string) []text {
	var whole text
	for i, part := range parts {
		if i > 0 && between != "" {
			whole = append(whole, piece{text: between})
		}
		whole = append(whole, t.part(part)...)
	}
	if whole.known() == 0 {
		return nil
	}
	return []text{whole}
}

func (t *tracer) part(n *node) text {
	if n.Is(syntax.String) {
		return text{{text: n.Text, literal: n}}
	}
	if v := t.value(n); v.Is(syntax.Number) {
		return text{{text: v.Text}}
	}
	all := t.texts(n)
	if len(all) == 0 || all[0].known() == 0 {
		return text{{text: "{" + holeName(n) + "}", hole: n, wordless: t.wordless(n)}}
	}
	x := slices.Clone(all[0])
	for i := range x {
		if t.work += len(x[i].text); n.Is(syntax.Name, syntax.Member, syntax.Call) {
			x[i].via = n
		}
	}
	return x
}

func (t *tracer) wordless(n *node) bool {
	bindings := t.bindings(n)
	return len(bindings) > 0 && slices.Contains([]string{"integer", "number", "boolean"}, jsonType(bindings[0].Type.Last()))
}

func holeName(n *node) string {
	for part := range n.Walk() {
		if part.Is(syntax.Name, syntax.Member) && !part.Parent.Is(syntax.Call) || part.Is(syntax.Name, syntax.Member) && part.Parent.Head != part {
			return part.Text
		}
	}
	return strings.TrimPrefix(n.Last(), "get_")
}

func (t *tracer) combined(n *node) []text {
	switch n.Text {
	case "+":
		return t.joined(n.Items, "")
	case "%":
		values := n.Items[1:]
		if values[0].Is(syntax.List) {
			values = values[0].Items
		}
		return t.filled(t.texts(n.Items[0]), values)
	case "or", "||", "??":
		return t.either(n.Items)
	}
	return nil
}

func (t *tracer) named(n *node) (all []text) {
	for _, b := range t.bindings(n) {
		switch {
		case appends(b) && len(b.Items) > 0 && len(all) > 0:
			if b.Is(syntax.Call) { // a list of lines
				all[0] = append(all[0], piece{text: "\n"})
			}
			all[0] = append(all[0], t.part(b.Items[0])...)
		case b.Is(syntax.Param):
			all = append(all, t.either(append(t.arguments(b), b.Items...))...)
		case b.Is(syntax.Assign) || appends(b):
			all = append(all, t.either(b.Items)...)
		default:
			all = append(all, t.texts(b)...)
		}
	}
	return all
}

// arguments returns what a parameter is given by the calls in its own file.
func (t *tracer) arguments(param *node) (given []*node) {
	function := param.Parent
	name, params := function.Text, function.Params
	if function.Parent.Is(syntax.Assign) {
		name = function.Parent.Head.Last()
	} else if name == "__init__" || name == "constructor" {
		name = function.Parent.Text
	}
	if len(params) > 0 && (params[0].Text == "self" || params[0].Text == "cls") {
		params = params[1:]
	}
	keyword := key(plain(param.Text))
	t.work += 16 * len(param.File.Calls(name))
	for _, call := range param.File.Calls(name) {
		if arg := t.field(call, keyword); arg != nil {
			given = append(given, arg)
		} else if i := slices.Index(params, param); i >= 0 && call.Arg(i) != nil {
			given = append(given, call.Arg(i))
		}
	}
	return given
}

func (t *tracer) called(n *node) []text {
	name, first := plain(n.Last()), n.Arg(0)
	switch {
	case name == "join" && n.Head.Is(syntax.Member) && t.value(first).Is(syntax.List):
		return t.either([]*node{first})
	case name == "join" && n.Head.Is(syntax.Member) && t.value(n.Head.Head).Is(syntax.List):
		return t.texts(n.Head.Head)
	case shapes().Fillers[name] && n.Head.Is(syntax.Member):
		if all := t.texts(n.Head.Head); len(all) > 0 {
			return t.filled(all, n.Items)
		}
	case shapes().Defaults[name] && len(n.Items) > 1:
		return t.texts(n.Items[len(n.Items)-1])
	}
	if own := t.value(n.Head); own.Is(syntax.Func) {
		if all := t.texts(own); len(all) > 0 && all[0].known() > 20 {
			return all
		}
		for _, arg := range n.Items { // a loader that is given a file's stem
			if stem := t.value(arg); stem.Is(syntax.String) {
				if name := t.locate(n.File.Path, true, stem.Text+".md", stem.Text+".txt", stem.Text+".j2", stem.Text+".prompt"); name != "" && t.file(name) != nil {
					return t.texts(t.file(name).Root)
				}
			}
		}
	}
	if shapes().Wrappers[name] || isSystemCall(n) {
		if inner := t.field(n, shapes().TextKeys); inner != nil || first == nil {
			return t.texts(inner)
		}
		if all := t.texts(first); len(all) > 0 {
			return t.filled(all, n.Items[1:])
		}
	}
	if f := t.mentioned(n); f != nil && f.Language == syntax.Prose {
		return t.texts(f.Root)
	}
	return nil
}

var blank = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{ ?\.?(\w+) ?\}\}|\$?\{(\w*)\}|%[svdq]`) })

// filled puts a call's arguments in the blanks of a template.
func (t *tracer) filled(all []text, args []*node) []text {
	if len(args) == 0 {
		return all
	}
	call := &node{Kind: syntax.Call, Items: args}
	for i, x := range all {
		all[i] = nil
		position := 0
		for _, p := range x {
			done := 0
			for _, at := range blank().FindAllStringIndex(p.text, 100) {
				name := strings.Trim(p.text[at[0]:at[1]], "{}$. ")
				arg := t.field(call, key(plain(name)))
				if name == "" || name[0] == '%' {
					arg, position = call.Arg(position), position+1
				}
				if arg != nil && p.literal != nil {
					all[i] = append(append(all[i], piece{text: p.text[done:at[0]], literal: p.literal, via: p.via}), t.part(arg)...)
					done = at[1]
				}
			}
			p.text = p.text[done:]
			all[i] = append(all[i], p)
		}
	}
	return all
}
