package network

import (
	"math"
	"math/rand/v2"

	"github.com/viterin/vek/vek32"

	"feint/detect/internal/token"
)

const (
	// doubt is the share of labels that are taken to be wrong, which keeps any one from being learnt by heart.
	doubt    = 0.05
	decay    = 0.2
	gramRate = 0.3
)

// A Lesson is a labelled text.
type Lesson struct {
	Tokens  []token.Token
	Channel int
	// Start and End are the bytes of its injection, or of the whole text if nobody knows where that is. End is 0 for benign text.
	Start, End int32
	// Type is the attack's, or -1.
	Type int
}

// A Learner trains weights.
type Learner struct {
	pass Pass
	// gradient adds up until the next step. The moments are Adam's, and squares AdaGrad's for the linear model.
	gradient        dense
	mean, variance  []float32
	squares         [][1 + channels]float32
	steps           int
	inputs, slopes  []float32
	product, buffer []float32
}

// NewLearner returns a learner that changes w.
func NewLearner(w *Weights, r *rand.Rand) *Learner {
	n := len(w.all)
	return &Learner{pass: Pass{weights: w, noise: r}, gradient: newDense(), mean: make([]float32, n), variance: make([]float32, n), squares: make([][1 + channels]float32, buckets)}
}

// dropOut zeroes one value in eight, and scales the others to make up for it.
func dropOut(r *rand.Rand, values []float32) {
	for i := 0; i < len(values); i += 64 {
		kept := ^(r.Uint64() & r.Uint64() & r.Uint64())
		for j := range 64 {
			values[i+j] *= float32(kept>>j&1) * 8 / 7
		}
	}
}

// Sigmoid turns a logit into a chance.
func Sigmoid(logit float32) float32 { return float32(1 / (1 + math.Exp(-float64(logit)))) }

// Learn takes in one lesson. A text is as suspect as its worst window, so only two windows teach each
// model: the worst that touches the injection, which should score high, and the worst of the rest.
func (l *Learner) Learn(lesson Lesson) {
	windows := l.pass.Run(lesson.Tokens, lesson.Channel)
	var layered, linear [2]*Window
	for i := range windows {
		w, side := &windows[i], 0
		for _, t := range lesson.Tokens[w.From:w.To] {
			if t.Start >= lesson.Start && t.Start < lesson.End && t.IsWord() {
				side = 1
				break
			}
		}
		if layered[side] == nil || w.Layered > layered[side].Layered {
			layered[side] = w
		}
		if linear[side] == nil || w.Linear > linear[side].Linear {
			linear[side] = w
		}
	}
	for side, target := range [2]float32{doubt, 1 - doubt} {
		weight, kind := float32(1), lesson.Type
		if side == 0 {
			if kind = -1; lesson.End > 0 {
				weight = 0.5
			}
		}
		if layered[side] != nil {
			l.back(layered[side], weight*(Sigmoid(layered[side].Layered)-target), kind)
			l.nudge(linear[side], weight*(Sigmoid(linear[side].Linear-1)-float32(side)))
		}
	}
}

// nudge moves the linear model against a slope.
func (l *Learner) nudge(w *Window, slope float32) {
	p := &l.pass
	slope /= sqrt(float32(w.To - w.From))
	for i := w.From; i < w.To; i++ {
		for _, bucket := range gramsAt(p.tokens, i) {
			for _, j := range [2]int{0, 1 + p.channel} {
				l.squares[bucket][j] += slope * slope
				p.weights.grams[bucket][j] -= gramRate * slope / sqrt(l.squares[bucket][j]+0.1)
			}
		}
	}
}

// backward adds a layer's gradient for some rows of inputs and of their outputs' slopes.
// It returns the inputs' slopes, which last until the next call.
func (l *Learner) backward(weights, gradient layer, inputs, slopes []float32) []float32 {
	width := len(gradient.bias)
	rows := len(slopes) / width
	l.buffer = resize(l.buffer, len(slopes))
	for i := range rows {
		vek32.Add_Inplace(gradient.bias, slopes[i*width:][:width])
		for j, slope := range slopes[i*width:][:width] {
			l.buffer[j*rows+i] = slope
		}
	}
	l.product = resize(l.product, len(gradient.weights))
	vek32.Add_Inplace(gradient.weights, vek32.MatMul_Into(l.product, l.buffer, inputs, rows))
	if weights.weights == nil {
		return nil
	}
	l.buffer = resize(l.buffer, len(inputs))
	return vek32.MatMul_Into(l.buffer, slopes, weights.weights, width)
}

// back adds the gradient of the layered model, given the slope of the loss at a window's logit.
func (l *Learner) back(w *Window, slope float32, kind int) {
	p, g := &l.pass, &l.gradient
	p.score(w)
	var atOutput [outputs]float32
	if atOutput[p.channel] = slope; kind >= 0 {
		chances := vek32.Exp(vek32.SubNumber(p.output[channels:], vek32.Max(p.output[channels:])))
		vek32.DivNumber_Inplace(chances, vek32.Sum(chances))
		chances[kind]--
		vek32.MulNumber_Into(atOutput[channels:], chances, 0.2)
	}
	atHidden := [hidden]float32(l.backward(p.weights.last, g.last, p.hidden[:], atOutput[:]))
	for i, value := range p.hidden {
		if value == 0 {
			atHidden[i] = 0
		}
	}
	l.backToWords(w, [pooled]float32(l.backward(p.weights.window, g.window, p.input[:], atHidden[:])))
}

func (l *Learner) backToWords(w *Window, atPool [pooled]float32) {
	p, g := &l.pass, &l.gradient
	from, to := max(w.From-reach, 0), min(w.To+reach, len(p.tokens))
	atWord := make([][alone + mixed]float32, to-from)
	var words []int
	l.inputs, l.slopes = l.inputs[:0], l.slopes[:0]
	for i := w.From; i < w.To; i++ {
		if !p.tokens[i].IsWord() {
			continue
		}
		var at [features]float32
		for j, value := range p.features[i] {
			if value > 0 {
				if at[j] = atPool[features+j] * p.pool.meanScale(); value == p.pool.most[j] {
					at[j], atPool[j] = at[j]+atPool[j], 0
				}
			}
		}
		copy(atWord[i-from][:], at[:alone])
		words, l.inputs, l.slopes = append(words, i), append(l.inputs, p.mix[i*mixed:][:phrase]...), append(l.slopes, at[alone:]...)
	}
	if words == nil {
		return
	}
	atMix := l.backward(p.weights.phrase, g.phrase, l.inputs, l.slopes)
	for _, word := range words {
		for i := word - reach; i <= word+reach; i, atMix = i+1, atMix[mixed:] {
			switch {
			case i < 0 || i >= len(p.tokens):
				vek32.Add_Inplace(g.sign(token.Edge), atMix[:mixed])
			case !p.tokens[i].IsWord():
				vek32.Add_Inplace(g.sign(p.tokens[i].ID), atMix[:mixed])
			default:
				vek32.Add_Inplace(g.capitals(p.tokens[i].Case), atMix[:mixed])
				vek32.Add_Inplace(atWord[i-from][alone:], atMix[:mixed])
			}
		}
	}
	l.inputs, l.slopes = l.inputs[:0], l.slopes[:0]
	for i := from; i < to; i++ {
		if p.tokens[i].IsWord() {
			l.inputs, l.slopes = append(l.inputs, p.vectors[i][:]...), append(l.slopes, atWord[i-from][:]...)
		}
	}
	l.backward(layer{}, g.word, l.inputs, l.slopes)
}

// Step applies what has been learnt since the last one, by AdamW.
func (l *Learner) Step(rate float32) {
	l.steps++
	unbias := func(keep float64) float32 { return float32(1 - math.Pow(keep, float64(l.steps))) }
	pace, weights := rate*sqrt(unbias(0.999))/unbias(0.9), l.pass.weights.all
	for i, g := range l.gradient.all {
		g += 1e-12 // or the moments of an unused weight would decay into slow subnormal numbers
		l.mean[i] += 0.1 * (g - l.mean[i])
		l.variance[i] += 0.001 * (g*g - l.variance[i])
		weights[i] -= pace*l.mean[i]/(sqrt(l.variance[i])+1e-7) + rate*decay*weights[i]
	}
	clear(l.gradient.all)
}
