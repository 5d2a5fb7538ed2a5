package scan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"feint/scan/internal/syntax"
)

// A Prompt is a model's standing instructions.
type Prompt struct {
	// Place is where the text opens.
	Place
	// Text has {name} where a value is filled in at run time. It may hold secrets.
	Text string `json:"-"`

	pieces text
	// at tells prompts on one line apart, and alternative marks one that takes another's place at times.
	at          int
	alternative bool
}

// A site is a place in the code that hands a prompt to a model, or that seems to hold one.
type site struct {
	at      *node
	prompts []*Prompt
	// loose is set if nothing was seen to use the prompt, and sure if it is one even in a project that shows no model.
	loose, sure bool
}

func isSystemCall(n *node) bool {
	name := plain(n.Last())
	hinted := strings.Contains(name, "system") || strings.Contains(name, "developer") || strings.Contains(name, "instruction")
	return hinted && matches("system_call", name) || name == "fromtemplate" && matches("system_call", plain(n.Dotted()))
}

func isSystemRole(n *node) bool {
	if n.Is(syntax.Call) && len(n.Items) == 1 { // a conversion
		n = n.Items[0]
	}
	return n.Is(syntax.String, syntax.Member, syntax.Name) && len(n.Text) < 40 && (n.Kind != syntax.Name || n.File.Language == syntax.Go) &&
		(strings.HasSuffix(plain(n.Text), "system") || strings.Contains(plain(n.Text), "developer") || strings.HasSuffix(plain(n.Text), "systemrole")) && matches("system_role", plain(n.Text))
}

// isMessage reports whether a node is one message of a conversation.
func (t *tracer) isMessage(n *node) bool {
	return t.field(n, key("role")) != nil || n.Is(syntax.List) && len(n.Items) == 2 && n.Items[0].Is(syntax.String) && len(n.Items[0].Text) < 12 ||
		n.Is(syntax.Call) && strings.Contains(n.Dotted(), "Message")
}

func isAgentCall(n *node) bool {
	if n.Is(syntax.Object) && n.Head == nil && n.Parent.Is(syntax.Call) {
		n = n.Parent
	}
	if n.Dotted() == "super.__init__" && n.Within(syntax.Class) != nil {
		return slices.ContainsFunc(n.Within(syntax.Class).Params, isAgentCall)
	}
	return matches("agent_call", plain(n.Last())) || matches("agent_call", plain(n.Dotted())) || strings.Contains(n.Dotted(), "agent.")
}

// promptIn returns the expression in n that is a prompt, if n is of a shape that has one.
func (t *tracer) promptIn(n *node) (value *node, sure bool) {
	v := shapes()
	switch name := plain(n.Key); {
	case name == "":
	case v.PromptKeys[name]:
		return n, true
	case v.WeakPromptKeys[name] && (t.besideModel(n) || isAgentCall(n.Parent)) && !strings.Contains(plain(n.Parent.Last()), "mcp"):
		return n, n.File.Language != syntax.Data || t.field(n.Parent, key("model", "llm")) != nil && name != "system"
	case name == "prompt" && isAgentCall(n.Parent) && strings.Contains(plain(n.Parent.Dotted()+n.Parent.Parent.Dotted()), "create") && !strings.Contains(plain(n.Parent.Dotted()), "agent."):
		return n, false
	case name == "description" && isAgentCall(n.Parent) && casts(t.words(n)):
		return n, false
	case name == "role" && isSystemRole(n), name == "type" && n.Text == "SystemMessagePromptTemplate":
		return t.field(n.Parent, v.TextKeys), true
	case name == "messagevalues" && len(n.Items) > 0 && t.field(n.Items[0], key("type")) == nil: // n8n leaves its default out
		return n.Items[0], true
	}
	switch n.Kind {
	case syntax.List, syntax.Call:
		if len(n.Items) == 2 && n.Items[0].Key == "" && isSystemRole(n.Items[0]) && (n.Kind == syntax.Call || n.Parent.Is(syntax.List, syntax.Call)) {
			return n.Items[1], false
		}
		if n.Kind == syntax.Call && isSystemCall(n) {
			return cmp.Or(t.field(n, v.TextKeys), n.Arg(0)), false
		}
	case syntax.Func:
		if slices.ContainsFunc(n.Decorators, v.PromptDecorators.calls) {
			return n, false
		}
	case syntax.Assign:
		if n.Head.Is(syntax.Member) && !n.Head.Head.IsSelf() && v.PromptKeys.has(n.Head.Text) && len(n.Items) > 0 {
			return n.Items[0], false
		}
	}
	return nil, false
}

func (t *tracer) besideModel(n *node) bool {
	return t.beside(n, func(sibling *node) bool { return shapes().ModelKeys.has(sibling.Key) })
}

// beside reports whether a node, or any other in the same call or object, passes a test.
func (t *tracer) beside(n *node, test func(*node) bool) bool {
	t.work += len(n.Parent.Items)
	return slices.ContainsFunc(n.Parent.Items, test)
}

// siteAt returns the site that a node is, or nil.
func (t *tracer) siteAt(n *node) *site {
	if plain(n.Key) == "backstory" && t.field(n.Parent, key("goal")) != nil {
		parts := slices.DeleteFunc(slices.Clone(n.Parent.Items), func(item *node) bool { return !shapes().PersonaKeys.has(item.Key) })
		return newSite(n, t.joined(parts, "\n"), true)
	}
	if value, sure := t.promptIn(n); value != nil {
		return newSite(n, t.texts(value), sure)
	}
	// Much code passes its prompts around in ways that cannot be followed, but names them for what they are.
	name, value := n.Key, n
	switch {
	case n.Is(syntax.Assign) && n.Text != "+=" && len(n.Items) > 0:
		name, value = n.Head.Last(), n.Items[0]
	case n.Is(syntax.Return) && n.Within(syntax.Func) != nil && len(n.Items) > 0:
		name, value = n.Within(syntax.Func).Text, n.Items[0]
	case n.Is(syntax.Call) && plain(n.Last()) == "fromtemplate":
		name = "template"
	}
	if len(name) < 6 || value.Is(syntax.Name, syntax.Member, syntax.Object) || !matches("prompt_like_name", name) {
		return nil
	}
	named := matches("prompt_name", name)
	s := newSite(n, slices.DeleteFunc(t.texts(value), func(x text) bool {
		return len(strings.Fields(x.String())) < 5 || !named && !casts(x.String())
	}), false)
	if s != nil {
		s.loose, s.sure = true, named && casts(s.prompts[0].Text)
	}
	return s
}

func casts(text string) bool { return matches("casting", text[:min(len(text), 200)]) }

func newSite(at *node, versions []text, sure bool) *site {
	s := &site{at: at, sure: sure}
	for _, x := range versions {
		if p := newPrompt(x); p != nil {
			p.alternative, s.prompts = len(s.prompts) > 0, append(s.prompts, p)
		}
	}
	if s.prompts == nil {
		return nil
	}
	return s
}

// newPrompt returns nil for a text that is too slight to be a prompt, such as a label or a blank to fill.
func newPrompt(x text) *Prompt {
	var own, all strings.Builder
	for _, p := range x {
		if p.literal != nil {
			if all.WriteString(p.text); p.via == nil {
				own.WriteString(p.text)
			}
		}
	}
	if said := strings.TrimSpace(blank().ReplaceAllString(all.String(), "")); len(said) < 8 || !strings.ContainsFunc(said, func(r rune) bool { return r == ' ' || r > 0x2e00 }) || strings.HasPrefix(said, "={{") {
		return nil
	}
	// A text that mostly passes another on opens where that one does.
	borrows := len(strings.Fields(own.String())) < 8 && own.Len() < all.Len()/2 || x.extendsAnother()
	opening := x[slices.IndexFunc(x, func(p piece) bool {
		return p.literal != nil && (borrows && p.via != nil && len(p.text) > 0 || !borrows && p.via == nil)
	})].literal
	return &Prompt{Place: placeOf(opening), Text: tidy(x.String()), pieces: x, at: opening.Start}
}

// extendsAnother reports whether a text opens with a role that is written elsewhere, and goes on with a mere heading or gap.
func (x text) extendsAnother() bool {
	first := slices.IndexFunc(x, func(p piece) bool { return p.literal != nil && strings.TrimSpace(p.text) != "" })
	own := slices.IndexFunc(x[first:], func(p piece) bool { return p.literal != nil && p.via == nil })
	return own > 0 && casts(x[first].text) && len(strings.Fields(x[first+own].text)) < 3
}

func placeOf(n *node) Place { return Place{n.File.Path, n.File.Line(n.Start)} }

// tidy takes off the indent that code gives a text, and the sign that opens an n8n expression.
func tidy(text string) string {
	lines, indent := strings.Split(strings.TrimPrefix(text, "="), "\n"), -1
	for _, line := range lines[1:] {
		if rest := strings.TrimLeft(line, " \t"); rest != "" && (indent < 0 || len(line)-len(rest) < indent) {
			indent = len(line) - len(rest)
		}
	}
	for i := 1; i < len(lines) && indent > 0; i++ {
		lines[i] = lines[i][min(indent, len(lines[i])):]
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// promptFile returns the site of a file that is a prompt and nothing else, or nil.
func (t *tracer) promptFile(f *syntax.File) *site {
	body := f.Root.Items[len(f.Root.Items)-1]
	name := plain(strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path)))
	named := matches("prompt_name", name) || name == "system" && strings.Contains(strings.ToLower(f.Path), "prompt")
	if !t.single && !named && (!matches("prompt_file", f.Path) || !casts(body.Text)) {
		return nil
	}
	s := newSite(body, []text{{{text: body.Text, literal: body}}}, t.single || named && casts(body.Text))
	if s != nil {
		s.loose = true
	}
	return s
}
