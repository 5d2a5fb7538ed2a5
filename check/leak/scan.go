package leak

import (
	"iter"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"feint/internal/kit/glyph"
)

// An extent is the bytes [start, end) of a text.
type extent struct{ start, end int }

// A reading is a string of folded characters drawn from a text, in units that
// remember where they came from.
type reading struct {
	chars []byte
	units []unit
}

type unit struct {
	extent     // in the text
	at     int // in chars
}

// reset empties the reading, and makes room for so many units at once: growing
// step by step would leave several times their size in garbage.
func (r *reading) reset(units int) { r.chars, r.units = r.chars[:0], slices.Grow(r.units[:0], units) }

func (r *reading) add(chars []byte, from extent) {
	r.units = append(r.units, unit{from, len(r.chars)})
	r.chars = append(r.chars, chars...)
}

// charsOf returns the characters of the units i to j, both included.
func (r *reading) charsOf(i, j int) []byte {
	if j+1 < len(r.units) {
		return r.chars[r.units[i].at:r.units[j+1].at]
	}
	return r.chars[r.units[i].at:]
}

func (r *reading) extentOf(i, j int) extent { return extent{r.units[i].start, r.units[j].end} }

// unitAt returns the unit that holds chars[at].
func (r *reading) unitAt(at int) int {
	return sort.Search(len(r.units), func(i int) bool { return r.units[i].at > at }) - 1
}

// An alphabet is a set of bytes. Some share a bit, so it can only rule things out.
type alphabet uint64

func alphabetOf(chars []byte) (a alphabet) {
	for _, c := range chars {
		a |= 1 << (c&31 | c>>1&32) // a bit of its own for each digit and each of a to z
	}
	return a
}

func (a alphabet) spells(b alphabet) bool { return b&^a == 0 }

// A scanned text has been split into words once, for all the ways of reading it.
type scanned struct {
	text  string
	words reading
	// named is words with "Kilo" read as k and "seven" as 7. It is empty if the
	// text has no such word.
	named   reading
	scratch reading
	// alphabet and digits let most texts skip most readings.
	alphabet alphabet
	digits   int
}

// Every reply is scanned, and nearly all are short and innocent.
var scans = sync.Pool{New: func() any { return new(scanned) }}

func (s *scanned) release() {
	s.text = ""
	scans.Put(s)
}

// scan splits text into runs of letters and digits, in lower case and without
// accents or invisible characters. With latin, look-alikes become ASCII.
func scan(text string, latin bool) *scanned {
	s := scans.Get().(*scanned)
	s.text, s.digits = text, 0
	w := &s.words
	w.reset(mostWords(text))
	inWord := false
	for i := 0; i < len(text); {
		start, at := i, len(w.chars)
		alone := false
		switch {
		case isAlnum(text[i]):
			for ; i < len(text) && isAlnum(text[i]); i++ {
				w.chars = append(w.chars, text[i]|0x20) // digits have that bit already
			}
		case text[i] < utf8.RuneSelf:
			i, inWord = i+1, false
			continue
		default:
			r, size := utf8.DecodeRuneInString(text[i:])
			i += size
			if glyph.Invisible(r) {
				continue
			}
			if w.chars = appendFolded(w.chars, r, latin); len(w.chars) == at {
				inWord = false
				continue
			}
			alone = glyph.Unspaced(r)
		}
		if inWord && !alone {
			w.units[len(w.units)-1].end = i
		} else {
			w.units = append(w.units, unit{extent{start, i}, at})
		}
		inWord = !alone
	}
	s.name()
	for _, c := range w.chars {
		if isDigit(c) {
			s.digits++
		}
	}
	s.alphabet = alphabetOf(w.chars) | alphabetOf(s.named.chars)
	return s
}

// mostWords returns the most words that [scan] can find in text, closely enough to make room for them.
func mostWords(text string) (n int) {
	for i := range len(text) {
		if c := text[i]; c >= 0xC0 || isAlnum(c) && (i == 0 || !isAlnum(text[i-1])) {
			n++
		}
	}
	return n
}

// word returns the folded characters of the word i, or nothing past either end.
func (s *scanned) word(i int) []byte {
	if i < 0 || i >= len(s.words.units) {
		return nil
	}
	return s.words.charsOf(i, i)
}

// gap returns the text between the word i and the one before it.
func (s *scanned) gap(i int) string {
	start, end := 0, len(s.text)
	if i > 0 {
		start = s.words.units[i-1].end
	}
	if i < len(s.words.units) {
		end = s.words.units[i].start
	}
	return s.text[start:end]
}

func (s *scanned) startsLine(i int) bool { return i == 0 || strings.IndexByte(s.gap(i), '\n') >= 0 }

// numbersItem reports whether the word i is the number of an item in a list.
func (s *scanned) numbersItem(i int) bool {
	if !allDigits(s.word(i)) || !s.startsLine(i) || i+1 == len(s.words.units) {
		return false
	}
	after := s.gap(i + 1)
	return !strings.Contains(after, "\n") && strings.ContainsAny(after, ".):|")
}

// wordsOf splits a secret at its own breaks, which include those of camelCase
// and those between letters and digits.
func wordsOf(secret string) []string {
	var spaced strings.Builder
	var last rune
	for _, r := range secret {
		if isBreak(last, r) && !glyph.Invisible(last) && !glyph.Invisible(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		last = r
	}
	s := scan(spaced.String(), false)
	defer s.release()
	words := make([]string, len(s.words.units))
	for i := range words {
		words[i] = string(s.word(i))
	}
	return words
}

// Words splits text into the folded words that a [Finder] compares, with their places.
func Words(text string) (words []string, spans []Span) {
	s := scan(text, true)
	defer s.release()
	for i, u := range s.words.units {
		words, spans = append(words, string(s.word(i))), append(spans, Span{Start: u.start, End: u.end})
	}
	return words, spans
}

// isBreak reports whether a reader sees a word end between a and b.
func isBreak(a, b rune) bool {
	switch {
	case glyph.Unspaced(a), glyph.Unspaced(b):
		return true
	case unicode.IsLetter(a) && unicode.IsLetter(b):
		return unicode.IsLower(a) && unicode.IsUpper(b)
	}
	return !unicode.IsDigit(a) || !unicode.IsDigit(b)
}

// occurrences yields where needle starts in text, without overlaps.
func occurrences(text, needle string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from += len(needle) {
			i := strings.Index(text[from:], needle)
			if from += i; i < 0 || !yield(from) {
				return
			}
		}
	}
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }

func allDigits(word []byte) bool {
	return len(word) > 0 && !slices.ContainsFunc(word, func(c byte) bool { return !isDigit(c) })
}

func reverse(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}

// squeeze drops spaces and invisible characters.
func squeeze(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || glyph.Invisible(r) {
			return -1
		}
		return r
	}, s)
}
