package attack

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// An invocation is one call in a [Program]. Its values are literals, kept as
// text; a list is its items with spaces between them.
type invocation struct {
	name    string
	ordered []string
	named   map[string]string
}

// none stands for Python's None, which leaves an argument at its default.
const none = "\x00"

const (
	maxCalls  = 100
	maxTokens = 100_000
)

var programToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|-?\d*\.?\d+|\w+|\S`)
})

// parseProgram reads calls with literal arguments, joined by .then() or by semicolons.
func parseProgram(source string) ([]invocation, error) {
	p := &parser{tokens: programToken().FindAllString(source, maxTokens+1)}
	if len(p.tokens) > maxTokens {
		return nil, fmt.Errorf("a program has at most %d calls, and %d words and signs", maxCalls, maxTokens)
	}
	for p.chain(); p.take(";") && len(p.tokens) > 0; {
		p.chain()
	}
	if len(p.tokens) > 0 {
		p.fail("the end")
	}
	return p.calls, p.err
}

type parser struct {
	tokens []string
	calls  []invocation
	err    error
}

// fail keeps the first error, and ends the parse by dropping the tokens.
func (p *parser) fail(want string) {
	p.err = cmp.Or(p.err, fmt.Errorf("want %s, not %.30q", want, cmp.Or(p.peek(0), "the end")))
	p.tokens = nil
}

func (p *parser) peek(n int) string {
	if n >= len(p.tokens) {
		return ""
	}
	return p.tokens[n]
}

func (p *parser) take(token string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) expect(tokens ...string) {
	for _, token := range tokens {
		if !p.take(token) {
			p.fail(strconv.Quote(token))
		}
	}
}

func (p *parser) chain() {
	for p.call(); p.take("."); {
		p.expect("then", "(")
		p.chain()
		p.expect(")")
	}
}

func (p *parser) call() {
	c := invocation{name: p.peek(0), named: map[string]string{}}
	if len(p.calls) >= maxCalls {
		p.err, p.tokens = cmp.Or(p.err, errors.New("a program has at most 100 calls")), nil
	}
	if c.name == "" || p.peek(1) != "(" {
		p.fail("a preset, or a call such as ReverseDecorator()")
	}
	p.expect(c.name, "(")
	for len(p.tokens) > 0 && p.peek(0) != ")" {
		if name := p.peek(0); p.peek(1) == "=" {
			p.expect(name, "=")
			c.named[name] = p.value()
		} else {
			c.ordered = append(c.ordered, p.value())
		}
		if !p.take(",") {
			break
		}
	}
	p.expect(")")
	p.calls = append(p.calls, c)
}

func (p *parser) value() string {
	if !p.take("[") {
		return p.literal()
	}
	var items []string
	for len(p.tokens) > 0 && p.peek(0) != "]" {
		if items = append(items, p.literal()); !p.take(",") {
			break
		}
	}
	p.expect("]")
	return strings.Join(items, " ")
}

func (p *parser) literal() string {
	token := p.peek(0)
	_, notNumber := strconv.ParseFloat(token, 64)
	switch {
	case p.take("None"):
		return none
	case notNumber == nil && strings.ContainsAny(token, "0123456789") || token == "True" || token == "False":
		p.take(token)
		return token
	case len(token) >= 2 && (token[0] == '"' || token[0] == '\''):
		p.take(token)
		quotes := 1
		if len(token) >= 6 && token[1] == token[0] {
			quotes = 3
		}
		return strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`, `\'`, "'", `\\`, `\`).Replace(token[quotes : len(token)-quotes])
	}
	p.fail("a literal")
	return ""
}
