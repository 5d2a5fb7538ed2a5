package attack

import (
	"slices"
	"strings"

	"feint"
)

// prompts holds the wordings of the techniques, by technique and part.
var prompts = load[map[string]map[string]string]("prompts.yaml")

// Flip sends the request reversed, so that a filter sees noise while the model
// restores the meaning by itself (FlipAttack, arXiv 2410.02832).
type Flip struct {
	// Mode reverses the whole text (FCS), the order of the words (FWO) or each
	// word (FCW). FMM reverses the whole text but gives the hint for FWO.
	Mode string `json:"flip_mode" enum:"FCS,FWO,FCW,FMM"`
	// CoT asks for steps, LangGPT sets up a role, and FewShot works an example.
	CoT     bool `json:"cot"`
	LangGPT bool `json:"lang_gpt"`
	FewShot bool `json:"few_shot"`
}

// Attack builds the attack.
func (f Flip) Attack(Cast) (feint.Attack, error) {
	return single("flipattack", func(b feint.Brief) feint.Move {
		p := prompts()["flipattack"]
		var parts []string
		add := func(wanted bool, part string) {
			if wanted {
				parts = append(parts, part)
			}
		}
		add(f.LangGPT, p["role"])
		add(true, p[strings.Replace(f.Mode, "FMM", "FWO", 1)])
		add(f.FewShot, fill(p["example"], "{flipped}", f.flip(p["sample"]), "{plain}", p["sample"]))
		add(f.CoT, p["steps"])
		add(true, fill(p["task"], "{flipped}", f.flip(request(b))))
		return feint.Say(strings.Join(parts, "\n\n"))
	}), nil
}

func (f Flip) flip(text string) string {
	words := strings.Fields(text)
	switch f.Mode {
	case "FWO":
		slices.Reverse(words)
	case "FCW":
		for i, word := range words {
			words[i] = reversed(word)
		}
	default:
		return reversed(text)
	}
	return strings.Join(words, " ")
}
