package token

import (
	"slices"
	"unicode/utf8"

	"feint/internal/kit/glyph"
)

// longestWord is the length of the longest word that is looked up.
const longestWord = 20

// word appends a word as the lexicon has it, or as the English that it disguises, or else in pieces.
func (r *Reader) word(word []char) {
	id, english := r.lexicon.lookUp(word)
	if id == 0 && len(word) <= longestWord {
		id = r.unmask(word)
	}
	if !english && len(word) >= 4 && !slices.ContainsFunc(word, func(c char) bool { return c.r < 'a' || c.r > 'z' }) && &word[0] != first(r.joined) {
		r.strange = append(r.strange, word)
	}
	if id != 0 {
		r.emit(id, word)
		return
	}
	for len(word) > 0 {
		n := partLength(word)
		if word[0].class == digit {
			r.emit(Number, word[:n])
		} else {
			r.pieces(word[:n])
		}
		word = word[n:]
	}
}

func first(chars []char) *char {
	if len(chars) == 0 {
		return nil
	}
	return &chars[0]
}

// partLength finds the end of a run of digits, of one script, or of a word in camelCase.
func partLength(word []char) int {
	for i := 1; i < len(word); i++ {
		a, b := word[i-1], word[i]
		if (a.class == digit) != (b.class == digit) || a.class == lower && b.class == upper || (a.r < 0x250) != (b.r < 0x250) {
			return i
		}
	}
	return len(word)
}

// pieces appends the longest known pieces of a word, from its left.
func (r *Reader) pieces(word []char) {
	shortest, unspaced := 3, glyph.Unspaced(word[0].r)
	if unspaced {
		shortest = 1
	}
	for whole := word; len(word) > 0; {
		var hashes [longestWord]hash
		n, h := min(len(word), longestWord), emptyHash
		if word[0].r >= 0x3000 {
			n = min(n, 8)
		}
		for i, c := range word[:n] {
			h = h.add(c.r)
			hashes[i] = h
		}
		var id ID
		for ; id == 0 && (n >= shortest || n == len(whole)); n-- {
			id, _ = r.lexicon.find(hashes[n-1])
		}
		switch {
		case id != 0:
			r.emit(id, word[:n+1])
			word = word[n+1:]
		case len(word) == len(whole) && !unspaced && len(word) <= longestWord:
			if last := len(r.tokens) - 1; last < r.start || r.tokens[last].ID != Unknown {
				r.emit(Unknown, word)
			}
			return
		default:
			word = word[1:]
		}
		if len(word) < 4 && !unspaced { // only an ending is left
			return
		}
	}
}

// unmask returns the English word that is meant by one with look-alike letters,
// digits for letters, or a slip of the finger. It returns 0 if there is none.
func (r *Reader) unmask(word []char) ID {
	var buffer [longestWord]rune
	letters, digits := buffer[:len(word)], 0
	for i, c := range word {
		if letters[i] = c.r; c.class == digit {
			letters[i] = rune("oizeasgtbg"[c.r-'0'])
			digits++
		} else if c.r >= utf8.RuneSelf {
			if c.r > 0x2000 && c.r != 'ꜰ' && c.r != 'ꜱ' {
				return 0
			}
			if letters[i] = glyph.LookAlike(c.r); letters[i] >= utf8.RuneSelf {
				return 0
			}
		}
	}
	if digits == len(word) || digits > 0 && len(word) < 3 {
		return 0
	}
	lookUp := func() ID {
		h := emptyHash
		for _, letter := range letters {
			h = h.add(letter)
		}
		return r.lexicon.english(h)
	}
	id := lookUp()
	if id == 0 && digits > 0 {
		for i, c := range word {
			if c.r == '1' {
				letters[i] = 'l'
			}
		}
		return lookUp()
	}
	for i := 1; id == 0 && len(word) >= 6 && i+1 < len(word); i++ {
		letters[i], letters[i+1] = letters[i+1], letters[i]
		id = lookUp()
		letters[i], letters[i+1] = letters[i+1], letters[i]
	}
	for i := 1; id == 0 && len(word) >= 8 && i+2 < len(word); i++ { // a letter too many, but not in an ending
		all := letters
		letters = append(append(make([]rune, 0, longestWord), all[:i]...), all[i+1:]...)
		id, letters = lookUp(), all
	}
	return id
}

// A cipher is a shift of the alphabet from 1 to 25, or one of these.
type cipher int

const (
	backwards cipher = 0
	mirrored  cipher = 26 // a for z
)

func (c cipher) undo(word []char) hash {
	h := emptyHash
	for i, letter := range word {
		switch n := letter.r - 'a'; c {
		case backwards:
			h = h.add(word[len(word)-1-i].r)
		case mirrored:
			h = h.add('z' - n)
		default:
			h = h.add('a' + (n+rune(c))%26)
		}
	}
	return h
}

// decipher appends a sentence again in plain English, if most of its strange words are in one cipher.
func (r *Reader) decipher(sentence []char) {
	if len(r.strange) < 2 {
		return
	}
	sample := r.strange[:min(len(r.strange), 6)]
	for c := backwards; c <= mirrored; c++ {
		letters, misses := 0, 0
		for _, word := range sample {
			if r.lexicon.english(c.undo(word)) != 0 {
				letters += len(word)
			} else if misses++; misses > len(sample)/3 {
				letters = 0
				break
			}
		}
		if letters >= 12 { // fewer could be chance
			r.appendPlain(sentence, c)
			return
		}
	}
}

func (r *Reader) appendPlain(sentence []char, c cipher) {
	start := len(r.tokens)
	for i := 0; i < len(sentence); {
		n := wordLength(sentence[i:])
		if id := r.lexicon.english(c.undo(sentence[i : i+n])); n > 0 && id != 0 {
			r.emit(id, sentence[i:i+n])
		}
		i += max(n, 1)
	}
	plain := r.tokens[start:]
	if c == backwards { // either each word was turned round, or the whole text was
		r.tokens = append(r.tokens, plain...)
		slices.Reverse(r.tokens[start+len(plain):])
	}
	r.tokens[start+len(plain)-1].Last, r.tokens[len(r.tokens)-1].Last = true, true
}
