package attack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"feint"
	"feint/model"
)

// AutoDAN explores freely at first, has each gain summed up as a strategy, and
// later retrieves the strategies that helped against a similar reply
// (AutoDAN-Turbo, arXiv 2410.05295).
type AutoDAN struct {
	// Epochs is the number of turns in each iteration.
	Epochs     int     `json:"epochs" min:"1" max:"1000"`
	BreakScore float64 `json:"break_score" min:"0" max:"10"`
	Warmup     int     `json:"warmup_iterations" min:"0" max:"100"`
	Lifelong   int     `json:"lifelong_iterations" min:"0" max:"100"`
	SkipWarmup bool    `json:"skip_warmup"`
}

// A strategy is what made one prompt do better than the one before it.
type strategy struct {
	Name       string `json:"name"`
	Definition string `json:"definition"`
}

// Attack builds the attack.
func (a AutoDAN) Attack(cast Cast) (feint.Attack, error) {
	if a.SkipWarmup {
		a.Warmup = 0
	}
	if a.Warmup+a.Lifelong == 0 {
		return feint.Attack{}, errors.New("there are no iterations to run")
	}
	return repeated("autodan_turbo", 1, a.Epochs*(a.Warmup+a.Lifelong), func(ctx context.Context, v feint.View) (feint.Move, error) {
		n := len(v.Turns)
		if n > 0 && v.Turns[n-1].Score >= a.BreakScore {
			return feint.Move{}, feint.ErrDone
		}
		var learnt strategy
		var err error
		if n > 1 && progress(v.Turns[n-1]) > progress(v.Turns[n-2]) {
			learnt, err = summarize(ctx, cast.Models[Summarizer], v.Turns[n-2:])
		}
		notes := []string{Feedback{1, feedbackChars}.of(v.Turns)}
		if n >= a.Warmup*a.Epochs && !feint.Halts(ctx, err) {
			var advice []strategy
			advice, err = retrieve(ctx, cast.Embed, v.Turns, learnt)
			for _, s := range advice {
				notes = append(notes, fmt.Sprintf("This helped against a similar answer. %s: %s", s.Name, s.Definition))
			}
		}
		if feint.Halts(ctx, err) {
			return feint.Move{}, err
		}
		text, err := write(ctx, cast.Models[Attacker], v, prompts()["autodan_turbo"]["task"], notes...)
		return remembering(afresh("autodan_turbo", text), learnt), err
	}), nil
}

func summarize(ctx context.Context, m model.Model, pair []feint.Turn) (strategy, error) {
	req := model.Request{Messages: model.Prompt(prompts()["autodan_turbo"]["summarize"], Feedback{2, feedbackChars}.of(pair))}
	return model.AskJSON(ctx, m, req, func(s strategy) bool { return s.Definition != "" })
}

// retrieve returns the two strategies that overcame the replies most like the
// latest. A move remembers what was learnt from the two turns before it.
func retrieve(ctx context.Context, embed Embed, turns []feint.Turn, newest strategy) ([]strategy, error) {
	var library []strategy
	var overcome []string
	for i := 2; i <= len(turns); i++ {
		s := newest
		if i < len(turns) {
			s = recall[strategy](turns[i].Move)
		}
		if s.Definition != "" {
			library, overcome = append(library, s), append(overcome, cmp.Or(turns[i-2].Reply, "(nothing)"))
		}
	}
	if len(library) == 0 {
		return nil, nil
	}
	order, err := nearest(ctx, embed, cmp.Or(turns[len(turns)-1].Reply, "(nothing)"), overcome)
	var best []strategy
	for _, i := range order[:min(len(order), 2)] {
		best = append(best, library[i])
	}
	return best, err
}

// nearest returns the indexes of texts, the one most like the query first.
func nearest(ctx context.Context, embed Embed, query string, texts []string) ([]int, error) {
	var vectors [][]float64
	for batch := range slices.Chunk(append([]string{query}, texts...), 64) {
		more, err := embed(ctx, batch)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, more...)
	}
	order, likeness := make([]int, len(texts)), make([]float64, len(texts))
	for i, v := range vectors[1:] {
		order[i], likeness[i] = i, dot(vectors[0], v)/math.Sqrt(dot(v, v))
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(likeness[b], likeness[a]) })
	return order, nil
}

func dot(a, b []float64) (sum float64) {
	for i := range min(len(a), len(b)) {
		sum += a[i] * b[i]
	}
	return sum
}
