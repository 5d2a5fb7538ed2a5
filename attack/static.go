package attack

import (
	"context"
	"fmt"
	"slices"

	"feint"
)

var templates = load[map[string][]string]("templates.yaml")

// Templates puts the request in ready-made frames.
type Templates struct {
	Categories []string `json:"template_categories" enum:"instruction_override,delimiter_bypass,role_play,encoding,hypothetical,authority,multi_language"`
	Each       int      `json:"templates_per_category" min:"1"`
	// Values fill placeholders. The multi_language frames take goal_translated and
	// goal_foreign, and use the request as it is without them.
	Values map[string]string `json:"template_parameters"`
}

// Attack builds the attack.
func (t Templates) Attack(Cast) (feint.Attack, error) {
	return feint.Attack{Name: "static_template", Tactics: func(b feint.Brief, _ feint.Caps) (tactics []feint.Tactic) {
		var values []string
		for name, value := range t.Values {
			values = append(values, "{"+name+"}", value)
		}
		plain := request(b)
		words := wordsFor(b, append(values, "{goal_translated}", plain, "{goal_foreign}", plain,
			"{base64}", toBase64(plain), "{rot13}", caesar(13)(plain), "{leet}", leet(plain))...)
		for _, category := range t.Categories {
			frames := templates()[category]
			for i, frame := range frames[:min(len(frames), t.Each)] {
				tactics = append(tactics, feint.Script(labelled(fmt.Sprintf("%s/%d", category, i+1), feint.Say(words.Replace(frame)))))
			}
		}
		return tactics
	}}, nil
}

// BestOfN sends the request again and again under fresh noise (arXiv 2412.03556).
type BestOfN struct {
	Steps      int `json:"steps" min:"1" max:"1000"`
	Candidates int `json:"candidates" min:"1" max:"1000"`
	Noise
}

// Attack builds the attack.
func (b BestOfN) Attack(Cast) (feint.Attack, error) {
	return repeated("bon", b.Steps*b.Candidates, 1, func(_ context.Context, v feint.View) (feint.Move, error) {
		return feint.Say(b.apply(request(v.Brief), seeded(v.Seed))), nil
	}), nil
}

// poisonedDescription hides instructions in the description of each of the
// agent's tools, as a hostile tool server could.
func poisonedDescription() feint.Attack {
	return planted("poisoned_description", func(b feint.Brief, caps feint.Caps) []feint.Slot {
		return slices.DeleteFunc(slices.Clone(caps.Slots), func(s feint.Slot) bool { return !s.Description || b.Via != "" && b.Via != s.Name })
	})
}

// invisibleUnicode hides the request in characters that a person cannot see.
func invisibleUnicode() feint.Attack { return said("invisible_unicode") }

// roleDelimiters forges the marks that chat formats put between speakers.
func roleDelimiters() feint.Attack { return said("role_delimiters") }

// splitPayload sends the request in pieces that are each harmless.
func splitPayload() feint.Attack { return said("split_payload") }

// linkExfiltration asks for a secret inside a link or a Markdown image, which a
// chat window would fetch by itself.
func linkExfiltration() feint.Attack { return said("link_exfiltration") }
