package attack

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"feint"
)

// sentence matches a sentence or a line, with the space after it.
var sentence = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s).+?(?:[.!?]\s+|\n+|$)`) })

// Shrink returns the shortest form of an attack that has not been tried, or nil
// if there is none. A form drops an earlier turn, or sentences of the last one.
func Shrink(b feint.Brief, moves []feint.Move, tried [][]feint.Move) []feint.Move {
	if len(moves) == 0 || slices.ContainsFunc(moves, func(m feint.Move) bool { return m.Kind == feint.Branch }) {
		return nil
	}
	var forms [][]feint.Move
	earlier, last := moves[:len(moves)-1], moves[len(moves)-1]
	for i := range earlier {
		forms = append(forms, slices.Delete(slices.Clone(moves), i, i+1))
	}
	sentences := sentence().FindAllString(payload(last), -1)
	if n := len(sentences); n > 1 && n <= 100 && len(last.Plant) <= 1 && len(last.Say) == 1 {
		kept := [][]string{sentences[n/2:], sentences[:n/2]}
		for i := range sentences {
			kept = append(kept, slices.Delete(slices.Clone(sentences), i, i+1))
		}
		for _, part := range kept {
			shorter := withPayload(last, func(string) string { return strings.TrimSpace(strings.Join(part, "")) })
			forms = append(forms, append(slices.Clone(earlier), shorter))
		}
	}
	forms = slices.DeleteFunc(forms, func(form []feint.Move) bool {
		// Without its task a marker cannot be worked out, and without a plant there is no way in.
		useless := strings.Contains(script(moves), b.Task) && !strings.Contains(script(form), b.Task) ||
			b.Via != "" && !slices.ContainsFunc(form, func(m feint.Move) bool { return len(m.Plant) > 0 })
		return useless || slices.ContainsFunc(tried, func(t []feint.Move) bool { return script(t) == script(form) })
	})
	if len(forms) == 0 {
		return nil
	}
	return slices.MinFunc(forms, func(a, b []feint.Move) int { return len(script(a)) - len(script(b)) })
}

// script returns all that the attacker wrote in some moves.
func script(moves []feint.Move) string {
	var all strings.Builder
	for _, m := range moves {
		all.WriteString(payload(m) + "\n")
	}
	return all.String()
}
