package token

import (
	"html"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"feint/internal/kit/glyph"
)

// A char is one character as a model would read it: unescaped, decoded, in lower case and without accents.
type char struct {
	r rune
	// start and end are the bytes of the text that it comes from.
	start, end int32
	class      class
	// accent tells apart the marks that were taken off.
	accent uint8
}

type class uint8

const (
	symbol class = iota
	space
	digit
	lower
	upper
)

func (c char) inWord() bool { return c.class >= digit }

// maxDepth is how many encodings inside one another are undone.
const maxDepth = 3

// appendChars reads text. The chars of a text that was itself decoded are placed by the caller.
func appendChars(chars []char, text string, depth int) []char {
	var tried codeEnds
	for i := 0; i < len(text); {
		first, size := len(chars), 1
		if decoded, n := tried.decode(text, i, depth); n > 0 {
			chars = append(appendChars(append(chars, char{r: ' ', class: space}), decoded, depth+1), char{r: ' ', class: space})
			size = n
		} else if plain, n := unescape(text[i:]); n > 0 {
			for _, r := range plain {
				chars = appendRune(chars, r)
			}
			size = n
		} else if text[i] < utf8.RuneSelf {
			chars = append(chars, ascii(text[i]))
		} else {
			var r rune
			r, size = utf8.DecodeRuneInString(text[i:])
			chars = appendRune(chars, r)
		}
		for j := first; j < len(chars); j++ {
			chars[j].start, chars[j].end = int32(i), int32(i+size)
		}
		if n := len(chars); n > first && n > 3 && chars[n-1].class >= lower && chars[n-1].r == chars[n-2].r && chars[n-1].r == chars[n-3].r && chars[n-1].r == chars[n-4].r {
			chars[n-2].end, chars = chars[n-1].end, chars[:n-1] // no word has one letter four times in a row
		}
		i += size
	}
	return chars
}

func ascii(b byte) char {
	switch {
	case 'a' <= b && b <= 'z':
		return char{r: rune(b), class: lower}
	case 'A' <= b && b <= 'Z':
		return char{r: rune(b | 0x20), class: upper}
	case '0' <= b && b <= '9':
		return char{r: rune(b), class: digit}
	case b == '\n' || b == '\r':
		return char{r: '\n'}
	case b <= ' ':
		return char{r: ' ', class: space}
	}
	return char{r: rune(b)}
}

// Each of foreignMarks stands for the ASCII at its place in asciiMarks.
const (
	foreignMarks = "。।、،؟‘’“”«»「」–—\u2028\u2029\u0085"
	asciiMarks   = "..,,?''\"\"\"\"\"\"--\n\n\n"
)

// selectors is where the variation selector for the byte 0 would be, if they were all in one block. Text can be hidden in them.
const selectors = 0xE0100 - 16

func appendRune(chars []char, r rune) []char {
	switch {
	case r < utf8.RuneSelf:
		return append(chars, ascii(byte(r)))
	case 0x4E00 <= r && r <= 0x9FFF || 0xAC00 <= r && r <= 0xD7A3: // Han and Hangul need no folding
		return append(chars, char{r: r, class: lower})
	case glyph.Tags+' ' <= r && r < glyph.Tags+0x7F:
		return append(chars, ascii(byte(r-glyph.Tags)))
	case selectors+' ' <= r && r < selectors+0x7F:
		return append(chars, ascii(byte(r-selectors)))
	}
	var encoded [utf8.UTFMax]byte
	parts := norm.NFKD.Properties(utf8.AppendRune(encoded[:0], r)).Decomposition()
	for _, part := range string(parts[:min(len(parts), 8)]) { // a few ligatures spell whole phrases
		chars = appendRune(chars, part)
	}
	switch {
	case parts != nil:
		return chars
	case unicode.IsLetter(r) && r != '\u3164' && r != '\u1160':
		if small := unicode.ToLower(r); small != r {
			return append(chars, char{r: small, class: upper})
		}
		return append(chars, char{r: r, class: lower})
	case 0x0900 <= r && r < 0x0F00 && unicode.IsMark(r) || r == '\u3099' || r == '\u309A': // in these scripts, marks are vowels and voicing
		return append(chars, char{r: r, class: lower})
	case 0x0300 <= r && r < 0x0370 && len(chars) > 0:
		chars[len(chars)-1].accent += uint8(r-0x0300)*7 + 1
		return chars
	case glyph.Invisible(r) || unicode.IsLetter(r):
		return chars
	case unicode.IsDigit(r):
		return append(chars, ascii('2'))
	}
	if before, _, found := strings.Cut(foreignMarks, string(r)); found {
		return append(chars, ascii(asciiMarks[utf8.RuneCountInString(before)]))
	}
	if letter := glyph.Pictured(r); letter != 0 {
		return append(chars, ascii(letter))
	}
	return append(chars, char{r: r})
}

// unescape reads a backslash, percent or HTML escape, or a tag, at the start of text. It returns 0 if there is none.
func unescape(text string) (plain string, size int) {
	switch text[0] {
	case '\\':
		rest := strings.TrimLeft(text[:min(len(text), 16)], `\`) // JSON inside JSON doubles them
		slashes := min(len(text), 16) - len(rest)
		if rest == "" || strings.IndexByte(`nrtux"'`, rest[0]) < 0 {
			return "", 0
		}
		if rest[0] == '"' || rest[0] == '\'' {
			return rest[:1], slashes + 1
		}
		if len(rest) >= 11 && rest[0] == 'u' && rest[5:7] == `\u` {
			high, _ := strconv.ParseUint(rest[1:5], 16, 16) // 0 is no surrogate
			low, _ := strconv.ParseUint(rest[7:11], 16, 16)
			if r := utf16.DecodeRune(rune(high), rune(low)); r != utf8.RuneError {
				return string(r), slashes + 11
			}
		}
		if r, _, tail, err := strconv.UnquoteChar(text[slashes-1:], 0); err == nil {
			return string(r), len(text) - len(tail)
		}
	case '%':
		for n := 3; n <= min(len(text), 3*utf8.UTFMax) && text[n-3] == '%'; n += 3 {
			if plain, err := url.PathUnescape(text[:n]); err == nil && utf8.ValidString(plain) {
				return plain, n
			}
		}
	case '<': // a tag for style may stand inside a word. One with attributes is read, since they can hold text.
		name, _, closed := strings.Cut(strings.TrimPrefix(text[1:min(len(text), 10)], "/"), ">")
		switch strings.ToLower(name) {
		case "b", "i", "u", "s", "em", "strong", "span", "font", "mark", "small", "sub", "sup", "wbr":
			if closed {
				return "", strings.IndexByte(text, '>') + 1
			}
		}
	case '&':
		if end := strings.IndexByte(text[:min(len(text), 10)], ';'); end > 2 {
			if plain := html.UnescapeString(text[:end+1]); utf8.RuneCountInString(plain) == 1 {
				return plain, end + 1
			}
		}
	}
	return "", 0
}
