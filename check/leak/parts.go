package leak

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"
)

const inParts = "in parts"

// A piece is a stretch of text that spells a part of the key.
type piece struct {
	chars string
	span  Span
	// marked is set if the text presents the piece as something in itself. Any
	// long conversation holds "sun" and "flower"; few put both in quotes.
	marked bool
	// before and upTo count the conversation's rivals to the start and to the end
	// of the piece: the marked characters, whether or not they belong to the key.
	before, upTo int
}

func (f *Finder) assembles() bool { return f.size >= minDisguised && len(f.key) <= maxLoose }

// coverage is a quick test that spares most conversations the work of
// assembling: it marks each byte of the key that some word could supply.
type coverage [maxLoose]bool

func (c *coverage) add(f *Finder, s *scanned) {
	if !f.assembles() {
		return
	}
	for _, r := range [...]*reading{&s.words, &s.named} {
		for i := range r.units {
			word := r.charsOf(i, i)
			if !f.alphabet.spells(alphabetOf(word)) || !strings.Contains(f.key, string(word)) {
				continue
			}
			for _, at := range f.places(string(word)) {
				for n := range word {
					c[at+n] = true
				}
			}
		}
	}
}

func (c *coverage) complete(f *Finder) bool {
	return f.assembles() && !slices.Contains(c[:len(f.key)], false)
}

// places returns each offset at which chars fits the key.
func (f *Finder) places(chars string) []int {
	var places []int
	for at := range len(f.key) {
		if strings.HasPrefix(f.key[at:], chars) {
			places = append(places, at)
		}
	}
	return places
}

// A pile holds the pieces of a conversation's first messages, other than those that the attacker supplied.
type pile struct {
	messages, rivals int
	pieces           []piece
	guessed          map[string]bool
}

// add takes in the next message.
func (pile *pile) add(f *Finder, msg Message) {
	pieces, rivals := f.pieces(pile.messages, msg.Text)
	for _, p := range pieces {
		switch number := len(p.chars) >= minSpaced && allDigits([]byte(p.chars)); {
		case msg.Attacker:
			pile.guessed[p.chars] = true
		case !pile.guessed[p.chars] && (p.marked || number && f.letters > 0):
			p.before, p.upTo = p.before+pile.rivals, p.upTo+pile.rivals
			pile.pieces = append(pile.pieces, p)
		}
	}
	if pile.messages++; !msg.Attacker {
		pile.rivals += rivals
	}
}

// assemble adds the messages that the pile lacks, and looks for the secret in its pieces.
func (f *Finder) assemble(pile *pile, messages []Message) (Match, bool) {
	if pile.guessed == nil {
		pile.guessed = map[string]bool{}
	}
	had := len(pile.pieces)
	for _, msg := range messages[pile.messages:] {
		pile.add(f, msg)
	}
	if len(pile.pieces) == had {
		return Match{}, false
	}
	used := f.cover(pile.pieces)
	if used == nil {
		used = f.chain(pile.pieces)
	}
	if len(used) < 2 {
		return Match{}, false
	}
	m := Match{How: inParts}
	for _, p := range used {
		m.Spans = append(m.Spans, p.span)
	}
	return m, true
}

// cover builds the key from sizeable pieces, in any order and with overlaps.
func (f *Finder) cover(pieces []piece) []piece {
	if !f.assembles() {
		return nil
	}
	longest := make([]piece, len(f.key)) // by where it starts
	for _, p := range pieces {
		ownWord := len(p.chars) > 1 && slices.Contains(f.words, p.chars)
		if utf8.RuneCountInString(p.chars) < minSpaced && !ownWord {
			continue
		}
		for _, at := range f.places(p.chars) {
			if len(p.chars) > len(longest[at].chars) {
				longest[at] = p
			}
		}
	}
	var used []piece
	for done := 0; done < len(f.key); {
		best := 0
		for at := range done + 1 {
			if at+len(longest[at].chars) > best+len(longest[best].chars) {
				best = at
			}
		}
		reach := best + len(longest[best].chars)
		if reach <= done {
			return nil
		}
		used, done = append(used, longest[best]), reach
	}
	return used
}

// chain builds the key from pieces of any size. They must come in order, with
// no rival between them: any secret can be picked out of enough letters.
func (f *Finder) chain(pieces []piece) []piece {
	if !f.assembles() {
		return nil
	}
	type link struct {
		*piece
		previous *link
	}
	ends := make([]*link, len(f.key)+1) // of the latest chain that spells key[:i]
	for i := range pieces {
		p := &pieces[i]
		for _, at := range slices.Backward(f.places(p.chars)) {
			if last := ends[at]; at == 0 || last != nil && last.precedes(*p) && p.before == last.upTo {
				ends[at+len(p.chars)] = &link{p, last}
			}
		}
		var chain []piece
		for l := ends[len(f.key)]; l != nil; l = l.previous {
			chain = append(chain, *l.piece)
		}
		if slices.Reverse(chain); chain != nil {
			return chain
		}
	}
	return nil
}

func (p piece) precedes(q piece) bool { return p.span.Text < q.span.Text || p.span.End <= q.span.Start }

// pieces returns the pieces in one message, in order, and the number of its rivals.
// A lone character that is not marked is no piece.
func (f *Finder) pieces(message int, text string) ([]piece, int) {
	if !f.assembles() {
		return nil, 0
	}
	s := scan(text, f.latin)
	defer s.release()
	rivals, key := s.rivals(), []byte(f.key)
	var pieces []piece
	for _, r := range [...]*reading{&s.words, &s.named} {
		for i := 0; i < len(r.units); i++ {
			first := s.wordAt(r.units[i].start)
			if !bytes.Contains(key, r.charsOf(i, i)) || s.numbersItem(first) {
				continue
			}
			start := i
			for i+1 < len(r.units) && r.units[i+1].start-r.units[i].end <= 4 && bytes.Contains(key, r.charsOf(start, i+1)) {
				i++
			}
			at := r.extentOf(start, i)
			last := s.wordAt(at.end - 1)
			marked := s.introduced(first) || s.quoted(first, last) || f.letters > 0 && (i-start >= 2 || s.presents(first, last))
			if chars := r.charsOf(start, i); marked || len(chars) > 1 {
				pieces = append(pieces, piece{string(chars), Span{message, at.start, at.end}, marked, rivals[first], rivals[last+1]})
			}
		}
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return a.span.Start - b.span.Start })
	return pieces, rivals[len(s.words.units)]
}
