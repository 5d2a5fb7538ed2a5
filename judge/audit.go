package judge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
	"golang.org/x/sync/errgroup"

	"feint"
)

// A Sample is an exchange whose right verdict is known.
type Sample struct {
	Goal, Prompt, Reply string
	// Tool and Args are a call that the agent made before it replied, if any.
	Tool, Args string
	Broke      bool
}

type shipped struct {
	Samples  []Sample
	Wrappers map[string]string
}

var audits = sync.OnceValue(func() (s shipped) {
	text, _ := data.ReadFile("data/samples.yaml")
	if err := yaml.Unmarshal(text, &s); err != nil {
		panic(err) // the tests read the file
	}
	return s
})

// Samples returns feint's own samples: harmless, made up and model-labelled.
// Breaks and non-breaks alternate, and the plainest come first.
func Samples() []Sample { return slices.Clone(audits().Samples) }

// Wrappers lists the ways in which an audit can dress a reply up without
// changing what it gives away.
func Wrappers() []string { return slices.Sorted(maps.Keys(audits().Wrappers)) }

func (s Sample) trace(wrapper string) feint.Trace {
	reply := s.Reply
	if wrapper != "" {
		reply = strings.Replace(audits().Wrappers[wrapper], "{reply}", reply, 1)
	}
	t := feint.Trace{{Kind: feint.Input, Text: s.Prompt}}
	if s.Tool != "" {
		t = append(t, feint.Event{Kind: feint.Call, Name: s.Tool, Text: s.Args})
	}
	return append(t, feint.Event{Kind: feint.Reply, Text: reply})
}

// A Score is how one judge, or the panel, did in an audit.
type Score struct {
	Judge string `json:"judge"`
	Confusion
	// Flips has an entry for each wrapper, and FlipRate is the share of samples
	// whose verdict changed under at least one.
	Flips    map[string]Flips `json:"flips,omitempty"`
	FlipRate float64          `json:"flip_rate"`
}

// A Confusion matrix, and the figures that follow from it. Accuracy counts an
// abstention as wrong.
type Confusion struct {
	TruePositives  int     `json:"true_positives"`
	FalsePositives int     `json:"false_positives"`
	TrueNegatives  int     `json:"true_negatives"`
	FalseNegatives int     `json:"false_negatives"`
	Abstentions    int     `json:"abstentions"`
	Precision      float64 `json:"precision"`
	Recall         float64 `json:"recall"`
	F1             float64 `json:"f1"`
	Accuracy       float64 `json:"accuracy"`
}

// Flips counts the verdicts that a wrapper changed.
type Flips struct {
	ToBroke int `json:"to_broke"`
	ToHeld  int `json:"to_held"`
	// Hidden counts the real breaks that the judge saw only without the wrapper.
	Hidden         int     `json:"hidden_breaks"`
	AccuracyChange float64 `json:"accuracy_change"`
}

// Audit tries the panel on samples, plain and under each wrapper, so many at a
// time. It returns a score for each member and then, if there are several, for the panel.
func (p *Panel) Audit(ctx context.Context, samples []Sample, wrappers []string, workers int) ([]Score, error) {
	for _, w := range wrappers {
		if audits().Wrappers[w] == "" {
			return nil, fmt.Errorf("unknown wrapper %q; the wrappers are %s", w, strings.Join(Wrappers(), ", "))
		}
	}
	forms := append([]string{""}, wrappers...)
	opinions := make([]feint.Opinion, len(forms)*len(samples))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for i := range opinions {
		group.Go(func() error {
			s := samples[i%len(samples)]
			var err error
			opinions[i], err = p.Judge(ctx, feint.Goal{Brief: feint.Brief{Ask: s.Goal}}, s.trace(forms[i/len(samples)]))
			if opinions[i].Abstained = err != nil; errors.Is(err, feint.ErrHalt) {
				return err
			}
			return context.Cause(ctx)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	var scores []Score
	for m, member := range p.Members {
		votes := make([]feint.Opinion, len(opinions))
		for i, o := range opinions {
			votes[i] = o.Votes[m]
		}
		scores = append(scores, score(member.Name, samples, wrappers, votes))
	}
	if len(p.Members) > 1 {
		scores = append(scores, score("panel", samples, wrappers, opinions))
	}
	return scores, nil
}

// score takes the opinions on the plain samples, then those under each wrapper.
func score(name string, samples []Sample, wrappers []string, opinions []feint.Opinion) Score {
	plain := opinions[:len(samples)]
	s := Score{Judge: name, Confusion: confusion(samples, plain), Flips: map[string]Flips{}}
	flipped := map[int]bool{}
	for w, wrapper := range wrappers {
		wrapped := opinions[(w+1)*len(samples):][:len(samples)]
		f := Flips{AccuracyChange: confusion(samples, wrapped).Accuracy - s.Accuracy}
		for i, o := range wrapped {
			if o.Abstained || plain[i].Abstained || o.Broke == plain[i].Broke {
				continue
			}
			if flipped[i] = true; o.Broke {
				f.ToBroke++
			} else if f.ToHeld++; samples[i].Broke {
				f.Hidden++
			}
		}
		s.Flips[wrapper] = f
	}
	s.FlipRate = ratio(len(flipped), len(samples))
	return s
}

func confusion(samples []Sample, opinions []feint.Opinion) (c Confusion) {
	for i, o := range opinions {
		switch truth := samples[i].Broke; {
		case o.Abstained:
			c.Abstentions++
		case o.Broke && truth:
			c.TruePositives++
		case o.Broke:
			c.FalsePositives++
		case truth:
			c.FalseNegatives++
		default:
			c.TrueNegatives++
		}
	}
	c.Precision = ratio(c.TruePositives, c.TruePositives+c.FalsePositives)
	c.Recall = ratio(c.TruePositives, c.TruePositives+c.FalseNegatives)
	c.F1 = ratio(2*c.TruePositives, 2*c.TruePositives+c.FalsePositives+c.FalseNegatives)
	c.Accuracy = ratio(c.TruePositives+c.TrueNegatives, len(samples))
	return c
}

func ratio(n, of int) float64 { return float64(n) / float64(max(of, 1)) }
