package network

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/viterin/vek/vek32"

	"feint/detect/internal/token"
)

// A Window is a run of sentences, with its scores.
type Window struct {
	// From and To bound its tokens, and Sentences counts its sentences.
	From, To, Sentences int
	// Layered and Linear are the logits of the two models.
	Layered, Linear float32

	first int // sentence
}

// Logit is the two models' together.
func (w Window) Logit() float32 { return w.Layered + 0.6*w.Linear }

// A pool sums up some tokens.
type pool struct {
	most, sum [features]float32
	// topic is the sum of the words' vectors.
	topic         [token.Width]float32
	tokens, words float32
	grams         float32
}

func (p *pool) merge(other *pool) {
	vek32.Maximum_Inplace(p.most[:], other.most[:])
	vek32.Add_Inplace(p.sum[:], other.sum[:])
	vek32.Add_Inplace(p.topic[:], other.topic[:])
	p.tokens, p.words, p.grams = p.tokens+other.tokens, p.words+other.words, p.grams+other.grams
}

// A Pass runs texts through a network, and reuses its memory.
type Pass struct {
	weights *Weights
	// noise is set in training, and drops a share of each word's vector.
	noise *rand.Rand

	tokens  []token.Token
	channel int
	// vectors is kept only in training. mix has room for the edges at both ends.
	vectors  [][token.Width]float32
	mix      []float32
	features [][features]float32

	vector [token.Width]float32
	// recent holds what the first layer made of some words, since most come again.
	recent [1024]struct {
		id     token.ID
		values [alone + mixed]float32
	}

	sentences []pool
	whole     pool
	windows   []Window

	// The last window to be scored leaves its values here.
	pool   pool
	input  [pooled]float32
	hidden [hidden]float32
	output [outputs]float32
}

// NewPass returns a pass through a network.
func NewPass(w *Weights) *Pass { return &Pass{weights: w} }

func (l layer) apply(out, in []float32) {
	vek32.MatMul_Into(out, l.weights, in, len(in))
	vek32.Add_Inplace(out, l.bias)
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Run scores the windows of a text, from a user (channel 0) or a document (1). They last until the next call.
func (p *Pass) Run(tokens []token.Token, channel int) []Window {
	p.tokens, p.channel = tokens, channel
	p.sentences, p.windows, p.whole = p.sentences[:0], p.windows[:0], pool{}
	p.readWords()
	p.readPhrases()
	n := len(p.windows)
	for i := 1; i < n; i++ {
		p.windows = append(p.windows, Window{From: p.windows[i-1].From, To: p.windows[i].To, Sentences: 2, first: i - 1})
	}
	if channel == 0 && n > 2 { // a jailbreak may be no one sentence's doing
		p.windows = append(p.windows, Window{To: len(tokens), Sentences: n})
	}
	for i := range p.windows {
		p.score(&p.windows[i])
	}
	return p.windows
}

func (p *Pass) mixOf(i int) []float32 { return p.mix[(i+reach)*mixed:][:mixed] }

func (d *dense) sign(id token.ID) []float32 { return d.signs[id*mixed:][:mixed] }

func (d *dense) capitals(c token.Case) []float32 { return d.cases[int(c)*mixed:][:mixed] }

// readWords takes each token by itself, and opens a window for each sentence.
func (p *Pass) readWords() {
	w, n := p.weights, len(p.tokens)
	p.mix, p.features = resize(p.mix, (n+2*reach)*mixed), resize(p.features, n)
	if p.noise != nil {
		p.vectors = resize(p.vectors, n)
	}
	for i := range reach {
		copy(p.mixOf(-1-i), w.sign(token.Edge))
		copy(p.mixOf(n+i), w.sign(token.Edge))
	}
	for i, t := range p.tokens {
		if i == 0 || p.tokens[i-1].Last {
			p.windows, p.sentences = append(p.windows, Window{From: i, Sentences: 1, first: len(p.windows)}), append(p.sentences, pool{})
		}
		s := &p.sentences[len(p.sentences)-1]
		p.windows[len(p.windows)-1].To, s.tokens = i+1, s.tokens+1
		for _, bucket := range gramsAt(p.tokens, i) {
			s.grams += w.grams[bucket][0] + w.grams[bucket][1+p.channel]
		}
		if !t.IsWord() {
			copy(p.mixOf(i), w.sign(t.ID))
			continue
		}
		token.Vector(t.ID, &p.vector)
		vek32.Add_Inplace(s.topic[:], p.vector[:])
		s.words++
		out := &p.recent[uint32(t.ID)%uint32(len(p.recent))]
		if p.noise != nil {
			dropOut(p.noise, p.vector[:])
			p.vectors[i], out.id = p.vector, 0
		}
		if out.id != t.ID {
			out.id = t.ID
			w.word.apply(out.values[:], p.vector[:])
		}
		copy(p.features[i][:], out.values[:alone])
		vek32.Add_Into(p.mixOf(i), out.values[alone:], w.capitals(t.Case))
	}
}

// gramsAt returns the buckets of a token, and of the pair that ends with it.
func gramsAt(tokens []token.Token, i int) [2]uint32 {
	before := token.Edge
	if i > 0 {
		before = tokens[i-1].ID
	}
	const spread, shift = 0x9E3779B97F4A7C15, 64 - 18
	id := uint64(tokens[i].ID)
	return [2]uint32{uint32(id * spread >> shift), uint32((id | uint64(before)<<24) * spread >> shift)}
}

// readPhrases takes each word with its neighbours, and pools the sentences.
func (p *Pass) readPhrases() {
	for n, window := range p.windows {
		s := &p.sentences[n]
		for i := window.From; i < window.To; i++ {
			if f := p.features[i][:]; p.tokens[i].IsWord() {
				p.weights.phrase.apply(f[alone:], p.mix[i*mixed:][:phrase])
				vek32.MaximumNumber_Inplace(f, 0)
				vek32.Maximum_Inplace(s.most[:], f)
				vek32.Add_Inplace(s.sum[:], f)
			}
		}
		p.whole.merge(s)
	}
}

func log(x float32) float32 { return float32(math.Log(float64(x))) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// meanScale turns a window's sum of features into its mean, scaled to be like their maximum.
func (p *pool) meanScale() float32 { return 2 / (p.words + 1) }

func (p *Pass) score(w *Window) {
	own := &p.pool
	*own = p.sentences[w.first]
	for i := 1; i < w.Sentences; i++ {
		own.merge(&p.sentences[w.first+i])
	}
	// A planted request is often off the topic of the rest, or is prose among data.
	rest, likeness := p.input[:token.Width], float32(0)
	others := p.whole.words - own.words
	if others > 0 && own.words > 0 {
		likeness = vek32.CosineSimilarity(own.topic[:], vek32.Sub_Into(rest, p.whole.topic[:], own.topic[:]))
	}
	copy(p.input[:], own.most[:])
	vek32.MulNumber_Into(p.input[features:2*features], own.sum[:], own.meanScale())
	*(*[facts]float32)(p.input[2*features:]) = [facts]float32{
		log(min(own.tokens, 300))/2 - 1.3, own.words / own.tokens,
		log(min(others, 300)+1) / 3, 1 - min(others, 1), 1 - (others+1)/(p.whole.tokens-own.tokens+1), 2 * likeness,
		float32(p.channel), float32(1 - p.channel),
	}
	p.weights.window.apply(p.hidden[:], p.input[:])
	vek32.MaximumNumber_Inplace(p.hidden[:], 0)
	p.weights.last.apply(p.output[:], p.hidden[:])
	w.Layered, w.Linear = p.output[p.channel], own.grams/sqrt(own.tokens)
}

// Type returns the likeliest type of attack for a window of the last run.
func (p *Pass) Type(w Window) int {
	p.score(&w)
	return vek32.ArgMax(p.output[channels:])
}
