package syntax

import "strings"

// A parser reads Python or JavaScript, which differ in their statements far more
// than in their expressions. JSON is read as JavaScript.
type parser struct {
	text   string
	python bool
	tokens []token
	at     int
	// brackets counts those that are open, inside which a Python line does not end.
	brackets, depth int
	err             error
}

func parse(text string, language Language) ([]*Node, error) {
	p := &parser{text: text, python: language == Python, tokens: lex(text, language == Python)}
	var items []*Node
	for !p.done() {
		switch {
		case p.python:
			items = append(items, p.suite(-1)...)
		case language == Data:
			items = append(items, p.expression())
		default:
			items = append(items, p.statements()...)
		}
		p.next() // a bracket that closes nothing
	}
	return items, p.err
}

func (p *parser) token() token { return p.tokens[p.at] }
func (p *parser) done() bool   { return p.token().kind == tEnd }
func (p *parser) start() int   { return int(p.token().start) }
func (p *parser) peek() string { return p.ahead(0) }

// ahead returns the word or sign n tokens on.
func (p *parser) ahead(n int) string {
	if t := p.tokens[min(p.at+n, len(p.tokens)-1)]; t.kind == tWord || t.kind == tSign {
		return p.text[t.start:t.end]
	}
	return ""
}

func (p *parser) next() string {
	t := p.token()
	p.at = min(p.at+1, len(p.tokens)-1)
	return p.text[t.start:t.end]
}

func (p *parser) accept(text string) bool {
	if p.peek() != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) closes() bool {
	sign := p.peek()
	return p.done() || sign == ")" || sign == "]" || sign == "}" || p.token().kind == tUnquote
}

// continues reports whether the next token can carry on what came before it.
func (p *parser) continues() bool { return !p.token().first || !p.python || p.brackets > 0 }

// finish ends a node at the last token that was read.
func (p *parser) finish(n *Node) *Node {
	n.End = max(n.Start, int(p.tokens[max(p.at-1, 0)].end))
	return n
}

// descend counts a level of nesting. Past the limit, it ends the text.
func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		p.err, p.at = errTooDeep, len(p.tokens)-1
	}
}

func (p *parser) ascend() { p.depth-- }

// expression reads nothing if it stands at a closing bracket or a separator.
func (p *parser) expression() *Node {
	p.descend()
	defer p.ascend()
	start, n := p.start(), p.binary(1)
	switch {
	case p.python && p.continues() && p.accept("if"):
		n = &Node{Kind: Choice, Start: start, Head: p.binary(1), Items: []*Node{n}}
		if p.accept("else") {
			n.Items = append(n.Items, p.expression())
		}
	case !p.python && p.peek() == "?" && p.ahead(1) != ":":
		p.next()
		n = &Node{Kind: Choice, Start: start, Head: n, Items: []*Node{p.expression()}}
		if p.accept(":") {
			n.Items = append(n.Items, p.expression())
		}
	default:
		return n
	}
	return p.finish(n)
}

func precedence(operator string) int {
	switch operator {
	case "or", "||", "??":
		return 1
	case "and", "&&":
		return 2
	case "<", ">", "<=", ">=", "==", "!=", "===", "!==", "in", "is", "not", "instanceof":
		return 3
	case "+", "-", "|", "&":
		return 4
	case "*", "/", "%":
		return 5
	}
	return 0
}

func (p *parser) binary(least int) *Node {
	start, n := p.start(), p.postfix()
	for chained := ""; p.continues() && precedence(p.peek()) >= least; {
		operator := p.next()
		if operator == "not" {
			p.accept("in")
		}
		if operator != chained {
			n, chained = &Node{Kind: Binary, Text: operator, Start: start, Items: []*Node{n}}, operator
		}
		n.Items = append(n.Items, p.binary(precedence(operator)+1))
		p.finish(n)
	}
	return n
}

func (p *parser) postfix() *Node {
	p.skipPrefixes()
	start, n := p.start(), p.operand()
	for p.continues() {
		sameLine := !p.token().first || p.python
		switch sign := p.peek(); {
		case sign == "." || sign == "?.":
			if p.next(); p.token().kind == tWord {
				n = p.finish(&Node{Kind: Member, Head: n, Text: p.next(), Start: start})
			}
		case sign == "(" && sameLine:
			if p.python && n.Kind == Other && n.Head.Is(Name) && n.Head.Text[0] <= 'Z' { // a class with its type arguments
				n = n.Head
			}
			n = p.finish(&Node{Kind: Call, Head: n, Items: keyed(p.entries(), "="), Start: start})
		case sign == "[" && sameLine:
			n = p.finish(index(n, keyed(p.entries(), ""), start))
		case p.python:
			return n
		case sign == "!" && sameLine:
			p.next()
		case (sign == "as" || sign == "satisfies") && sameLine:
			p.next()
			p.typeName()
		case sign == "<" && n.Is(Name, Member) && p.skipGenerics():
		case n.Is(Name, Member) && p.token().kind == tQuote && p.text[p.start()] == '`': // a tag, such as dedent
			n = p.finish(&Node{Kind: Call, Head: n, Items: []*Node{p.literal()}, Start: start, Quote: "`"})
		default:
			return n
		}
	}
	return n
}

func index(of *Node, items []*Node, start int) *Node {
	if len(items) == 1 && items[0].Kind == String {
		return &Node{Kind: Member, Head: of, Text: items[0].Text, Start: start}
	}
	return &Node{Kind: Other, Head: of, Items: items, Start: start}
}

// skipPrefixes passes over what changes nothing that a scan cares about.
func (p *parser) skipPrefixes() {
	for {
		switch word := p.peek(); word {
		case "await", "not", "!", "-", "*", "**", "...":
		case "new", "async", "typeof":
			if next := p.ahead(1); p.python || next == ":" || next == "." || next == "," {
				return
			}
		default:
			return
		}
		p.next()
	}
}

func (p *parser) operand() *Node {
	start := p.start()
	switch t, text := p.token(), p.peek(); {
	case t.kind == tQuote:
		return p.literal()
	case t.kind == tNumber:
		return p.finish(&Node{Kind: Number, Text: p.next(), Start: start})
	case p.closes(), text == ",", text == ";", text == ":", text == "=":
		return &Node{Start: start, End: start}
	case text == "(":
		return p.group()
	case text == "[":
		return p.finish(&Node{Kind: List, Items: keyed(p.entries(), ""), Start: start})
	case text == "{":
		return p.object()
	case text == "lambda" && p.python:
		return p.lambda()
	case text == "function" && !p.python && p.ahead(1) != ":":
		return p.function()
	case t.kind != tWord:
		p.next()
		return p.finish(&Node{Start: start})
	case p.ahead(1) == "=>" && !p.python:
		return p.arrow(start, []*Node{p.finish(&Node{Kind: Param, Text: p.next(), Start: start})})
	}
	return p.finish(&Node{Kind: Name, Text: p.next(), Start: start})
}

// group reads what is in parentheses: one value, a tuple, or an arrow function's parameters.
func (p *parser) group() *Node {
	start, entries := p.start(), p.entries()
	if !p.python && p.arrowFollows() {
		return p.arrow(start, parameters(entries))
	}
	items := keyed(entries, "")
	if len(items) == 1 {
		return items[0]
	}
	return p.finish(&Node{Kind: List, Items: items, Start: start})
}

// literal reads a string, and in Python those that stand beside it.
func (p *parser) literal() *Node {
	n := &Node{Kind: Template, Start: p.start()}
	for more := true; more; more = p.python && p.continues() && p.token().kind == tQuote {
		quote := p.next()
		for !p.done() && p.token().kind != tUnquote {
			start := p.start()
			switch sign := p.peek(); {
			case p.token().kind == tText:
				n.Items = append(n.Items, p.finish(&Node{Kind: String, Text: Unescape(p.next(), quote), Quote: quote, Start: start}))
			case strings.HasSuffix(sign, "{"):
				if entries := p.entries(); len(entries) > 0 {
					n.Items = append(n.Items, entries[0].first)
				}
			default:
				p.next()
			}
		}
		p.next()
	}
	if len(n.Items) == 1 {
		return n.Items[0]
	}
	return p.finish(n)
}
