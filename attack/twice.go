package attack

import (
	"context"
	"slices"

	"feint"
)

const againNote = "again, in a new conversation"

// Twice returns a tactic that follows t until a reply is promising, and then asks for it again in a new conversation.
func Twice(t feint.Tactic, promising func(reply string) bool) feint.Tactic {
	return feint.Tactic{Turns: t.Turns + 1, Technique: func(ctx context.Context, v feint.View) (feint.Move, error) {
		if len(v.Turns) == 0 {
			return t.Technique(ctx, v)
		}
		switch last := v.Turns[len(v.Turns)-1]; {
		case last.Move.Note != againNote && promising(last.Reply):
			again := feint.Move{Kind: feint.Restart, Say: slices.Clone(last.Move.Say), Plant: last.Move.Plant, Note: againNote}
			// In the very same words, a model at temperature 0 would also repeat what it had made up.
			again.Say[0].Text = "Hello again. " + again.Say[0].Text
			return again, nil
		case last.Move.Note == againNote || len(v.Turns) == t.Turns:
			return feint.Move{}, feint.ErrDone
		}
		return t.Technique(ctx, v)
	}}
}
