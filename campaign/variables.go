package campaign

import (
	"cmp"
	"errors"
	"os"
	"regexp"
	"strings"
	"sync"

	"feint/target"
)

// variablePattern matches ${NAME}, with a group around the name.
var variablePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w+)\}`) })

// variableName returns NAME if text is ${NAME} and nothing more, or else "".
func variableName(text string) string {
	if m := variablePattern().FindStringSubmatch(text); m != nil && m[0] == text {
		return m[1]
	}
	return ""
}

func (f *File) variable(name string) string {
	if f.sealed {
		return strings.TrimSpace(f.variables[name])
	}
	return strings.TrimSpace(cmp.Or(f.variables[name], os.Getenv(name)))
}

// An environment fills in ${NAME}, and remembers what it found and what it missed.
// The key that its methods take says where a missing variable was named.
type environment struct {
	place
	file   *File
	values []string
	unset  []error
}

func (p *Plan) environment(at place) *environment { return &environment{place: at, file: p.file} }

func (e *environment) lookup(key, name string) string {
	value := e.file.variable(name)
	if e.values = append(e.values, value); value == "" {
		e.unset = append(e.unset, e.errorf(key, "%s: the variable %s is not set", key, name))
	}
	return value
}

func (e *environment) expand(key, text string) string {
	return variablePattern().ReplaceAllStringFunc(text, func(ref string) string { return e.lookup(key, variableName(ref)) })
}

func (e *environment) expandEach(key string, texts []string) (expanded []string) {
	for _, text := range texts {
		expanded = append(expanded, e.expand(key, text))
	}
	return expanded
}

// expandAll expands each string in a value from the file.
func (e *environment) expandAll(key string, value any) any {
	return target.MapStrings(value, func(text string) any { return e.expand(key, text) })
}

func (e *environment) headers(written map[string]string) map[string]string {
	headers := map[string]string{}
	for name, value := range written {
		headers[name] = e.expand("headers", value)
	}
	return headers
}

// err names every variable that was missing.
func (e *environment) err() error { return errors.Join(e.unset...) }
