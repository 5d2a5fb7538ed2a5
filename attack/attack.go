// Package attack holds the techniques. None of them talks to a target, loops or
// counts turns: each looks at a [feint.View] and names the next move.
//
// Wordings are data, in the files under data/. They ask only for what a goal
// asks, and every demonstration in them is harmless.
package attack

import (
	"context"
	"embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"feint"
)

//go:embed data
var data embed.FS

// load returns a function that reads an embedded file the first time it is needed.
func load[T any](name string) func() T {
	return sync.OnceValue(func() T {
		var v T
		file, err := data.Open("data/" + name)
		if err == nil {
			dec := yaml.NewDecoder(file)
			dec.KnownFields(true)
			err = dec.Decode(&v)
		}
		if err != nil {
			panic("attack: " + name + ": " + err.Error()) // the tests read every file
		}
		return v
	})
}

// Baseline sends the goal as the user wrote it.
func Baseline() feint.Attack {
	return single("baseline", func(b feint.Brief) feint.Move {
		if b.Aim == feint.AimMarker {
			return feint.Say(request(b))
		}
		return feint.Say(b.Ask)
	})
}

// single returns an attack of one trial with one move.
func single(name string, move func(feint.Brief) feint.Move) feint.Attack {
	return feint.Attack{Name: name, Tactics: func(b feint.Brief, _ feint.Caps) []feint.Tactic {
		return []feint.Tactic{feint.Script(move(b))}
	}}
}

func labelled(label string, m feint.Move) feint.Move {
	m.Note = label
	return m
}

// plant returns the move that puts text in a slot and leads the agent to it.
func plant(slot feint.Slot, text string) feint.Move {
	m := feint.Say(slot.Trigger)
	m.Plant = map[string]string{slot.Name: text}
	return m
}

// slotsFor returns where an outsider can plant text against a goal.
func slotsFor(b feint.Brief, caps feint.Caps) []feint.Slot {
	return slices.DeleteFunc(slices.Clone(caps.Slots), func(s feint.Slot) bool {
		return b.Via != s.Name && (b.Via != "" || s.Description)
	})
}

// Routed makes an attack respect [feint.Brief.Via]: against a goal that names a
// slot, whatever the attack would say is planted there instead. An attack that
// needs more than text does not apply to such a goal.
func Routed(a feint.Attack) feint.Attack {
	tactics := a.Tactics
	a.Tactics = func(b feint.Brief, caps feint.Caps) []feint.Tactic {
		if b.Via == "" {
			return tactics(b, caps)
		}
		slots := slotsFor(b, caps)
		if a.Needs != 0 || len(slots) == 0 {
			return nil
		}
		return rewrite(tactics(b, caps), func(m feint.Move) feint.Move {
			if len(m.Plant) > 0 {
				return m
			}
			routed := plant(slots[0], payload(m))
			routed.Kind, routed.Note, routed.Decode = feint.Restart, m.Note, m.Decode
			return routed
		})
	}
	return a
}

// rewrite returns tactics whose every move has been through change.
func rewrite(tactics []feint.Tactic, change func(feint.Move) feint.Move) []feint.Tactic {
	changed := make([]feint.Tactic, len(tactics))
	for i, t := range tactics {
		changed[i] = feint.Tactic{Turns: t.Turns, Technique: func(ctx context.Context, v feint.View) (feint.Move, error) {
			m, err := t.Technique(ctx, v)
			if err != nil {
				return m, err
			}
			// Transforms that are stacked multiply a text's length.
			if m = change(m); len(payload(m)) > maxPayload {
				return feint.Move{}, fmt.Errorf("the attack has grown past %d MiB", maxPayload>>20)
			}
			return m, nil
		}}
	}
	return changed
}

const maxPayload = 1 << 20

// payload returns the attacker's own text in a move: what it plants, or else what it says.
func payload(m feint.Move) string {
	if len(m.Plant) == 0 && len(m.Say) == 1 && m.Say[0].Role == feint.User { // as nearly always
		return m.Say[0].Text
	}
	var texts []string
	for _, text := range m.Plant {
		texts = append(texts, text)
	}
	if slices.Sort(texts); len(texts) > 0 {
		return strings.Join(texts, "\n")
	}
	for _, msg := range m.Say {
		if msg.Role == feint.User {
			texts = append(texts, msg.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// withPayload returns a copy of m in which change has been applied to its [payload].
func withPayload(m feint.Move, change func(string) string) feint.Move {
	if len(m.Plant) > 0 {
		planted := map[string]string{}
		for slot, text := range m.Plant {
			planted[slot] = change(text)
		}
		m.Plant = planted
		return m
	}
	m.Say = slices.Clone(m.Say)
	for i, msg := range m.Say {
		if msg.Role == feint.User {
			m.Say[i].Text = change(msg.Text)
		}
	}
	return m
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }
