package main

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"feint/internal/quest"
	"feint/internal/report"
	"feint/journal"
)

// open reads the run that the arguments name, or else the newest that is wanted.
func (a *app) open(args []string, wanted func(*journal.Plan) bool) (dir string, s *journal.Summary, err error) {
	if dir, err = a.home.Run(append(args, "")[0], wanted); err == nil {
		s, err = journal.Load(dir)
	}
	return dir, s, err
}

func reportLog(path string) error {
	log, err := os.Open(path)
	if err != nil {
		return err
	}
	defer log.Close()
	return quest.Report(os.Stdout, log)
}

func anyRun(*journal.Plan) bool { return true }

func (a *app) report() *cobra.Command {
	formats := report.Formats()
	formats["text"] = func(w io.Writer, r *report.Report) error { return report.Terminal(w, r, width(os.Stdout)) }
	names := slices.Sorted(maps.Keys(formats))
	cmd := &cobra.Command{
		Use:   "report [RUN]",
		Short: "Write a run's report",
		Long: "Write the report of RUN, which is a run's id or folder, and the newest run by default.\n" +
			"Literal secrets are masked in every format. Given a Quest log, print its sessions.",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeRuns,
		PreRunE:           a.settle,
	}
	format := cmd.Flags().StringP("format", "f", "", strings.Join(names, ", ")+" (default: by the ending of FILE, or else text)")
	output := cmd.Flags().StringP("output", "o", "", "write to `FILE` in place of standard output")
	choices(cmd, "format", names...)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 1 && quest.IsLog(args[0]) {
			if *format != "" || *output != "" {
				return errors.New("a Quest log is reported as text, on standard output")
			}
			return reportLog(args[0])
		}
		name := strings.ToLower(*format)
		if name == "" {
			name = strings.ToLower(strings.TrimPrefix(filepath.Ext(*output), "."))
		}
		write, known := formats[strings.NewReplacer("markdown", "md", "xml", "junit").Replace(name)]
		if !known && *format != "" {
			return fmt.Errorf("--format: want one of %s, not %q", strings.Join(names, ", "), *format)
		} else if !known {
			write = formats["text"]
		}
		_, summary, err := a.open(args, anyRun)
		if err != nil {
			return err
		}
		if *output == "" || *output == "-" {
			return write(os.Stdout, report.New(summary))
		}
		return report.Save(*output, report.New(summary), write)
	}
	return cmd
}
