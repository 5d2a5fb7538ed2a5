// Package syntax reads Python, JavaScript, TypeScript, Go, JSON, YAML and
// notebooks into one kind of tree, so that a framework's shape is described once
// for all of them: a keyword argument, an object's property, a struct's field and
// a YAML key are all a [Node] with a Key.
//
// The tree keeps what says where a text goes (literals, names, calls, functions
// and assignments) and little else. Python and JavaScript are read leniently:
// what is not understood becomes [Other], and reading carries on.
package syntax

import (
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"
)

// maxDepth is the limit on nesting.
const maxDepth = 400

var errTooDeep = fmt.Errorf("it nests more than %d deep", maxDepth)

// Kind says which of a node's fields mean something.
type Kind uint8

// The kinds.
const (
	Other    Kind = iota // Items are whatever it holds
	Module               // Items are the statements
	String               // Text, decoded; Start and End are between the quotes
	Template             // Items are strings, and the values between them
	Number               // Text
	Name                 // Text
	Member               // Head.Text, or Head["Text"]
	Call                 // Head(Items)
	Object               // Items have keys; in Go, Head is the type
	List                 // Items
	Binary               // Items, joined by the operator Text
	Choice               // one of Items, as Head decides
	Func                 // Text(Params), with Items as its body
	Param                // Text, of Type, with any default in Items
	Class                // Text, which extends Params, with Items as its body
	Assign               // Head, of Type, gets Items[0], if there is one, by the operator Text
	Return               // Items
	If                   // Items run if Head holds
	Import               // Head.Text is the module, Text the name in it, and Key the local name
)

// A Node is an expression or a statement.
type Node struct {
	Kind Kind
	// Key is the name under which the node stands in a call or an object.
	Key  string
	Text string
	// Quote is how a string opens, as in f""" or `. It is | or > for a YAML block.
	Quote      string
	Start, End int

	Head, Type                *Node
	Items, Params, Decorators []*Node
	Parent                    *Node
	File                      *File
}

// Language is what a file is written in.
type Language uint8

// The languages. Prose is a prompt file, and Data is JSON or YAML.
const (
	Unknown Language = iota
	Python
	Script
	Go
	Data
	Prose
)

// LanguageOf goes by a file's extension.
func LanguageOf(name string) Language {
	switch strings.ToLower(path.Ext(name)) {
	case ".py", ".ipynb":
		return Python
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return Script
	case ".go":
		return Go
	case ".json", ".jsonc", ".yaml", ".yml":
		return Data
	case ".md", ".txt", ".prompt", ".prompty", ".j2", ".jinja", ".jinja2", ".tmpl", ".hbs", ".mustache":
		return Prose
	}
	return Unknown
}

// A File is a parsed file.
type File struct {
	Path     string
	Language Language
	// Text is what offsets count in. Of a notebook, it is the code alone.
	Text string
	Root *Node
	// Exact is set if offsets in Text are also offsets in the text that was parsed.
	Exact bool

	breaks []int // the offset of each line's end
	lines  []int // in a notebook, the file's line for each line of Text
	scopes map[binding][]*Node
	calls  map[string][]*Node
	bare   *File // the same file without its tree
}

// Parse reads a file in the language that its name gives.
func Parse(name, text string) (*File, error) {
	f := &File{Path: name, Language: LanguageOf(name), Text: text, Exact: true}
	var err error
	extension := strings.ToLower(path.Ext(name))
	if extension == ".ipynb" {
		if err = f.openNotebook(); err != nil {
			return nil, err
		}
	}
	for at := range len(f.Text) {
		if f.Text[at] == '\n' {
			f.breaks = append(f.breaks, at)
		}
	}
	bare := *f
	f.bare = &bare
	var items []*Node
	switch {
	case f.Language == Go:
		items, err = parseGo(f.Text)
	case extension == ".yaml" || extension == ".yml":
		items, err = f.parseYAML(f.Text)
	case f.Language == Prose || f.Language == Unknown:
		items = f.parseProse()
	default:
		items, err = parse(f.Text, f.Language)
	}
	if err != nil {
		return nil, err
	}
	f.Root, f.scopes, f.calls = &Node{Kind: Module, Items: items, End: len(f.Text)}, map[binding][]*Node{}, map[string][]*Node{}
	return f, f.link(f.Root, nil, 0)
}

// Line returns the line of the file, from 1, that holds an offset.
func (f *File) Line(offset int) int {
	i, _ := slices.BinarySearch(f.breaks, offset)
	if len(f.lines) > 0 {
		return f.lines[min(i, len(f.lines)-1)]
	}
	return i + 1
}

// Detach returns a copy of a node that knows its text, its place and its parent's kind.
// Unlike the node itself, it does not keep the whole tree in memory.
func (n *Node) Detach() *Node {
	if n == nil {
		return nil
	}
	alone := &Node{Kind: n.Kind, Quote: n.Quote, Start: n.Start, End: n.End, File: n.File.bare}
	if n.Parent != nil {
		alone.Parent = &Node{Kind: n.Parent.Kind}
	}
	return alone
}

// Stretch returns a detached node for the bytes [start, end) of the file. How they are
// quoted is not known, so its file is not Exact.
func (f *File) Stretch(start, end int) *Node {
	inexact := *f.bare
	inexact.Exact = false
	return &Node{Kind: String, Start: start, End: end, File: &inexact}
}

// Source returns the node as it is written.
func (n *Node) Source() string { return n.File.Text[n.Start:max(n.Start, n.End)] }

// Is reports whether there is a node, and it is of one of the kinds.
func (n *Node) Is(kinds ...Kind) bool { return n != nil && slices.Contains(kinds, n.Kind) }

// Walk yields the node and all below it.
func (n *Node) Walk() iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.walk(yield) }
}

func (n *Node) walk(yield func(*Node) bool) bool {
	return n == nil || yield(n) && n.children(func(child *Node) bool { return child.walk(yield) })
}

func (n *Node) children(yield func(*Node) bool) bool {
	for _, group := range [...][]*Node{n.Decorators, {n.Head, n.Type}, n.Params, n.Items} {
		for _, child := range group {
			if child != nil && !yield(child) {
				return false
			}
		}
	}
	return true
}

// Within returns the nearest node above that is of one of the kinds, or nil.
func (n *Node) Within(kinds ...Kind) *Node {
	for n = n.Parent; n != nil && !n.Is(kinds...); {
		n = n.Parent
	}
	return n
}

// Last returns the last name in what a node calls or refers to: create of client.create(x).
func (n *Node) Last() string {
	for n.Is(Call, Object) {
		n = n.Head
	}
	if n.Is(Name, Member) {
		return n.Text
	}
	return ""
}

// Dotted returns the last two names in what a node calls or refers to.
func (n *Node) Dotted() string {
	for n.Is(Call, Object) {
		n = n.Head
	}
	if n.Is(Member) {
		return n.Head.Last() + "." + n.Text
	}
	return n.Last()
}

// Arg returns the item at position i among those that have no key, or nil.
func (n *Node) Arg(i int) *Node {
	for _, item := range n.Items {
		if item.Key == "" {
			if i--; i < 0 {
				return item
			}
		}
	}
	return nil
}
