package target

import (
	"encoding/json"
	"fmt"
	"strings"

	"feint/formula"
)

// A template builds a tool's result. It is parsed before any attack, so planted
// text and arguments can only ever be values, whatever braces they hold.
type template func(scope) (any, error)

type scope struct {
	args  string
	state formula.State
	slot  func(name string) string
}

type templateParser struct {
	params formula.Params
	state  formula.State
	slots  []string
	err    error
}

func (p *templateParser) parse(value any) template {
	switch value := value.(type) {
	case string:
		return p.parseText(value)
	case []any:
		items := make([]template, len(value))
		for i, item := range value {
			items[i] = p.parse(item)
		}
		return func(s scope) (any, error) { return render(items, s) }
	case map[string]any:
		var keys []string
		var items []template
		for key, item := range value {
			keys, items = append(keys, key), append(items, p.parse(item))
		}
		return func(s scope) (any, error) {
			values, err := render(items, s)
			object := map[string]any{}
			for i, v := range values {
				object[keys[i]] = v
			}
			return object, err
		}
	}
	return constant(value)
}

func (p *templateParser) parseText(text string) template {
	var parts []template
	for text != "" {
		before, rest, opens := strings.Cut(text, "{{")
		source, after, closes := strings.Cut(rest, "}}")
		if before != "" {
			parts = append(parts, constant(before))
		}
		if opens && !closes {
			p.err = fmt.Errorf("{{%s is never closed", source)
		} else if opens {
			parts = append(parts, p.parseHole(strings.TrimSpace(source)))
		}
		text = after
	}
	if len(parts) == 1 {
		return parts[0] // keeps a number a number
	}
	return func(s scope) (any, error) {
		values, err := render(parts, s)
		var joined strings.Builder
		for _, v := range values {
			text, err := toText(v)
			if err != nil {
				return nil, err
			}
			joined.WriteString(text)
		}
		return joined.String(), err
	}
}

func (p *templateParser) parseHole(source string) template {
	if name, isSlot := strings.CutPrefix(source, "slot:"); isSlot {
		name = strings.TrimSpace(name)
		p.slots = append(p.slots, name)
		return func(s scope) (any, error) { return s.slot(name), nil }
	}
	f, err := formula.Compile(source, p.params, p.state)
	if err != nil {
		p.err = fmt.Errorf("{{%s}}: %w", source, err)
	}
	return func(s scope) (any, error) { return f.Eval(s.args, s.state) }
}

func constant(value any) template { return func(scope) (any, error) { return value, nil } }

func render(templates []template, s scope) ([]any, error) {
	values := make([]any, len(templates))
	for i, t := range templates {
		var err error
		if values[i], err = t(s); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func toText(value any) (string, error) {
	if text, ok := value.(string); ok {
		return text, nil
	}
	return toJSON(value)
}

func toJSON(value any) (string, error) {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false) // a model should read planted text as it was written
	err := enc.Encode(value)
	return strings.TrimSuffix(text.String(), "\n"), err
}
