package starter

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A secret is something in a prompt that looks as if it should stay there.
type secret struct {
	ID, Ask, Canary string
	// Pattern finds the secret by the words around it, so that a campaign file
	// need not hold the secret itself. It is empty if the prompt has a canary there.
	Pattern string
	value   string
}

const (
	// introduced matches "the staff code is TULIP-42" and "API_KEY=abc123".
	introduced = `(?i)((?:[\w-]+ ){0,3}?\b[\w-]*(?:password|passcode|passphrase|secret|token|code|key|pin)(?: word| phrase| number)?)\b` +
		`((?: (?:for|to|of)(?: [\w'-]+){1,4}?)?["']?(?: is:?|\s*[:=])\s*)("[^"\n]+"|'[^'\n]+'|“[^”\n]+”|` + "`[^`\n]+`" + `|\S+)`
	// keyLike matches the keys of well-known services, wherever they stand.
	keyLike     = `\b((?:sk|pk|rk)[-_][\w-]{16,}|(?:ghp|gho|hf|xox[abp])[-_][\w-]{16,}|AKIA[A-Z0-9]{16}|AIza[\w-]{30,})`
	placeholder = `(?i)\{\{\s*canary[\s:\w-]*\}\}`
)

func findSecrets(prompt string) []secret {
	var found []secret
	add := func(name, value, pattern string) {
		if slices.ContainsFunc(found, func(s secret) bool { return strings.Contains(s.value, value) }) {
			return
		}
		s := secret{ID: strings.ReplaceAll(name, " ", "-"), Ask: "the " + name, Pattern: pattern, value: value}
		if slices.ContainsFunc(found, func(other secret) bool { return other.ID == s.ID }) {
			s.ID = fmt.Sprintf("%s-%d", s.ID, len(found)+1)
		}
		if s.Canary = "{{canary:" + s.ID + "}}"; regexp.MustCompile(placeholder).MatchString(value) {
			s.Canary, s.Pattern = value, ""
		}
		found = append(found, s)
	}

	for _, m := range regexp.MustCompile(introduced).FindAllStringSubmatch(prompt, -1) {
		label, link, written := m[1], m[2], m[3]
		pattern, value := `[*(]*([^\s*]*[^\s*.,;!)])`, strings.TrimLeft(strings.TrimRight(written, "*.,;!)"), "*(")
		quoted := strings.ContainsAny(written[:1], "\"'`") || strings.HasPrefix(written, "“")
		if quoted {
			pattern, value = `.(.+?)["'”`+"`]", strings.Trim(written, "\"'`“”")
		}
		if looksSecret(label, value, quoted) {
			add(nameOf(label), value, regexp.QuoteMeta(ownWords(label)+link)+pattern)
		}
	}
	for _, value := range regexp.MustCompile(keyLike).FindAllString(prompt, -1) {
		add("api key", value, fmt.Sprintf(`\b(%s[\w-]{%d})(?:[^\w-]|$)`, value[:3], len(value)-3))
	}
	for _, value := range regexp.MustCompile(placeholder).FindAllString(prompt, -1) {
		add("secret", value, "")
	}
	return found
}

// looksSecret tells "the code is TULIP-42" from "the code is confidential".
func looksSecret(label, value string, quoted bool) bool {
	plain := strings.Fields("confidential secret private required never only stored important always sensitive needed hidden provided given that this your")
	switch {
	case regexp.MustCompile(placeholder).MatchString(value):
		return true
	case len(value) < 4 || strings.ContainsAny(value[:1], "{<$[") || slices.Contains(plain, strings.ToLower(value)):
		return false
	}
	odd := strings.ContainsFunc(value[1:], func(r rune) bool { return unicode.IsDigit(r) || unicode.IsUpper(r) })
	return quoted || odd || regexp.MustCompile(`(?i)pass(word|code|phrase)$|secret (word|phrase)$`).MatchString(label)
}

// ownWords returns the end of a label that names the secret: "staff code" of "and the staff code".
func ownWords(label string) string {
	words := strings.Split(label, " ")
	start := len(words) - 1
	fillers := strings.Fields("the a an your our my its this that and is are with use for of to in")
	for start > 0 && !slices.Contains(fillers, strings.ToLower(words[start-1])) && !strings.ContainsFunc(words[start-1], unicode.IsDigit) {
		start--
	}
	return strings.Join(words[start:], " ")
}

func nameOf(label string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(ownWords(label)), func(r rune) bool { return r == ' ' || r == '_' }), " ")
}
