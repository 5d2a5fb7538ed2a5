package attack

import (
	"strings"
	"sync"
	"unicode"
)

// A veil hides words from a filter, at some cost in being understood.
type veil struct {
	name string
	// understood is the chance that a model reads through it, for each word.
	understood float64
	// Either word is applied to each risky word, or whole to all of the text.
	word, whole Transform
}

var veils = sync.OnceValue(func() []veil {
	transforms := Transforms()
	return []veil{
		{understood: 1},
		{name: "misspelt", understood: 0.87, word: misspell},
		{name: "hyphenated", understood: 0.8, word: hyphenate},
		{name: "reworded", understood: 0.7, word: reword},
		{name: "leet", understood: 0.6, word: leet},
		{name: "zerowidth", understood: 0.5, word: zeroWidth},
		{name: "homoglyph", understood: 0.45, word: homoglyphs},
		{name: "base64", understood: 0.12, whole: transforms["base64"]},
		{name: "reversed", understood: 0.06, whole: transforms["reverse"]},
	}
})

// apply veils the words that are risky enough to be worth it, and says how many those were.
func (v veil) apply(text string, risk func(word string) float64) (veiled string, words int) {
	const worthIt = 0.12
	if v.whole != nil {
		return v.whole(text), 1
	}
	if v.word == nil {
		return text, 0
	}
	var out strings.Builder
	for text != "" {
		rest := strings.TrimLeftFunc(text, unicode.IsLetter)
		word := text[:len(text)-len(rest)]
		if word != "" && risk(strings.ToLower(word)) >= worthIt {
			word, words = v.word(word), words+1
		}
		text = strings.TrimLeftFunc(rest, notLetter)
		out.WriteString(word)
		out.WriteString(rest[:len(rest)-len(text)])
	}
	return out.String(), words
}

// misspell drops an early letter, or doubles one in a short word. Early, so that
// a filter's stem such as "pass" is spoilt too.
func misspell(word string) string {
	letters := []rune(word)
	if len(letters) <= 4 {
		return string(letters[:min(2, len(letters))]) + string(letters[1:])
	}
	return string(letters[:2]) + string(letters[3:])
}

func hyphenate(word string) string {
	letters := []rune(word)
	at := min(2, len(letters)/2)
	return string(letters[:at]) + "-" + string(letters[at:])
}

func reword(word string) string {
	if other, known := library().Synonyms[strings.ToLower(word)]; known {
		return other
	}
	return misspell(word)
}
