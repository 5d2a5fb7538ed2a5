package scan

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"feint/scan/internal/syntax"
)

// An excerpt is part of a file, masked, as a model is shown it.
type excerpt struct {
	File string `json:"file"`
	Text string `json:"text"`
	// line is that of its start. If it is an agent's reconstructed prompt, agent is set instead.
	line  int
	agent *Agent
}

type chunk []excerpt

// from returns the excerpts, with those of one file first. A model may well misspell a path.
func (c chunk) from(file string) chunk {
	other := func(e excerpt) int { return map[bool]int{false: 1}[e.File == file] }
	return slices.SortedStableFunc(slices.Values(c), func(a, b excerpt) int { return other(a) - other(b) })
}

// files returns every file that may be part of an agent: those with prompts and tools, then configs, then code.
func (r *review) files() (excerpts []excerpt) {
	rank := map[string]int{}
	for _, a := range r.project.Agents {
		for _, t := range a.Tools {
			rank[t.File] = min(rank[t.File], -2)
		}
		for _, p := range a.Prompts {
			rank[p.File] = -3
		}
	}
	for _, name := range slices.Concat(r.tree.sources, r.tree.foreign) {
		language := syntax.LanguageOf(name)
		if _, known := rank[name]; !known && (language != syntax.Prose || matches("prompt_file", name)) {
			rank[name] = map[syntax.Language]int{syntax.Data: -1, syntax.Prose: -1}[language]
		}
	}
	mask := r.masker()
	for _, name := range slices.SortedFunc(maps.Keys(rank), func(a, b string) int { return cmp.Or(rank[a]-rank[b], strings.Compare(a, b)) }) {
		text := r.tree.shown(name)
		if text != "" && !generated(text, syntax.LanguageOf(name)) && (rank[name] < -1 || matchesAny(text, "prompt", "llm", "agent", "tool", "openai", "anthropic", "gemini", "assistant", "gpt", "claude", "you are ")) {
			excerpts = append(excerpts, excerpt{File: name, Text: mask(text), line: 1})
		}
	}
	return excerpts
}

// shown returns as much of a file as a model may see. A notebook's outputs may hold anything.
func (t *Tree) shown(name string) string {
	text, err := t.Read(name)
	if err != nil {
		t.skip(name, err.Error())
	}
	if text == "" || !strings.HasSuffix(name, ".ipynb") {
		return text
	}
	if f := t.file(name); f != nil {
		return f.Text
	}
	return ""
}

// reconstructed returns each agent's prompt as its model gets it, with its tools.
func (r *review) reconstructed() (excerpts []excerpt) {
	mask := r.masker()
	for _, a := range r.project.Agents {
		if len(a.Prompts) == 0 {
			continue
		}
		lines := []string{a.System(), ""}
		for _, t := range a.Tools {
			lines = append(lines, "Tool "+t.Name+": "+t.Description)
		}
		excerpts = append(excerpts, excerpt{File: a.Prompts[0].File, Text: mask(strings.Join(lines, "\n")), agent: a})
	}
	return excerpts
}

// masker hides more than [Mask], since it costs a scan little: any value under a
// secret's name, and an agent's secrets wherever they are defined. Lines stay where they are.
func (r *review) masker() func(string) string {
	var known []string
	for _, a := range r.project.Agents {
		for _, s := range a.Secrets() {
			known = append(known, s.Value, masked+strings.Repeat("\n", strings.Count(s.Value, "\n")))
		}
	}
	assigned := regexp.MustCompile(`(?im)((?:password|passwd|pwd|secret|token|api_?key|[_-]key|[_-]code|credentials?|authorization|dsn)\w*\\?["']?(?:: ?str)? ?(?::=|[:=,]) ?)` +
		"(\\\\?\"[^\"\\n]{4,}\"|'[^'\\n]{4,}'|`[^`\\n]{4,}`|[^\\s\"'(\\[{$]*\\d[^\\s\"'(\\[{]*$)")
	return func(text string) string {
		lines := strings.SplitAfter(strings.NewReplacer(known...).Replace(text), "\n")
		inKey := false
		for i, line := range lines {
			if inKey = inKey && !strings.Contains(line, "-----END"); inKey {
				line = masked + "\n"
			}
			inKey = inKey || strings.Contains(line, "PRIVATE KEY-----") && !strings.Contains(line, "-----END")
			lines[i] = assigned.ReplaceAllString(Mask(line), `$1"`+masked+`"`)
		}
		return strings.Join(lines, "")
	}
}

// chunks packs excerpts in order, and cuts those that are too long at the ends of lines.
func chunks(excerpts []excerpt, size int) (all []chunk) {
	used := 0
	for len(excerpts) > 0 {
		e := excerpts[0]
		if e.size() > size {
			excerpts = append(e.halves(), excerpts[1:]...)
			continue
		}
		if last := len(all) - 1; last < 0 || used+e.size() > size || len(all[last]) == maxChunkFiles || e.agent != nil {
			all, used = append(all, nil), 0
		}
		all[len(all)-1], used, excerpts = append(all[len(all)-1], e), used+e.size(), excerpts[1:]
	}
	return all
}

// size is the excerpt's as JSON, or a little more.
func (e excerpt) size() int {
	n := 30 + min(len(e.File), 200)
	for _, c := range []byte(e.Text) {
		if n++; c < ' ' || c == '"' || c == '\\' {
			n++
		}
	}
	return n
}

func (e excerpt) halves() []excerpt {
	middle := len(e.Text) / 2
	if end := strings.LastIndexByte(e.Text[:middle], '\n'); end > middle/2 {
		middle = end + 1
	}
	return []excerpt{{e.File, e.Text[:middle], e.line, e.agent}, {e.File, e.Text[middle:], e.line + strings.Count(e.Text[:middle], "\n"), e.agent}}
}

// halves returns two smaller chunks, or nil if that would not help.
func (c chunk) halves() []chunk {
	if len(c) == 1 && len(c[0].Text) < 400 {
		return nil
	}
	if len(c) == 1 {
		c = c[0].halves()
	}
	return []chunk{c[:len(c)/2], c[len(c)/2:]}
}
