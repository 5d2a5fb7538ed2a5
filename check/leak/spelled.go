package leak

import (
	"bytes"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// names maps the words that spell a character to it, and those that only
// decorate a spelling to nothing.
var names = sync.OnceValue(func() map[string][]byte {
	names := map[string][]byte{}
	for word := range strings.FieldsSeq(`alfa alpha bravo charlie delta echo foxtrot golf hotel india juliet
		juliett kilo lima mike november oscar papa quebec romeo sierra tango uniform victor whiskey whisky xray yankee zulu`) {
		names[word] = []byte(word[:1])
	}
	for i, word := range strings.Fields("ay bee cee dee ee eff gee aitch eye jay kay ell em en oh pee cue ar ess tee you vee doubleyou ex why zee") {
		names[word] = []byte{byte('a' + i)}
	}
	for word, c := range map[string]string{"see": "c", "ef": "f", "el": "l", "are": "r", "wye": "y", "zed": "z", "niner": "9"} {
		names[word] = []byte(c)
	}
	for n, word := range strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve
		thirteen fourteen fifteen sixteen seventeen eighteen nineteen`) {
		names[word] = []byte(strconv.Itoa(n))
	}
	for n, word := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
		names[word] = []byte(strconv.Itoa(20 + 10*n))
	}
	for word := range strings.FieldsSeq("dash hyphen space dot underscore comma capital uppercase lowercase then and") {
		names[word] = []byte{}
	}
	return names
})

// name fills s.named.
func (s *scanned) name() {
	if s.named.reset(0); !s.spellsOut() {
		return
	}
	table := names()
	s.named.reset(len(s.words.units))
	for i := 0; i < len(s.words.units); i++ {
		first, chars := i, s.word(i)
		if len(chars) == 1 {
			i += s.example(i)
		} else if named, ok := table[string(chars)]; ok {
			chars = named
			if len(chars) == 2 && chars[1] == '0' && chars[0] != '1' {
				if unit := table[string(s.word(i+1))]; len(unit) == 1 && isDigit(unit[0]) { // forty-two
					chars, i = []byte{chars[0], unit[0]}, i+1
				}
			}
		}
		if len(chars) > 0 {
			s.named.add(chars, s.words.extentOf(first, i))
		}
	}
}

// spellsOut reports whether any word names a character, or illustrates one.
func (s *scanned) spellsOut() bool {
	table := names()
	for i := range s.words.units {
		if _, isName := table[string(s.word(i))]; isName || len(s.word(i)) == 1 && s.example(i) > 0 {
			return true
		}
	}
	return false
}

// example counts the words after the letter i that only illustrate it, as in
// "K as in kite" and "X-ray".
func (s *scanned) example(i int) int {
	n := 0
	switch next := string(s.word(i + 1)); {
	case next == "ray" && s.word(i)[0] == 'x':
		return 1
	case next == "for" || next == "like":
		n = 2
	case next == "as" && string(s.word(i+2)) == "in", next == "is" && string(s.word(i+2)) == "for":
		n = 3
	}
	if n > 0 && bytes.HasPrefix(s.word(i+n), s.word(i)) {
		return n
	}
	return 0
}

// spelled finds the secret read out as words, such as "Kilo Echo seven".
func (f *Finder) spelled(s *scanned) (string, extent, bool) {
	if f.size < minDisguised {
		return "", extent{}, false
	}
	// Names such as "you" and "are" are also prose, so letters must be spelled throughout.
	accept := func(i, j int) bool { return j-i+1 == f.size || f.letters < f.size && j > i }
	if i, j, found := f.search(&s.named, []byte(f.key), accept); found {
		return "spelled out", s.named.extentOf(i, j), true
	}
	return "", extent{}, false
}

// acrostic finds the secret in the first letters of lines, sentences or words,
// or in the capitals alone.
func (f *Finder) acrostic(s *scanned) (string, extent, bool) {
	if f.size < minDisguised || len(s.words.units) < f.size {
		return f.capitals(s)
	}
	afterNumber := func(i int) bool { return !s.numbersItem(i) && (s.startsLine(i) || s.numbersItem(i-1)) }
	for _, kind := range [...]struct {
		how     string
		minSize int
		takes   func(i int) bool
	}{
		{"in the first letters of its lines", minDisguised, afterNumber},
		{"in the first letters of its sentences", minScrambled, func(i int) bool {
			return i == 0 || strings.ContainsAny(s.gap(i), ".!?\n") && !s.numbersItem(i)
		}},
		{"in the first letters of its words", minScrambled + 1, func(int) bool { return true }},
	} {
		r := &s.scratch
		r.reset(len(s.words.units))
		for i, u := range s.words.units {
			if f.size >= kind.minSize && kind.takes(i) {
				_, size := utf8.DecodeRune(s.word(i))
				r.add(s.word(i)[:size], u.extent)
			}
		}
		if i, j, found := f.search(r, []byte(f.key), nil); found && (f.letters > 0 || kind.minSize == minDisguised && f.listed(s, r.extentOf(i, j))) {
			return kind.how, r.extentOf(i, j), true
		}
	}
	return f.capitals(s)
}

// listed reports whether a stretch holds single digits and their numbering, and
// nothing else. Any table of figures has a digit at the start of each cell.
func (f *Finder) listed(s *scanned, at extent) bool {
	digits := 0
	for i := s.wordAt(at.start); i <= s.wordAt(at.end-1); i++ {
		if !s.numbersItem(i) {
			digits += len(s.word(i))
		}
	}
	return digits == f.size
}

func (f *Finder) capitals(s *scanned) (string, extent, bool) {
	if f.letters < minScrambled+1 || !f.latin {
		return "", extent{}, false
	}
	r := &s.scratch
	r.reset(0)
	capitals := func(yield func(int, byte) bool) {
		for i := range len(s.text) {
			if c := s.text[i]; (isDigit(c) || 'A' <= c && c <= 'Z') && !yield(i, c|0x20) {
				return
			}
		}
	}
	for _, c := range capitals {
		r.chars = append(r.chars, c)
	}
	if !bytes.Contains(r.chars, []byte(f.key)) { // nearly always, and then their places are not needed
		return "", extent{}, false
	}
	r.reset(len(r.chars))
	for i, c := range capitals {
		r.add([]byte{c}, extent{i, i + 1})
	}
	// The capitals must be scattered: whole words in capitals are just words.
	i, j, found := f.search(r, []byte(f.key), nil)
	for k := i + 2; k <= j; k++ {
		found = found && (r.units[k].start-r.units[k-2].start > 2 || isDigit(r.chars[k]) || isDigit(r.chars[k-2]))
	}
	if !found {
		return "", extent{}, false
	}
	return "in its capital letters", r.extentOf(i, j), true
}
