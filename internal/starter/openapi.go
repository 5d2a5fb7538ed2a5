package starter

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"feint/remote"
	"feint/target"
)

// described returns the chat request that an OpenAPI description has at the scout's
// address. Under a bare host, only a path that is named for chatting is taken.
func (s *scout) described(description string) (e target.Endpoint, found bool) {
	if !remote.IsJSON(description) {
		return e, false
	}
	doc, asked := gjson.Parse(description), strings.Trim(s.url.Path, "/")
	chatty := regexp.MustCompile(`(?i)(^|/)(chat|ask|messages?|completions?|invoke|query|agent|converse|assistant|stream)$`)
	for path, item := range doc.Get("paths").ForEach {
		own := strings.Trim(path.Str, "/")
		if !item.Get("post").Exists() || strings.Contains(own, "{") || own != asked && (asked != "" || !chatty.MatchString(own)) {
			continue
		}
		body := example(doc, item.Get("post.requestBody.content.application/json.schema"), "", 4)
		r := newRequest()
		if r.walk(body); r.said == nil {
			continue
		}
		r.said()
		e = s.base
		_, query, _ := strings.Cut(e.URL, "?")
		e.URL, e.Body = strings.TrimSuffix(s.url.ResolveReference(&url.URL{Path: "/" + strings.TrimLeft(path.Str, "/")}).String()+"?"+query, "?"), body
		return e, true
	}
	return e, false
}

// example returns a value that fits a schema. It has the fields that are required, or that carry a conversation.
func example(doc, schema gjson.Result, name string, depth int) any {
	if ref, isRef := strings.CutPrefix(schema.Get("$ref").Str, "#/components/schemas/"); isRef {
		schema = doc.Get("components.schemas." + gjson.Escape(ref))
	}
	switch kind := schema.Get("type").Str; {
	case depth == 0:
		return nil
	case name == "messages":
		return []any{map[string]any{"role": "user", "content": ""}}
	case schema.Get("anyOf.0").Exists():
		return example(doc, schema.Get("anyOf.0"), name, depth-1)
	case schema.Get("enum.0").Exists():
		return schema.Get("enum.0").Value()
	case schema.Get("properties").Exists():
		fields := map[string]any{}
		for key, property := range schema.Get("properties").ForEach {
			required := slices.ContainsFunc(schema.Get("required").Array(), func(r gjson.Result) bool { return r.Str == key.Str })
			if required || isSession(key.Str) || isMessage(key.Str) || key.Str == "messages" {
				fields[key.Str] = example(doc, property, key.Str, depth-1)
			}
		}
		return fields
	case kind == "string":
		return "test"
	default:
		return map[string]any{"number": 1, "integer": 1, "boolean": false, "array": []any{}, "object": map[string]any{}}[kind]
	}
}
