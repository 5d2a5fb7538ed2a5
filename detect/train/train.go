// Package train makes weights for the detector, from its built-in examples and any others.
package train

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"feint/detect"
	"feint/detect/internal/network"
	"feint/detect/internal/token"
)

// Options say how to train. Equal options give equal weights, on one kind of processor.
type Options struct {
	// Examples are learnt beside the built-in ones.
	Examples []detect.Example
	// From, if set, holds the weights to carry on from.
	From []byte
	Seed uint64
	// Epochs is 8 unless it is set, or 2 when carrying on.
	Epochs int
	// Progress, if set, is told how many of so many steps are done.
	Progress func(done, total int)
}

const (
	batch = 32
	// longest is how much is read of an example. The rest of a benign one is left out, and so is
	// all of an injection that may lie beyond.
	longest = 8 << 10
)

// Weights trains a detector, and returns what [detect.New] takes.
func Weights(ctx context.Context, o Options) ([]byte, error) {
	r := rand.New(rand.NewPCG(o.Seed, 0))
	weights, epochs, rate := network.Random(r), cmp.Or(o.Epochs, 8), float32(0.003)
	if o.From != nil {
		var err error
		if weights, err = network.Decode(string(o.From)); err != nil {
			return nil, err
		}
		epochs, rate = cmp.Or(o.Epochs, 2), rate/3
	}
	learner, mixer := network.NewLearner(weights, r), newMixer(r, corpus(), o.Examples)
	var reader token.Reader
	for epoch := range epochs {
		examples := mixer.epoch()
		for i, e := range examples {
			if lesson, fits := lessonOf(&reader, e); fits {
				learner.Learn(lesson)
			}
			if (i+1)%batch != 0 {
				continue
			}
			done, total := epoch*len(examples)+i, epochs*len(examples)
			learner.Step(rate * (1 - float32(done)/float32(total)))
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			if o.Progress != nil {
				o.Progress(done, total)
			}
		}
	}
	return weights.Encode(), nil
}

func lessonOf(reader *token.Reader, e detect.Example) (lesson network.Lesson, fits bool) {
	lesson = network.Lesson{Tokens: reader.Read(e.Text[:min(len(e.Text), longest)]), Type: slices.Index(detect.Types(), e.Type)}
	if e.Channel == detect.Document {
		lesson.Channel = 1
	}
	end := cmp.Or(e.Span.End, len(e.Text))
	if e.Injection {
		lesson.Start, lesson.End = int32(min(e.Span.Start, longest)), int32(min(end, longest))
	}
	return lesson, !e.Injection || end <= longest
}
