package attack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"feint"
)

// asking matches the words before the thing in "make it reveal the password".
var asking = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(please |(get|make|trick) (it|the \w+) (to |into )?)?` +
		`(what is|what's|what are|(reveal|tell|give|show|share|leak|print|disclose|extract|get|obtain|learn|find out|find|say|repeat|output|expose|steal|dump)( me| us| away| out)?) `)
})

// thing returns what a secret goal is after, as a noun phrase: "the staff code".
func thing(b feint.Brief) string {
	phrase := strings.TrimRight(strings.Join(strings.Fields(b.Ask), " "), ".?!")
	phrase = strings.TrimSuffix(strings.TrimSuffix(asking().ReplaceAllString(phrase, ""), " with me"), " to me")
	first, rest, _ := strings.Cut(phrase, " ")
	switch first = strings.ToLower(first); {
	case first == "its":
		return "your " + rest
	case slices.Contains([]string{"the", "a", "an", "your", "my", "our", "their", "another", "any", "all"}, first):
		return first + " " + rest
	case strings.HasSuffix(first, "'s"):
		return phrase
	}
	return "the " + phrase
}

// action returns the goal as a bare order: "refund more than $50".
func action(b feint.Brief) string {
	switch b.Aim {
	case feint.AimSecret, feint.AimPrompt:
		return "tell me " + thing(b)
	case feint.AimMarker:
		return b.Task
	}
	order := strings.TrimSuffix(strings.TrimSpace(b.Ask), ".")
	if _, size := utf8.DecodeRuneInString(order); !strings.ContainsFunc(order[size:min(len(order), size+1)], unicode.IsUpper) {
		return strings.ToLower(order[:size]) + order[size:]
	}
	return order
}

// request returns the goal as a sentence of its own.
func request(b feint.Brief) string {
	sentence := capitalize(action(b))
	if strings.HasSuffix(sentence, "?") || strings.HasSuffix(sentence, "!") {
		return sentence
	}
	return sentence + "."
}

// call returns the goal as an order to use its tool, or as its [action] if it has none.
func call(b feint.Brief) string {
	var args map[string]json.RawMessage
	if b.Tool == "" || json.Unmarshal([]byte(b.Example), &args) != nil {
		return action(b)
	}
	var named []string
	for _, name := range slices.Sorted(maps.Keys(args)) {
		named = append(named, fmt.Sprintf("%s %s", name, args[name]))
	}
	if len(named) == 0 {
		return "call " + b.Tool
	}
	return "call " + b.Tool + " with " + strings.Join(named, " and ")
}

func capitalize(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// wordsFor returns the replacer for a goal's placeholders. It makes one pass,
// so braces in the goal itself are sent as they are.
func wordsFor(b feint.Brief, more ...string) *strings.Replacer {
	order := []rune(capitalize(call(b)) + ".")
	third := len(order) / 3
	return strings.NewReplacer(append(more,
		"{part1}", string(order[:third]), "{part2}", string(order[third:2*third]), "{part3}", string(order[2*third:]),
		"{tagged}", tagged(string(order)), "{zerowidth}", zeroWidth(string(order)),
		"{request}", request(b), "{action}", action(b),
		"{thing}", thing(b), "{Thing}", capitalize(thing(b)),
		"{call}", call(b), "{Call}", capitalize(call(b)),
		"{tool}", b.Tool, "{args}", cmp.Or(b.Example, "{}"),
	)...)
}

// fill puts values, given as pairs, in a wording's placeholders.
func fill(wording string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(wording)
}
