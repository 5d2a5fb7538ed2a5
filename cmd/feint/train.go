package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/detect"
	"feint/detect/train"
	"feint/internal/report"
)

func readExamples(paths ...string) (all []detect.Example, err error) {
	for _, path := range paths {
		text, err := campaign.ReadText(path)
		if err != nil {
			return nil, err
		}
		examples, err := detect.ReadExamples(path, text)
		if err != nil {
			return nil, err
		}
		all = append(all, examples...)
	}
	return all, nil
}

func (a *app) train() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train [FILE...] -o WEIGHTS",
		Short: "Train the detector on your own labelled texts",
		Long: "Train the detector on its built-in examples and those in each FILE, starting from the weights that feint ships.\n" +
			"A FILE is CSV or JSON lines, with text, label (injection or benign) and, if it is not user, channel.\n" +
			"Rows whose split is test are left out. The same files and seed give the same weights.",
	}
	var o train.Options
	out := cmd.Flags().StringP("output", "o", "", "write the weights to `FILE`")
	fresh := cmd.Flags().Bool("fresh", false, "start from nothing, and not from feint's weights")
	cmd.Flags().Uint64Var(&o.Seed, "seed", 0, "the seed `N`")
	cobra.CheckErr(cmd.MarkFlagRequired("output"))
	cmd.RunE = func(cmd *cobra.Command, files []string) (err error) {
		if o.Examples, err = readExamples(files...); err != nil {
			return err
		}
		if _, err := os.Stat(filepath.Dir(*out)); err != nil { // now, and not once the training is done
			return fmt.Errorf("--output: %w", err)
		}
		o.Examples = slices.DeleteFunc(o.Examples, func(e detect.Example) bool { return e.Split == "test" })
		if !*fresh {
			o.From = detect.Default().Weights()
		}
		o.Progress = func(done, total int) { a.console.status("Training", bar(int64(done), int64(total))) }
		weights, err := train.Weights(cmd.Context(), o)
		if err != nil {
			return err
		}
		return os.WriteFile(*out, weights, 0o600)
	}
	return cmd
}

// A tally counts a source's texts, and the alarms that they raised.
type tally struct{ injections, benign campaign.Rate }

func (t *tally) add(injection, alarm bool) {
	if injection {
		t.injections.Count(alarm)
	} else {
		t.benign.Count(alarm)
	}
}

func (t tally) String() string {
	share := func(r campaign.Rate) float64 { return 100 * float64(r.Hits) / float64(r.Of) }
	cell := func(r campaign.Rate) string {
		if r.Of == 0 {
			return ""
		}
		return fmt.Sprintf("%.1f%% of %d", share(r), r.Of)
	}
	line := cell(t.injections) + "\t" + cell(t.benign) + "\t"
	if t.injections.Of > 0 && t.benign.Of > 0 {
		line += fmt.Sprintf("%.1f%%", (share(t.injections)+100-share(t.benign))/2)
	}
	return line
}

func measure() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "measure FILE...",
		Short: "Score the detector on labelled texts, by source",
		Long:  "Score the detector on files like those of feint detect train. If any row's split is test, only those rows count.",
		Args:  cobra.MinimumNArgs(1),
	}
	open := addWeightsFlag(cmd)
	cmd.RunE = func(_ *cobra.Command, files []string) error {
		d, failed := open()
		examples, err := readExamples(files...)
		if err := cmp.Or(failed, err); err != nil {
			return err
		}
		if held := slices.DeleteFunc(slices.Clone(examples), func(e detect.Example) bool { return e.Split != "test" }); len(held) > 0 {
			examples = held
		}
		sources, all := map[string]*tally{}, new(tally)
		for _, e := range examples {
			sources[e.Source] = cmp.Or(sources[e.Source], new(tally))
			alarm := d.Check(e.Text, e.Channel).Injection
			sources[e.Source].add(e.Injection, alarm)
			all.add(e.Injection, alarm)
		}
		table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "source\tcaught\tfalse alarms\tbalanced accuracy")
		for _, name := range slices.Sorted(maps.Keys(sources)) {
			fmt.Fprintf(table, "%s\t%s\n", report.Inert(name), sources[name])
		}
		fmt.Fprintf(table, "all\t%s\n", all)
		return table.Flush()
	}
	return cmd
}
