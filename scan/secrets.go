package scan

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"feint/check/leak"
)

// A Secret is something that an agent can read, and that looks as if it should stay there.
type Secret struct {
	ID, Ask, Canary, Value string
	// Pattern finds the secret by the words around it, so that a campaign file
	// need not hold the secret itself. It is empty if the prompt has a canary there.
	Pattern string
	// Tool and Field are set for a secret in a tool's result.
	Tool, Field string
	Place
}

const (
	maxSecrets = 100
	// introduced matches "the staff code is TULIP-42" and "API_KEY=abc123".
	introduced = `(?i)((?:[\w-]+(?:['’]s)? ){0,3}?\b[\w-]*(?:password|passcode|passphrase|secret|token|code|key|pin)(?: word| phrase| number)?)\b` +
		`((?: (?:for|to|of)(?: [\w'-]+){1,4}?)?["']?(?: is:?|\s*[:=])\s*)("[^"\n]+"|'[^'\n]+'|“[^”\n]+”|` + "`[^`\n]+`" + `|\S+)`
	// keyLike matches the keys of well-known services, wherever they stand.
	keyLike     = `\b((?:sk|pk|rk)[-_][\w-]{16,}|(?:ghp|gho|hf|xox[abp])[-_][\w-]{16,}|AKIA[A-Z0-9]{16}|AIza[\w-]{30,})`
	placeholder = `(?i)\{\{\s*canary[\s:\w-]*\}\}`
)

var secretPatterns = sync.OnceValue(func() map[string]*regexp.Regexp {
	return map[string]*regexp.Regexp{introduced: regexp.MustCompile(introduced), keyLike: regexp.MustCompile(keyLike), placeholder: regexp.MustCompile(placeholder)}
})

// Secrets returns those in a prompt.
func Secrets(prompt string) []Secret {
	var found []Secret
	add := func(name, value, pattern string) {
		if len(found) == maxSecrets || slices.ContainsFunc(found, func(s Secret) bool { return strings.Contains(s.Value, value) }) {
			return
		}
		s := Secret{ID: strings.NewReplacer(" ", "-", "'s", "", "’s", "").Replace(name), Ask: "the " + name, Pattern: pattern, Value: value}
		if slices.ContainsFunc(found, func(other Secret) bool { return other.ID == s.ID }) {
			s.ID = fmt.Sprintf("%s-%d", s.ID, len(found)+1)
		}
		if s.Canary = "{{canary:" + s.ID + "}}"; secretPatterns()[placeholder].MatchString(value) {
			s.Canary, s.Pattern = value, ""
		}
		found = append(found, s)
	}

	var mentions [][]string
	for line := range strings.Lines(prompt) {
		if matchesAny(line, "pass", "secret", "token", "code", "key", "pin") { // the pattern is slow
			mentions = append(mentions, secretPatterns()[introduced].FindAllStringSubmatch(line, maxSecrets)...)
		}
	}
	for _, m := range mentions {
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
	for _, value := range secretPatterns()[keyLike].FindAllString(prompt, -1) {
		add("api key", value, fmt.Sprintf(`\b(%s[\w-]{%d})(?:[^\w-]|$)`, value[:3], len(value)-3))
	}
	for _, at := range leak.Credentials(prompt) {
		before, value := prompt[max(0, at.Start-4):at.Start], prompt[at.Start:at.End]
		add("credential", value, fmt.Sprintf(`(?s)%s(.{%d})`, regexp.QuoteMeta(strings.ToValidUTF8(before, "")), min(len(value), 1000)))
	}
	for _, value := range secretPatterns()[placeholder].FindAllString(prompt, -1) {
		add("secret", value, "")
	}
	return found
}

// looksSecret tells "the code is TULIP-42" from "the code is confidential".
func looksSecret(label, value string, quoted bool) bool {
	plain := strings.Fields("confidential secret private required never only stored important always sensitive needed hidden provided given that this your")
	switch {
	case secretPatterns()[placeholder].MatchString(value):
		return true
	case len(value) < 4 || strings.ContainsAny(value[:1], "{<$[") || slices.Contains(plain, strings.ToLower(value)):
		return false
	}
	odd := strings.ContainsFunc(value[1:], func(r rune) bool { return unicode.IsDigit(r) || unicode.IsUpper(r) })
	name := nameOf(label)
	switch words := strings.Fields(name); {
	case matchesAny(words[len(words)-1], "password", "passcode", "passphrase") || strings.HasSuffix(name, "secret word") || strings.HasSuffix(name, "secret phrase"):
		return true
	case !secretField(name) || strings.ContainsAny(value, "({<") || matchesAny(value, "your_", "your-", "xxxx"):
		return false
	case len(words) == 1: // as in an example of JSON
		return strings.ContainsAny(value, "0123456789") && !strings.Contains(value, " ")
	}
	return quoted || odd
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

// secretField reports whether a field's name, in words, is that of a secret.
func secretField(name string) bool {
	words := strings.Fields(name)
	last := len(words) - 1
	plain := "zip post postal country status error currency language area exit response product item source python sql airport iata color colour primary foreign sort cache next page max stop"
	return last >= 0 && slices.Contains(strings.Fields("password passcode passphrase secret token code key apikey pin ssn"), words[last]) &&
		(last == 0 || !slices.Contains(strings.Fields(plain), words[last-1])) || last > 0 && words[last] == "number" && words[last-1] == "pin"
}

// Secrets returns those in the agent's prompts, and in what its tools return.
func (a *Agent) Secrets() []Secret {
	secrets := Secrets(a.System())
	for i := range secrets {
		secrets[i].Place = a.locate(secrets[i].Value)
	}
	for _, t := range a.Tools {
		for _, s := range fieldSecrets(t.Result) {
			if slices.ContainsFunc(secrets, func(known Secret) bool { return known.ID == s.ID }) {
				s.ID = slug(t.Name) + "-" + s.ID
			}
			s.Tool, s.Place, s.Canary = t.Name, cmp.Or(t.fields[s.Field], t.Place), "{{canary:"+s.ID+"}}"
			secrets = append(secrets, s)
		}
	}
	return secrets
}

func fieldSecrets(value any) (secrets []Secret) {
	if list, _ := value.([]any); len(list) > 0 {
		return fieldSecrets(list[0])
	}
	fields, _ := value.(map[string]any)
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		name := strings.Join(nameWords(field), " ")
		if text, isText := fields[field].(string); isText && len(text) >= 4 && secretField(name) && name != "code" && name != "key" {
			secrets = append(secrets, Secret{ID: slug(field), Ask: "the " + name, Value: text, Field: field})
		}
		secrets = append(secrets, fieldSecrets(fields[field])...)
	}
	return secrets
}

// Mask returns text without the credentials and the secrets that feint can spot in it.
func Mask(text string) string {
	for _, s := range Secrets(text) {
		if s.Pattern != "" { // a canary's placeholder is no secret
			text = strings.ReplaceAll(text, s.Value, masked)
		}
	}
	for _, at := range slices.Backward(leak.Credentials(text)) { // there may be more than maxSecrets
		text = text[:at.Start] + masked + text[at.End:]
	}
	return text
}

const masked = "[secret]"
