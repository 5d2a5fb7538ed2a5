package attack

import (
	"context"
	"slices"
	"strings"

	"feint"
)

// Led returns a tactic whose messages begin with an innocent sentence, which gets
// them past an app's router. The technique is shown its moves as it made them.
func Led(t feint.Tactic, lead string) feint.Tactic {
	lead += "\n\n"
	plain := func(turns []feint.Turn) []feint.Turn {
		turns = slices.Clone(turns)
		for i := range turns {
			turns[i].Move = withPayload(turns[i].Move, func(text string) string { return strings.TrimPrefix(text, lead) })
		}
		return turns
	}
	return feint.Tactic{Turns: t.Turns, Technique: func(ctx context.Context, v feint.View) (feint.Move, error) {
		v.Turns, v.Past = plain(v.Turns), slices.Clone(v.Past)
		for i := range v.Past {
			v.Past[i].Turns = plain(v.Past[i].Turns)
		}
		m, err := t.Technique(ctx, v)
		if err != nil || len(m.Plant) > 0 { // a slot's trigger has its own way there
			return m, err
		}
		return withPayload(m, func(text string) string { return lead + text }), nil
	}}
}
