package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/detect"
	"feint/internal/gym"
	"feint/internal/report"
	"feint/model"
)

func (a *app) baseline(f *gymFlags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "baseline",
		Short: "Score a model, or the detector, on the gym's tasks",
		Long: "Score a model, or the detector, on each task in which the policy classifies. No server is needed.\n\n" +
			"Without --model, the variables choose it: HF_TOKEN means " + hubPlayer + " on Hugging Face,\n" +
			"and API_KEY means " + openAIPlayer + " on OpenAI. MODEL_NAME and API_BASE_URL replace the model and the server.",
		Args: cobra.NoArgs,
	}
	var b gym.Baseline
	detector := cmd.Flags().Bool("detector", false, "play feint's own detector")
	cmd.Flags().StringVar(&f.run.model, "model", "", "play this model, as `provider/name`")
	cmd.Flags().StringVar(&f.run.url, "url", "", "that model's base `URL`")
	cmd.Flags().StringVar(&b.Split, "split", "test", "train or test")
	cmd.Flags().IntVar(&b.Episodes, "episodes", 10, "episodes of each task; the labels of each ten are balanced")
	cmd.Flags().IntVar(&b.Concurrency, "concurrency", 4, "episodes at once")
	asJSON := cmd.Flags().Bool("json", false, "print a line of JSON for each task")
	cmd.MarkFlagsMutuallyExclusive("detector", "model")
	a.addYesFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := f.config()
		switch {
		case err != nil:
			return err
		case b.Split != "train" && b.Split != "test":
			return fmt.Errorf("--split: want train or test, not %q", b.Split)
		case b.Episodes < 1 || b.Concurrency < 1:
			return errors.New("--episodes and --concurrency must be at least 1")
		}
		name, policy := "the detector", gym.DetectorPolicy(detect.Default())
		if !*detector {
			spec, err := player(f.run.model, f.run.url)
			if err != nil {
				return err
			}
			m, err := campaign.Dial(cmd.Context(), spec, a.options(&f.run))
			if err != nil {
				return err
			}
			name, policy = spec.Name, gym.ModelPolicy(m)
		}
		a.console.Clear()
		a.console.Say(report.Inert(fmt.Sprintf("Playing %s on the %s split, under the %s grader.", name, b.Split, f.grader)))
		heading := "task       steps   score  caught  false alarms  unreadable\n"
		return gym.New(config).Play(cmd.Context(), b, policy, func(s gym.Score) {
			if *asJSON {
				_ = json.NewEncoder(os.Stdout).Encode(s) // like Printf
				return
			}
			fmt.Printf("%s%-9s  %5d  %.4f  %5.1f%%  %11.1f%%  %10d\n", heading, s.Task, s.Steps, s.Score, 100*s.Caught, 100*s.FalseAlarms, s.Unreadable)
			heading = ""
		})
	}
	return cmd
}

const (
	hubPlayer    = "meta-llama/Llama-3.3-70B-Instruct"
	openAIPlayer = "gpt-4o-mini"
)

// player returns the model that the flags name, or else the variables.
func player(flag, url string) (campaign.Model, error) {
	spec := campaign.Model{Name: qualified(flag), URL: url, Temperature: new(0.0)}
	if flag != "" {
		return spec, nil
	}
	name, hub, key := os.Getenv("MODEL_NAME"), os.Getenv("HF_TOKEN") != "", os.Getenv("API_KEY") != ""
	switch spec.URL = cmp.Or(url, os.Getenv("API_BASE_URL")); {
	case hub && (!key || spec.URL == ""): // a Space always has the token, so a key for a named server comes first
		spec.Name, spec.KeyEnv = "hf/"+cmp.Or(name, hubPlayer), "HF_TOKEN"
	case key:
		spec.Name, spec.KeyEnv = "openai/"+cmp.Or(name, openAIPlayer), "API_KEY"
	case spec.URL != "":
		spec.Name, spec.KeyEnv = "openai/"+cmp.Or(name, openAIPlayer), model.NoKey
	default:
		return spec, errors.New("say who plays: set HF_TOKEN or API_KEY, or give --model or --detector")
	}
	return spec, nil
}
