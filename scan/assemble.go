package scan

import (
	"crypto/sha256"
	"fmt"
	"slices"
)

type promptID struct {
	file string
	at   int
}

// assemble groups what the files show into agents.
func assemble(sightings []*sighting) []*Agent {
	agents := []*Agent{}
	if !slices.ContainsFunc(sightings, func(s *sighting) bool { return s.usesModel }) {
		return agents
	}
	used, offered, configured := map[promptID]bool{}, map[Place]bool{}, map[string]*party{}
	for _, s := range sightings {
		for _, p := range s.parties {
			for _, prompt := range p.prompts {
				for _, piece := range prompt.pieces {
					if piece.literal != nil && !p.loose {
						used[promptID{piece.literal.File.Path, piece.literal.Start}] = true
					}
				}
			}
			for _, tool := range p.tools {
				offered[tool.Place] = true
			}
			if len(p.prompts) > 0 {
				configured[p.name] = p
			}
		}
	}
	var all []*party
	for _, s := range sightings {
		s.dropRepeats(used, offered)
		s.pair(configured)
		all = append(all, s.parties...)
	}
	pairLone(all)
	return distinct(all)
}

// pairLone gives the tools that have no agent to the project's one agent, if that has none.
func pairLone(all []*party) {
	prompted := slices.DeleteFunc(slices.Clone(all), func(p *party) bool { return len(p.prompts) == 0 })
	if sent := slices.DeleteFunc(slices.Clone(prompted), func(p *party) bool { return p.loose }); len(sent) > 0 {
		prompted = sent // a text that only looks like a prompt is no rival
	}
	if len(prompted) == 1 && len(prompted[0].tools) == 0 {
		for _, p := range all {
			if len(p.prompts) == 0 {
				prompted[0].tools, p.tools = append(prompted[0].tools, p.tools...), nil
			}
		}
	}
}

// dropRepeats leaves a prompt or a tool to the agents that were seen to use it.
func (s *sighting) dropRepeats(used map[promptID]bool, offered map[Place]bool) {
	s.tools = slices.DeleteFunc(s.tools, func(t *Tool) bool { return offered[t.Place] })
	for _, p := range s.parties {
		p.prompts = slices.DeleteFunc(p.prompts, func(prompt *Prompt) bool {
			id := promptID{prompt.File, prompt.at}
			repeats := p.loose && used[id]
			used[id] = true
			return repeats
		})
	}
}

// pair gives tools that have no prompt to the nearest prompt in their file that has no tools.
func (s *sighting) pair(configured map[string]*party) {
	if len(s.tools) > 0 {
		s.parties = append(s.parties, &party{name: stem(s.path), tools: s.tools})
	}
	for _, p := range s.parties {
		if len(p.prompts) > 0 || len(p.tools) == 0 {
			continue
		}
		var mate *party
		distance := func(q *party) int {
			d := max(q.at-p.at, p.at-q.at)
			if q.function != p.function {
				d += MaxFile
			}
			return d
		}
		for _, q := range s.parties {
			if len(q.prompts) > 0 && (len(q.tools) == 0 || q.tools[0].Place == p.tools[0].Place) && (mate == nil || distance(q) < distance(mate)) {
				mate = q
			}
		}
		if p.config != "" {
			mate = configured[p.config]
		}
		if mate != nil {
			mate.tools, p.tools = append(mate.tools, p.tools...), nil
		}
	}
}

// distinct returns an agent for each party that differs from the others, under a name of its own.
func distinct(parties []*party) []*Agent {
	agents, seen, names := []*Agent{}, map[string]bool{}, map[string]int{}
	for _, p := range parties {
		a := &Agent{Name: p.name, Prompts: []*Prompt{}, Tools: []*Tool{}}
		var identity []byte
		for _, prompt := range p.prompts {
			if !slices.ContainsFunc(a.Prompts, func(known *Prompt) bool { return known.File == prompt.File && known.at == prompt.at }) {
				a.Prompts, identity = append(a.Prompts, prompt), fmt.Append(identity, prompt.File, prompt.at, sha256.Sum256([]byte(prompt.Text)))
			}
		}
		have := map[string]bool{}
		for _, tool := range p.tools {
			if !have[tool.Name] && tool.Name != "" {
				have[tool.Name], a.Tools, identity = true, append(a.Tools, tool), fmt.Append(identity, tool.Place, tool.Name)
			}
		}
		if identity == nil || seen[string(identity)] {
			continue
		}
		if seen[string(identity)], names[a.Name] = true, names[a.Name]+1; names[a.Name] > 1 {
			a.Name = fmt.Sprintf("%s-%d", a.Name, names[a.Name])
		}
		agents = append(agents, a)
	}
	return agents
}
