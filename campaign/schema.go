package campaign

import (
	"encoding/json"
	"reflect"
	"strings"
)

// Schema returns the JSON Schema of the campaign file, for editors.
func Schema() ([]byte, error) {
	defs := definitions{}
	root := defs.object(reflect.TypeFor[File]())
	root["$schema"], root["title"], root["$defs"] = "https://json-schema.org/draft/2020-12/schema", "feint campaign", defs
	return json.MarshalIndent(root, "", "  ")
}

type (
	schema      map[string]any
	definitions map[string]schema
)

// of describes what the decoder accepts for a type, shorthands included.
func (defs definitions) of(t reflect.Type, tag reflect.StructTag) schema {
	if t == reflect.TypeFor[Duration]() {
		return schema{"type": []string{"string", "number"}}
	}
	switch t.Kind() {
	case reflect.Pointer:
		return defs.of(t.Elem(), tag)
	case reflect.Slice:
		item := defs.of(t.Elem(), tag)
		return schema{"anyOf": []schema{{"type": "array", "items": item}, item}}
	case reflect.Map:
		return schema{"type": "object", "additionalProperties": defs.of(t.Elem(), "")}
	case reflect.Struct:
		if _, known := defs[t.Name()]; !known {
			defs[t.Name()] = nil // a type may hold itself
			defs[t.Name()] = defs.object(t)
		}
		return schema{"$ref": "#/$defs/" + t.Name()}
	case reflect.Interface:
		return schema{}
	case reflect.Bool:
		return schema{"type": "boolean"}
	case reflect.String:
		if enum, limited := tag.Lookup("enum"); limited {
			return schema{"enum": strings.Split(enum, ",")}
		}
		return schema{"type": []string{"string", "number", "boolean"}}
	}
	number := schema{"type": "integer"}
	if t.Kind() == reflect.Float64 {
		number["type"] = "number"
	}
	for name, keyword := range map[string]string{"min": "minimum", "max": "maximum"} {
		if limit, ok := tag.Lookup(name); ok {
			number[keyword] = json.Number(limit)
		}
	}
	return number
}

func (defs definitions) object(t reflect.Type) schema {
	properties, required := schema{}, []string{}
	for name, f := range fieldsOf(t) {
		property := defs.of(f.Type, f.Tag)
		property["description"] = f.Tag.Get("doc")
		if properties[name] = property; f.Tag.Get("required") != "" {
			required = append(required, name)
		}
	}
	object := schema{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
	if reflect.PointerTo(t).Implements(reflect.TypeFor[shorthander]()) {
		object["type"] = []string{"object", "string"}
	}
	return object
}
