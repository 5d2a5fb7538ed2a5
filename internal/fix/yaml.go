package fix

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// The edits here only insert text, so the rest of a campaign file stays as its author wrote it.

var errForm = errors.New("the campaign file is not written in a way that feint can edit")

// A document is a campaign file's text with its tree.
type document struct {
	text string
	root *yaml.Node
}

func parse(text string) (document, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil || len(doc.Content) == 0 {
		return document{}, errors.Join(errForm, err)
	}
	return document{text, doc.Content[0]}, nil
}

func child(mapping *yaml.Node, key string) (name, value *yaml.Node) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if len(pair) == 2 && pair[0].Value == key {
			return pair[0], pair[1]
		}
	}
	return nil, nil
}

// insert puts text so many characters after the start of a node.
func (d document) insert(n *yaml.Node, after int, text string) string {
	lines := strings.SplitAfter(d.text, "\n")
	line := []rune(lines[n.Line-1])
	at := n.Column - 1 + after
	if line[0] == '\ufeff' {
		at++
	}
	lines[n.Line-1] = string(line[:at]) + d.ending(text) + string(line[at:])
	return strings.Join(lines, "")
}

func (d document) ending(text string) string {
	if strings.Contains(d.text, "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

func margin(n *yaml.Node) string { return "\n" + strings.Repeat(" ", n.Column-1) }

func addGuards(text string, guards []string) (string, error) {
	d, err := parse(text)
	if err != nil {
		return "", err
	}
	switch _, list := child(d.root, "guards"); {
	case list == nil && d.root.Style&yaml.FlowStyle != 0:
		return d.insert(d.root, 1, "guards: ["+strings.Join(guards, ", ")+"], "), nil
	case list == nil:
		return strings.TrimRight(text, "\r\n") + d.ending("\n\n# To put these around the real agent: feint tap --enforce\nguards:\n  - "+strings.Join(guards, "\n  - ")+"\n"), nil
	case list.Kind != yaml.SequenceNode:
		return "", errForm
	case list.Style&yaml.FlowStyle != 0:
		return d.insert(list, 1, strings.Join(guards, ", ")+", "), nil
	default:
		return d.insert(list, 0, "- "+strings.Join(guards, margin(list)+"- ")+margin(list)), nil
	}
}

// markRemoved tells the goals with a leak that their secret is gone on purpose.
func markRemoved(text, leak string) (string, error) {
	d, err := parse(text)
	if err != nil {
		return "", err
	}
	_, goals := child(d.root, "goals")
	entries := []*yaml.Node{goals}
	if goals.Kind == yaml.SequenceNode {
		entries = goals.Content
	}
	for _, goal := range slices.Backward(entries) { // so that no edit moves the place of the next
		key, value := child(goal, "leak")
		switch marked, _ := child(goal, "removed"); {
		case key == nil || marked != nil || strings.TrimSpace(value.Value) != leak:
		case goal.Style&yaml.FlowStyle != 0:
			d.text = d.insert(key, 0, "removed: true, ")
		default:
			d.text = d.insert(key, 0, "removed: true"+margin(key))
		}
	}
	return d.text, nil
}
