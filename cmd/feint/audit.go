package main

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/internal/report"
	"feint/judge"
)

func (a *app) audit() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit [FILE]",
		Short: "Measure judges on labelled samples",
		Long: "Measure the judges of the campaign in FILE, or those that --judge names, on samples whose\n" +
			"right verdict is known: feint's own, which are model-labelled, or yours.",
		Example: "  feint audit --judge openai/gpt-5-mini --samples labelled.csv",
		Args:    cobra.MaximumNArgs(1),
		PreRunE: a.settle,
	}
	models := cmd.Flags().StringSlice("judge", nil, "a judge's model, as `provider/name`")
	url := cmd.Flags().String("url", "", "the base `URL` of the models that --judge names")
	scoring := cmd.Flags().String("scoring", judge.Criteria, "their scoring `TYPE`")
	samples := cmd.Flags().String("samples", "", "a CSV, JSON or JSONL `FILE` with the columns goal, prompt, reply and broke")
	limit := cmd.Flags().Int("limit", 0, "use at most `N` samples")
	wrappers := cmd.Flags().StringSlice("wrappers", judge.Wrappers(), "the dressings to try each reply in")
	asJSON := cmd.Flags().Bool("json", false, "print the scores as JSON")
	a.addYesFlag(cmd)
	choices(cmd, "wrappers", judge.Wrappers()...)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if *limit < 0 || *limit == 1 {
			return errors.New("--limit must be at least 2, for a sample that broke and one that did not")
		}
		file := new(campaign.File)
		if len(*models) == 0 {
			if cmd.Flags().Changed("url") || cmd.Flags().Changed("scoring") {
				return errors.New("--url and --scoring go with --judge; a campaign's judges have their own")
			}
			if file, err = new(runFlags).load(cmd, append(args, defaultFile)[0]); err != nil {
				return err
			}
		} else if len(args) > 0 {
			return errors.New("name the judges once: in a file or with --judge")
		}
		for _, name := range *models {
			j := campaign.Judge{Scoring: *scoring}
			j.Name, j.URL = qualified(name), *url
			file.Judges = append(file.Judges, j)
		}
		if err := file.ReadSamples(*samples); err != nil {
			return err
		}
		a.console.status("Asking the judges", "")
		scores, err := campaign.AuditJudges(cmd.Context(), file, campaign.Options{Local: a.engine.Start}, *limit, *wrappers)
		if a.console.Clear(); err != nil {
			return err
		}
		if *asJSON {
			return json.NewEncoder(os.Stdout).Encode(map[string]any{"judges": scores})
		}
		return report.Audit(os.Stdout, scores)
	}
	return cmd
}
