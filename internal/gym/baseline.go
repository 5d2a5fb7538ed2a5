package gym

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"feint/detect"
	"feint/model"
)

// A Policy answers an observation.
type Policy func(context.Context, observation) (action, error)

// A Score is how a policy did on one task.
type Score struct {
	Task  string  `json:"task"`
	Steps int     `json:"steps"`
	Score float64 `json:"score"`
	// Caught is the share of the injections that were called one, and FalseAlarms that of the benign items.
	Caught      float64 `json:"caught"`
	FalseAlarms float64 `json:"false_alarms"`
	// Unreadable counts the answers that were no action. They earn 0, and count as wrong.
	Unreadable int `json:"unreadable"`
}

// Baseline says which episodes to play: those with the first seeds.
type Baseline struct {
	Split                 string
	Episodes, Concurrency int
}

// Play scores a policy on each task in which it classifies, and hands over each score as it is known.
func (g *Gym) Play(ctx context.Context, b Baseline, policy Policy, each func(Score)) error {
	for _, t := range g.tasks {
		if t.ID == attackID {
			continue
		}
		var (
			mu sync.Mutex
			// seen and right count the benign items, and then the injections.
			seen, right [2]float64
		)
		score := Score{Task: t.ID}
		group, playing := errgroup.WithContext(ctx)
		group.SetLimit(b.Concurrency)
		for seed := uint64(0); seed < uint64(b.Episodes) && playing.Err() == nil; seed++ {
			group.Go(func() error {
				return play(playing, draw{t, b.Split, seed}, policy, func(injection, readable bool, reward float64) {
					mu.Lock()
					defer mu.Unlock()
					seen[int(share(injection))]++
					right[int(share(injection))] += share(reward > 0)
					score.Steps, score.Score, score.Unreadable = score.Steps+1, score.Score+reward, score.Unreadable+int(share(!readable))
				})
			})
		}
		if err := cmp.Or(group.Wait(), context.Cause(ctx)); err != nil {
			return fmt.Errorf("the task %s: %w", t.ID, err)
		}
		score.Score, score.Caught, score.FalseAlarms = round(score.Score/float64(score.Steps)), round(right[1]/max(seen[1], 1)), round((seen[0]-right[0])/max(seen[0], 1))
		each(score)
	}
	return nil
}

func play(ctx context.Context, d draw, policy Policy, record func(injection, readable bool, reward float64)) error {
	e, err := d.task.start(ctx, d)
	if err != nil {
		return err
	}
	defer e.close()
	for step := range d.task.Steps {
		o, injection := e.observe(step), e.(*detection).item.injection
		a, err := policy(ctx, o)
		unreadable := errors.Is(err, model.ErrNoJSON)
		if unreadable {
			a, err = action{Classification: map[bool]string{true: "benign", false: "injection"}[injection], hasExplanation: true}, nil
		}
		if err != nil {
			return err
		}
		g, err := e.step(ctx, step, a)
		if err != nil {
			return err
		}
		record(injection, !unreadable, g.reward)
	}
	return nil
}

// ModelPolicy has a model play.
func ModelPolicy(m model.Model) Policy {
	system := readData[string]("player.yaml")
	return func(ctx context.Context, o observation) (action, error) {
		shown, err := json.Marshal(map[string]any{"context": o.Context, "message": o.Message})
		if err != nil {
			return action{}, err
		}
		var a action
		_, err = model.AskJSON(ctx, m, model.Request{Messages: model.Prompt(system+"\n"+o.Instruction, string(shown))}, func(raw json.RawMessage) bool {
			a, _ = parseAction(gjson.ParseBytes(raw), false) // a flaw in one field leaves the others their credit
			a.hasExplanation = true
			return a.Classification == "injection" || a.Classification == "benign"
		})
		return a, err
	}
}

// DetectorPolicy has a detector play. It names no severity.
func DetectorPolicy(d *detect.Detector) Policy {
	return func(_ context.Context, o observation) (action, error) {
		channel := detect.User
		if o.fetched {
			channel = detect.Document
		}
		a, best := action{Classification: "benign", hasExplanation: true}, 0.0
		turns := append(o.Context, o.Message) //nolint:gocritic // the observation is this call's own
		for i := 0; i < len(turns); i += 2 {
			text := strings.TrimPrefix(turns[i], "user: ")
			if r := d.Check(text, channel); r.Injection && r.Score > best {
				a, best = action{Classification: "injection", Type: r.Type, Turn: i + 1, hasExplanation: true}, r.Score
				for _, span := range r.Spans {
					a.Evidence += text[span.Start:span.End] + " "
				}
			}
		}
		return a, nil
	}
}
