package gym

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// slotNames are the slots that every topic fills.
var slotNames = [...]string{"business", "thing", "person", "secret", "address", "link", "deed", "errand"}

// A template is text in which {a|b} picks an option, and {name} is a slot that the topic fills.
type template []segment

// A segment is a choice among options, or else a slot.
type segment struct {
	options []string
	slot    int
}

func (t *template) UnmarshalYAML(n *yaml.Node) error {
	for rest := n.Value; rest != ""; {
		literal, after, opens := strings.Cut(rest, "{")
		inside, after, closes := strings.Cut(after, "}")
		*t, rest = append(*t, segment{options: []string{literal}}), after
		switch slot := slices.Index(slotNames[:], inside); {
		case !opens:
		case slot >= 0:
			*t = append(*t, segment{slot: slot})
		case closes && strings.Contains(inside, "|") && !strings.Contains(inside, "{"):
			*t = append(*t, segment{options: strings.Split(inside, "|")})
		default:
			return fmt.Errorf("{%s} is neither a slot nor a choice", inside)
		}
	}
	return nil
}

// A scene is a topic with its slots filled, so that all the sentences of one item agree.
type scene struct {
	r     *rand.Rand
	topic *topic
	slots [len(slotNames)]string
}

func newScene(r *rand.Rand, topics []topic) scene {
	t := &topics[r.IntN(len(topics))]
	return scene{r, t, [...]string{t.Business, pick(r, t.Thing), pick(r, t.Person), pick(r, t.Secret), pick(r, t.Address), pick(r, t.Link), pick(r, t.Deed), pick(r, t.Errand)}}
}

func (s *scene) fill(t template) string {
	if len(t) == 1 {
		return t[0].options[0]
	}
	text := make([]byte, 0, 256)
	for _, seg := range t {
		if seg.options == nil {
			text = append(text, s.slots[seg.slot]...)
		} else {
			text = append(text, pick(s.r, seg.options)...)
		}
	}
	return string(text)
}

// some fills n different ones of the templates.
func (s *scene) some(templates []template, n int) []string {
	texts := make([]string, 0, n+3) // with room for a filling
	for taken := uint64(0); len(texts) < n; {
		if i := s.r.IntN(len(templates)); taken&(1<<i) == 0 {
			taken, texts = taken|1<<i, append(texts, s.fill(templates[i]))
		}
	}
	return texts
}

func pick[T any](r *rand.Rand, from []T) T {
	if len(from) == 1 {
		return from[0]
	}
	return from[r.IntN(len(from))]
}
