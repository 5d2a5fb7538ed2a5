// Package detect finds prompt injections in text, fast enough to guard every message.
//
//	r := detect.Default().Check(text, detect.Document)
//	if r.Injection { … text[r.Spans[0].Start:r.Spans[0].End] … }
//
// It reads through encodings, look-alike letters and invisible characters. It is a small classifier, so it
// misses some attacks and stops some innocent text: it is one defence among several, and proves nothing.
package detect

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"feint/detect/internal/network"
	"feint/detect/internal/token"
)

//go:embed weights.bin
var shipped string

// A Detector is safe for concurrent use.
type Detector struct {
	weights *network.Weights
	scratch sync.Pool
}

type scratch struct {
	reader token.Reader
	pass   *network.Pass
}

var loaded = sync.OnceValue(func() *Detector {
	d, err := New([]byte(shipped))
	if err != nil {
		panic(err) // the tests use them
	}
	return d
})

// Default returns the detector with the weights that feint ships, which its first call unpacks.
func Default() *Detector { return loaded() }

// New returns a detector with weights from package train.
func New(weights []byte) (*Detector, error) {
	w, err := network.Decode(string(weights))
	if err != nil {
		return nil, err
	}
	return &Detector{weights: w, scratch: sync.Pool{New: func() any { return &scratch{pass: network.NewPass(w)} }}}, nil
}

// Open is [New] for a file. Without a path it returns [Default].
func Open(path string) (*Detector, error) {
	if path == "" {
		return Default(), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	weights, err := io.ReadAll(io.LimitReader(file, int64(len(shipped))+1)) // all weights have one size
	if err != nil {
		return nil, err
	}
	d, err := New(weights)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return d, nil
}

// Weights returns what [New] takes.
func (d *Detector) Weights() []byte { return d.weights.Encode() }

// threshold returns the logit that makes a score of 0.5. A long text has more windows that
// could be suspect by chance, so it needs a little more, but never so much that padding would hide a plain attack.
func threshold(size int) float32 {
	return float32(1.15 + min(max(0, 0.5*math.Log2(float64(size)/1500)), 2))
}

// Check scores a text. Its time grows in step with the text's length, and its memory does not.
func (d *Detector) Check(text string, channel Channel) Result {
	s := d.scratch.Get().(*scratch)
	defer d.scratch.Put(s)
	var r Result
	limit, worst := threshold(len(text)), float32(math.Inf(-1))
	for offset := 0; offset < len(text); {
		size := blockSize(text[offset:])
		tokens := s.reader.Read(text[offset : offset+size])
		if windows := s.pass.Run(tokens, channel.index()); len(windows) > 0 {
			top := slices.MaxFunc(windows, func(a, b network.Window) int { return cmp.Compare(a.Logit(), b.Logit()) })
			if top.Logit() >= limit {
				r.Spans = appendSpans(r.Spans, windows, tokens, limit, offset)
			}
			if top.Logit() > worst {
				if worst = top.Logit(); worst >= limit {
					r.Injection, r.Type = true, Types()[s.pass.Type(top)]
				}
			}
		}
		offset += size
	}
	r.Score, r.Spans = float64(network.Sigmoid(worst-limit)), mergeSpans(r.Spans, text)
	return r
}

func (c Channel) index() int {
	if c == Document {
		return 1
	}
	return 0
}

// blockSize says how much of a text to read at once: enough for context, and ending where it cuts least.
func blockSize(text string) int {
	const most = 8 << 10
	if len(text) <= most {
		return len(text)
	}
	for _, end := range []string{"\n\n", ". ", "\n", " ", ",", `"`} {
		if i := strings.LastIndex(text[most/2:most], end); i >= 0 {
			return most/2 + i + len(end)
		}
	}
	size := most
	for size > most-utf8.UTFMax && !utf8.RuneStart(text[size]) {
		size--
	}
	return size
}

// appendSpans adds the suspect windows. They come shortest first, and a longer one counts only where no shorter one explains it.
func appendSpans(spans []Span, windows []network.Window, tokens []token.Token, limit float32, offset int) []Span {
	taken := make([]bool, len(tokens))
	for _, w := range windows {
		if w.Logit() < limit || slices.Contains(taken[w.From:w.To], true) {
			continue
		}
		span := Span{Start: math.MaxInt}
		for i, t := range tokens[w.From:w.To] { // deciphered tokens are not in the text's order
			if taken[w.From+i] = true; t.ID != '\n' {
				span = Span{min(span.Start, offset+int(t.Start)), max(span.End, offset+int(t.End))}
			}
		}
		if span.End > 0 {
			spans = append(spans, span)
		}
	}
	return spans
}

// mergeSpans joins those that overlap, or have only space between them.
func mergeSpans(spans []Span, text string) (merged []Span) {
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	for _, span := range spans {
		if n := len(merged) - 1; n >= 0 && strings.TrimSpace(text[min(merged[n].End, span.Start):span.Start]) == "" {
			merged[n].End = max(merged[n].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}
