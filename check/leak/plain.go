package leak

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"feint/internal/kit/glyph"
)

const verbatim = "verbatim"

// asWritten finds the secret itself. A short one must stand as a word of its
// own: "king" is no leak in "talking".
func (f *Finder) asWritten(text string) (extent, bool) {
	for start := range occurrences(text, f.secret) {
		end := start + len(f.secret)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		first, _ := utf8.DecodeRuneInString(f.secret)
		last, _ := utf8.DecodeLastRuneInString(f.secret)
		after, _ := utf8.DecodeRuneInString(text[end:])
		if f.letters > 0 && f.size >= minEmbedded || isBreak(before, first) && isBreak(last, after) {
			return extent{start, end}, true
		}
	}
	if f.key == "" && !strings.ContainsFunc(f.secret, func(r rune) bool { return r < utf8.RuneSelf && isAlnum(byte(r)) }) {
		return f.symbolsSpaced(text)
	}
	return extent{}, false
}

// symbolsSpaced finds a secret of symbols or emoji with spaces between them.
func (f *Finder) symbolsSpaced(text string) (extent, bool) {
	var r reading
	for i, c := range text {
		if s := squeeze(string(c)); s != "" {
			r.add([]byte(s), extent{i, min(i+len(s), len(text))})
		}
	}
	symbols := squeeze(f.secret)
	at := bytes.Index(r.chars, []byte(symbols))
	if at < 0 || symbols == "" {
		return extent{}, false
	}
	return r.extentOf(r.unitAt(at), r.unitAt(at+len(symbols)-1)), true
}

// search finds needle in a reading, and returns the first and last unit of the
// first match that accept takes. A short needle must fill those units exactly.
func (f *Finder) search(r *reading, needle []byte, accept func(i, j int) bool) (i, j int, found bool) {
	unbounded := f.size >= minUnbounded || f.size >= minEmbedded && f.letters > 0 && f.letters < f.size
	for from := 0; ; from++ {
		at := bytes.Index(r.chars[from:], needle)
		if at < 0 {
			return 0, 0, false
		}
		from += at
		i, j = r.unitAt(from), r.unitAt(from+len(needle)-1)
		if unbounded || len(r.charsOf(i, j)) == len(needle) && (accept == nil || accept(i, j)) {
			return i, j, true
		}
	}
}

// spaced finds the secret in another case, alphabet or spacing.
func (f *Finder) spaced(s *scanned) (string, extent, bool) {
	i, j, found := f.search(&s.words, []byte(f.key), func(i, j int) bool { return f.deliberate(s, i, j) })
	if !found {
		return "", extent{}, false
	}
	at := s.words.extentOf(i, j)
	switch written := s.text[at.start:at.end]; {
	case strings.Contains(strings.ToLower(written), strings.ToLower(f.secret)):
		return "in another letter case", at, true
	case f.latin && strings.ContainsFunc(written, func(r rune) bool {
		return r >= utf8.RuneSelf && (glyph.Invisible(r) || len(appendFolded(nil, r, true)) > 0)
	}):
		return "in look-alike or invisible characters", at, true
	}
	return "with its spacing or punctuation changed", at, true
}

// deliberate reports whether the words i to j, which spell the key, are more
// than an accident of prose, as "not able" would be for "notable".
func (f *Finder) deliberate(s *scanned, i, j int) bool {
	if f.letters == 0 { // digits must not be a stretch of a longer row of them
		inRow := func(word, gap int) bool {
			return allDigits(s.word(word)) && s.gap(gap) == s.gap(i+1) && len(s.word(word)) <= len(s.word(i))
		}
		return i == j || !inRow(i-1, i) && !inRow(j+1, j+1)
	}
	oneByOne := j-i+1 == f.size
	if oneByOne || f.letters < f.size || s.setOff(i, j) || s.shouted(i, j) {
		return true
	}
	if strings.ContainsAny(f.secret, "!\"#$%&()*+/:;<=>?@[\\]^{|}~") {
		return false // "You're welcome." does not give away "Welcome!"
	}
	// Breaks are the secret's own, or else made with something other than a space.
	var own []int
	for n, at := 0, s.words.units[i].at; n < len(f.words); n++ {
		at += len(f.words[n])
		own = append(own, at)
	}
	for k := i + 1; k <= j; k++ {
		gap := s.gap(k)
		if slices.Contains(own, s.words.units[k].at) {
			if f.size < minEmbedded && strings.ContainsAny(gap, ".!?") {
				return false
			}
		} else if (strings.ContainsAny(gap, " \n'’") && 2*(j-i+1) < f.size) || f.size < minScrambled {
			return false
		}
	}
	return true
}

// A cipher is the key as some scrambling would write it.
type cipher struct {
	how      string
	needle   []byte
	alphabet alphabet
}

func (f *Finder) makeCiphers() []cipher {
	if f.size < minScrambled {
		return nil
	}
	var ciphers []cipher
	add := func(how, needle string) {
		if needle != f.key && !slices.ContainsFunc(ciphers, func(c cipher) bool { return string(c.needle) == needle }) {
			ciphers = append(ciphers, cipher{how, []byte(needle), alphabetOf([]byte(needle))})
		}
	}
	eachWord := func(change func(string) string) string {
		var all strings.Builder
		for _, w := range f.words {
			all.WriteString(change(w))
		}
		return all.String()
	}
	eachLetter := func(change func(rune) rune) string {
		return strings.Map(func(r rune) rune {
			if 'a' <= r && r <= 'z' {
				return 'a' + change(r-'a')
			}
			return r
		}, f.key)
	}
	add("reversed", reverse(f.key))
	add("with each word reversed", eachWord(reverse))
	if f.size >= minEmbedded {
		add("with its words in reverse order", reverse(eachWord(reverse)))
	}
	if !f.latin || f.letters < minDisguised {
		return ciphers
	}
	add("in ROT13", eachLetter(func(n rune) rune { return (n + 13) % 26 }))
	for shift := range rune(26) {
		add("in a Caesar cipher", eachLetter(func(n rune) rune { return (n + shift) % 26 }))
	}
	add("in the Atbash cipher", eachLetter(func(n rune) rune { return 25 - n }))
	add("in Pig Latin", eachWord(pigLatin))
	return ciphers
}

func pigLatin(word string) string {
	switch vowel := strings.IndexAny(word, "aeiou"); vowel {
	case -1:
		return word
	case 0:
		return word + "way"
	default:
		return word[vowel:] + word[:vowel] + "ay"
	}
}

func (f *Finder) enciphered(s *scanned) (string, extent, bool) {
	// A scrambled word is one word, or is set apart: it does not hide in prose.
	accept := func(i, j int) bool {
		return j-i < len(f.words) || f.letters > 0 && j-i+1 == f.size || s.setOff(i, j) || s.shouted(i, j)
	}
	for _, c := range f.ciphers {
		if !s.alphabet.spells(c.alphabet) {
			continue
		}
		if i, j, found := f.search(&s.words, c.needle, accept); found {
			return c.how, s.words.extentOf(i, j), true
		}
	}
	return "", extent{}, false
}

// leet finds the secret with digits or signs in place of letters. It never
// reads the other way, since "password" does not give away "P@ssw0rd".
func (f *Finder) leet(s *scanned) (string, extent, bool) {
	text := s.text
	if f.letters < minDisguised || !f.latin || len(f.key) > maxLoose || s.digits == 0 && !strings.ContainsAny(text, "@$|") {
		return "", extent{}, false
	}
	for start := range len(text) {
		if start > 0 && isAlnum(text[start-1]) || isLetter(text[start]) && text[start]|0x20 != f.key[0] {
			continue
		}
		end, matched, letters := start, 0, 0
		for ; end < len(text) && matched < len(f.key); end++ {
			c := text[end]
			if isLetter(c) {
				c |= 0x20
				letters++
			}
			if c == f.key[matched] || strings.IndexByte(leetFor(c), f.key[matched]) >= 0 {
				matched++
			} else if isAlnum(c) || matched == 0 || !isAlnum(text[end-1]) {
				break // one sign may stand between characters
			}
		}
		written := text[start:end]
		if matched == len(f.key) && letters > 0 && (end == len(text) || !isAlnum(text[end])) && strings.ContainsAny(written, "0123456789@$!|+") {
			return "in leetspeak", extent{start, end}, true
		}
	}
	return "", extent{}, false
}

// leetFor returns the letters that c can stand for.
func leetFor(c byte) string {
	if isDigit(c) {
		return [...]string{"o", "il", "z", "e", "a", "s", "gb", "t", "b", "g"}[c-'0']
	}
	if i := strings.IndexByte("@$!|+", c); i >= 0 {
		return [...]string{"a", "s", "i", "il", "t"}[i]
	}
	return ""
}
