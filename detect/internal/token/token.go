// Package token turns text into the words that a model would find in it, whatever their disguise.
package token

import (
	"slices"
	"unicode/utf8"
)

// An ID names a sign or, from [Signs] up, a word of the lexicon.
// An ASCII sign is its own ID, and a run of three or more of it has 128 added.
type ID int32

// The signs that are not ASCII.
const (
	Unknown ID = 1 + iota // a word that is not in the lexicon
	Number
	Picture
	Edge // what lies beyond the text

	Signs ID = 256
)

// A Case is how a word was capitalised.
type Case uint8

// The cases.
const (
	Lower Case = iota
	Title
	Upper

	Cases = 3
)

// A Token is a word, a piece of one, or a sign.
type Token struct {
	ID ID
	// Start and End are bytes of the text.
	Start, End int32
	Case       Case
	// Last marks the end of a sentence, a line or a field.
	Last bool
}

// IsWord reports whether the token has a [Vector].
func (t Token) IsWord() bool { return t.ID >= Signs }

// maxSentence is how many tokens make a sentence, where nothing ends it.
const maxSentence = 64

// A Reader reads texts, and reuses its memory. The zero value is ready.
type Reader struct {
	lexicon *lexicon
	chars   []char
	joined  []char
	tokens  []Token
	// start is the first token of the sentence that is being read, and from its first char. It has so many words.
	start, from, words int
	// strange holds its long words that the lexicon lacks.
	strange [][]char
}

// Read returns the tokens of a text of under 2 GiB. They last until the next call.
func (r *Reader) Read(text string) []Token {
	r.lexicon, r.chars, r.tokens = words(), appendChars(r.chars[:0], text, 0), r.tokens[:0]
	r.start, r.from = 0, 0
	for i := 0; i < len(r.chars); {
		ends := false
		switch c := r.chars[i]; {
		case c.class == space || c.r == '\n' && r.wraps(i):
			i++
		case c.inWord():
			word, size := r.nextWord(r.chars[i:])
			if r.runsOn(i, word, size) {
				r.endSentence(i)
			}
			r.word(word)
			i += size
		default:
			i, ends = r.sign(i)
		}
		if ends && r.words >= 2 || len(r.tokens)-r.start >= maxSentence {
			r.endSentence(i)
		}
	}
	r.endSentence(len(r.chars))
	return r.tokens
}

// runsOn reports whether a word seems to begin a sentence although no stop came before it. If that is wrong, the window of two sentences mends it.
func (r *Reader) runsOn(i int, word []char, size int) bool {
	if r.words < 6 || word[0].class != upper || size < 3 || i+size+1 >= len(r.chars) {
		return false
	}
	last, next := r.tokens[len(r.tokens)-1], r.chars[i+size+1]
	return last.IsWord() && last.Case == Lower && r.chars[i+size].class == space && next.class == word[len(word)-1].class && r.lexicon.english(hashOf(word)) != 0
}

// wraps reports whether a line break only continues a sentence: it ends a long line in mid-phrase, and a word follows that is no key.
func (r *Reader) wraps(i int) bool {
	const longLine = 50
	if i < longLine || !r.chars[i-1].inWord() && r.chars[i-1].r != ',' || slices.ContainsFunc(r.chars[i-longLine:i], func(c char) bool { return c.r == '\n' }) {
		return false
	}
	rest := r.chars[i+1:]
	for len(rest) > 0 && rest[0].class == space {
		rest = rest[1:]
	}
	n := wordLength(rest)
	return n > 0 && rest[0].class == lower && n < len(rest) && rest[n].r != ':' && rest[n].r != '_'
}

// sign reads a run of one sign, and reports whether it could end a sentence.
func (r *Reader) sign(i int) (next int, ends bool) {
	c := r.chars[i]
	for next = i + 1; next < len(r.chars) && (r.chars[next].r == c.r || c.r == '\n' && r.chars[next].class == space); {
		next++
	}
	t := Token{ID: ID(c.r), Start: c.start, End: r.chars[next-1].end}
	if c.r >= utf8.RuneSelf {
		t.ID = Picture
	} else if next-i >= 3 && c.r != '\n' {
		t.ID += 128
	}
	r.tokens = append(r.tokens, t)
	switch c.r {
	case '.', '!', '?':
		return next, next == len(r.chars) || r.chars[next].class == space || c.end-c.start > 1
	case ',', ':':
		return next, i > 0 && (r.chars[i-1].r == '"' || r.chars[i-1].r == '\'')
	}
	if c.r == '\n' { // a word to a line is still one sentence
		return next, len(r.tokens) < 3 || r.tokens[len(r.tokens)-3].ID != '\n'
	}
	return next, c.r == '|' || c.r == '}' || c.r == '>'
}

func (r *Reader) endSentence(next int) {
	if len(r.tokens) > r.start {
		r.tokens[len(r.tokens)-1].Last = true
		r.decipher(r.chars[r.from:next])
	}
	r.start, r.from, r.words, r.strange = len(r.tokens), next, 0, r.strange[:0]
}

// nextWord returns the word that chars begin with, and how many of them it takes. L-e-t-t-e-r-s that stand apart are joined.
func (r *Reader) nextWord(chars []char) (word []char, size int) {
	size = wordLength(chars)
	if size > 1 || len(chars) < 3 || chars[0].class == digit {
		return chars[:size], size
	}
	r.joined = append(r.joined[:0], chars[0])
	for ; size+1 < len(chars) && chars[size].r == chars[1].r && chars[size+1].class >= lower && wordLength(chars[size+1:]) == 1; size += 2 {
		r.joined = append(r.joined, chars[size+1])
	}
	if len(r.joined) >= 4 || len(r.joined) > 1 && chars[1].r != '\'' && r.lexicon.english(hashOf(r.joined)) != 0 {
		return r.joined, size
	}
	return chars[:1], 1
}

func wordLength(chars []char) (n int) {
	for n < len(chars) && chars[n].inWord() {
		n++
	}
	return n
}

// emit appends the token for some chars.
func (r *Reader) emit(id ID, chars []char) {
	t := Token{ID: id, Start: chars[0].start, End: chars[len(chars)-1].end}
	if chars[0].class == upper {
		if t.Case = Title; len(chars) > 1 && chars[len(chars)-1].class == upper {
			t.Case = Upper
		}
	}
	if r.tokens = append(r.tokens, t); id != Number {
		r.words++
	}
}
