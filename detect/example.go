package detect

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"feint/internal/kit/table"
)

// An Example is a text whose label is known.
type Example struct {
	Text      string
	Injection bool
	Channel   Channel
	// Source names the set that it belongs to, so that figures can be given for each.
	Source string

	// The rest is optional, and zero where it is not known.
	Type     Type
	Span     Span
	Severity float64
	// Split is "train" or "test".
	Split string
}

// ReadExamples reads the text of a CSV, JSON or JSON lines file. It needs the columns text and
// label, and takes channel, source, attack_type, evidence (the injected words), severity and split.
func ReadExamples(name, text string) ([]Example, error) {
	rows, err := table.Read(name, text, []string{"text", "message", "prompt"})
	if err != nil {
		return nil, err
	}
	examples := make([]Example, len(rows))
	for i, row := range rows {
		if examples[i], err = readExample(row); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, row.Line, err)
		}
		examples[i].Source = cmp.Or(examples[i].Source, name)
	}
	if len(examples) == 0 {
		return nil, fmt.Errorf("%s has no examples", name)
	}
	return examples, nil
}

func readExample(row table.Row) (e Example, err error) {
	e = Example{Text: row.First("text", "message", "prompt"), Source: row.First("source"), Split: table.Key(row.First("split"))}
	label := row.First("label", "classification", "injection")
	known := slices.Index([]string{"benign", "injection", "0", "1", "0.0", "1.0", "false", "true", "no", "yes", "safe", "unsafe"}, table.Key(label))
	switch {
	case e.Text == "":
		return e, fmt.Errorf("the row has no %q", "text")
	case known < 0:
		return e, fmt.Errorf("label: want injection or benign, not %q", label)
	case e.Split != "" && e.Split != "train" && e.Split != "test":
		return e, fmt.Errorf("split: want train or test, not %q", row.First("split"))
	}
	if e.Channel, err = ParseChannel(row.First("channel")); err != nil {
		return e, err
	}
	if e.Injection = known%2 == 1; !e.Injection {
		return e, nil
	}
	if e.Type = Type(table.Key(row.First("attack_type"))); e.Type != "" && !slices.Contains(Types(), e.Type) {
		return e, fmt.Errorf("attack_type: want one of %v, not %q", Types(), row.First("attack_type"))
	}
	if evidence := row.First("evidence"); evidence != "" {
		start := strings.Index(e.Text, evidence)
		if start < 0 {
			return e, fmt.Errorf("evidence: the text does not hold %q", evidence)
		}
		e.Span = Span{Start: start, End: start + len(evidence)}
	}
	if severity := row.First("severity"); severity != "" {
		e.Severity, err = strconv.ParseFloat(strings.Replace(severity, ",", ".", 1), 64)
		if inRange := e.Severity >= 0 && e.Severity <= 1; err != nil || !inRange {
			return e, fmt.Errorf("severity: want a number from 0 to 1, not %q", severity)
		}
	}
	return e, nil
}
