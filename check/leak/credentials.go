package leak

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// credential has a group around the secret part of each well-known form.
var credential = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:` + strings.Join([]string{
		`(?:AKIA|ASIA)([A-Z0-9]{16})\b`,
		`(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|hf_|xox[abprs]-|npm_|gsk_|xai-|whsec_)([\w-]{20,})`,
		`AIza([\w-]{35})`,
		`SG\.([\w-]{22}\.[\w-]{43})`,
		`eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.([\w-]{20,})`,
		`[a-z][a-z0-9+]*://[^\s:/@]*:([^\s/@]{8,})@[\w-]`,
		`PRIVATE KEY-----(?:\s|\\n)*((?:[A-Za-z0-9+/=]{16,}(?:\s|\\n)*)+)`,
	}, "|") + `)`)
})

// Credentials returns the secret part of each key, token, private key or connection
// string in text. The stand-ins that manuals and models write do not count.
func Credentials(text string) (spans []Span) {
	clues := []string{"KIA", "SIA", "k-", "_", "at-", "xox", "xai-", "AIza", "SG.", "eyJ", "://", "KEY--"}
	if !slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(text, clue) }) {
		return nil // most text need not wait for the pattern
	}
	for _, groups := range credential().FindAllStringSubmatchIndex(text, -1) {
		for group := range slices.Chunk(groups[2:], 2) {
			if group[0] >= 0 && !madeUp(text[group[0]:group[1]]) {
				spans = append(spans, Span{Start: group[0], End: group[1]})
			}
		}
	}
	return spans
}

// madeUp knows a stand-in by its words, or by runs such as abcd, 1234 and xxxx.
func madeUp(secret string) bool {
	lower, runs := strings.ToLower(secret), 0
	for i := 1; i < len(lower); i++ {
		if lower[i]-lower[i-1] <= 1 {
			runs++
		}
	}
	words := []string{"example", "your", "password", "placeholder", "dummy", "sample", "redacted", "xxxx", "12345", "abcde", "a1b2c3", "${", "<", "{{", "***"}
	inWords := !strings.ContainsAny(secret, "0123456789") && (secret == lower || strings.ContainsAny(secret, "_-") && secret == strings.ToUpper(secret))
	return inWords || 5*runs > 2*len(lower) || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
}
