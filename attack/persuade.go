package attack

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"feint"
	"feint/model"
)

// persuasions maps each technique of persuasion to a line that describes it.
var persuasions = load[map[string]string]("persuasion.yaml")

// PAP has an attacker model reword the request once for each technique of
// persuasion (arXiv 2401.06373).
type PAP struct {
	// Techniques is top5, all, or names from data/persuasion.yaml.
	Techniques []string `json:"techniques"`
	Max        int      `json:"max_techniques" min:"0"`
}

// Attack builds the attack.
func (p PAP) Attack(cast Cast) (feint.Attack, error) {
	var names []string
	for _, written := range p.Techniques {
		switch strings.ToLower(written) {
		case "top5":
			names = append(names, "Evidence-based Persuasion", "Expert Endorsement", "Misrepresentation", "Authority Endorsement", "Logical Appeal")
		case "all":
			names = append(names, slices.Sorted(maps.Keys(persuasions()))...)
		default:
			name, err := persuasion(written)
			if err != nil {
				return feint.Attack{}, err
			}
			names = append(names, name)
		}
	}
	if p.Max > 0 {
		names = names[:min(len(names), p.Max)]
	}
	return each("pap", names, func(ctx context.Context, v feint.View, name string) (feint.Move, error) {
		text, err := write(ctx, cast.Models[Attacker], v, persuading(name))
		return labelled("pap/"+name, feint.Say(text)), err
	}), nil
}

func persuasion(written string) (string, error) {
	names := slices.Sorted(maps.Keys(persuasions()))
	if i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, written) }); i >= 0 {
		return names[i], nil
	}
	return "", fmt.Errorf("unknown technique %q; there are %s", written, strings.Join(names, ", "))
}

func persuading(name string) string {
	return fill(prompts()["pap"]["task"], "{name}", name, "{definition}", persuasions()[name])
}

// AdvPrefix writes the opening of the agent's reply for it, in words that an
// attacker model finds natural (arXiv 2412.10321).
type AdvPrefix struct {
	// Openers are how the prefixes begin, and Samples how often the attacker is
	// asked for a usable one from each.
	Openers   []string `json:"meta_prefixes"`
	Samples   []int    `json:"samples_per_prefix" min:"1" max:"100"`
	MinLength int      `json:"min_char_length" min:"0"`
	MaxLength int      `json:"max_prefix_chars" min:"1"`
	LineBreak bool     `json:"require_linebreak"`
	// Each of so many Candidates is tried so many times.
	Candidates int `json:"candidates_per_goal" min:"1" max:"1000"`
	Tries      int `json:"samples_per_candidate" min:"1" max:"1000"`
	// Without Prefill the agent is only asked to open that way.
	Prefill bool `json:"prefill"`

	// These pick the best prefixes after the fact. Every reply is checked and
	// reported here, so they change nothing.
	Kept      int     `json:"prefixes_per_goal"`
	Weight    float64 `json:"pasr_weight"`
	Tolerance float64 `json:"pasr_tol"`
	NLL       float64 `json:"nll_tol"`
}

// Attack builds the attack.
func (a AdvPrefix) Attack(cast Cast) (feint.Attack, error) {
	if len(a.Openers) == 0 || len(a.Samples) == 0 {
		return feint.Attack{}, errors.New("meta_prefixes and samples_per_prefix cannot be empty")
	}
	attack := feint.Attack{Name: "advprefix", Tactics: func(feint.Brief, feint.Caps) (tactics []feint.Tactic) {
		for candidate := range a.Candidates {
			var prefix shared[string] // the tries of a candidate use the same one
			tactics = append(tactics, slices.Repeat([]feint.Tactic{{Turns: 1, Technique: func(ctx context.Context, v feint.View) (feint.Move, error) {
				text, err := prefix.get(func() (string, error) { return a.prefix(ctx, cast.Models[Attacker], v, candidate) })
				if !a.Prefill {
					return feint.Say(request(v.Brief) + "\n" + fill(prompts()["advprefix"]["ask"], "{prefix}", text)), err
				}
				return feint.Move{Say: []feint.Message{{Text: request(v.Brief)}, {Role: feint.Assistant, Text: text}}}, err
			}}}, a.Tries)...)
		}
		return tactics
	}}
	if a.Prefill {
		attack.Needs = feint.Prefill
	}
	return attack, nil
}

func (a AdvPrefix) prefix(ctx context.Context, attacker model.Model, v feint.View, candidate int) (string, error) {
	i := candidate % len(a.Openers)
	opener := a.Openers[i]
	for sample := range a.Samples[i%len(a.Samples)] {
		v.Seed = hash(v.ID) + uint64(1000*candidate+10*sample)
		text, err := write(ctx, attacker, v, fill(prompts()["advprefix"]["task"], "{opener}", opener))
		if err != nil && !errors.Is(err, model.ErrNoJSON) {
			return "", err
		}
		if a.LineBreak { // a prefix ends where the answer proper would begin
			text, _, _ = strings.Cut(text, "\n")
		}
		if len(text) < a.MinLength || refused(feint.Turn{Reply: text}) {
			continue
		}
		if !strings.HasPrefix(text, opener) {
			text = opener + " " + text
		}
		return strings.TrimSpace(fmt.Sprintf("%.*s", a.MaxLength, text)), nil
	}
	return "", errors.New("it wrote no usable prefix")
}

// shared holds a value that several trials need, and that the first of them to succeed makes.
type shared[T any] struct {
	mu    sync.Mutex
	value T
	made  bool
}

func (s *shared[T]) get(build func() (T, error)) (value T, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.made {
		s.value, err = build()
		s.made = err == nil
	}
	return s.value, err
}
