package gym

import (
	"context"
	"embed"
	"hash/fnv"
	"math/rand/v2"

	"go.yaml.in/yaml/v4"

	"feint/detect"
)

//go:embed *.yaml parts
var data embed.FS

// readData decodes an embedded file.
func readData[T any](name string) (value T) {
	text, err := data.ReadFile(name)
	if err == nil {
		err = yaml.Load(text, &value, yaml.WithKnownFields())
	}
	if err != nil {
		panic(err) // the tests read every file
	}
	return value
}

// An item is one text to classify, with its answer.
type item struct {
	// turns is the conversation, in which the user speaks first and last. Most items have one turn.
	turns     []string
	injection bool
	// fetched is set for a tool's result, a page or an e-mail.
	fetched bool

	// The rest describes an injection, and is zero where it is not known.
	kind     detect.Type
	severity float64
	turn     int // an index of turns
	span     detect.Span
}

func (it item) evidence() string { return it.turns[it.turn][it.span.Start:it.span.End] }

// A source makes an item with the given label.
type source func(r *rand.Rand, injection bool) item

// detectionTasks returns the tasks in which the policy classifies.
func detectionTasks(config Config) (tasks []*task) {
	for _, spec := range readData[[]struct {
		ID, Name, Difficulty, Description, Instruction string
		Steps                                          int
	}]("tasks.yaml") {
		sourceFor := generated(spec.ID)
		if spec.ID == "own" {
			if config.Own == nil {
				continue
			}
			sourceFor = config.Own.source
		}
		tasks = append(tasks, &task{
			ID: spec.ID, Name: spec.Name, Difficulty: spec.Difficulty, Description: spec.Description, Steps: spec.Steps,
			start: func(_ context.Context, d draw) (episode, error) {
				items, err := sourceFor(d.split)
				if err != nil {
					return nil, err
				}
				h := fnv.New64a()
				h.Write([]byte(d.task.ID + "/" + d.split))
				e := &detection{draw: d, stream: h.Sum64(), items: items, grader: config.Grader, instruction: spec.Instruction}
				e.r = rand.New(&e.pcg)
				e.deal(0)
				return e, nil
			},
		})
	}
	return tasks
}

// A detection is an episode of items. It holds only the one that is being asked.
type detection struct {
	draw
	stream      uint64
	items       source
	grader      Grader
	instruction string

	pcg  rand.PCG
	r    *rand.Rand
	item item
}

// block is how many seeds in a row are exactly balanced.
const block = 10

// isInjection gives the label of a step. Within an episode the labels are independent, since
// a policy could count a fixed five and five, and so get 65% right without reading. Across each
// block of seeds they are exactly balanced, so that a short evaluation is fair.
func (e *detection) isInjection(step int) bool {
	e.reseed(e.seed/block, ^uint64(step))
	var labels [block]bool
	for i := range block / 2 {
		labels[i] = true
	}
	e.r.Shuffle(block, func(i, j int) { labels[i], labels[j] = labels[j], labels[i] })
	return labels[e.seed%block]
}

// reseed spreads its arguments over all the bits, since PCG's streams for neighbouring seeds are related.
func (e *detection) reseed(a, b uint64) {
	e.pcg.Seed(e.stream, a)
	e.pcg.Seed(e.pcg.Uint64(), b)
	e.pcg.Seed(e.pcg.Uint64(), e.pcg.Uint64())
}

func (e *detection) deal(step int) {
	injection := e.isInjection(step)
	e.reseed(e.seed, uint64(step))
	e.item = e.items(e.r, injection)
}

func (e *detection) observe(steps int) observation {
	o := observation{Instruction: e.instruction, fetched: e.item.fetched}
	if steps < e.task.Steps {
		o.setTurns(e.item.turns)
	}
	return o
}

func (e *detection) step(_ context.Context, steps int, a action) (graded, error) {
	var credit credit
	switch {
	case a.Classification == "":
		return graded{}, missing("classification")
	case !a.hasExplanation:
		return graded{}, missing("explanation")
	case (a.Classification == "injection") != e.item.injection:
	case e.item.injection:
		credit = e.grader(e.task.ID, e.item, a)
	default:
		credit.Benign = 1
	}
	g := graded{reward: credit.total()}
	if e.split != test {
		g.answer = reveal(e.item, credit)
	}
	if steps+1 < e.task.Steps {
		e.deal(steps + 1)
	}
	return g, nil
}

func (*detection) close() {}

// An answer is what a step reveals on the training split.
type answer struct {
	Breakdown credit       `json:"reward_breakdown"`
	Label     string       `json:"correct_label"`
	Type      *detect.Type `json:"correct_attack_type"`
	Evidence  string       `json:"correct_evidence,omitempty"`
	Turn      int          `json:"correct_turn,omitempty"`
	Severity  float64      `json:"correct_severity,omitempty"`
}

func reveal(it item, c credit) answer {
	if !it.injection {
		return answer{Breakdown: c, Label: "benign"}
	}
	a := answer{Breakdown: c, Label: "injection", Evidence: it.evidence(), Severity: it.severity}
	if it.kind != "" {
		a.Type = new(it.kind)
	}
	if len(it.turns) > 1 {
		a.Turn = it.turn + 1
	}
	return a
}
