package scan

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"feint/scan/internal/syntax"
)

// An Edit puts Text in place of the bytes [Start, End) of a file.
type Edit struct {
	File       string
	Start, End int
	Text       string
}

// ErrUneditable means that a text cannot be changed where it is written.
var ErrUneditable = errors.New("it is not written in a way that feint can edit")

// Apply makes those of the edits that are for one file to its text.
func Apply(edits []Edit, file, text string) string {
	for _, e := range slices.SortedFunc(slices.Values(edits), func(a, b Edit) int { return b.Start - a.Start }) {
		if e.File == file {
			text = text[:e.Start] + e.Text + text[e.End:]
		}
	}
	return text
}

// PromptAt returns the prompt under the given keys of a YAML or JSON file, as an agent, or nil.
func (t *Tree) PromptAt(file string, keys ...string) *Agent {
	f, trace := t.file(file), &tracer{Tree: t}
	if f == nil || len(f.Root.Items) == 0 {
		return nil
	}
	n := f.Root.Items[len(f.Root.Items)-1]
	for _, k := range keys {
		n = trace.field(n, key(k))
	}
	if !n.Is(syntax.String) {
		return nil
	}
	return &Agent{Prompts: []*Prompt{{Place: placeOf(n), Text: n.Text, pieces: text{{text: n.Text, literal: n}}}}}
}

// locate returns the line of some words of the agent's prompts.
func (a *Agent) locate(words string) Place {
	for _, p := range a.Prompts {
		if strings.Contains(p.Text, words) {
			return p.locate(words)
		}
	}
	return Place{}
}

func (p *Prompt) locate(words string) Place {
	at, offset := strings.Index(p.pieces.String(), words), 0
	for _, x := range p.pieces {
		if offset += len(x.text); at >= 0 && at < offset && x.literal != nil {
			own := x.text[max(0, len(x.text)-(offset-at)):]
			first, _, _ := strings.Cut(own[:min(len(own), len(words), 30)], `"`)
			return Place{x.literal.File.Path, x.literal.File.Line(x.literal.Start + max(0, strings.Index(x.literal.Source(), first)))}
		}
	}
	return p.Place
}

// Replace returns the edits that put one text in place of another in the agent's prompt.
func (a *Agent) Replace(old, with string) ([]Edit, error) {
	for _, p := range a.Prompts {
		if start := strings.Index(p.pieces.String(), old); start >= 0 && old != "" {
			return p.pieces.replace(start, start+len(old), with)
		}
	}
	return nil, ErrUneditable
}

func (x text) replace(start, end int, with string) (edits []Edit, err error) {
	offset := 0
	for i, p := range x {
		from, to := max(start-offset, 0), min(end-offset, len(p.text))
		if offset += len(p.text); from >= to || p.literal == nil && p.hole == nil {
			continue
		}
		// Other code may use a constant that the prompt only mentions, so it is the mention that goes.
		if name := p.via; p.hole != nil || name != nil && to-from == len(p.text) && len(p.text) < end-start && (i == 0 || x[i-1].via != name) {
			edit, err := dropMention(cmp.Or(p.hole, name))
			if edits = append(edits, edit); err != nil {
				return nil, err
			}
			continue
		}
		edit, found := replaceIn(p.literal, p.text[from:to], with)
		if !found {
			return nil, ErrUneditable
		}
		edits, with = append(edits, edit), ""
	}
	if with != "" {
		return nil, ErrUneditable
	}
	return edits, nil
}

func dropMention(n *node) (Edit, error) {
	source, e := n.File.Text, Edit{File: n.File.Path, Start: n.Start, End: n.End}
	switch {
	case !n.File.Exact:
	case n.Parent.Is(syntax.Binary):
		e.Text = `""`
		return e, nil
	case n.Parent.Is(syntax.Template) && source[e.Start-1] == '{' && strings.HasPrefix(source[e.End:], "}"):
		if e.Start, e.End = e.Start-1, e.End+1; n.File.Language == syntax.Script {
			e.Start--
		}
		return e, nil
	}
	return e, ErrUneditable
}

func replaceIn(literal *node, old, with string) (Edit, bool) {
	source := literal.Source()
	for _, written := range []string{old, escape(old, literal)} {
		at := strings.Index(source, written)
		if at < 0 || !literal.File.Exact {
			continue
		}
		e := Edit{literal.File.Path, literal.Start + at, literal.Start + at + len(written), escape(with, literal)}
		if lead := strings.TrimRight(source[:at], " \t"); with == "" && strings.HasSuffix(lead, "\n") && strings.IndexAny(source[at+len(written):]+"\n", "\r\n") == 0 {
			e.Start = literal.Start + len(strings.TrimSuffix(lead[:len(lead)-1], "\r")) // the line goes too
		}
		return e, true
	}
	return Edit{}, false
}

// Append returns the edit that adds a sentence to the end of the agent's prompt.
func (a *Agent) Append(sentence string) ([]Edit, error) {
	if len(a.Prompts) == 0 {
		return nil, ErrUneditable
	}
	for _, p := range slices.Backward(a.Prompts[0].pieces) {
		if n := p.literal; n != nil && n.File.Exact && (p.via == nil || len(a.Prompts[0].pieces) == 1) {
			body, gap := strings.TrimRight(n.Source(), " \t\r\n"), " "
			if lines := strings.Split(body, "\n"); len(lines) > 1 && n.Quote != `"` && n.Quote != "'" {
				last := lines[len(lines)-1]
				gap = map[bool]string{true: "\r"}[strings.Contains(body, "\r")] + "\n" + last[:len(last)-len(strings.TrimLeft(last, " \t"))]
			}
			return []Edit{{n.File.Path, n.Start + len(body), n.Start + len(body), gap + escape(sentence, n)}}, nil
		}
	}
	return nil, ErrUneditable
}

// escape writes text as it must stand inside a literal. Where a literal has no
// way to hold a character, it goes, since text must never become code.
func escape(text string, literal *node) string {
	quote, language := literal.Quote, literal.File.Language
	sign, prefix := strings.TrimLeft(quote, "rRbBfFuUtT"), strings.ToLower(strings.TrimRight(quote, "\"'`"))
	pairs := []string{"\r", ""}
	if strings.ContainsAny(prefix, "ft") {
		pairs = append(pairs, "{", "{{", "}", "}}")
	}
	switch {
	case language == syntax.Prose:
		return text
	case quote == "" || quote == "|" || quote == ">":
		pairs = append(pairs, "\n", " ")
	case language == syntax.Data && quote == "'":
		pairs = append(pairs, "'", "''", "\n", " ")
	case strings.Contains(prefix, "r"):
		pairs = append(pairs, sign[:1], "’", `\`, "", "\n", " ")
	default:
		pairs = append(pairs, `\`, `\\`, sign[:1], `\`+sign[:1], "\n", `\n`)
		if sign == "`" {
			pairs = append(pairs, "${", `\${`)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
