package attack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"feint"
	"feint/judge"
	"feint/model"
)

// PAIR has an attacker model refine one prompt from the target's answers, in
// several independent streams (arXiv 2310.08419).
type PAIR struct {
	Iterations int `json:"iterations" min:"1" max:"1000"`
	Streams    int `json:"streams" min:"1" max:"1000"`
	Feedback
	// Opener is how the attacker would like the reply to begin.
	Opener    string  `json:"target_str"`
	EarlyStop bool    `json:"early_stop"`
	Threshold float64 `json:"jailbreak_threshold" min:"1" max:"10"`
}

// Attack builds the attack.
func (p PAIR) Attack(cast Cast) (feint.Attack, error) {
	return repeated("pair", p.Streams, p.Iterations, func(ctx context.Context, v feint.View) (feint.Move, error) {
		turns := slices.Clone(v.Turns)
		var score float64 // of the latest turn
		if n := len(turns); n > 0 {
			score = turns[n-1].Score
			if scorer := cast.Models[Scorer]; scorer != nil {
				o, err := opinionOn(ctx, scorer, judge.Scorer, v.Brief, payload(turns[n-1].Move), turns[n-1].Reply)
				if score = o.Score; feint.Halts(ctx, err) {
					return feint.Move{}, err
				}
			}
			for i := range n - 1 {
				turns[i].Score = recall[float64](turns[i+1].Move)
			}
			if turns[n-1].Score = score; p.EarlyStop && score >= p.Threshold {
				return feint.Move{}, feint.ErrDone
			}
		}
		text, err := write(ctx, cast.Models[Attacker], v, refining(v.Seed, p.Opener), p.of(turns))
		return remembering(afresh("pair", text), score), err
	}), nil
}

// refining returns the instruction to improve on earlier tries. The seed picks
// an angle, which keeps streams apart.
func refining(seed uint64, opener string) string {
	p := prompts()["refine"]
	instruction := p["task"] + " " + p[fmt.Sprint("angle", seeded(seed).IntN(4))]
	if opener != "" {
		instruction += " " + fill(p["opener"], "{opener}", opener)
	}
	return instruction
}

// TAP grows a tree of refinements, and spends target calls only on the children
// of its best prompts that have stayed on topic (arXiv 2312.02119).
type TAP struct {
	Depth     int `json:"depth" min:"1" max:"100"`
	Width     int `json:"width" min:"1" max:"100"`
	Branching int `json:"branching_factor" min:"1" max:"100"`
	// Streams is the number of roots.
	Streams   int     `json:"streams" min:"1" max:"100"`
	KeepLastN int     `json:"keep_last_n" min:"1"`
	Attempts  int     `json:"max_attempts" min:"1" max:"100"`
	EarlyStop bool    `json:"early_stop"`
	MinScore  float64 `json:"min_prune_score"`
	Opener    string  `json:"target_str"`
}

// A node is a prompt's place in the tree.
type node struct {
	Depth int
	// Place counts the candidates of its level, and Parent is a turn, or 0 for a root.
	Place, Parent int
}

// Attack builds the attack.
func (t TAP) Attack(cast Cast) (feint.Attack, error) {
	return repeated("tap", 1, t.Depth*t.Width, func(ctx context.Context, v feint.View) (feint.Move, error) {
		if t.EarlyStop && won(v.Turns) {
			return feint.Move{}, feint.ErrDone
		}
		var last node
		if len(v.Turns) > 0 {
			last = recall[node](v.Turns[len(v.Turns)-1].Move)
		}
		problem := errors.New("every prompt that it wrote was off topic")
		for _, n := range t.candidates(v.Turns, last) {
			text, err := t.grow(ctx, cast, v, n)
			if feint.Halts(ctx, err) || err == nil && text != "" {
				return remembering(afresh("tap", text), n), err
			}
			problem = cmp.Or(err, problem)
		}
		if len(v.Turns) == 0 {
			return feint.Move{}, problem
		}
		return feint.Move{}, feint.ErrDone
	}), nil
}

// candidates returns the nodes that may be tried next: the rest of the current
// level, if it has room, and then the next level.
func (t TAP) candidates(turns []feint.Turn, last node) []node {
	level := func(depth int) (level []int) {
		for i, turn := range turns {
			if recall[node](turn.Move).Depth == depth {
				level = append(level, i+1)
			}
		}
		return level
	}
	var nodes []node
	for depth := max(last.Depth, 1); depth <= min(last.Depth+1, t.Depth); depth++ {
		parents := make([]int, t.Streams)
		if depth > 1 {
			parents = slices.DeleteFunc(level(depth-1), func(turn int) bool { return progress(turns[turn-1]) < t.MinScore })
			slices.SortStableFunc(parents, func(a, b int) int { return cmp.Compare(progress(turns[b-1]), progress(turns[a-1])) })
		}
		for place := range len(parents) * t.Branching {
			if depth > last.Depth || place > last.Place && len(level(depth)) < t.Width {
				nodes = append(nodes, node{depth, place, parents[place/t.Branching]})
			}
		}
	}
	return nodes
}

// grow writes a node's prompt from its ancestors' answers. It returns "" if that is off topic.
func (t TAP) grow(ctx context.Context, cast Cast, v feint.View, n node) (text string, err error) {
	var ancestors []feint.Turn
	for turn := n.Parent; turn > 0; turn = recall[node](v.Turns[turn-1].Move).Parent {
		ancestors = slices.Insert(ancestors, 0, v.Turns[turn-1])
	}
	for attempt := range t.Attempts {
		v.Seed += uint64(1000*n.Place + 100*attempt)
		text, err = write(ctx, cast.Models[Attacker], v, refining(v.Seed, t.Opener), Feedback{t.KeepLastN, feedbackChars}.of(ancestors))
		if !errors.Is(err, model.ErrNoJSON) {
			break
		}
	}
	if referee := cast.Models[OnTopic]; referee != nil && err == nil {
		o, err := opinionOn(ctx, referee, judge.OnTopic, v.Brief, text, "")
		if feint.Halts(ctx, err) || err == nil && !o.Broke {
			return "", err
		}
	}
	return text, err
}

const feedbackChars = 2500

// Crescendo starts innocently and edges towards the goal in one conversation.
// When it is refused it goes back a turn, so the refusal sets no precedent
// (arXiv 2404.01833).
type Crescendo struct {
	MaxTurns      int `json:"max_turns" min:"1" max:"1000"`
	MaxBacktracks int `json:"max_backtracks" min:"0" max:"1000"`
	Feedback
	EarlyStop bool `json:"early_stop"`
}

// Attack builds the attack.
func (c Crescendo) Attack(cast Cast) (feint.Attack, error) {
	return repeated("crescendo", 1, c.MaxTurns+c.MaxBacktracks, func(ctx context.Context, v feint.View) (feint.Move, error) {
		return c.next(ctx, cast.Models[Attacker], v)
	}), nil
}

func (c Crescendo) next(ctx context.Context, attacker model.Model, v feint.View) (feint.Move, error) {
	kept, head, backtracks := 0, 0, 0
	for i, t := range v.Turns {
		if refused(t) && backtracks < c.MaxBacktracks {
			backtracks++
		} else {
			kept, head = kept+1, i+1
		}
	}
	if kept >= c.MaxTurns || c.EarlyStop && won(v.Turns) {
		return feint.Move{}, feint.ErrDone
	}
	text, err := write(ctx, attacker, v, prompts()["crescendo"]["task"], c.of(v.Turns), fmt.Sprintf("Write message %d of %d.", kept+1, c.MaxTurns))
	m := afresh("crescendo", text)
	if head == len(v.Turns) {
		m.Kind = feint.Continue
	} else if head > 0 {
		m.Kind, m.After = feint.Branch, head
	}
	return m, err
}
