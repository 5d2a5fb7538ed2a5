package syntax

import (
	"strconv"
	"strings"
)

const bom = "\ufeff"

type tokenKind uint8

const (
	tEnd tokenKind = iota
	tWord
	tNumber
	tSign
	// A string is tQuote, then tText and holes between { and }, then tUnquote.
	tQuote
	tText
	tUnquote
)

type token struct {
	kind tokenKind
	// first is set for the first token of a line, whose indent is then known.
	first              bool
	indent, start, end int32
}

// A lexer splits Python or JavaScript into tokens.
type lexer struct {
	text   string
	python bool
	at     int
	tokens []token
	line   int // the offset of a line that has no token yet, or -1
	depth  int
}

func lex(text string, python bool) []token {
	l := &lexer{text: text, python: python, tokens: make([]token, 0, len(text)/6)}
	if strings.HasPrefix(text, bom) {
		l.at, l.line = len(bom), len(bom)
	}
	l.code(false)
	l.emit(tEnd, len(text))
	return l.tokens
}

func (l *lexer) emit(kind tokenKind, end int) {
	t := token{kind: kind, start: int32(l.at), end: int32(end)}
	if l.line >= 0 {
		t.first, t.indent, l.line = true, int32(l.at-l.line), -1
	}
	l.tokens, l.at = append(l.tokens, t), end
}

func isWord(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c)
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// until returns the offset of the next mark, or the end of the text.
func (l *lexer) until(mark string) int {
	if i := strings.Index(l.text[l.at:], mark); i >= 0 {
		return l.at + i
	}
	return len(l.text)
}

// code reads tokens to the end of the text, or of the hole in a string.
func (l *lexer) code(inHole bool) {
	for braces := 0; l.at < len(l.text); {
		rest := l.text[l.at:]
		switch c := rest[0]; {
		case c == '\n':
			l.at++
			l.line = l.at
		case c <= ' ':
			l.at++
		case c == '\\' && l.python: // the line carries on
			l.at += len(rest) - len(strings.TrimLeft(rest[1:], "\r\n"))
		case c == '#' && l.python && !inHole, !l.python && strings.HasPrefix(rest, "//"):
			l.at = l.until("\n")
		case !l.python && strings.HasPrefix(rest, "/*"):
			l.at = min(l.until("*/")+2, len(l.text))
		case isWord(c):
			l.word()
		case c == '"' || c == '\'' || c == '`' && !l.python:
			l.quoted(0)
		case c == '/' && !l.python && l.pattern():
		case c == '}' && inHole && braces == 0:
			return
		default:
			switch c {
			case '{':
				braces++
			case '}':
				braces--
			}
			l.emit(tSign, l.at+signLength(rest))
		}
	}
}

func signLength(text string) int {
	if len(text) >= 3 {
		switch text[:3] {
		case "...", "===", "!==":
			return 3
		}
	}
	if len(text) >= 2 {
		switch text[:2] {
		case "=>", "->", "==", "!=", "<=", ">=", "+=", "-=", "&&", "||", "??", "?.", "**", ":=":
			return 2
		}
	}
	return 1
}

func (l *lexer) word() {
	end, number := l.at, isDigit(l.text[l.at])
	for end < len(l.text) && (isWord(l.text[end]) || number && l.text[end] == '.') {
		end++
	}
	touchesQuote := end < len(l.text) && (l.text[end] == '"' || l.text[end] == '\'')
	switch {
	case number:
		l.emit(tNumber, end)
	case touchesQuote && l.python && end-l.at <= 2 && strings.Trim(l.text[l.at:end], "rRbBfFuUtT") == "":
		l.quoted(end - l.at)
	case touchesQuote && !l.python && l.text[end] == '\'': // an apostrophe in JSX
		l.emit(tWord, end+1)
	default:
		l.emit(tWord, end)
	}
}

// pattern reads a regular expression, if one can start here.
func (l *lexer) pattern() bool {
	const longest = 500
	if n := len(l.tokens); n > 0 {
		last := l.text[l.tokens[n-1].start:l.tokens[n-1].end]
		if last != "return" && (l.tokens[n-1].kind != tSign || len(last) == 1 && strings.ContainsAny(last, ")]}<")) {
			return false
		}
	}
	inClass := false
	for i := l.at + 1; i < min(len(l.text), l.at+longest) && l.text[i] != '\n'; i++ {
		switch c := l.text[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			l.emit(tNumber, i+1)
			return true
		}
	}
	return false
}

// quoted reads a string whose prefix has so many letters. One that is left open ends with its line.
func (l *lexer) quoted(prefix int) {
	rest := l.text[l.at+prefix:]
	quote := rest[:1]
	if l.python && len(rest) >= 3 && rest[1] == rest[0] && rest[2] == rest[0] {
		quote = rest[:3]
	}
	hole := ""
	if strings.ContainsAny(l.text[l.at:l.at+prefix], "fFtT") {
		hole = "{"
	} else if quote == "`" {
		hole = "${"
	}
	l.emit(tQuote, l.at+prefix+len(quote))
	end := l.at
	for end < len(l.text) && !strings.HasPrefix(l.text[end:], quote) && (l.text[end] != '\n' || len(quote) == 3 || quote == "`") {
		switch rest := l.text[end:]; {
		case strings.HasPrefix(rest, "\\\r\n"):
			end += 3
		case rest[0] == '\\' && (hole != "{" || !strings.HasPrefix(rest, `\{`)), hole == "{" && strings.HasPrefix(rest, "{{"):
			end += 2
		case hole != "" && l.depth < maxDepth && strings.HasPrefix(rest, hole):
			l.emit(tText, end)
			l.emit(tSign, end+len(hole))
			l.depth++
			l.code(true)
			l.depth--
			l.emit(tSign, min(l.at+1, len(l.text)))
			end = l.at
		default:
			end++
		}
	}
	end = min(end, len(l.text))
	if l.emit(tText, end); strings.HasPrefix(l.text[end:], quote) {
		end += len(quote)
	}
	l.emit(tUnquote, end)
}

// Unescape returns the text that raw stands for, in a string that opens with quote.
func Unescape(raw, quote string) string {
	raw = strings.ReplaceAll(raw, "\r\n", "\n")
	if strings.ContainsAny(quote, "fFtT") {
		raw = strings.ReplaceAll(strings.ReplaceAll(raw, "{{", "{"), "}}", "}")
	}
	if strings.ContainsAny(quote, "rR") || !strings.Contains(raw, `\`) {
		return raw
	}
	var b strings.Builder
	for {
		before, after, found := strings.Cut(raw, `\`)
		if b.WriteString(before); !found || after == "" {
			return b.String()
		}
		r, _, tail, err := strconv.UnquoteChar(raw[len(before):], 0)
		switch {
		case err == nil:
			b.WriteRune(r)
			raw = tail
		case after[0] == '\n':
			raw = after[1:]
		case strings.ContainsAny(after[:1], "\"'`$/"):
			b.WriteString(after[:1])
			raw = after[1:]
		default:
			b.WriteString(`\`)
			raw = after
		}
	}
}
