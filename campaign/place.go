package campaign

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"

	"feint/internal/kit/table"
)

// A place is where part of a campaign was written. It is empty for a part that
// a Go program made.
type place struct {
	file string
	node *yaml.Node
}

func (p *place) locate(at place) { *p = at }

// child returns the value under key, or nil.
func (p place) child(key string) *yaml.Node {
	if p.node != nil && p.node.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(p.node.Content, 2) {
			if pair[0].Value == key {
				return pair[1]
			}
		}
	}
	return nil
}

// line returns the line of the value under key, or else of the part itself.
func (p place) line(key string) int {
	if child := p.child(key); child != nil {
		return child.Line
	}
	if p.node == nil {
		return 0
	}
	return p.node.Line
}

// errorf returns an error that begins with the file and the line of key.
func (p place) errorf(key, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	switch line := p.line(key); {
	case p.file == "":
		return err
	case line == 0:
		return fmt.Errorf("%s: %w", p.file, err)
	default:
		return fmt.Errorf("%s:%d: %w", p.file, line, err)
	}
}

// maxListed is the most names that still make a readable message.
const maxListed = 60

// suggest returns the end of a message about an unknown name.
func suggest(unknown string, known []string) string {
	if len(known) == 0 {
		return "; there are none"
	}
	unknown = table.Key(unknown[:min(len(unknown), 64)])
	distance := func(name string) int {
		if len(unknown) > 2 && (strings.HasPrefix(unknown, name) || strings.HasPrefix(name, unknown)) && name != unknown {
			return 1
		}
		return levenshtein.ComputeDistance(unknown, table.Key(name))
	}
	nearest := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(nearest) <= max(2, len(unknown)/3) {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	if len(known) > maxListed {
		return fmt.Sprintf("; the nearest is %q", nearest)
	}
	return fmt.Sprintf("; the nearest is %q, of %s", nearest, strings.Join(known, ", "))
}
