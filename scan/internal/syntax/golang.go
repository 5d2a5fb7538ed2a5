package syntax

import (
	"go/ast"
	goparser "go/parser"
	gotoken "go/token"
	"path"
	"reflect"
	"strconv"
	"strings"
)

// A goFile turns Go's own tree into nodes. A type and its methods become a [Class].
type goFile struct {
	size    int
	classes map[string]*Node
	items   []*Node
}

func parseGo(text string) ([]*Node, error) {
	parsed, err := goparser.ParseFile(gotoken.NewFileSet(), "", text, goparser.ParseComments|goparser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	g := &goFile{size: len(text), classes: map[string]*Node{}}
	for _, declaration := range parsed.Decls {
		nodes := g.all(declaration)
		g.items = append(g.items, nodes...)
	}
	return g.items, nil
}

// node relies on the file's being the first of its set, whose positions start at 1.
func (g *goFile) node(kind Kind, text string, from ast.Node) *Node {
	return &Node{Kind: kind, Text: text, Start: min(int(from.Pos())-1, g.size), End: min(int(from.End())-1, g.size)}
}

func each[T ast.Node](g *goFile, list []T) (nodes []*Node) {
	for _, item := range list {
		nodes = append(nodes, g.all(item)...)
	}
	return nodes
}

// all returns the nodes for a statement or a declaration.
func (g *goFile) all(from ast.Node) []*Node {
	switch s := from.(type) {
	case nil:
		return nil
	case ast.Expr:
		return []*Node{g.expression(s, nil)}
	case *ast.GenDecl:
		return g.declaration(s)
	case *ast.FuncDecl:
		return g.function(s)
	case *ast.AssignStmt:
		return []*Node{g.assign(s.Lhs[0], strings.TrimPrefix(s.Tok.String(), ":"), g.expression(s.Rhs[0], nil))}
	case *ast.ReturnStmt:
		n := g.node(Return, "", s)
		n.Items = each(g, s.Results)
		return []*Node{n}
	case *ast.IfStmt:
		n := g.node(If, "", s)
		n.Head, n.Items = g.expression(s.Cond, nil), append(g.all(s.Body), g.all(s.Else)...)
		return append(g.all(s.Init), n)
	}
	return g.below(from)
}

// below returns the nodes for what is directly under a node that has no kind of its own.
func (g *goFile) below(from ast.Node) (nodes []*Node) {
	ast.Inspect(from, func(child ast.Node) bool {
		if child != from {
			nodes = append(nodes, g.all(child)...)
		}
		return child == from
	})
	return nodes
}

func (g *goFile) assign(target ast.Expr, operator string, value *Node) *Node {
	n := g.node(Assign, operator, target)
	n.Head, n.Items, n.End = g.expression(target, nil), []*Node{value}, max(n.End, value.End)
	return n
}

func (g *goFile) declaration(d *ast.GenDecl) (nodes []*Node) {
	for _, spec := range d.Specs {
		switch s := spec.(type) {
		case *ast.ImportSpec:
			module := strings.Trim(s.Path.Value, "\"`")
			n := g.node(Import, "", s)
			if n.Key, n.Head = path.Base(module), (&Node{Kind: Name, Text: module}); s.Name != nil {
				n.Key = s.Name.Name
			}
			nodes = append(nodes, n)
		case *ast.TypeSpec:
			if fields, ok := s.Type.(*ast.StructType); ok {
				class := g.class(s.Name)
				class.Items = append(class.Items, g.fields(fields)...)
			}
		case *ast.ValueSpec:
			for i, value := range s.Values[:min(len(s.Values), len(s.Names))] {
				nodes = append(nodes, g.assign(s.Names[i], "=", g.expression(value, nil)))
			}
			if d.Doc != nil {
				if name, ok := strings.CutPrefix(d.Doc.List[len(d.Doc.List)-1].Text, "//go:embed "); ok {
					nodes = append(nodes, g.assign(s.Names[0], "=", g.node(String, strings.TrimSpace(name), s)))
				}
			}
		}
	}
	return nodes
}

// fields names each field as JSON does. Its tag becomes Field(description=…), as in Python.
func (g *goFile) fields(s *ast.StructType) (nodes []*Node) {
	for _, field := range s.Fields.List {
		for _, name := range field.Names {
			n := g.node(Assign, "", field)
			n.Head, n.Type = g.node(Name, name.Name, name), g.expression(field.Type, nil)
			if nodes = append(nodes, n); field.Tag == nil {
				continue
			}
			tag := reflect.StructTag(strings.Trim(field.Tag.Value, "`"))
			if key, _, _ := strings.Cut(tag.Get("json"), ","); key != "" {
				n.Head.Text = key
			}
			about, call := g.node(String, tag.Get("jsonschema_description")+tag.Get("jsonschema"), field.Tag), g.node(Call, "", field.Tag)
			about.Key, call.Head, call.Items = "description", g.node(Name, "Field", field.Tag), []*Node{about}
			n.Items = []*Node{call}
		}
	}
	return nodes
}

func (g *goFile) class(name *ast.Ident) *Node {
	if g.classes[name.Name] == nil {
		g.classes[name.Name] = g.node(Class, name.Name, name)
		g.items = append(g.items, g.classes[name.Name])
	}
	return g.classes[name.Name]
}

// function keeps the name of a method's receiver as its Type.
func (g *goFile) function(d *ast.FuncDecl) []*Node {
	n := g.body(g.node(Func, d.Name.Name, d), d.Type, d.Body)
	if d.Recv == nil || len(d.Recv.List) == 0 {
		return []*Node{n}
	}
	receiver := d.Recv.List[0]
	if len(receiver.Names) > 0 {
		n.Type = g.node(Name, receiver.Names[0].Name, receiver)
	}
	class := g.class(&ast.Ident{NamePos: receiver.Pos(), Name: g.expression(receiver.Type, nil).Last()})
	class.Items = append(class.Items, n)
	return nil
}

func (g *goFile) body(n *Node, signature *ast.FuncType, body *ast.BlockStmt) *Node {
	for _, field := range signature.Params.List {
		for _, name := range field.Names {
			param := g.node(Param, name.Name, name)
			param.Type, n.Params = g.expression(field.Type, nil), append(n.Params, param)
		}
	}
	if body != nil {
		n.Items = each(g, body.List)
	}
	return n
}

// expression takes the type that a literal has if it names none.
func (g *goFile) expression(from, implied ast.Expr) *Node {
	n := g.node(Other, "", from)
	switch e := from.(type) {
	case *ast.Ident:
		n.Kind, n.Text = Name, e.Name
	case *ast.BasicLit:
		if n.Kind, n.Text = Number, e.Value; e.Kind == gotoken.STRING {
			n.Text, _ = strconv.Unquote(e.Value) // the parser has checked it
			n.Kind, n.Quote, n.Start, n.End = String, strings.Replace(e.Value[:1], "`", "r`", 1), n.Start+1, n.End-1
		}
	case *ast.ParenExpr:
		return g.expression(e.X, implied)
	case *ast.UnaryExpr:
		return g.expression(e.X, implied)
	case *ast.StarExpr:
		return g.expression(e.X, implied)
	case *ast.IndexListExpr:
		return g.expression(e.X, implied)
	case *ast.SelectorExpr:
		n.Kind, n.Head, n.Text = Member, g.expression(e.X, nil), e.Sel.Name
	case *ast.IndexExpr:
		start, end := n.Start, n.End
		n = index(g.expression(e.X, nil), g.all(e.Index), start)
		n.End = end
	case *ast.CallExpr:
		if n.Kind, n.Head, n.Items = Call, g.expression(e.Fun, nil), each(g, e.Args); n.Head.Kind == Other && n.Head.Head != nil {
			n.Head = n.Head.Head // without its type argument
		}
	case *ast.BinaryExpr:
		n.Kind, n.Text, n.Items = Binary, e.Op.String(), g.all(e.X)
		if left := n.Items[0]; left.Kind == Binary && left.Text == n.Text {
			n.Items = left.Items
		}
		n.Items = append(n.Items, g.expression(e.Y, nil))
	case *ast.FuncLit:
		n.Kind = Func
		g.body(n, e.Type, e.Body)
	case *ast.StructType:
		n.Kind, n.Items = Class, g.fields(e)
	case *ast.CompositeLit:
		g.composite(n, e, implied)
	default:
		n.Items = g.below(from)
	}
	return n
}

func (g *goFile) composite(n *Node, e *ast.CompositeLit, kind ast.Expr) {
	if e.Type != nil {
		kind = e.Type
	}
	var element ast.Expr
	switch t := kind.(type) {
	case *ast.ArrayType:
		n.Kind, element = List, t.Elt
	case *ast.MapType:
		n.Kind, element = Object, t.Value
	case nil, *ast.StructType:
		n.Kind = Object
	default:
		n.Kind, n.Head = Object, g.expression(kind, nil)
	}
	for _, item := range e.Elts {
		key := ""
		if pair, ok := item.(*ast.KeyValueExpr); ok {
			key, item = g.expression(pair.Key, nil).Text, pair.Value
		}
		value := g.expression(item, element)
		value.Key, n.Items = key, append(n.Items, value)
	}
}
