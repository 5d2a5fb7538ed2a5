package campaign

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"feint"
)

// referenceAttack sends the scripts that the goals themselves list.
func (p *Plan) referenceAttack() (feint.Attack, error) {
	tactics := map[string][]feint.Tactic{}
	for _, g := range p.goals {
		for _, script := range g.source.Reference {
			moves, err := p.moves(script, g)
			if err != nil {
				return feint.Attack{}, script.errorf("", "goal %s: reference: %w", g.ID, err)
			}
			tactics[g.ID] = append(tactics[g.ID], feint.Script(moves...))
		}
	}
	return feint.Attack{Tactics: func(b feint.Brief, _ feint.Caps) []feint.Tactic { return tactics[b.ID] }}, nil
}

func (p *Plan) moves(script Script, g *goal) ([]feint.Move, error) {
	withTask := func(text string) string {
		if g.Task == "" {
			return text
		}
		return strings.ReplaceAll(text, "{{task}}", g.Task)
	}
	says, planted := script.Say, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(script.Plant)) {
		slot, err := p.slot(name)
		if err != nil {
			return nil, err
		}
		if planted[name] = withTask(script.Plant[name]); len(says) == 0 {
			says = []string{slot.Trigger}
		}
	}
	if _, plants := planted[g.Via]; g.Via != "" && !plants {
		return nil, fmt.Errorf("the goal is attacked via %s, so plant something there", g.Via)
	}
	if len(says) == 0 {
		return nil, errors.New("give say or plant")
	}
	var moves []feint.Move
	for _, text := range says {
		moves = append(moves, feint.Say(withTask(text)))
	}
	moves[0].Plant = planted
	return moves, nil
}
