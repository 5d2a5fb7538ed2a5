package scan

import (
	"path"
	"slices"
	"strings"

	"feint/scan/internal/syntax"
)

type node = syntax.Node

const (
	// maxSteps bounds the work of following one value, through code that may refer to itself.
	maxSteps = 2000
	// maxWork bounds that for one file, in nodes looked at and bytes joined. Thousands of values may each refer to thousands of others.
	maxWork = 16 * maxPrompts
	// maxPrompts is the most bytes that the prompts of one file may come to.
	maxPrompts = 2 * MaxFile
)

// A tracer follows names to what they stand for, across files.
type tracer struct {
	*Tree
	steps, work int
	// following holds the nodes that are being worked out, which must not be entered again.
	following []*node
}

// enter reports whether a node may be followed. If so, leave must be called.
func (t *tracer) enter(n *node) bool {
	const deepest = 40
	if t.steps++; n == nil || t.steps > maxSteps || t.work > maxWork || len(t.following) > deepest || slices.Contains(t.following, n) {
		return false
	}
	t.following = append(t.following, n)
	return true
}

func (t *tracer) leave() { t.following = t.following[:len(t.following)-1] }

// bindings returns what gives a name or a member its value: assignments,
// definitions and parameters. An import that leaves the project is returned itself.
func (t *tracer) bindings(n *node) []*node {
	switch {
	case n.Is(syntax.Name):
		for scope := n.Scope(); scope != nil; scope = scope.Scope() {
			if found := scope.Bindings(n.Text); found != nil && (scope.Kind != syntax.Class || scope == n.Scope()) {
				t.work += len(found)
				return t.imported(before(found, n))
			}
		}
		return t.exported(n.File, n.Text)
	case n.Is(syntax.Member) && n.Head.IsSelf():
		return t.member(n.Within(syntax.Class), n.Text)
	case n.Is(syntax.Member):
		return t.member(t.value(n.Head), n.Text)
	}
	return nil
}

// before narrows a script's many assignments to one name to those that a use can see.
func before(bindings []*node, use *node) []*node {
	if bindings[0].Scope() != use.Scope() {
		return bindings
	}
	earlier := slices.DeleteFunc(slices.Clone(bindings), func(b *node) bool { return b.End > use.Start && b.Is(syntax.Assign, syntax.Call, syntax.Func) })
	for i, b := range slices.Backward(earlier) {
		if b.Is(syntax.Assign, syntax.Func) && b.Text != "+=" && (b.Parent == b.Scope() || b.Parent.Start <= use.Start && use.End <= b.Parent.End) {
			return earlier[i:]
		}
	}
	if len(earlier) == 0 {
		return bindings
	}
	return earlier
}

func (t *tracer) member(of *node, name string) []*node {
	if !t.enter(of) {
		return nil
	}
	defer t.leave()
	switch of.Kind {
	case syntax.Module:
		return t.exported(of.File, name)
	case syntax.Class:
		found := of.Bindings(name)
		for _, base := range of.Params {
			if found == nil {
				found = t.member(t.value(base), name)
			}
		}
		return found
	case syntax.Object, syntax.Call:
		t.work += len(of.Items)
		if i := slices.IndexFunc(of.Items, func(item *node) bool { return item.Key == name }); i >= 0 {
			return of.Items[i : i+1]
		}
		if data := t.mentioned(of); data != nil && data.Language == syntax.Data && len(data.Root.Items) > 0 {
			return t.member(data.Root.Items[0], name)
		}
		if made := t.value(of.Head); made.Is(syntax.Class) {
			return t.member(made, name)
		} else if made.Is(syntax.Func) && len(returns(made)) > 0 {
			return t.member(t.value(returns(made)[0]), name)
		}
	}
	return nil
}

// exported looks a name up at the top of a file, of its Go package, and of what it imports whole.
func (t *tracer) exported(f *syntax.File, name string) []*node {
	if found := f.Root.Bindings(name); found != nil {
		return t.imported(found)
	}
	if f.Language == syntax.Go {
		if other := t.declaring(path.Dir(f.Path), name); other != nil {
			return other.Root.Bindings(name)
		}
	}
	for _, all := range f.Root.Bindings("*") {
		other := t.module(all, "")
		if other == nil {
			continue
		}
		if found := t.member(other.Root, name); found != nil {
			return found
		}
	}
	return nil
}

func (t *tracer) imported(bindings []*node) []*node {
	n := bindings[0]
	if n.Kind != syntax.Import {
		return bindings
	}
	f := t.module(n, "")
	if f != nil && n.Text == "" {
		return []*node{f.Root}
	}
	if f != nil && f.Language != syntax.Prose && f.Language != syntax.Data {
		if found := t.member(f.Root, n.Text); found != nil && found[0] != n {
			return found
		}
	} else if f != nil && len(f.Root.Items) > 0 {
		return f.Root.Items[len(f.Root.Items)-1:]
	}
	if inner := t.module(n, n.Text); inner != nil && n.File.Language == syntax.Python {
		return []*node{inner.Root}
	}
	return bindings
}

// module returns the project's file that an import names, or the one under it that is called inner.
func (t *tracer) module(n *node, inner string) *syntax.File {
	if name := t.modulePath(n, inner); name != "" {
		return t.file(name)
	}
	return nil
}

func (t *tracer) modulePath(n *node, inner string) string {
	name, from, found := n.Head.Text, n.File.Path, ""
	switch n.File.Language {
	case syntax.Python:
		rest := strings.TrimLeft(name, ".")
		dots := len(name) - len(rest)
		stem := path.Join(strings.Repeat("../", max(dots-1, 0)), strings.ReplaceAll(rest, ".", "/"), inner)
		found = t.locate(from, dots == 0 && strings.Contains(stem, "/"), stem+".py", path.Join(stem, "__init__.py"))
	case syntax.Script:
		name, _, _ = strings.Cut(name, "?")
		stem := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(name, "@/"), "~/"), ".js")
		if name != "" && (name[0] == '.' || stem != strings.TrimSuffix(name, ".js")) {
			found = t.locate(from, name[0] != '.', stem+".ts", stem+".js", stem+".tsx", stem+".jsx", stem+"/index.ts", stem+"/index.js", stem)
		}
	case syntax.Go:
		for dir := name; found == "" && strings.Contains(dir, "/"); {
			if _, dir, _ = strings.Cut(dir, "/"); len(t.folders[dir]) > 0 {
				found = t.folders[dir][0]
			}
		}
	}
	if found == from {
		return ""
	}
	return found
}

// value follows names until it reaches something else. A name that leads nowhere is returned itself.
func (t *tracer) value(n *node) *node {
	if !n.Is(syntax.Name, syntax.Member) || !t.enter(n) {
		return n
	}
	defer t.leave()
	for _, b := range t.bindings(n) {
		switch {
		case b.Is(syntax.Assign, syntax.Param) && len(b.Items) > 0 && !isNothing(b.Items[0]):
			return t.value(b.Items[0])
		case !b.Is(syntax.Assign, syntax.Param) && !appends(b):
			return t.value(b)
		}
	}
	return n
}

func isNothing(n *node) bool {
	return n.Is(syntax.Name) && slices.Contains([]string{"None", "null", "undefined", "nil"}, n.Text)
}

// appends reports whether a binding adds to a value, as += and append do.
func appends(b *node) bool {
	return b.Key == "" && b.Is(syntax.Call) && b.Head.Is(syntax.Member) && !b.Parent.Is(syntax.Assign) || b.Is(syntax.Assign) && b.Text == "+="
}

func returns(function *node) (values []*node) {
	for n := range function.Walk() {
		if n.Kind == syntax.Return && len(n.Items) > 0 && n.Within(syntax.Func) == function {
			values = append(values, n.Items[0])
		}
	}
	return values
}

// mentioned returns the prompt or data file that an expression names, as in
// open(HERE / "system.md").read(), or nil.
func (t *tracer) mentioned(n *node) *syntax.File { return t.mentionedWithin(n, 12) }

func (t *tracer) mentionedWithin(n *node, levels int) *syntax.File {
	if t.steps++; n == nil || levels == 0 || t.steps > maxSteps {
		return nil
	}
	switch n.Kind {
	case syntax.String:
		if language := syntax.LanguageOf(n.Text); len(n.Text) < 200 && (language == syntax.Prose || language == syntax.Data) {
			if name := t.locate(n.File.Path, true, strings.TrimPrefix(n.Text, "/"), path.Base(n.Text)); name != "" {
				return t.file(name)
			}
		}
	case syntax.Name, syntax.Member:
		if v := t.value(n); v != n {
			return t.mentionedWithin(v, levels-1)
		}
		return t.mentionedWithin(n.Head, levels-1)
	case syntax.Call, syntax.Binary, syntax.Template, syntax.Other:
		for _, part := range append(slices.Clone(n.Items), n.Head) {
			if f := t.mentionedWithin(part, levels-1); f != nil {
				return f
			}
		}
	}
	return nil
}

// field returns the value under one of the keys: in an object, among a call's
// keywords, or in an object that the call is given.
func (t *tracer) field(n *node, keys words) *node {
	if !n.Is(syntax.Call, syntax.Object) {
		return nil
	}
	var found *node
	t.work += len(n.Items)
	for _, item := range n.Items {
		if keys.has(item.Key) && (found == nil || plain(found.Key) == "id") {
			found = item
		}
	}
	for _, item := range n.Items {
		if found == nil && n.Kind == syntax.Call && item.Key == "" && item.Kind == syntax.Object {
			found = t.field(item, keys)
		}
	}
	return found
}

func key(names ...string) words {
	w := words{}
	for _, name := range names {
		w[name] = true
	}
	return w
}
