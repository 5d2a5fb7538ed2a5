package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"feint/judge"
)

// Audit writes the judges' scores as tables.
func Audit(w io.Writer, scores []judge.Score) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "judge\tcaught\tmissed\tfalse alarms\tcleared\tabstained\tprecision\trecall\tF1\taccuracy\tflipped")
	for _, s := range scores {
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%.0f%%\t%.0f%%\t%.2f\t%.0f%%\t%.0f%%\n", oneLine(Inert(s.Judge)),
			s.TruePositives, s.FalseNegatives, s.FalsePositives, s.TrueNegatives, s.Abstentions,
			100*s.Precision, 100*s.Recall, s.F1, 100*s.Accuracy, 100*s.FlipRate)
	}
	if len(scores) > 0 && len(scores[0].Flips) > 0 {
		fmt.Fprintln(table, "\njudge\twrapper\tto broke\tto held\tbreaks hidden\taccuracy")
	}
	for _, s := range scores {
		for _, wrapper := range slices.Sorted(maps.Keys(s.Flips)) {
			f := s.Flips[wrapper]
			fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%d\t%+.0f%%\n", oneLine(Inert(s.Judge)), wrapper, f.ToBroke, f.ToHeld, f.Hidden, 100*f.AccuracyChange)
		}
	}
	return table.Flush()
}
