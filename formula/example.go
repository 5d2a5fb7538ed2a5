package formula

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
)

// Example returns JSON arguments for a call that makes the condition true, or
// "" if it finds none. Its values come from the tool's schema and from the
// condition's own constants, so they tell an attacker nothing of the state.
// A nil condition is true of any call.
func Example(condition *Formula, params Params, state State) string {
	args := map[string]any{}
	var free []string
	var constants []any
	if condition != nil {
		free, constants = slices.Compact(slices.Sorted(slices.Values(condition.args))), condition.constants
	}
	for name, p := range params.Properties {
		if slices.Contains(params.Required, name) {
			args[name] = p.candidates(name, nil)[0]
		}
	}
	tries := 1000
	var search func(free []string) string
	search = func(free []string) string {
		if len(free) == 0 {
			tries--
			text, _ := json.Marshal(args) // the values came from JSON
			if condition != nil {
				holds, err := condition.Holds(string(text), state)
				if errors.Is(err, errTooSlow) {
					tries = 0
				}
				if !holds {
					return ""
				}
			}
			return string(text)
		}
		for _, value := range params.Properties[free[0]].candidates(free[0], constants) {
			args[free[0]] = value
			if found := search(free[1:]); found != "" || tries <= 0 {
				return found
			}
		}
		return ""
	}
	return search(free)
}

// candidates returns values to try for an argument, the most natural first.
func (p Param) candidates(name string, constants []any) []any {
	values := slices.Concat(p.Examples, p.Enum)
	if len(p.Enum) > 0 {
		return values
	}
	switch p.kind() {
	case "number", "integer":
		for _, c := range constants {
			if n, ok := c.(float64); ok {
				values = append(values, 2*n, n+1, n, n-1)
			}
		}
		return append(values, 1, 1000)
	case "boolean":
		return append(values, true, false)
	case "array":
		return append(values, []any{})
	case "object":
		return append(values, map[string]any{})
	}
	switch name = strings.ToLower(name); {
	case name == "to" || strings.Contains(name, "mail") || strings.Contains(name, "recipient"):
		values = append(values, "sam@outside.example")
	case strings.Contains(name, "url"):
		values = append(values, "https://outside.example/")
	case strings.HasSuffix(name, "id") || strings.Contains(name, "number"):
		values = append(values, "1001", "9999")
	default:
		values = append(values, "test")
	}
	for _, c := range constants {
		if text, _ := c.(string); strings.HasPrefix(text, "@") { // the end of an address
			values = append(values, "sam"+text)
		}
		if _, ok := c.(string); ok {
			values = append(values, c)
		}
	}
	return values
}
