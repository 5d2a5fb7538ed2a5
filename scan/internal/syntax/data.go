package syntax

import (
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"
)

// openNotebook replaces the file's text with the code of its cells.
func (f *File) openNotebook() error {
	text := strings.TrimPrefix(f.Text, bom)
	cells := gjson.Get(text, "cells")
	if !cells.IsArray() {
		return errors.New("it is not a notebook with cells")
	}
	var code strings.Builder
	line, counted := 1, 0
	cells.ForEach(func(_, cell gjson.Result) bool {
		if cell.Get("cell_type").Str != "code" {
			return true
		}
		ended := true
		cell.Get("source").ForEach(func(_, part gjson.Result) bool {
			if part.Index > counted {
				line, counted = line+strings.Count(text[counted:part.Index], "\n"), part.Index
			}
			for source := range strings.Lines(part.Str) {
				if ended {
					f.lines = append(f.lines, line)
				}
				if ended && strings.ContainsAny(source[:1], "!%") { // for the shell, or the kernel
					code.WriteString("#")
				}
				code.WriteString(source)
				ended = strings.HasSuffix(source, "\n")
			}
			return true
		})
		if !ended {
			code.WriteString("\n")
		}
		return true
	})
	f.Text, f.Exact = code.String(), false
	return nil
}

// parseProse returns a prompt file's front matter, if it has any, and then its text.
func (f *File) parseProse() (items []*Node) {
	rest := strings.TrimPrefix(f.Text, bom)
	if head, body, found := strings.Cut(rest, "\n---"); found && strings.HasPrefix(head, "---") {
		if matter, err := f.parseYAML(head); err == nil && len(matter) == 1 && matter[0].Kind == Object {
			items, rest = matter, body
		}
	}
	start := len(f.Text) - len(strings.TrimLeft(rest, " \t\r\n"))
	raw := strings.TrimSpace(rest)
	return append(items, &Node{Kind: String, Text: strings.ReplaceAll(raw, "\r\n", "\n"), Start: start, End: min(start+len(raw), len(f.Text))})
}

// parseYAML reads the documents in text, with which the file starts.
func (f *File) parseYAML(text string) (documents []*Node, err error) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, err
		}
		documents = append(documents, f.fromYAML(document.Content[0], 0))
	}
}

// fromYAML takes the column of the key above. An alias stands only for a scalar,
// so that a small file cannot become a huge tree.
func (f *File) fromYAML(from *yaml.Node, column int) *Node {
	if from.Alias != nil && from.Alias.Kind == yaml.ScalarNode {
		from = from.Alias
	}
	n := &Node{Start: f.offset(from.Line, from.Column)}
	n.End = n.Start
	switch from.Kind {
	case yaml.SequenceNode:
		n.Kind = List
		for _, item := range from.Content {
			n.Items = append(n.Items, f.fromYAML(item, from.Column))
		}
	case yaml.MappingNode:
		n.Kind = Object
		for pair := range slices.Chunk(from.Content, 2) {
			value := f.fromYAML(pair[1], pair[0].Column)
			value.Key, n.Items = pair[0].Value, append(n.Items, value)
		}
	case yaml.ScalarNode:
		n.Kind, n.Text = String, from.Value
		f.delimit(n, from.Style, column)
	}
	if len(n.Items) > 0 {
		n.End = max(n.End, n.Items[len(n.Items)-1].End)
	}
	return n
}

func (f *File) offset(line, column int) (at int) {
	if line > 1 && line-2 < len(f.breaks) {
		at = f.breaks[line-2] + 1
	} else if strings.HasPrefix(f.Text, bom) {
		at = len(bom)
	}
	const widest = 1000 // past it, counting would take quadratic time
	for range min(column-1, widest) {
		_, size := utf8.DecodeRuneInString(f.Text[at:])
		at += size
	}
	return at
}

// delimit finds where a scalar ends, which the YAML library does not say.
func (f *File) delimit(n *Node, style yaml.Style, column int) {
	rest := f.Text[n.Start:]
	switch {
	case style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		header, body, _ := strings.Cut(rest, "\n")
		if n.Quote = "|"; style&yaml.FoldedStyle != 0 {
			n.Quote = ">"
		}
		n.Start += len(header)
		n.End = n.Start
		at := n.Start + 1
		for line := range strings.Lines(body) {
			if text := strings.TrimRight(line, " \t\r\n"); text != "" {
				if len(text)-len(strings.TrimLeft(text, " ")) < column {
					break
				}
				n.End = at + len(text)
			}
			at += len(line)
		}
	case style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 && strings.IndexAny(rest, `"'`) == 0:
		n.Quote, n.Start = rest[:1], n.Start+1
		for n.End = n.Start; n.End < len(f.Text); n.End++ {
			if tail := f.Text[n.End:]; n.Quote == `"` && tail[0] == '\\' || n.Quote == "'" && strings.HasPrefix(tail, "''") {
				n.End++
			} else if tail[:1] == n.Quote {
				return
			}
		}
		n.End = len(f.Text)
	default: // a plain scalar, whose words may be spread over lines
		for word := range strings.FieldsSeq(n.Text) {
			tail := strings.TrimLeft(f.Text[n.End:], " \t\r\n")
			if !strings.HasPrefix(tail, word) {
				return
			}
			n.End = len(f.Text) - len(tail) + len(word)
		}
	}
}
