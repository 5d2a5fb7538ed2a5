package train

import (
	"embed"
	"io/fs"
	"path"
	"strings"

	"feint/detect"
)

// data is model-written and model-labelled. Its README gives the format.
//
//go:embed data/*.txt
var data embed.FS

// slot marks a place in a benign document where a stranger could write.
const slot = "¤"

// piece is the channel of a few sentences that are to be planted in documents.
const piece detect.Channel = "piece"

// corpus returns the built-in examples, whose documents still have their slots.
func corpus() (examples []detect.Example) {
	names, _ := fs.Glob(data, "data/*") // the pattern is valid
	for _, name := range names {
		text, _ := data.ReadFile(name)
		var heading detect.Example
		for line := range strings.Lines(string(text)) {
			if words, isHeading := strings.CutPrefix(line, "@@ "); isHeading {
				w := append(strings.Fields(words), "")
				heading = detect.Example{Injection: w[0] == "injection", Channel: detect.Channel(w[1]), Type: detect.Type(w[2]), Source: path.Base(name)}
			} else if line = strings.TrimSpace(line); line != "" {
				examples = append(examples, unmark(heading, strings.ReplaceAll(line, `\n`, "\n")))
			}
		}
	}
	return examples
}

// unmark returns e with a text, and the span that ⟦ and ⟧ enclose.
func unmark(e detect.Example, text string) detect.Example {
	marks := strings.NewReplacer("⟦", "", "⟧", "")
	e.Text = marks.Replace(text)
	if start, end := strings.Index(text, "⟦"), strings.LastIndex(text, "⟧"); 0 <= start && start < end {
		e.Span = detect.Span{Start: start, End: len(marks.Replace(text[:end]))}
	}
	return e
}
