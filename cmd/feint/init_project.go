package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"feint/internal/starter"
	"feint/scan"
)

// isProject tells code from a file that is only a prompt.
func isProject(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || regexp.MustCompile(`(?i)\.(py|ipynb|[cm]?[jt]sx?|go|json|ya?ml|zip)$`).MatchString(path))
}

// initProject writes a campaign for each agent. The one with the most findings gets the output's own name.
func (a *app) initProject(ctx context.Context, path, only string, spec starter.Spec, r reviewer, out *output) error {
	p, _, err := a.scanProject(ctx, path, r)
	if err != nil {
		return err
	}
	a.saySkipped(p)
	agents := slices.Clone(p.Agents)
	if only != "" || len(agents) == 0 {
		agent, err := p.Choose(only)
		if agents = []*scan.Agent{agent}; err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	weight := map[*scan.Agent]int{}
	for _, agent := range agents {
		weight[agent] = 100*len(scan.Assess(agent)) + len(agent.Tools)
	}
	slices.SortStableFunc(agents, func(x, y *scan.Agent) int { return weight[y] - weight[x] })

	source, err := relative(filepath.Dir(out.path), path)
	if err != nil {
		return err
	}
	dir, _ := relative(filepath.Dir(out.path), folderOf(path)) // as above
	outputs := []output{*out}
	for i := 1; i < len(agents) && out.path != "-"; i++ {
		name := cmp.Or(strings.Trim(regexp.MustCompile(`[^a-z0-9]+`).ReplaceAllString(strings.ToLower(agents[i].Name), "-"), "-"), "agent")
		next := output{path: strings.TrimSuffix(out.path, ".yaml") + "." + name + ".yaml", force: out.force}
		if slices.ContainsFunc(outputs, func(o output) bool { return o.path == next.path }) {
			next.path = fmt.Sprintf("%s-%d.yaml", strings.TrimSuffix(next.path, ".yaml"), i)
		}
		if outputs = append(outputs, next); next.check() != nil {
			return next.check()
		}
	}
	for i, o := range slices.Backward(outputs) { // the main one last, with what to do next
		o.quiet = i > 0
		if err := o.write(ctx, starter.ForAgent(spec, p, agents[i], source, dir), "a twin of "+agents[i].Name+" on "+spec.Model, ""); err != nil {
			return err
		}
	}
	return nil
}
