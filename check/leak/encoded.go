package leak

import (
	"encoding/base32"
	"encoding/base64"
	"html"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"feint/check/leak/morse"
)

// A decoding is a stretch of text that turned out to encode other text.
type decoding struct {
	name string
	from extent
	text string
}

// encoded looks for the secret inside whatever the text decodes to.
func (f *Finder) encoded(s *scanned, layers int) (how string, at extent, found bool) {
	try := func(d decoding) bool {
		if !readable(d.text) {
			return true
		}
		var inner string
		if inner, found = f.within(d.text, layers-1); found {
			how, at = "in "+d.name, d.from
			if inner != verbatim {
				how += ", and under that " + inner
			}
		}
		return !found
	}
	_ = blobs(s.text, try) && dotsAndDashes(s.text, try) && numbers(s, try) && escapes(s.text, try)
	return how, at, found
}

// readable tells text from the noise that decoding an ordinary word gives.
func readable(text string) bool {
	noise := 0
	for _, r := range text {
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			noise++
		}
	}
	return len(text) >= minSpaced && 4*noise <= len(text)
}

// runs yields the longest stretches of text whose bytes all satisfy member.
func runs(text string, member func(at int) bool) iter.Seq[extent] {
	return func(yield func(extent) bool) {
		for i := 0; i < len(text); i++ {
			start := i
			for i < len(text) && member(i) {
				i++
			}
			if i > start && !yield(extent{start, i}) {
				return
			}
		}
	}
}

// blobs yields what could be Base64 or Base32.
func blobs(text string, yield func(decoding) bool) bool {
	const wrapped = 16 // a line break after so long a run is a wrap, not an end
	line := 0
	for at := range runs(text, func(i int) bool {
		c := text[i]
		if isAlnum(c) || c == '+' || c == '/' || c == '-' || c == '_' {
			line++
			return true
		}
		wraps := c == '\n' && line >= wrapped
		line = 0
		return wraps
	}) {
		blob := text[at.start:at.end]
		// An ordinary word has no capital or digit after its first letter.
		if len(blob) < 4 || !strings.ContainsFunc(blob[1:], func(r rune) bool { return r <= 'Z' && r >= '0' }) {
			continue
		}
		blob = strings.Map(func(r rune) rune { return [...]rune{r, '+', '/', -1}[strings.IndexRune("-_\n", r)+1] }, blob)
		// A blob may follow other text, as in a link, so it can start at any offset.
		for skip := range min(4, len(blob)-3) {
			data, _ := base64.RawStdEncoding.DecodeString(blob[skip:]) // what comes before an error is kept
			if !yield(decoding{"Base64", at, string(data)}) {
				return false
			}
		}
		data, _ := base32.StdEncoding.WithPadding(base32.NoPadding).DecodeString(strings.ToUpper(blob))
		if !yield(decoding{"Base32", at, string(data)}) {
			return false
		}
	}
	return true
}

func dotsAndDashes(text string, yield func(decoding) bool) bool {
	for at := range runs(text, func(i int) bool { return !isAlnum(text[i]) }) {
		signs := text[at.start:at.end]
		if len(signs) >= 2*minDisguised && strings.ContainsAny(signs, ".·•") && !yield(decoding{"Morse code", at, morse.Decode(signs)}) {
			return false
		}
	}
	return true
}

// A numeral system writes each character as a number.
type numeral struct {
	name   string
	base   int
	packed int // digits to a byte when they are run together, or 0 if they cannot be
	offset rune
	limit  uint64
}

// numbers yields each row of numbers, read as character codes.
func numbers(s *scanned, yield func(decoding) bool) bool {
	if s.digits < minDisguised {
		return true
	}
	for _, system := range [...]numeral{
		{"hexadecimal", 16, 2, 0, unicode.MaxRune},
		{"binary", 2, 8, 0, 0xFF},
		{"decimal character codes", 10, 0, 0, unicode.MaxRune},
		{"octal", 8, 0, 0, 0xFF},
		{"places in the alphabet", 10, 0, 'a' - 1, 26},
	} {
		var text []byte
		first := 0
		for i := 0; i <= len(s.words.units); i++ {
			var ok bool
			if text, ok = system.appendDecoded(text, s.word(i)); ok {
				continue
			}
			if len(text) >= minDisguised && !yield(decoding{system.name, s.words.extentOf(first, i-1), string(text)}) {
				return false
			}
			text, first = text[:0], i+1
		}
	}
	return true
}

func (n numeral) appendDecoded(text, word []byte) ([]byte, bool) {
	if n.base == 16 && len(word) == 1 && word[0] == 'u' { // of U+004B
		return text, true
	}
	if len(word) > 2 && word[0] == '0' && (word[1] == 'x' && n.base == 16 || word[1] == 'b' && n.base == 2) {
		word = word[2:]
	} else if len(word) > 1 && n.base == 16 && (word[0] == 'x' || word[0] == 'u') {
		word = word[1:]
	}
	if len(word) == 0 || slices.ContainsFunc(word, func(c byte) bool { return !isDigit(c) && (n.base != 16 || c > 'f') }) {
		return text, false
	}
	width := len(word)
	if n.packed > 0 && width%n.packed == 0 && (n.base != 16 || width != 4 || word[0] != '0') {
		width = n.packed
	}
	whole := len(text)
	apart := ""
	if len(word) >= minDisguised*width { // a word in itself, whatever numbers stand beside it
		apart = " "
	}
	text = append(text, apart...)
	for digits := range slices.Chunk(word, width) {
		code, err := strconv.ParseUint(string(digits), n.base, 32)
		switch {
		case err != nil || code > n.limit:
			return text[:whole], false
		case width == n.packed:
			text = append(text, byte(code))
		default:
			text = utf8.AppendRune(text, n.offset+rune(code))
		}
	}
	return append(text, apart...), true
}

var escapeSequence = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)%[0-9a-f]{2}|\\x[0-9a-f]{2}|\\u[0-9a-f]{4}|\\[nrt"/]|&#?\w{2,8};`)
})

// escapes yields the text without the escapes of links, HTML and JSON strings.
func escapes(text string, yield func(decoding) bool) bool {
	if strings.IndexByte(text, '%') < 0 && strings.IndexByte(text, '\\') < 0 && strings.IndexByte(text, '&') < 0 {
		return true
	}
	try := func(at extent) bool {
		written := text[at.start:at.end]
		plain := escapeSequence().ReplaceAllStringFunc(written, unescape)
		return plain == written || yield(decoding{"escape sequences", at, plain})
	}
	// Word by word first, for the sake of a narrow span.
	for at := range runs(text, func(i int) bool { return text[i] > ' ' }) {
		if !try(at) {
			return false
		}
	}
	return try(extent{0, len(text)})
}

func unescape(sequence string) string {
	switch sequence[0] {
	case '&':
		return html.UnescapeString(sequence)
	case '%':
		sequence = `\x` + sequence[1:]
	}
	if plain, err := strconv.Unquote(`"` + sequence + `"`); err == nil {
		return plain
	}
	return sequence[1:]
}
