package scan

import (
	"cmp"
	"context"
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"feint/scan/internal/syntax"
)

//go:embed quoted.txt
var findingPrompt string

// maxQuoted is the most bytes that a model may point out as one text.
const maxQuoted = 64 << 10

// lacksPrompt reports whether the static pass found none. Source in another language that
// was scanned by itself has only been taken for one.
func (r *review) lacksPrompt() bool {
	return r.tree.single && matches("other_language", r.tree.sources[0]) ||
		!slices.ContainsFunc(r.project.Agents, func(a *Agent) bool { return len(a.Prompts) > 0 })
}

// findPrompts asks only for the two ends of each prompt. Its text is then taken from the file,
// so it has no word of the model's, and has the secrets that the model was not shown.
func (r *review) findPrompts(ctx context.Context, c chunk) error {
	claims, err := r.ask(ctx, findingPrompt, listSchema("prompts", "name file first last"), c)
	parties := map[string]*party{}
	for _, claim := range claims {
		for _, e := range c.from(claim["file"]) {
			prompt := r.tree.between(e, claim["first"], claim["last"])
			if prompt == nil {
				continue
			}
			name := slug(claim["name"])
			if parties[name] == nil {
				parties[name] = &party{name: stem(e.File)} // what a model calls it may differ from one scan to the next
			}
			if p := parties[name]; !slices.ContainsFunc(p.prompts, prompt.overlaps) {
				p.prompts = append(p.prompts, prompt)
			}
			break
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range parties {
		r.quoted = append(r.quoted, p)
	}
	return err
}

func (p *Prompt) overlaps(q *Prompt) bool {
	a, b := p.pieces[0].literal, q.pieces[0].literal
	return p.File == q.File && a.Start < b.End && b.Start < a.End
}

// seam matches where one literal ends and the next is added to it.
var seam = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`["'] *(?:(?:\+|\.\.?|<<|<>)\s*|\\?\r?\n\s*(?:\+|\.\.?|<>)? *)[$@]?["']`)
})

// between returns the text from one quotation to another in an excerpt's file, or nil if they are not there.
func (t *Tree) between(e excerpt, first, last string) *Prompt {
	const shortest, longest = 8, 300
	first, last = first[:min(len(first), longest)], last[max(len(last)-longest, 0):]
	if len(strings.TrimSpace(strings.ReplaceAll(first, masked, ""))) < shortest || strings.TrimSpace(last) == "" {
		return nil
	}
	f := t.file(e.File)
	if f == nil {
		return nil
	}
	from := 0
	for range e.line - 1 {
		from += strings.IndexByte(f.Text[from:], '\n') + 1
	}
	opening := quotation(first).FindStringIndex(f.Text[from:])
	if opening == nil {
		return nil
	}
	start := from + opening[0]
	closing := quotation(last).FindStringIndex(f.Text[start:min(start+maxQuoted, len(f.Text))])
	if closing == nil {
		return nil
	}
	literal := f.Stretch(start, max(from+opening[1], start+closing[1]))
	return newPrompt(text{{text: syntax.Unescape(seam().ReplaceAllString(literal.Source(), ""), `"`), literal: literal}})
}

// quotation returns a pattern for words that a model has copied, which may have had a secret masked.
func quotation(words string) *regexp.Regexp {
	words = strings.Join(strings.Fields(strings.ToValidUTF8(words, "")), " ")
	pattern := strings.NewReplacer(" ", `(?:\s|\\[nrt])+`, regexp.QuoteMeta(masked), `[^\s"'\\]+`, `"`, `\\?"`, "'", `\\?'`).Replace(regexp.QuoteMeta(words))
	return regexp.MustCompile(pattern) // it is quoted, short and valid UTF-8
}

// adoptPrompts makes agents of the prompts that the model pointed out, and applies the rules to them.
func (r *review) adoptPrompts(ctx context.Context) error {
	if r.quoted == nil {
		return nil
	}
	slices.SortFunc(r.quoted, func(a, b *party) int {
		return cmp.Or(a.prompts[0].compare(b.prompts[0].Place), a.prompts[0].at-b.prompts[0].at, len(a.prompts)-len(b.prompts))
	})
	for _, a := range r.project.Agents {
		r.quoted = append(r.quoted, &party{name: a.Name, tools: a.Tools})
	}
	pairLone(r.quoted)
	r.project.Agents = distinct(r.quoted)
	for _, a := range r.project.Agents {
		a.Quoted = len(a.Prompts) > 0
	}
	return r.project.assess(ctx)
}
