package syntax

import (
	"iter"
	"slices"
)

// A binding is a name in a module, a class or a function.
type binding struct {
	scope *Node
	name  string
}

// Bindings returns what gives a name its value in the scope n, in the file's
// order: assignments, functions, classes, parameters, imports, and calls that add
// to it, such as append. Imports of everything are under the name *.
func (n *Node) Bindings(name string) []*Node { return n.File.scopes[binding{n, name}] }

// Names yields those that are bound at the top of the file.
func (f *File) Names() iter.Seq[string] {
	return func(yield func(string) bool) {
		for b := range f.scopes {
			if b.scope == f.Root && !yield(b.name) {
				return
			}
		}
	}
}

// Calls returns the file's calls of anything with the given name.
func (f *File) Calls(name string) []*Node { return f.calls[name] }

// Scope returns the function, class or module that a node is in.
func (n *Node) Scope() *Node { return n.Within(Func, Class, Module) }

// IsSelf reports whether a node names the object whose method it is in.
func (n *Node) IsSelf() bool {
	if !n.Is(Name) {
		return false
	}
	if n.File.Language == Go {
		method := n.Within(Func)
		return method != nil && method.Type != nil && method.Type.Text == n.Text
	}
	return n.Text == "self" || n.Text == "this" || n.Text == "cls"
}

// link fills in each node's parent and file, and notes the bindings.
func (f *File) link(n, parent *Node, depth int) (err error) {
	if depth > 2*maxDepth {
		return errTooDeep
	}
	n.Parent, n.File = parent, f
	n.children(func(child *Node) bool {
		err = f.link(child, n, depth+1)
		return err == nil
	})
	if n.Kind == Call && n.Last() != "" {
		f.calls[n.Last()] = append(f.calls[n.Last()], n)
	}
	switch {
	case n.Is(Func, Class, Param) && n.Text != "":
		f.bind(n.Scope(), n.Text, n)
	case n.Kind == Import:
		f.bind(f.Root, n.Key, n)
	case n.Kind == Assign:
		f.bindTarget(n.Head, n)
	case n.Kind == Call && n.Head.Is(Member) && slices.Contains([]string{"append", "extend", "push", "WriteString"}, n.Head.Text):
		f.bindTarget(n.Head.Head, n)
	}
	return err
}

func (f *File) bindTarget(target, n *Node) {
	switch {
	case target.Is(Name):
		f.bind(n.Scope(), target.Text, n)
	case target.Is(Member) && target.Head.IsSelf():
		f.bind(n.Within(Class), target.Text, n)
	}
}

func (f *File) bind(scope *Node, name string, n *Node) {
	key := binding{scope, name}
	f.scopes[key] = append(f.scopes[key], n)
}
