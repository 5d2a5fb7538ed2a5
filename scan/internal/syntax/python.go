package syntax

// suite reads the statements that are indented by more than outer.
func (p *parser) suite(outer int32) (items []*Node) {
	p.descend()
	defer p.ascend()
	var decorators []*Node
	for indent := outer + 1; !p.done() && (!p.token().first || p.token().indent > outer); {
		if p.token().first {
			indent = p.token().indent
		}
		p.accept("async")
		switch word := p.peek(); word {
		case "@":
			p.next()
			decorators = append(decorators, p.expression())
		case "def", "class":
			n := p.definition(indent)
			n.Decorators, decorators = decorators, nil
			items = append(items, n)
		case "import", "from":
			items = append(items, p.pythonImport()...)
		case "if", "elif", "else", "while", "for", "try", "except", "finally", "with":
			items = append(items, p.compound(indent))
		case "return", "yield":
			n := &Node{Kind: Return, Start: p.start()}
			if p.next(); !p.token().first {
				n.Items = []*Node{p.expression()}
			}
			items = append(items, p.finish(n))
		case "assert":
			start := p.start()
			p.next()
			items = append(items, p.finish(&Node{Kind: If, Head: p.expression(), Start: start}))
		default:
			items = append(items, p.assignment(p.anything()))
		}
	}
	return items
}

func (p *parser) definition(indent int32) *Node {
	n := &Node{Kind: Func, Start: p.start()}
	if p.next() == "class" {
		n.Kind = Class
	}
	if n.Text = p.next(); p.peek() == "[" {
		p.entries()
	}
	if p.peek() == "(" && n.Kind == Class {
		n.Params = keyed(p.entries(), "=")
	} else if p.peek() == "(" {
		n.Params = parameters(p.entries())
	}
	if p.accept("->") {
		n.Type = p.expression()
	}
	p.accept(":")
	n.Items = p.suite(indent)
	return p.finish(n)
}

// compound reads a statement with a header and a body. What "with" and "for"
// name is assigned at the top of the body.
func (p *parser) compound(indent int32) *Node {
	n := &Node{Kind: If, Start: p.start()}
	word := p.next()
	if word == "with" || word == "try" {
		n.Kind = Other
	}
	for !p.done() && !p.token().first && !p.accept(":") {
		value := p.anything()
		switch {
		case p.accept("as"):
			n.Items = append(n.Items, p.finish(&Node{Kind: Assign, Text: "=", Items: []*Node{value}, Head: p.expression(), Start: value.Start}))
		case n.Head == nil && word != "for" && n.Kind == If:
			n.Head = value
		default:
			n.Items = append(n.Items, value)
		}
	}
	n.Items = append(n.Items, p.suite(indent)...)
	return p.finish(n)
}

func (p *parser) lambda() *Node {
	n := &Node{Kind: Func, Start: p.start()}
	for p.next(); !p.closes() && !p.accept(":"); {
		start, isName := p.start(), p.token().kind == tWord
		if !isName {
			p.anything()
			continue
		}
		n.Params = append(n.Params, p.finish(&Node{Kind: Param, Text: p.next(), Start: start}))
	}
	n.Items = returning(p.expression())
	return p.finish(n)
}

func returning(value *Node) []*Node {
	return []*Node{{Kind: Return, Items: []*Node{value}, Start: value.Start, End: value.End}}
}

// pythonImport returns a node for each name that a statement imports.
func (p *parser) pythonImport() (imports []*Node) {
	from := ""
	if p.next() == "from" {
		from = p.dotted()
		p.accept("import")
	}
	grouped := p.accept("(")
	for more := true; more && !p.closes(); more = p.accept(",") {
		n := &Node{Kind: Import, Start: p.start(), Head: &Node{Kind: Name, Text: from}}
		if p.accept("*") {
			n.Text = "*"
		} else {
			n.Text = p.dotted()
		}
		if n.Key = n.Text; from == "" {
			n.Head.Text, n.Text = n.Text, ""
		}
		if p.accept("as") {
			n.Key = p.next()
		}
		imports = append(imports, p.finish(n))
	}
	if grouped {
		p.accept(")")
	}
	return imports
}

// dotted reads a module's name.
func (p *parser) dotted() string {
	start, end := p.start(), p.start()
	for p.start() == end && p.peek() != "import" && (p.token().kind == tWord || p.peek() == "." || p.peek() == "...") {
		end += len(p.next())
	}
	return p.text[start:end]
}
