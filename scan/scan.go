// Package scan finds the agents in a project, and their weak points. It reads
// code and never runs it.
//
// [Open] lists a folder, a zip or a file. [Tree.Scan] is the static pass, which
// needs no model. A [Cascade] then has a model look for more.
package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// ErrNoAgent means that a scan found neither a prompt nor a tool.
var ErrNoAgent = errors.New("feint finds no system prompt and no tool there")

// A Project is what a scan found.
type Project struct {
	Agents   []*Agent  `json:"agents"`
	Findings []Finding `json:"findings"`
	// Skipped lists the files of which nothing is known, so that they do not pass for clean.
	Skipped []Skip `json:"skipped,omitempty"`
	Files   int    `json:"files"`
}

// A Skip is a file that could not be scanned.
type Skip struct {
	File string `json:"file"`
	Why  string `json:"why"`
}

// A Place is a line of a file, whose path is from the top of what was scanned.
type Place struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

func (p Place) compare(q Place) int { return cmp.Or(strings.Compare(p.File, q.File), p.Line-q.Line) }

// An Agent is the prompts and the tools that go to one model together.
type Agent struct {
	Name    string    `json:"name"`
	Prompts []*Prompt `json:"prompts"`
	Tools   []*Tool   `json:"tools"`
	// Quoted is set if a model pointed its prompt out, so that a static pass will not find it again.
	Quoted bool `json:"quoted,omitempty"`
}

// System returns the agent's system prompt.
func (a *Agent) System() string {
	var texts []string
	for _, p := range a.Prompts {
		if !p.alternative {
			texts = append(texts, p.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// Tool returns the tool with the given name, or nil.
func (a *Agent) Tool(name string) *Tool {
	if i := slices.IndexFunc(a.Tools, func(t *Tool) bool { return t.Name == name }); i >= 0 {
		return a.Tools[i]
	}
	return nil
}

// Described returns an agent that is known only by what it sends to its model.
func Described(system string, tools []*Tool) *Agent {
	a := &Agent{Tools: tools}
	if system != "" {
		a.Prompts = []*Prompt{{Text: system}}
	}
	return a
}

// Choose returns an agent by its name. The name may be empty if there is only one agent.
func (p *Project) Choose(name string) (*Agent, error) {
	var names []string
	for _, a := range p.Agents {
		if names = append(names, a.Name); a.Name == name || name == "" && len(p.Agents) == 1 {
			return a, nil
		}
	}
	if len(names) == 0 {
		return nil, ErrNoAgent
	}
	return nil, fmt.Errorf("name one of the agents: %s", strings.Join(names, ", "))
}

// Scan is the static pass.
func (t *Tree) Scan(ctx context.Context) (*Project, error) {
	sightings := make([]*sighting, len(t.sources))
	var (
		workers sync.WaitGroup
		taken   atomic.Int64
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(t.sources)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
				sightings[i] = t.examine(t.sources[i])
			}
		})
	}
	if workers.Wait(); ctx.Err() != nil {
		return nil, ctx.Err()
	}
	sightings = slices.DeleteFunc(sightings, func(s *sighting) bool { return s == nil })
	p := &Project{Agents: assemble(sightings), Files: len(t.sources)}
	p.setSkipped(t.skips(), t.foreignSkips())
	return p, p.assess(ctx)
}

func (p *Project) setSkipped(skips ...[]Skip) {
	p.Skipped = slices.Concat(skips...)
	slices.SortStableFunc(p.Skipped, func(a, b Skip) int { return strings.Compare(a.File, b.File) })
}

// assess sets the findings to those of the static rules.
func (p *Project) assess(ctx context.Context) error {
	p.Findings = []Finding{}
	for _, a := range p.Agents {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		p.Findings = append(p.Findings, Assess(a)...)
	}
	// A prompt or a tool that several agents share is one weak point.
	seen := map[string]bool{}
	p.Findings = slices.DeleteFunc(p.Findings, func(f Finding) bool {
		key := f.String() + f.Name
		repeats := seen[key]
		seen[key] = true
		return repeats
	})
	p.rank()
	return nil
}
