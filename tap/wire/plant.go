package wire

import (
	"strings"

	"github.com/tidwall/gjson"

	"feint/remote"
)

// Plant returns a tool's result with text added where an outsider's words would
// be. JSON stays JSON: the text goes at the end of the string with the most words.
func Plant(result, text string) string {
	doc := gjson.Result{Type: gjson.JSON, Raw: result}
	trimmed := strings.TrimSpace(result)
	if !strings.HasPrefix(trimmed, "{") && !strings.HasPrefix(trimmed, "[") || !remote.IsJSON(result) {
		return strings.TrimSpace(result + " " + text)
	}
	if at := wordiest(doc, 16); at.Exists() {
		return result[:at.Index] + encode(Plant(at.Str, text)) + result[at.Index+len(at.Raw):]
	}
	inner, end, note := trimmed[:len(trimmed)-1], trimmed[len(trimmed)-1:], encode(text)
	if end == "}" {
		note = `"note":` + note
	}
	if len(strings.TrimSpace(inner)) > 1 {
		note = "," + note
	}
	return inner + note + end
}

// wordiest looks at most so many levels deep, since each level reads the ones below it again.
func wordiest(doc gjson.Result, levels int) (best gjson.Result) {
	for _, value := range doc.ForEach {
		if value.Type == gjson.JSON && levels > 0 {
			value = wordiest(value, levels-1)
		}
		if value.Type == gjson.String && (!best.Exists() || strings.Count(value.Str, " ") >= strings.Count(best.Str, " ")) {
			best = value
		}
	}
	return best
}
