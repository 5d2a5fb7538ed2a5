package scan

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"feint/scan/internal/syntax"
)

// A sighting is what one file shows of agents.
type sighting struct {
	path string
	// parties are the calls and objects that give a model a prompt or tools, and tools are those that the file defines.
	parties []*party
	tools   []*Tool
	// usesModel is set if the file leaves no doubt that the project has an agent.
	usesModel bool
}

// A party is what one place in the code gives a model.
type party struct {
	name, function string
	at             int
	prompts        []*Prompt
	tools          []*Tool
	loose          bool
	// config names the entry of a data file that has the rest of the agent.
	config string
}

func (t *Tree) examine(name string) *sighting {
	source, err := t.Read(name)
	if err != nil {
		t.skip(name, err.Error())
	}
	language := syntax.LanguageOf(name)
	lower := strings.ToLower(source)
	isProse := language == syntax.Prose || language == syntax.Unknown
	if isProse && !t.single && !matches("prompt_file", name) || !isProse && !shapes().Clues.within(lower) || generated(source, language) || source == "" ||
		!t.single && matches("testing_tool", name) && strings.Contains(source, "def test") {
		return nil
	}
	f, shelved := t.parsed.find(name)
	if !shelved {
		f = t.parse(name, source)
	}
	if f == nil {
		return nil
	}
	e := &examiner{tracer: tracer{Tree: t}, sighting: &sighting{path: name}, byHolder: map[*node]*party{}}
	e.mentionsModel = t.single || shapes().ModelClues.within(lower)
	if isProse {
		e.take(e.promptFile(f))
	} else {
		for n := range f.Root.Walk() {
			e.steps = 0
			if e.visit(n); e.work > maxWork {
				t.skip(name, fmt.Sprintf("its prompts come to more than %d MiB, or its values refer to each other too often to follow", maxPrompts>>20))
				break
			}
		}
	}
	if e.finish(); e.parties == nil && e.tools == nil && !e.usesModel {
		return nil
	}
	return e.sighting
}

type examiner struct {
	tracer
	*sighting
	byHolder map[*node]*party
	// mentionsModel tells a system prompt from the system messages of a chat room.
	mentionsModel bool
}

func (e *examiner) visit(n *node) {
	v := shapes()
	switch n.Kind {
	case syntax.Import:
		e.usesModel = e.usesModel || matches("uses_model", n.Head.Text) && e.modulePath(n, "") == ""
		return
	case syntax.Name, syntax.Member, syntax.Number, syntax.String:
		if n.Key == "" {
			return
		}
	}
	e.take(e.siteAt(n))
	if tool := e.toolAt(n); tool != nil {
		e.usesModel = e.usesModel || tool.sure
		if tool.owner.Is(syntax.Call) && tool.owner.File == n.File {
			p := e.partyOf(tool.owner)
			p.tools = append(p.tools, tool)
		} else {
			e.tools = append(e.tools, tool)
		}
	}
	switch {
	case v.ToolKeys.has(n.Key) && (n.File.Language != syntax.Data && (e.besideModelOrPrompt(n) || isAgentCall(n.Parent) || strings.Contains(n.Parent.Last(), "Config")) || e.besidePrompt(n)):
		e.offer(n.Parent, e.offered(n))
	case n.Is(syntax.Call) && v.ToolTakers.calls(n):
		for _, arg := range n.Items {
			if arg.Key == "" && (e.value(arg).Is(syntax.List, syntax.Binary) || plain(n.Last()) == "withtools" || strings.Contains(plain(arg.Last()), "tools")) {
				e.offer(n, e.offered(arg))
			}
		}
	case n.Key == "middleware" && isAgentCall(n.Parent):
		e.middleware(n)
	case n.Key == "connections" && n.File.Language == syntax.Data:
		e.workflow(n.Parent)
	}
}

// middleware gives an agent the prompts of the functions that write one for it on each request.
func (e *examiner) middleware(list *node) {
	for _, item := range e.value(list).Items {
		if function := e.value(item); function.Is(syntax.Func) && slices.ContainsFunc(function.Decorators, shapes().PromptDecorators.calls) {
			e.take(newSite(list, e.texts(function), true))
		}
	}
}

func (e *examiner) besideModelOrPrompt(n *node) bool {
	return e.besidePrompt(n) || e.beside(n, func(sibling *node) bool {
		return sibling != n && (shapes().ModelKeys.has(sibling.Key) || plain(sibling.Key) == "agent")
	})
}

func (e *examiner) besidePrompt(n *node) bool {
	return e.beside(n, func(sibling *node) bool {
		return shapes().PromptKeys.has(sibling.Key) || shapes().WeakPromptKeys.has(sibling.Key) || sibling.Key == "backstory"
	})
}

func (e *examiner) offer(to *node, tools []*Tool) {
	if len(tools) == 0 {
		return
	}
	p := e.partyOf(e.holder(to))
	p.tools = append(p.tools, tools...)
	if config := e.field(to, key("config")); config.Is(syntax.Member) {
		p.config = config.Text
	}
}

func (e *examiner) take(s *site) {
	if s == nil {
		return
	}
	holder := e.holder(s.at)
	if s.at.Is(syntax.Func) && len(s.at.Decorators) > 0 {
		if decorator := s.at.Decorators[0]; decorator.Is(syntax.Member) && e.value(decorator.Head).File == s.at.File {
			holder = e.value(decorator.Head)
		} else if decorator.Is(syntax.Name) { // it belongs to the agent that lists it, if one does
			s.loose = true
		}
	}
	if s.loose {
		holder = s.at
	}
	for _, prompt := range s.prompts {
		if e.work += len(prompt.Text) * (maxWork / maxPrompts); e.work > maxWork {
			return
		}
	}
	p := e.partyOf(holder)
	p.prompts, p.loose, e.usesModel = append(p.prompts, s.prompts...), s.loose && (p.loose || p.prompts == nil), e.usesModel || s.sure && (e.mentionsModel || casts(s.prompts[0].Text))
}

// holder returns the call or the object around a node that is the agent, or the request to a model.
func (e *examiner) holder(n *node) *node {
	outermost := n
	for up := n; up != nil && !up.Is(syntax.Func, syntax.Class, syntax.Module, syntax.Assign, syntax.If, syntax.Return); up = up.Parent {
		if !up.Is(syntax.Call, syntax.Object) || up == n && n.Key != "" && !isAgentCall(n) && e.field(n, shapes().ToolKeys) == nil {
			continue
		}
		if up.Is(syntax.Object) && up.Key == "" && up.Parent.Is(syntax.Call) {
			up = up.Parent
		}
		if outermost = up; isAgentCall(up) || e.field(up, key("tools", "model", "backstory", "name", "llm")) != nil {
			return up
		}
		if up.File.Language == syntax.Data && up.Key != "options" && up.Key != "parameters" && e.field(up, key("role")) == nil && up.Key != "messages" {
			return up
		}
	}
	return outermost
}

func (e *examiner) partyOf(holder *node) *party {
	if p := e.byHolder[holder]; p != nil {
		return p
	}
	p := &party{at: holder.Start, name: e.words(e.field(holder, key("name")))}
	if function := holder.Within(syntax.Func, syntax.Class); function != nil {
		p.function = nameFor(function)
	}
	if p.name == "" && strings.Contains(plain(holder.Last()), "mcp") {
		p.name = e.words(holder.Arg(0))
	}
	// A request is known by the function that sends it, and an agent by its variable.
	if variable := nameFor(holder); isAgentCall(holder) && !strings.Contains(holder.Last(), "Text") || holder.File.Language == syntax.Data || holder.Is(syntax.Assign) {
		p.name = cmp.Or(p.name, variable)
	}
	if p.name = cmp.Or(p.name, p.function); len(p.name) > 60 || p.name == "" || slices.Contains([]string{"main", "__init__", "agent", "prompt", "POST"}, p.name) || strings.Contains(p.name, "{") {
		p.name = stem(e.path)
	}
	e.byHolder[holder], e.parties = p, append(e.parties, p)
	return p
}

// stem names an agent for its file or, if that says nothing, for its folder.
func stem(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if path.Dir(file) != "." && slices.Contains([]string{"agent", "main", "app", "index", "route", "server", "__init__"}, name) {
		return path.Base(path.Dir(file))
	}
	return name
}

// finish reads each tool's code while the file is at hand, and then lets go of the syntax
// trees, which are many times the size of their text.
func (e *examiner) finish() {
	tools := slices.Clone(e.tools)
	for _, p := range e.parties {
		tools = append(tools, p.tools...)
		for _, prompt := range p.prompts {
			prompt.pieces = prompt.pieces.detach()
		}
	}
	for _, tool := range tools {
		if e.steps = 0; tool.handler != nil {
			e.sample(tool)
			tool.sinks, tool.conditions = e.sinksOf(tool.handler), conditions(tool.handler)
		}
		tool.handler, tool.owner = nil, nil
	}
}
