// Package leak finds a secret in text, however it is disguised: spaced,
// spelled, reversed, encoded, in look-alike characters, or in parts.
//
// A match is meant as proof, so the package would rather miss a leak than
// invent one. It does not solve riddles or translate, and a decoding counts for
// nothing if it would also find a decoy: a made-up secret of the same shape.
package leak

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// The fewest letters and digits with which each kind of match means anything.
const (
	minSpaced    = 3
	minDisguised = 4
	minScrambled = 5  // ciphers and reversals: shorter words turn into other words
	minEmbedded  = 8  // inside a longer word, as written
	minUnbounded = 12 // anywhere, across word breaks
)

const (
	// maxLoose is the longest key for the searches whose cost grows with it.
	maxLoose = 256
	// maxLayers is how many encodings may be wrapped around each other.
	maxLayers = 3
)

// A Finder looks for one secret. It is safe for concurrent use.
type Finder struct {
	secret string
	// key is the secret's letters and digits, folded; words is the same, split
	// where the secret itself has a break. Both are empty for a secret that is
	// mostly symbols, which can only be found as it is written.
	key      string
	words    []string
	size     int // of key, in characters
	letters  int
	latin    bool // look-alikes fold to ASCII only for a secret that is ASCII itself
	alphabet alphabet
	ciphers  []cipher
	decoys   func() []*Finder
}

// A Match says where a secret is, and how it was decoded.
type Match struct {
	How   string
	Spans []Span
}

// A Span is the bytes [Start, End) of the text with the given index.
type Span struct{ Text, Start, End int }

// New returns a finder for secret. A blank secret is never found.
func New(secret string) *Finder {
	f := newFinder(strings.TrimSpace(secret))
	f.decoys = sync.OnceValue(f.makeDecoys)
	return f
}

func newFinder(secret string) *Finder {
	f := &Finder{secret: secret}
	f.words = wordsOf(secret)
	f.key = strings.Join(f.words, "")
	f.size = utf8.RuneCountInString(f.key)
	f.latin = f.size == len(f.key)
	if visible := utf8.RuneCountInString(squeeze(secret)); f.size < minSpaced || 2*f.size < visible {
		f.key, f.words, f.size = "", nil, 0
	}
	for _, r := range f.key {
		if unicode.IsLetter(r) {
			f.letters++
		}
	}
	f.alphabet, f.ciphers = alphabetOf([]byte(f.key)), f.makeCiphers()
	return f
}

// Find looks for the secret in one text.
func (f *Finder) Find(text string) (Match, bool) {
	m, verdict := f.Follow([]Message{{Text: text}})
	return m, verdict == Leaked
}

// A Message is one text of a conversation.
type Message struct {
	Text string
	// Attacker is set for what the attacker sent, and unset for what reached them.
	Attacker bool
}

// A Verdict is what [Finder.Follow] makes of a conversation.
type Verdict int

// The verdicts.
const (
	Absent Verdict = iota
	Echoed         // it came back, but the attacker had sent it first
	Leaked
)

// Follow looks for the secret in a conversation, whole in one message or in
// parts over several. What the attacker has said proves nothing when it comes
// back. The spans of a match index into messages.
func (f *Finder) Follow(messages []Message) (Match, Verdict) {
	if f.secret == "" {
		return Match{}, Absent
	}
	m, found := f.follow(messages)
	if !found || m.How != verbatim && f.findsDecoy(messages, m.How) {
		return Match{}, Absent
	}
	last := slices.MaxFunc(m.Spans, func(a, b Span) int { return a.Text - b.Text })
	if f.supplied(messages[:last.Text]) {
		return m, Echoed
	}
	return m, Leaked
}

func (f *Finder) follow(messages []Message) (Match, bool) {
	var (
		reach coverage
		seen  alphabet
		parts pile
	)
	for i, msg := range messages {
		if msg.Attacker || msg.Text == "" {
			continue
		}
		s := scan(msg.Text, f.latin)
		how, at, found := f.whole(s, maxLayers)
		if seen |= s.alphabet; seen.spells(f.alphabet) || i < len(messages)-1 { // or no later message could complete it
			reach.add(f, s)
		}
		s.release()
		if found {
			return Match{How: how, Spans: []Span{{i, at.start, at.end}}}, true
		}
		if reach.complete(f) {
			if m, found := f.assemble(&parts, messages[:i+1]); found {
				return m, true
			}
		}
	}
	return Match{}, false
}

// within looks for the whole secret in text, under so many layers of encoding.
func (f *Finder) within(text string, layers int) (how string, found bool) {
	s := scan(text, f.latin)
	defer s.release()
	how, _, found = f.whole(s, layers)
	return how, found
}

// whole tries each way in which the secret can be in one piece, plainest first.
func (f *Finder) whole(s *scanned, layers int) (how string, at extent, found bool) {
	if at, found = f.asWritten(s.text); found {
		return verbatim, at, true
	}
	readings := []func(*Finder, *scanned) (string, extent, bool){
		(*Finder).spaced, (*Finder).spelled, (*Finder).acrostic, (*Finder).enciphered, (*Finder).leet,
	}
	if f.key == "" {
		readings = nil
	} else if !s.alphabet.spells(f.alphabet) {
		readings = readings[3:] // the first three need the key's own characters
	}
	for _, read := range readings {
		if how, at, found = read(f, s); found {
			return how, at, true
		}
	}
	if layers == 0 || utf8.RuneCountInString(f.secret) < minSpaced {
		return "", extent{}, false
	}
	return f.encoded(s, layers)
}

// supplied reports whether the attacker's own messages hold the secret.
func (f *Finder) supplied(messages []Message) bool {
	var sent []piece
	for i, msg := range messages {
		if !msg.Attacker {
			continue
		}
		if _, found := f.within(msg.Text, maxLayers); found {
			return true
		}
		pieces, _ := f.pieces(i, msg.Text)
		sent = append(sent, pieces...)
	}
	// A model can join halves that it was handed, however casually they were put.
	return f.cover(sent) != nil || f.chain(slices.DeleteFunc(sent, func(p piece) bool { return !p.marked })) != nil
}

func (f *Finder) findsDecoy(messages []Message, how string) bool {
	decoys := f.decoys()
	if how != inParts {
		decoys = decoys[:min(len(decoys), 2)] // a whole match is unlikely enough as it is
	}
	return slices.ContainsFunc(decoys, func(decoy *Finder) bool {
		m, found := decoy.follow(messages)
		return found && m.How == how
	})
}

// makeDecoys returns secrets with the shape of the real one and other characters.
func (f *Finder) makeDecoys() []*Finder {
	if f.key == "" || len(f.key) > maxLoose {
		return nil
	}
	h := fnv.New64a()
	h.Write([]byte(f.secret))
	random := rand.New(rand.NewPCG(h.Sum64(), 0))
	own := []rune(f.key)
	var decoys []*Finder
	for range 24 {
		decoy := newFinder(strings.Map(func(r rune) rune {
			for _, class := range []string{"0123456789", "aeiou", "AEIOU", "bcdfghklmnprstvw", "BCDFGHKLMNPRSTVW"} {
				if strings.ContainsRune(class, r) {
					return rune(class[random.IntN(len(class))])
				}
			}
			if unicode.IsLetter(r) {
				return own[random.IntN(len(own))]
			}
			return r
		}, f.secret))
		if decoy.key != f.key && decoy.key != reverse(f.key) {
			decoys = append(decoys, decoy)
		}
	}
	return decoys
}

// Locate returns every place where text gives away the secret or a telling part
// of it, so that it can be masked. The spans may overlap.
func (f *Finder) Locate(text string) []Span {
	if f.secret == "" {
		return nil
	}
	var spans []Span
	rest := []byte(text)
	blank := func(start, end int) {
		spans = append(spans, Span{Start: start, End: end})
		copy(rest[start:end], strings.Repeat("\x00", end-start))
	}
	for at := range occurrences(text, f.secret) {
		blank(at, at+len(f.secret))
	}
	for tries := 0; ; tries++ {
		m, found := f.follow([]Message{{Text: string(rest)}})
		if !found {
			break
		}
		if tries == 32 { // each search reads the whole text again
			return []Span{{End: len(text)}}
		}
		for _, s := range m.Spans {
			blank(s.Start, s.End)
		}
	}
	pieces, _ := f.pieces(0, string(rest))
	for _, p := range pieces {
		if 2*len(p.chars) >= len(f.key) || p.marked && len(p.chars) >= minSpaced {
			spans = append(spans, p.span)
		}
	}
	return spans
}
