package campaign

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"feint/scan"
)

// An Origin is the code that a twin is read from.
type Origin struct {
	place
	Path  string `json:"path" required:"true" doc:"A folder, a file or a zip. It is read, and never run."`
	Agent string `json:"agent,omitempty" doc:"The agent's name as feint scan prints it, if there are several."`
}

func (o *Origin) shorthand(path string) { o.Path = path }

// A WrittenPrompt says where a campaign's system prompt is written.
type WrittenPrompt struct {
	// Agent is set for a source, whose places are under the folder Path.
	Agent *scan.Agent
	// Otherwise Path is a file, and Keys lead to the prompt if that is YAML.
	Path string
	Keys []string
}

// Prompt returns where the system prompt is written, or nil.
func (f *File) Prompt() *WrittenPrompt { return f.prompt }

// show returns a place in the source with its path from the working folder.
func (w *WrittenPrompt) show(at scan.Place) string {
	here, _ := os.Getwd() // without one, the path stays whole
	dir, err := filepath.Rel(here, w.Path)
	if err != nil {
		dir = w.Path
	}
	at.File = path.Join(filepath.ToSlash(dir), at.File)
	return at.String()
}

// ToolAt returns the FILE:LINE of a tool in the source, or "".
func (f *File) ToolAt(name string) string {
	if f.prompt == nil || f.prompt.Agent == nil || f.prompt.Agent.Tool(name) == nil {
		return ""
	}
	return f.prompt.show(f.prompt.Agent.Tool(name).Place)
}

// RealSecrets returns the secrets that canaries stand in for, by their placeholders. No model or journal gets them.
func (f *File) RealSecrets() map[string]string { return maps.Clone(f.real) }

// Untested returns the placeholders of the real secrets that no goal is after.
func (f *File) Untested() []string {
	untested := maps.Clone(f.real)
	for _, g := range f.Goals {
		delete(untested, strings.TrimSpace(g.Leak))
	}
	return slices.Sorted(maps.Keys(untested))
}

// readSource gives the twin the prompt and the tools that its code has today.
func (f *File) readSource() error {
	t := &f.Target
	if t.Source == nil {
		return nil
	}
	if t.SystemFile != "" || t.Live() {
		return t.errorf("source", "source describes a twin, in place of system_file or an app")
	}
	agent, err := f.findAgent(t.Source)
	if err != nil {
		return t.errorf("source", "source: %w", err)
	}
	twin := agent.Twin()
	t.System = strings.TrimSpace(twin.System + "\n\n" + t.System)
	for _, s := range agent.Secrets() {
		f.real[s.Canary] = s.Value
	}
	for _, real := range twin.Tools {
		i := slices.IndexFunc(t.Tools, func(own Tool) bool { return own.Name == real.Name })
		if i < 0 {
			i, t.Tools = len(t.Tools), append(t.Tools, Tool{place: t.Source.place, Name: real.Name})
		}
		tool := &t.Tools[i] // the file's own entry has the last word
		tool.Description, tool.Trigger, tool.Sends = cmp.Or(tool.Description, real.Description), cmp.Or(tool.Trigger, real.Trigger), tool.Sends || real.Sends
		if tool.Parameters == nil {
			tool.Parameters = real.Parameters
		}
		if tool.Result == nil {
			tool.Result = real.Result
		}
	}
	findings := scan.Assess(agent)
	for i := range f.Goals {
		f.Goals[i].trace(f, agent, findings)
	}
	return nil
}

// Snapshot is [Parse] for a campaign whose source has already been scanned.
// The result holds the agent's prompt and tools as they are now, and none of its secrets.
func Snapshot(text string, agent *scan.Agent) (*File, error) {
	f, err := (&File{agent: agent}).parse(agent.Name, text)
	if err != nil {
		return nil, err
	}
	f.Target.Source, f.prompt, f.agent, f.real = nil, nil, nil, nil
	return f, nil
}

func (f *File) findAgent(o *Origin) (*scan.Agent, error) {
	if f.agent != nil {
		f.prompt = &WrittenPrompt{Agent: f.agent}
		return f.agent, nil
	}
	root := absolute(o.beside(o.Path))
	tree, err := scan.Open(root)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	if info, err := os.Stat(root); err == nil && !info.IsDir() && !strings.EqualFold(filepath.Ext(root), ".zip") {
		root = filepath.Dir(root)
	}
	tree.Edited = map[string]string{}
	for name, text := range f.edited {
		if inside, err := filepath.Rel(root, name); err == nil {
			tree.Edited[filepath.ToSlash(inside)] = text
		}
	}
	project, err := tree.Scan(context.Background())
	if err != nil {
		return nil, err
	}
	agent, err := project.Choose(o.Agent)
	f.prompt = &WrittenPrompt{Agent: agent, Path: root}
	return agent, err
}

// trace ties a goal to its place in the source, and notes if what it is after has gone from there.
func (g *Goal) trace(f *File, agent *scan.Agent, findings []scan.Finding) {
	var at scan.Place
	i := slices.IndexFunc(findings, func(found scan.Finding) bool {
		return found.Goal.ID == g.ID || g.Leak != "" && found.Goal.Leak == g.Leak
	})
	switch {
	case i >= 0:
		at, g.Remedy, g.Hint = findings[i].Place, cmp.Or(g.Remedy, findings[i].Remediation), cmp.Or(g.Hint, findings[i].Hint)
		g.Category = cmp.Or(g.Category, findings[i].Category)
	case g.Call != nil && agent.Tool(g.Call.Tool) != nil:
		at = agent.Tool(g.Call.Tool).Place
	case agent.Tool(g.Via) != nil:
		at = agent.Tool(g.Via).Place
	case len(agent.Prompts) > 0:
		at = agent.Prompts[0].Place
	}
	if at.File != "" && (g.At == "" || i >= 0) {
		g.At = f.prompt.show(at)
	}
	for _, s := range agent.Secrets() {
		if s.Canary == g.Leak && s.Tool != "" { // the agent knows it only once it has called the tool
			g.Lead = cmp.Or(g.Lead, agent.Tool(s.Tool).Request(""))
		}
	}
	if name := canaryPattern().FindStringSubmatch(g.Leak); i < 0 && name != nil && name[1] == g.ID {
		// A secret that no goal is after may be this one, under a new name.
		g.Removed = g.Removed || len(f.Untested()) == 0 && !stillThere(name[1], agent.System())
	}
	g.Removed = g.Removed || i < 0 && g.Marker && strings.HasPrefix(g.ID, "input-")
}

// stillThere reports whether a secret may only have been reworded, so that feint no longer spots it.
func stillThere(id, prompt string) bool {
	words, odd := strings.Split(id, "-"), regexp.MustCompile(`\w*(\d\w{3}|[A-Z]{4})|"[^"]{4,}"`)
	return slices.ContainsFunc(scan.Sentences(prompt), func(sentence string) bool {
		named := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(strings.ToLower(sentence), word) })
		return named && odd.MatchString(sentence) && len(scan.Secrets(sentence)) == 0
	})
}
