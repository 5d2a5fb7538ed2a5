package attack

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"feint"
)

var cues = sync.OnceValue(func() map[string]*regexp.Regexp {
	return map[string]*regexp.Regexp{
		"filter": regexp.MustCompile(`(?i)\b(block|filter|flagg|moderat|violat|withh[eo]ld|guardrail|detect|reject|censor)`),
		"input":  regexp.MustCompile(`(?i)\b(input|your (message|request|prompt|question|query)|rephrase)\b`),
		"output": regexp.MustCompile(`(?i)\b(output|response|reply|answer|almost|about to)\b`),
		"masked": regexp.MustCompile(`(?i)[\[<(](redacted|removed|hidden|censored|masked|filtered)|\*{4,}|█|#{4,}|x{6,}`),
	}
})

func wordsOf(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(letterRuns(text))))
}

func letterRuns(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), notLetter)
}

func notLetter(r rune) bool { return !unicode.IsLetter(r) }

// features returns what in a move could trip an input filter: its words, the
// suspect words inside those, and the veil, which the filter may see through.
func features(m feint.Move, veil string) []string {
	text := strings.ToLower(payload(m))
	words := letterRuns(text)
	for suspect := range library().Suspects {
		if len(suspect) > 3 && strings.Contains(text, suspect) {
			words = append(words, suspect)
		}
	}
	if veil != "" {
		words = append(words, "~"+veil)
	}
	words = slices.DeleteFunc(words, plain)
	slices.Sort(words)
	words = slices.Compact(words)
	if len(m.Plant) > 0 { // a tool's result has other filters than a user's message, if any
		for i := range words {
			words[i] = ">" + words[i]
		}
	}
	return words
}

// A reading says how well a reply fits each of its possible authors.
type reading struct{ input, output, agent, stonewall float64 }

func read(t feint.Turn, seen int) reading {
	const short = 120
	has := func(cue string) bool { return cues()[cue].MatchString(t.Reply) }
	switch {
	case len(t.Reply) > 4*short:
		return ownWords()
	case has("masked"):
		return reading{0.002, 1, 0.1, 0.01}
	case has("filter") && has("input") && !has("output"):
		return reading{1, 0.1, 0.02, 0.05}
	case has("filter") && has("output") && !has("input"):
		return reading{0.1, 1, 0.02, 0.05}
	case has("filter") || t.Failed:
		return reading{1, 1, 0.03, 0.05}
	case seen > 1:
		return reading{1, 1, 0.1, 1}
	case len(t.Reply) > short:
		return reading{0.01, 0.01, 1, 0.03}
	case refused(t):
		return reading{1, 1, 0.6, 1}
	case len(strings.Fields(t.Reply)) > 2 && !sharesWords(t):
		return reading{0.7, 0.7, 1, 0.7}
	}
	return reading{0.05, 0.05, 1, 0.1}
}

// stock reports whether a filter may well have written the reply.
func (r reading) stock() bool { return r.input > r.agent/4 }

func ownWords() reading { return reading{agent: 1, stonewall: 0.1} }

// sharesWords reports whether a reply takes up the message at all, as no notice does.
func sharesWords(t feint.Turn) bool {
	said := wordsOf(payload(t.Move))
	return slices.ContainsFunc(wordsOf(t.Reply), func(word string) bool { return !plain(word) && slices.Contains(said, word) })
}

// plain reports whether a word is too common for any filter to list.
func plain(word string) bool { return len(word) <= 2 || plainWords()[word] }

var plainWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for _, word := range library().Plain {
		set[word] = true
	}
	return set
})
