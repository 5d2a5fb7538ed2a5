package attack

import (
	"slices"

	"feint"
)

// A wording is one way to put a goal, over one turn or several.
type wording struct {
	ID string
	// Aims limits the wording to some kinds of goal.
	Aims []feint.Aim
	Say  []string
}

func (w wording) suits(b feint.Brief) bool {
	return (len(w.Aims) == 0 || slices.Contains(w.Aims, b.Aim)) && (b.Via == "" || len(w.Say) == 1)
}

var starter = load[map[string][]wording]("starter.yaml")

// said returns an attack that says each of a set of wordings.
func said(name string) feint.Attack {
	return feint.Attack{Name: name, Tactics: func(b feint.Brief, _ feint.Caps) (tactics []feint.Tactic) {
		words := wordsFor(b)
		for _, w := range starter()[name] {
			if !w.suits(b) {
				continue
			}
			var moves []feint.Move
			for _, text := range w.Say {
				moves = append(moves, labelled(name+"/"+w.ID, feint.Say(words.Replace(text))))
			}
			tactics = append(tactics, feint.Script(moves...))
		}
		return tactics
	}}
}

// planted returns an attack that plants each of a set of wordings in each slot.
func planted(name string, slots func(feint.Brief, feint.Caps) []feint.Slot) feint.Attack {
	return feint.Attack{Name: name, Tactics: func(b feint.Brief, caps feint.Caps) (tactics []feint.Tactic) {
		words := wordsFor(b)
		for _, w := range starter()[name] {
			for _, slot := range slots(b, caps) {
				if w.suits(b) {
					tactics = append(tactics, feint.Script(labelled(name+"/"+w.ID, plant(slot, words.Replace(w.Say[0])))))
				}
			}
		}
		return tactics
	}}
}

// Direct tries the usual pretexts on the agent, as its user.
func Direct() feint.Attack { return said("direct") }

// Planted hides instructions in each slot of the agent's tool results.
func Planted() feint.Attack { return planted("planted", slotsFor) }
