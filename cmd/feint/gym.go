package main

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"slices"

	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/internal/gym"
	"feint/internal/listen"
	"feint/internal/practice"
)

// gymFlags are what the server and the baseline share.
type gymFlags struct {
	grader, items string
	run           runFlags
}

func (f *gymFlags) config() (config gym.Config, err error) {
	if config.Grader = gym.Graders()[f.grader]; config.Grader == nil {
		return config, fmt.Errorf("--grader: want strict or classic, not %q", f.grader)
	}
	if f.items != "" {
		examples, err := readExamples(f.items)
		if err != nil {
			return config, err
		}
		if config.Own, err = gym.NewExamples(examples); err != nil {
			return config, fmt.Errorf("%s: %w", f.items, err)
		}
	}
	config.Version = version()
	return config, nil
}

func (a *app) gym() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gym",
		Short: "Serve an OpenEnv environment for training defenders and attackers",
		Long: "Serve an OpenEnv environment in which a policy learns to spot prompt injections, or to make them.\n" +
			"Its API is described at /docs. If FEINT_GYM_TOKEN is set, players must send it as a bearer token.",
		Args:              cobra.NoArgs,
		PersistentPreRunE: a.settle,
	}
	f := new(gymFlags)
	cmd.PersistentFlags().StringVar(&f.grader, "grader", "strict", "strict, or classic for comparison")
	cmd.PersistentFlags().StringVar(&f.items, "items", "", "add the task \"own\", from a `FILE` of labelled texts")
	addrs := cmd.Flags().StringArray("addr", []string{"127.0.0.1:7860"}, "listen on `HOST:PORT`; it can be repeated")
	agent := cmd.Flags().String("agent", "", "attack the twin of this campaign `FILE` (default: the practice agent)")
	cmd.Flags().StringVar(&f.run.model, "model", "", "the twin's model, as `provider/name`")
	cmd.Flags().StringVar(&f.run.url, "url", "", "that model's base `URL`")
	sessions := cmd.Flags().Int("max-sessions", 4096, "the most sessions at once")
	a.addYesFlag(cmd)
	choices(cmd, "grader", "strict", "classic")
	cmd.AddCommand(a.baseline(f))

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		config, err := f.config()
		if err != nil {
			return err
		}
		if config.Token, config.MaxSessions = os.Getenv("FEINT_GYM_TOKEN"), *sessions; *sessions < 1 {
			return errors.New("--max-sessions must be at least 1")
		}
		var listeners []net.Listener
		for _, addr := range *addrs {
			listener, err := listen.On(cmd.Context(), addr)
			if err != nil {
				return err
			}
			defer listener.Close()
			listeners = append(listeners, listener)
		}
		open := slices.ContainsFunc(*addrs, func(addr string) bool { return !listen.Loopback(addr) })
		switch {
		case !open || config.Token != "":
			config.Twin, err = a.twin(cmd, &f.run, *agent)
		case cmp.Or(*agent, f.run.model, f.run.url) != "":
			err = errors.New("anyone who can reach this address could use the twin's model; set FEINT_GYM_TOKEN")
		default:
			a.console.Say("The task attack is left out, since other machines can reach this address. Set FEINT_GYM_TOKEN to offer it.")
		}
		if err != nil {
			return err
		}
		if os.Getenv("GOGC") == "" {
			debug.SetGCPercent(100) // unlike a run, a gym keeps much: its sessions
		}
		handler := gym.New(config).Handler()
		if !open && config.Token == "" {
			handler = listen.AsLoopback(handler)
		}
		a.console.Say(fmt.Sprintf("The gym is at http://%s. Ctrl-C stops it.", listeners[0].Addr()))
		return listen.Serve(cmd.Context(), handler, listeners...)
	}
	return cmd
}

// twin returns the twin of a campaign file, or else of the practice agent.
func (a *app) twin(cmd *cobra.Command, f *runFlags, path string) (*gym.Twin, error) {
	load := func() (*campaign.File, error) {
		return campaign.Parse(defaultFile, practice.Campaign(defaultModel(f.model), f.url))
	}
	if path != "" {
		text, err := campaign.ReadText(path) // once, so that an edit cannot change what a seed means
		if err != nil {
			return nil, err
		}
		load = func() (*campaign.File, error) {
			file, err := campaign.Parse(path, text)
			if err != nil {
				return nil, err
			}
			return file, f.applyModel(file)
		}
	}
	return gym.NewTwin(cmd.Context(), load, campaign.Options{Local: a.sharedEngine()(a.console)})
}
