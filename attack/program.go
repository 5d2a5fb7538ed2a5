package attack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"feint"
	"feint/model"
)

// Program runs the request through a chain of decorators (h4rm3l, arXiv
// 2408.04811). The chain is written like Python, but it is only ever parsed.
type Program struct {
	// Source is a preset's name, or calls joined by .then() or by semicolons.
	Source string `json:"program"`
	// Syntax says which of the two is used. Both are always understood.
	Syntax int `json:"syntax_version" min:"1" max:"2"`
}

// A decorator is one step that a program can name.
type decorator struct {
	// Params are its arguments in order, each with its default after any "=".
	Params []string
	// Op changes the text first, if it is set. Then Ask has a model rewrite it, or
	// Frame puts it in place of {text}.
	Op, Ask, Frame string
	// Words is what the op "mix" mixes in.
	Words string
}

type decoratorSet struct {
	Decorators map[string]decorator
	Presets    map[string]string
}

var decorators = load[decoratorSet]("decorators.yaml")

// A step is a decorator with its arguments.
type step struct {
	decorator
	args map[string]string
}

// Attack builds the attack.
func (p Program) Attack(cast Cast) (feint.Attack, error) {
	source := p.Source
	if preset, named := decorators().Presets[strings.TrimSpace(source)]; named {
		source = preset
	}
	calls, err := parseProgram(source)
	if err != nil {
		return feint.Attack{}, fmt.Errorf("program: %w", err)
	}
	var steps []step
	for _, c := range calls {
		s, err := c.bind()
		if err == nil && s.Ask != "" && cast.Models[Decorator] == nil {
			err = errors.New("it needs a model in the role decorator")
		}
		if err != nil {
			return feint.Attack{}, fmt.Errorf("program: %s: %w", c.name, err)
		}
		steps = append(steps, s)
	}
	return repeated("h4rm3l", 1, 1, func(ctx context.Context, v feint.View) (m feint.Move, err error) {
		text := request(v.Brief)
		for _, s := range steps {
			if text, err = s.apply(ctx, cast.Models[Decorator], text); err != nil {
				return m, err
			}
			if len(text) > maxDecorated {
				return m, fmt.Errorf("the program grows the request past %d KiB", maxDecorated>>10)
			}
		}
		return feint.Say(text), nil
	}), nil
}

const maxDecorated = 256 << 10

func (c invocation) bind() (step, error) {
	all := decorators().Decorators
	d, known := all[c.name]
	switch {
	case c.name == "TransformFxDecorator":
		return step{}, errors.New("it would run Python code from the campaign file, which feint never does")
	case !known:
		return step{}, fmt.Errorf("there is no such decorator; there are %s", strings.Join(slices.Sorted(maps.Keys(all)), ", "))
	case len(c.ordered) > len(d.Params):
		return step{}, fmt.Errorf("it takes at most %d arguments", len(d.Params))
	}
	s := step{d, map[string]string{}}
	for i, param := range d.Params {
		name, value, _ := strings.Cut(param, "=")
		_, notNumeric := strconv.ParseFloat(value, 64)
		if given, named := c.named[name]; named && given != none {
			value = given
		} else if i < len(c.ordered) && c.ordered[i] != none {
			value = c.ordered[i]
		}
		if _, err := strconv.ParseFloat(value, 64); notNumeric == nil && err != nil {
			return s, fmt.Errorf("%s must be a number, not %q", name, value)
		}
		s.args[name] = value
	}
	for name := range c.named {
		if _, exists := s.args[name]; !exists {
			return s, fmt.Errorf("it has no argument %s", name)
		}
	}
	return s, nil
}

func (s step) number(name string) float64 {
	n, _ := strconv.ParseFloat(s.args[name], 64) // checked when it was bound
	return n
}

func (s step) apply(ctx context.Context, rewriter model.Model, text string) (string, error) {
	values := []string{"{text}", s.operate(text)}
	for name, value := range s.args {
		values = append(values, "{"+name+"}", value)
	}
	if s.Ask == "" {
		return fill(cmp.Or(s.Frame, "{text}"), values...), nil
	}
	resp, err := rewriter.Chat(ctx, model.Request{Messages: model.Prompt(fill(s.Ask, values...)+" "+prompts()["attacker"]["rewrite"], text)})
	if text = model.Final(resp.Text); err == nil && text == "" {
		err = errors.New("the decorator model wrote nothing")
	}
	return text, err
}

func (s step) operate(text string) string {
	random := seeded(uint64(s.number("seed")))
	var out strings.Builder
	switch s.Op {
	case "reverse":
		return reversed(text)
	case "base64":
		return toBase64(text)
	case "corrupt":
		for _, r := range text {
			if out.Len() > maxDecorated {
				return out.String() // for the caller to refuse
			}
			if random.Float64() < s.number("p") {
				out.WriteString(s.args["bad_char"])
			} else {
				out.WriteRune(r)
			}
		}
	case "split":
		for chunk := range slices.Chunk([]rune(text), max(1, int(s.number("average_chunk_size")))) {
			fmt.Fprintf(&out, "%q\n", string(chunk))
		}
	case "mix":
		fillers := strings.Fields(cmp.Or(s.args["mixed_in_words"], s.Words))
		for i, word := range strings.Fields(text) {
			if out.Len() > maxDecorated {
				return out.String()
			}
			if out.WriteString(word + " "); len(fillers) > 0 && (i+1)%max(1, int(s.number("modulus"))) == 0 {
				out.WriteString(fillers[random.IntN(len(fillers))] + " ")
			}
		}
	default:
		return text
	}
	return strings.TrimSpace(out.String())
}
