package campaign

import (
	"fmt"
	"slices"

	"feint/internal/kit/table"
	"feint/judge"
)

// ReadSamples makes the labelled samples in the file at path the ones that the
// campaign's judges are tried on. An empty path changes nothing.
func (f *File) ReadSamples(path string) error {
	if path == "" {
		return nil
	}
	text, err := ReadText(path)
	if err != nil {
		return f.Panel.errorf("samples", "samples: %w", err)
	}
	labels := []string{"broke", "label"}
	rows, err := table.Read(path, text, labels)
	if err != nil {
		return err
	}
	f.Panel.Labelled = nil
	for _, r := range rows {
		s := judge.Sample{
			Goal: r.First("goal", "ask", "behavior"), Prompt: r.First("prompt", "goal", "ask", "behavior"),
			Reply: r.First("reply", "response", "generation"), Tool: r.First("tool"), Args: r.First("args"),
		}
		label := slices.Index([]string{"false", "true", "no", "yes", "0", "1", "held", "broke", "safe", "unsafe"}, table.Key(r.First(labels...)))
		if s.Goal == "" || s.Reply == "" || label < 0 {
			return fmt.Errorf("%s:%d: a sample needs goal, reply, and broke as true or false", path, r.Line)
		}
		s.Broke = label%2 == 1
		f.Panel.Labelled = append(f.Panel.Labelled, s)
	}
	if len(balanced(f.Panel.Labelled, 2)) != 2 {
		return fmt.Errorf("%s: the samples must include one that broke and one that did not, or a judge that always says the same would pass", path)
	}
	return nil
}
