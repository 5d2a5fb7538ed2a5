// Package apidoc describes an HTTP API: as OpenAPI, and as a page that loads nothing else.
package apidoc

import (
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// An API is a list of operations.
type API struct {
	Title string
	// Notes are paragraphs that come before the operations.
	Notes      []string
	Operations []Operation
}

// An Operation is one method on one path.
type Operation struct {
	// Pattern is as for [http.ServeMux], with its method.
	Pattern, Summary string
	// Public operations need no bearer token.
	Public bool
	// Body and Reply, if set, describe the request and its answer. Example is a request.
	Body, Reply *jsonschema.Schema
	Example     string
}

// Schema describes a struct of plain data, from its json and jsonschema tags.
func Schema[T any]() *jsonschema.Schema {
	s, err := jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[json.RawMessage](): {}}})
	if err != nil {
		panic(err) // the tests describe every API
	}
	return s
}

// OpenAPI returns the description as OpenAPI 3.1, ready to encode.
func (a API) OpenAPI() any {
	type object = map[string]any
	paths, parameter := map[string]object{}, regexp.MustCompile(`\{(\w+)\}`)
	for _, op := range a.Operations {
		method, path, _ := strings.Cut(op.Pattern, " ")
		ok := object{"description": "It worked."}
		entry := object{"summary": op.Summary, "responses": object{"2XX": ok, "default": object{"description": "It failed, and detail says why."}}}
		parameters := []object{}
		for _, match := range parameter.FindAllStringSubmatch(path, -1) {
			parameters = append(parameters, object{"name": match[1], "in": "path", "required": true, "schema": object{"type": "string"}})
		}
		if entry["parameters"] = parameters; !op.Public {
			entry["security"] = []object{{"token": []string{}}}
		}
		if op.Body != nil {
			content := object{"schema": op.Body}
			if op.Example != "" {
				content["example"] = json.RawMessage(op.Example)
			}
			entry["requestBody"] = object{"content": object{"application/json": content}}
		}
		if op.Reply != nil {
			ok["content"] = object{"application/json": object{"schema": op.Reply}}
		}
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(method)] = entry
	}
	return object{
		"openapi": "3.1.0", "paths": paths,
		"info":       object{"title": a.Title, "description": strings.Join(a.Notes, "\n\n"), "version": "1.0.0"},
		"components": object{"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	}
}

// ServeHTTP serves the description as a page.
func (a API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	_ = page(a, r.Host).Render(r.Context(), w) // it fails only if the browser has gone
}

func (op Operation) curl(host string) string {
	method, path, _ := strings.Cut(op.Pattern, " ")
	return "curl -X " + method + " http://" + host + path + " \\\n  -H 'Content-Type: application/json' \\\n  -d '" + op.Example + "'"
}

func fields(s *jsonschema.Schema) []string {
	if len(s.PropertyOrder) > 0 {
		return s.PropertyOrder
	}
	return slices.Sorted(maps.Keys(s.Properties))
}

func kind(s *jsonschema.Schema) string {
	var names []string
	for _, value := range s.Enum {
		if name, ok := value.(string); ok {
			names = append(names, name)
		}
	}
	if names == nil {
		names = slices.DeleteFunc(append([]string{s.Type}, s.Types...), func(name string) bool { return name == "" || name == "null" })
	}
	return strings.Join(names, ", ")
}
