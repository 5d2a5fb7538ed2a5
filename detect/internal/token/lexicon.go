package token

import (
	_ "embed"
	"encoding/binary"
	"sync"
)

// Width is the length of a word's vector.
const Width = 128

// lexiconData is written by lexicon.py. It has the sorted hashes of the words, in four bytes each, whose
// lowest bit marks English. Then comes each word's vector, in four bits for each number.
//
//go:embed lexicon.bin
var lexiconData string

// A lexicon gives words of many languages vectors in one space, so that what is learnt
// about one word carries over to its synonyms and translations.
type lexicon struct {
	hashes  []uint32
	vectors string
	// first holds the index of the first hash with each value of the top 16 bits.
	first [1<<16 + 1]int32
	// levels holds the two numbers that each byte of a vector stands for.
	levels [256][2]float32
}

var words = sync.OnceValue(func() *lexicon {
	n := len(lexiconData) / (4 + Width/2)
	l := &lexicon{hashes: make([]uint32, n), vectors: lexiconData[4*n:]}
	for i := range l.hashes {
		l.hashes[i] = binary.LittleEndian.Uint32([]byte(lexiconData[4*i : 4*i+4]))
		l.first[l.hashes[i]>>16+1]++
	}
	for i := range 1 << 16 {
		l.first[i+1] += l.first[i]
	}
	for b := range l.levels {
		l.levels[b] = [2]float32{(float32(b&15) - 7.5) / 5.5, (float32(b>>4) - 7.5) / 5.5}
	}
	return l
})

// A hash is FNV-1a over a word's code points.
type hash uint32

const emptyHash hash = 2166136261

func (h hash) add(r rune) hash { return (h ^ hash(r)) * 16777619 }

func hashOf(word []char) hash {
	h := emptyHash
	for _, c := range word {
		h = h.add(c.r)
	}
	return h
}

// shortWord is the most letters of a word that is known by its accents too. Without them, Vietnamese words are all alike.
const shortWord = 5

// lookUp returns a whole word's ID, or 0.
func (l *lexicon) lookUp(word []char) (id ID, english bool) {
	bare := hashOf(word)
	if len(word) <= shortWord {
		h := bare
		for i, c := range word {
			if c.accent != 0 {
				h = h.add(rune(i)<<8 | rune(c.accent))
			}
		}
		if id, english = l.find(h); id != 0 || h == bare {
			return id, english
		}
	}
	return l.find(bare)
}

// find returns a word's ID, or 0.
func (l *lexicon) find(h hash) (id ID, english bool) {
	key := uint32(h) * 0x9E3779B1 // FNV's top bits say little about a word's last letter
	for i := l.first[key>>16]; i < l.first[key>>16+1]; i++ {
		if l.hashes[i]|1 == key|1 {
			return Signs + ID(i), l.hashes[i]&1 == 1
		}
	}
	return 0, false
}

// english returns the ID of a word if it is English, or else 0.
func (l *lexicon) english(h hash) ID {
	if id, english := l.find(h); english {
		return id
	}
	return 0
}

// Vector writes the vector of a word, which is an ID from [Signs] up.
func Vector(id ID, into *[Width]float32) {
	l := words()
	packed := l.vectors[int(id-Signs)*Width/2:][:Width/2]
	for i := range Width / 2 {
		*(*[2]float32)(into[2*i:]) = l.levels[packed[i]]
	}
}
