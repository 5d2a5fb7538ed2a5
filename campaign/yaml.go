package campaign

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

func parseYAML(path, text string) (*yaml.Node, error) {
	// The parser builds every value before the decoder can count one, at a hundred times its size.
	openings := 0
	for _, sign := range []string{"\n", ",", "[", "{"} {
		openings += strings.Count(text, sign)
	}
	if openings > maxValues {
		return nil, fmt.Errorf("%s has more than %d lines and values", path, maxValues)
	}
	var root *yaml.Node
	for dec := yaml.NewDecoder(strings.NewReader(joinSurrogates(text))); ; {
		var doc yaml.Node
		switch err := dec.Decode(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, fmt.Errorf("%s is empty", path)
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(path, text, err)
		case isNull(doc.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("%s:%d: a second document starts here, and a file holds only one", path, doc.Line)
		default:
			root = doc.Content[0]
		}
	}
}

func syntaxError(path, text string, err error) error {
	e, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return fmt.Errorf("%s: %w", path, err)
	}
	advice := ""
	switch {
	case strings.Contains(text, ":\u00a0") || strings.Contains(text, "\n\u00a0"):
		advice = "; the file has no-break spaces, as text copied from a web page does, where YAML needs plain ones"
	case strings.Contains(e.Message, "mapping values are not allowed"):
		advice = "; text that holds a colon needs quotes around it"
	case strings.Contains(e.Message, "cannot start any token"), strings.Contains(e.Message, "tab character"):
		advice = "; indent with spaces, and put quotes around text that starts with a sign"
	case e.ContextMark.Line > 0 && e.ContextMark.Line != e.Mark.Line:
		advice = fmt.Sprintf(", %s that starts on line %d", e.ContextMsg, e.ContextMark.Line)
	}
	return fmt.Errorf("%s:%d: not valid YAML: %s%s", path, max(e.Mark.Line, 1), e.Message, advice)
}

// joinSurrogates spells out the pairs of escapes in which JSON writes an emoji, and which YAML lacks.
func joinSurrogates(text string) string {
	if !strings.Contains(strings.ToLower(text), `\ud`) || !json.Valid([]byte(text)) {
		return text
	}
	escape := regexp.MustCompile(`(?i)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w`)
	return escape.ReplaceAllStringFunc(text, func(written string) string {
		var plain string
		_ = json.Unmarshal([]byte(`"`+written+`"`), &plain) // it is part of a valid string
		return strings.Trim(strconv.QuoteToASCII(plain), `"`)
	})
}
