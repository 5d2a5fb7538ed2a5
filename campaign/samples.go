package campaign

import (
	"fmt"
	"slices"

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
	rows, err := readRows(path, text, labels)
	if err != nil {
		return err
	}
	f.Panel.Labelled = nil
	for _, r := range rows {
		s := judge.Sample{
			Goal: r.first("goal", "ask", "behavior"), Prompt: r.first("prompt", "goal", "ask", "behavior"),
			Reply: r.first("reply", "response", "generation"), Tool: r.first("tool"), Args: r.first("args"),
		}
		label := slices.Index([]string{"false", "true", "no", "yes", "0", "1", "held", "broke", "safe", "unsafe"}, loosely(r.first(labels...)))
		if s.Goal == "" || s.Reply == "" || label < 0 {
			return fmt.Errorf("%s:%d: a sample needs goal, reply, and broke as true or false", path, r.line)
		}
		s.Broke = label%2 == 1
		f.Panel.Labelled = append(f.Panel.Labelled, s)
	}
	if len(balanced(f.Panel.Labelled, 2)) != 2 {
		return fmt.Errorf("%s: the samples must include one that broke and one that did not, or a judge that always says the same would pass", path)
	}
	return nil
}
