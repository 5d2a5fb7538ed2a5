package syntax

import "slices"

// statements reads JavaScript or TypeScript up to a closing bracket.
func (p *parser) statements() (items []*Node) {
	p.descend()
	defer p.ascend()
	for !p.closes() {
		items = append(items, p.statement()...)
	}
	return items
}

func (p *parser) block() []*Node {
	if !p.accept("{") {
		return nil
	}
	items := p.statements()
	p.next()
	return items
}

func (p *parser) statement() []*Node {
	n := &Node{Start: p.start()}
	switch word := p.peek(); word {
	case ";", "export", "else", "try", "finally", "do", "abstract", "declare":
		if p.next(); word == "export" && (p.peek() == "{" || p.peek() == "*") {
			return p.scriptImport()
		}
		return nil
	case "import":
		p.next()
		return p.scriptImport()
	case "{":
		n.Items = p.block()
	case "default":
		if p.next(); p.accept(":") {
			return nil
		}
		return p.defaultExport(n)
	case "const", "let", "var":
		p.next()
		return p.declaration()
	case "class":
		return []*Node{p.class()}
	case "if", "for", "while", "switch", "catch":
		p.next()
		if p.accept("await"); p.peek() == "(" {
			n.Kind, n.Head = If, p.finish(&Node{Start: p.start(), Items: keyed(p.entries(), "")})
		}
		n.Items = p.block()
	case "return":
		if p.next(); !p.token().first {
			n.Kind, n.Items = Return, []*Node{p.expression()}
		}
	case "interface", "type":
		if p.tokens[p.at+1].kind == tWord {
			p.skipType()
			return nil
		}
		fallthrough
	default:
		return []*Node{p.assignment(p.anything())}
	}
	return []*Node{p.finish(n)}
}

func (p *parser) defaultExport(n *Node) []*Node {
	n.Kind, n.Text, n.Head = Assign, "=", &Node{Kind: Name, Text: "default", Start: n.Start, End: n.Start}
	if p.peek() == "class" {
		n.Items = []*Node{p.class()}
	} else {
		n.Items = []*Node{p.expression()}
	}
	return []*Node{p.finish(n)}
}

// declaration turns require into imports, and const {a} = b into a = b.a.
func (p *parser) declaration() []*Node {
	target := p.operand()
	var declared *Node
	if p.accept(":") {
		declared = p.typeName()
	}
	n := p.assignment(target)
	if n.Kind != Assign {
		return nil
	}
	n.Type = declared
	value := n.Items[0]
	if value.Kind == Call && value.Last() == "require" && value.Arg(0).Is(String) {
		return imports(target, value.Arg(0))
	}
	items := []*Node{n}
	if target.Kind == Object {
		for _, item := range target.Items {
			whole := &Node{Start: value.Start, End: value.End}
			if value.Is(Name) {
				whole.Kind, whole.Text = Name, value.Text
			}
			member := &Node{Kind: Member, Head: whole, Text: item.Key, Start: value.Start, End: value.End}
			name := &Node{Kind: Name, Text: item.Text, Start: item.Start, End: item.End}
			items = append(items, &Node{Kind: Assign, Text: "=", Head: name, Items: []*Node{member}, Start: n.Start, End: n.End})
		}
	}
	return items
}

func imports(target, module *Node) (items []*Node) {
	add := func(local, remote string) {
		items = append(items, &Node{Kind: Import, Key: local, Text: remote, Head: &Node{Kind: Name, Text: module.Text}, Start: module.Start, End: module.End})
	}
	if target.Kind != Object {
		add(target.Text, "")
	}
	for _, item := range target.Items {
		add(item.Text, item.Key)
	}
	return items
}

// scriptImport reads an import, or an export of names from another module.
func (p *parser) scriptImport() []*Node {
	names := &Node{Kind: Object}
	for braced := false; p.token().kind == tWord || slices.Contains([]string{"{", "}", "*", ","}, p.peek()); {
		word := p.next()
		switch {
		case word == "from" && p.token().kind == tQuote:
			return imports(names, p.literal())
		case word == "}" && p.peek() != "from":
			return nil
		case word == "{" || word == "}":
			braced = true
		case word != "," && word != "type":
			name := &Node{Text: word, Key: word}
			if p.accept("as") {
				name.Text = p.next()
			}
			if word == "*" && name.Text != "*" {
				name.Key = ""
			} else if word != "*" && !braced {
				name.Key = "default"
			}
			names.Items = append(names.Items, name)
		}
	}
	return nil
}

func (p *parser) function() *Node {
	n := &Node{Kind: Func, Start: p.start()}
	p.next()
	if p.accept("*"); p.token().kind == tWord {
		n.Text = p.next()
	}
	return p.signature(n)
}

// signature reads a function from the end of its name.
func (p *parser) signature(n *Node) *Node {
	if p.skipGenerics(); p.peek() == "(" {
		n.Params = parameters(p.entries())
	}
	if p.accept(":") {
		p.typeName()
	}
	n.Items = p.block()
	return p.finish(n)
}

// method reads a method of an object or a class, if one starts here.
func (p *parser) method() *Node {
	name := 0
	if p.peek() == "async" {
		name = 1
	}
	if after := p.ahead(name + 1); p.tokens[min(p.at+name, len(p.tokens)-1)].kind != tWord || after != "(" && after != "<" {
		return nil
	}
	start := p.start()
	p.at += name
	return p.signature(&Node{Kind: Func, Text: p.next(), Start: start})
}

// arrowFollows reads up to the => of an arrow function, if there is one.
func (p *parser) arrowFollows() bool {
	const longestType = 24
	if p.peek() == ":" {
		for n := 1; n < longestType && !slices.Contains([]string{"(", ")", ";", "=", "?"}, p.ahead(n)); n++ {
			if p.ahead(n) == "=>" {
				p.at += n
				break
			}
		}
	}
	return p.peek() == "=>"
}

func (p *parser) arrow(start int, params []*Node) *Node {
	n := &Node{Kind: Func, Params: params, Start: start}
	if p.next(); p.peek() == "{" {
		n.Items = p.block()
	} else {
		n.Items = returning(p.expression())
	}
	return p.finish(n)
}

func (p *parser) class() *Node {
	n := &Node{Kind: Class, Start: p.start()}
	p.next()
	n.Text = p.next()
	for p.skipGenerics(); !p.closes() && p.peek() != "{"; {
		p.next()
		n.Params = append(n.Params, p.typeName())
	}
	for p.accept("{"); !p.closes(); {
		if slices.Contains([]string{"public", "private", "protected", "static", "readonly", "override", "get", "#", ";"}, p.peek()) && p.ahead(1) != "(" {
			p.next()
		} else if method := p.method(); method != nil {
			n.Items = append(n.Items, method)
		} else if p.token().kind == tWord {
			n.Items = append(n.Items, p.declaration()...)
		} else {
			p.anything()
		}
	}
	p.next()
	return p.finish(n)
}

// typeName passes over a type, and returns its first name.
func (p *parser) typeName() *Node {
	n := &Node{Kind: Name, Start: p.start()}
	for more := true; more; more = p.accept("|") || p.accept("&") || p.accept(".") || p.accept("is") {
		switch sign := p.peek(); {
		case sign == "{" || sign == "(" || sign == "[":
			if p.entries(); sign == "(" && p.accept("=>") {
				p.next()
			}
		case p.token().kind == tQuote:
			p.literal()
		case p.token().kind == tWord:
			p.accept("typeof")
			n.Text = p.next()
		}
		for p.skipGenerics(); p.peek() == "[" && !p.token().first; {
			p.entries()
		}
	}
	return p.finish(n)
}

func (p *parser) skipType() {
	p.at += 2
	for p.skipGenerics(); !p.closes() && p.peek() != "{" && !p.accept("=") && !p.token().first; {
		p.next()
	}
	p.typeName()
}

// skipGenerics passes over <…>, unless the < looks like a comparison.
func (p *parser) skipGenerics() bool {
	const longest = 100
	if p.peek() != "<" || p.at == 0 || p.tokens[p.at-1].end != p.token().start {
		return false
	}
	for n, angles, braces := 0, 0, 0; n < longest && braces >= 0; n++ {
		switch p.ahead(n) {
		case "<":
			angles++
		case ">":
			angles--
		case "{", "(":
			braces++
		case "}", ")":
			braces--
		case "&&", "||", "/":
			return false
		case ";":
			if braces == 0 {
				return false
			}
		}
		if angles == 0 {
			p.at += n + 1
			return true
		}
	}
	return false
}
