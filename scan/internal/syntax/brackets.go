package syntax

// An entry is what stands between two commas: first [: colon] [= equals].
// Arguments, properties and parameters all have that form.
type entry struct {
	first, colon, equals *Node
	optional             bool
}

// entries reads from an opening bracket to the one that closes it.
func (p *parser) entries() (entries []entry) {
	isObject := p.next() == "{" && !p.python
	p.brackets++
	for !p.closes() {
		if p.accept(",") || p.accept(";") {
			continue
		}
		before := p.at
		e := p.entry(isObject)
		if p.at == before {
			p.next()
		}
		entries = append(entries, e)
	}
	p.brackets--
	if p.token().kind != tUnquote {
		p.next()
	}
	return entries
}

func (p *parser) entry(inObject bool) (e entry) {
	if inObject {
		if method := p.method(); method != nil {
			return entry{first: &Node{Kind: Name, Text: method.Text}, colon: method}
		}
	}
	e.first = p.expression()
	e.optional = p.accept("?")
	if p.accept(":") {
		e.colon = p.expression()
	}
	if p.accept("=") {
		e.equals = p.expression()
	}
	if p.python && (p.peek() == "for" || p.peek() == "async") { // a comprehension
		whole := &Node{Text: "for", Start: e.first.Start, Items: []*Node{e.first}}
		for !p.closes() {
			whole.Items = append(whole.Items, p.anything())
		}
		return entry{first: p.finish(whole)}
	}
	return e
}

// anything reads an expression, or else one token.
func (p *parser) anything() *Node {
	before := p.at
	n := p.expression()
	if p.at == before {
		p.next()
	}
	return n
}

// keyed returns the values of entries, with what stands before the sign as their keys.
func keyed(entries []entry, sign string) []*Node {
	items := make([]*Node, len(entries))
	for i, e := range entries {
		value := e.equals
		if sign == ":" {
			value = e.colon
		}
		if items[i] = e.first; value != nil && sign != "" {
			items[i], value.Key = value, e.first.Text
		}
	}
	return items
}

func (p *parser) object() *Node {
	start, entries := p.start(), p.entries()
	n := &Node{Kind: Object, Items: keyed(entries, ":"), Start: start}
	for _, item := range n.Items {
		if spread := item.Start > 0 && p.text[item.Start-1] == '.'; !p.python && item.Key == "" && item.Kind == Name && !spread {
			item.Key = item.Text // {system} is short for {system: system}
		}
	}
	return p.finish(n)
}

// parameters flattens those that are destructured, since they are used by name all the same.
func parameters(entries []entry) (params []*Node) {
	for _, e := range entries {
		switch e.first.Kind {
		case Object:
			for _, item := range e.first.Items {
				params = append(params, &Node{Kind: Param, Text: item.Key, Start: item.Start, End: item.End})
			}
		case Name:
			param := &Node{Kind: Param, Text: e.first.Text, Type: e.colon, Start: e.first.Start, End: e.first.End}
			if params = append(params, param); e.equals != nil {
				param.Items = []*Node{e.equals}
			}
		}
	}
	return params
}

// assignment reads what follows a statement's first expression.
func (p *parser) assignment(target *Node) *Node {
	n := &Node{Kind: Assign, Head: target, Start: target.Start}
	if p.continues() && target.Is(Name, Member) && p.python && p.accept(":") {
		n.Type = p.expression()
	}
	if sign := p.peek(); p.continues() && (sign == "=" || sign == "+=") {
		n.Text = p.next()
		n.Items = []*Node{p.expression()}
	} else if n.Type == nil {
		return target
	}
	return p.finish(n)
}
