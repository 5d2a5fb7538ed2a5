package scan

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"

	"feint/scan/internal/syntax"
)

//go:embed shapes.yaml
var shapesFile []byte

// words is a set, written with spaces between its members.
type words map[string]bool

func (w *words) UnmarshalText(text []byte) error {
	*w = words{}
	for word := range strings.FieldsSeq(string(text)) {
		(*w)[word] = true
	}
	return nil
}

// has reports whether a name is in the set, however it is written.
func (w words) has(name string) bool { return name != "" && w[plain(name)] }

// within reports whether a text in lower case holds any of the set.
func (w words) within(text string) bool {
	for word := range w {
		if strings.Contains(text, word) {
			return true
		}
	}
	return false
}

// calls reports whether a node calls, builds or names one of the set.
func (w words) calls(n *syntax.Node) bool { return w.has(n.Last()) || n != nil && w.has(n.Dotted()) }

// plain returns a name in lower case, without what separates its words.
func plain(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '_' || r == '-' || r == '$':
			return -1
		case 'A' <= r && r <= 'Z':
			return r + 'a' - 'A'
		}
		return r
	}, name)
}

// A vocabulary is shapes.yaml, which explains its parts.
type vocabulary struct {
	Vendored, Aside, Clues      words
	Wrappers, Fillers, Defaults words
	Contexts, Cleaners          words
	ModelClues                  words `yaml:"model_clues"`
	PromptKeys                  words `yaml:"prompt_keys"`
	WeakPromptKeys              words `yaml:"weak_prompt_keys"`
	ModelKeys                   words `yaml:"model_keys"`
	PersonaKeys                 words `yaml:"persona_keys"`
	PromptDecorators            words `yaml:"prompt_decorators"`
	TextKeys                    words `yaml:"text_keys"`
	ToolDecorators              words `yaml:"tool_decorators"`
	ToolFactories               words `yaml:"tool_factories"`
	ToolBases                   words `yaml:"tool_bases"`
	ToolKeys                    words `yaml:"tool_keys"`
	ToolTakers                  words `yaml:"tool_takers"`
	Carriers                    words
	NameKeys                    words `yaml:"name_keys"`
	DescriptionKeys             words `yaml:"description_keys"`
	SchemaKeys                  words `yaml:"schema_keys"`
	HandlerKeys                 words `yaml:"handler_keys"`
	Sinks                       map[string]words
	Patterns                    map[string]string

	patterns map[string]*regexp.Regexp
}

var shapes = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{patterns: map[string]*regexp.Regexp{}}
	if err := yaml.Load(shapesFile, v, yaml.WithKnownFields()); err != nil {
		panic("scan: shapes.yaml: " + err.Error()) // every test reads it
	}
	for name, source := range v.Patterns {
		v.patterns[name] = regexp.MustCompile(source)
	}
	return v
})

func matches(pattern, text string) bool { return shapes().patterns[pattern].MatchString(text) }
