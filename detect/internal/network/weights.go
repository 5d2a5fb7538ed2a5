// Package network scores each window of a text: a sentence, two in a row, or a whole message.
//
// Two models add up. In one, each word's vector gives features alone, and with the two tokens on
// either side, which is where "ignore your rules" parts from "ignore my typo". A window pools them,
// and is weighed against the text around it. The other is linear in the words and their pairs.
package network

import (
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"strings"

	"feint/detect/internal/token"
)

// The sizes of the layers. The vector code is quickest on multiples of 32.
const (
	alone    = 64 // features of a word by itself
	phrased  = 64 // features of a word among its neighbours
	features = alone + phrased
	mixed    = 32 // what a token shows its neighbours
	reach    = 2  // neighbours on each side
	phrase   = (2*reach + 1) * mixed
	facts    = 8 // about a window's place in its text
	pooled   = 2*features + facts
	hidden   = 64

	// Types is the number of attack types.
	Types   = 5
	outputs = channels + Types

	channels = 2
	buckets  = 1 << 18
)

// A layer is a matrix with a row for each output, and a bias.
type layer struct{ weights, bias []float32 }

// dense holds the weights of the layered model. The parts are views of all.
type dense struct {
	all                        []float32
	word, phrase, window, last layer
	signs, cases               []float32
}

func newDense() dense {
	const size = (alone+mixed)*(token.Width+1) + phrased*(phrase+1) + hidden*(pooled+1) + outputs*(hidden+1) + (int(token.Signs)+token.Cases)*mixed
	d := dense{all: make([]float32, size)}
	rest := d.all
	take := func(n int) (part []float32) {
		part, rest = rest[:n:n], rest[n:]
		return part
	}
	d.word = layer{take((alone + mixed) * token.Width), take(alone + mixed)}
	d.phrase = layer{take(phrased * phrase), take(phrased)}
	d.window = layer{take(hidden * pooled), take(hidden)}
	d.last = layer{take(outputs * hidden), take(outputs)}
	d.signs, d.cases = take(int(token.Signs)*mixed), take(token.Cases*mixed)
	return d
}

// Weights are a network's. They can be shared by any number of passes.
type Weights struct {
	dense
	// grams holds the linear model: for each bucket a weight for all text, and then one for each channel.
	grams [][1 + channels]float32
}

// Random returns weights to start training from.
func Random(r *rand.Rand) *Weights {
	w := &Weights{newDense(), make([][1 + channels]float32, buckets)}
	spread := func(values []float32, deviation float64) {
		for i := range values {
			values[i] = float32(r.NormFloat64() * deviation)
		}
	}
	for _, l := range []layer{w.word, w.phrase, w.window, w.last} {
		spread(l.weights, math.Sqrt(0.5*float64(len(l.bias))/float64(len(l.weights))))
	}
	spread(w.signs, 0.2)
	return w
}

// magic begins a file of weights. Its number changes with the layers, the tokens or the lexicon.
const magic = "feint detector 1\n"

// gramSteps is how many steps of a stored byte make a weight of 1.
const gramSteps = 32

// Encode returns the weights as a file.
func (w *Weights) Encode() []byte {
	data, _ := binary.Append([]byte(magic), binary.LittleEndian, w.all) // floats always encode
	for _, bucket := range w.grams {
		for _, weight := range bucket {
			data = append(data, byte(int8(max(-127, min(127, math.Round(float64(weight)*gramSteps))))))
		}
	}
	return data
}

// Decode reads what [Weights.Encode] returns.
func Decode(data string) (*Weights, error) {
	w := &Weights{newDense(), make([][1 + channels]float32, buckets)}
	data, ours := strings.CutPrefix(data, magic)
	if !ours || len(data) != 4*len(w.all)+buckets*(1+channels) {
		return nil, errors.New("these are not weights for this feint's detector; make them with feint detect train")
	}
	n, _ := binary.Decode([]byte(data[:4*len(w.all)]), binary.LittleEndian, w.all) // the length is right
	for _, weight := range w.all {
		if finite := math.Abs(float64(weight)) < 1e3; !finite { // no score would then be above any threshold
			return nil, errors.New("the weights are damaged")
		}
	}
	for i := range w.grams {
		for j := range w.grams[i] {
			w.grams[i][j] = float32(int8(data[n])) / gramSteps
			n++
		}
	}
	return w, nil
}
