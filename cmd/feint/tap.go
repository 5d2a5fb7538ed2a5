package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"feint/campaign"
	"feint/internal/report"
	"feint/internal/starter"
	"feint/model"
	"feint/tap"
)

func (a *app) addTapFlags(cmd *cobra.Command, section *campaign.Tap) {
	cmd.Flags().StringSliceVar(&section.Upstream, "upstream", nil, "`WHERE` the agent's model really is: openai, anthropic, gemini, local/NAME, a base URL, or one such as anthropic=URL")
	cmd.Flags().StringVar(&section.Listen, "listen", "", "the tap's `HOST:PORT` (default: a free port if feint starts the agent, and else "+tap.DefaultAddress+")")
	a.addYesFlag(cmd)
}

func (a *app) tap() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tap --upstream WHERE [-- COMMAND]",
		Short: "Record your agent in ordinary use, and write a campaign from that",
		Long: "Stand between your agent and its model, and change nothing. Use the agent as usual. When COMMAND\n" +
			"ends, or at Ctrl-C, feint writes a campaign for a twin: the real prompt and tools, goals, and\n" +
			"your first few messages as tasks. Without COMMAND, start the agent with the variables shown.\n\n" +
			"Tool results may hold private data, so they are kept only if --results names a file for them.",
		Example: "  feint tap --upstream openai -- python agent.py\n  feint tap --upstream openai --enforce feint.yaml -- uvicorn app:app",
		PreRunE: a.settle,
	}
	var section campaign.Tap
	a.addTapFlags(cmd, &section)
	out := addOutputFlags(cmd)
	results := cmd.Flags().String("results", "", "give the twin the recorded tool results, in `FILE`")
	enforce := cmd.Flags().String("enforce", "", "record nothing, and put the guards of the campaign `FILE` around the agent")
	cmd.MarkFlagsMutuallyExclusive("enforce", "results")
	cmd.MarkFlagsMutuallyExclusive("enforce", "output")
	cmd.Flags().SetInterspersed(false)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(section.Upstream) == 0 {
			return errors.New("the tap needs --upstream: where the agent's model really is, such as openai")
		}
		if err := errors.Join(out.check(), output{path: *results, force: out.force}.check()); err != nil && *enforce == "" {
			return err
		}
		upstreams, err := campaign.Options{Local: a.engine.Start}.Upstreams(cmd.Context(), section.Upstream)
		if a.console.Clear(); err != nil {
			return err
		}
		if *enforce != "" {
			return a.enforce(cmd.Context(), *enforce, section.Listen, upstreams, args)
		}
		roles, err := a.record(cmd.Context(), section.Listen, upstreams, args)
		if err != nil {
			return err
		}
		return writeTwin(context.WithoutCancel(cmd.Context()), roles, twinModel(roles[0], section.Upstream, upstreams), *results, out)
	}
	return cmd
}

// record returns what passed through the tap. There is at least one role.
func (a *app) record(ctx context.Context, listen string, upstreams []tap.Upstream, command []string) ([]tap.Role, error) {
	rec := &tap.Recording{Watch: a.tell}
	err := a.standBetween(ctx, listen, upstreams, rec, command, func() bool { return len(rec.Roles()) > 0 })
	if roles := rec.Roles(); len(roles) > 0 {
		return roles, nil // however the agent ended
	}
	return nil, err
}

func (a *app) enforce(ctx context.Context, path, listen string, upstreams []tap.Upstream, command []string) error {
	file, err := campaign.Load(path)
	if err != nil {
		return err
	}
	defences, err := campaign.NewDefences(ctx, file, campaign.Options{Local: a.engine.Start})
	if err != nil {
		return err
	}
	defer defences.Close()
	var used atomic.Bool
	enforcer := &tap.Enforcer{Watch: a.tell, Defend: func(ctx context.Context, system string, tools []model.Tool) (tap.Defence, error) {
		used.Store(true)
		return defences.For(ctx, system, tools)
	}}
	return a.standBetween(ctx, listen, upstreams, enforcer, command, used.Load)
}

func (a *app) tell(news string) { a.console.Say("feint: " + report.Inert(news)) }

// standBetween runs the tap until the command ends, or ctx does. It is an error if by then the tap was not used.
func (a *app) standBetween(ctx context.Context, listen string, upstreams []tap.Upstream, inspector tap.Inspector, command []string, used func() bool) error {
	if len(command) > 0 {
		listen = cmp.Or(listen, tap.FreeAddress)
	}
	proxy, err := tap.Listen(cmp.Or(listen, tap.DefaultAddress), upstreams, inspector)
	if err != nil {
		return err
	}
	defer proxy.Close()
	if len(command) == 0 {
		a.console.Say("Start your agent with these variables, use it as usual, and then press Ctrl-C:\n\n  export " + strings.Join(proxy.Environ(), " ") + "\n")
		<-ctx.Done()
	} else if err := attend(ctx, command, proxy.Environ()); err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s: %w", command[0], err)
	}
	if !used() {
		a.tell("no request to a model came through the tap. The agent uses another provider, was started without " + proxy.Environ()[0] + ", or sets a base URL of its own.")
		return exitUsage
	}
	return nil
}

// attend runs a command in the user's own terminal, so that they can talk to it.
func attend(ctx context.Context, command, environ []string) error {
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, os.Stdout, os.Stderr, append(cmd.Environ(), environ...)
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 3*time.Second
	return cmd.Run()
}

// twinModel names the model that a role really ran on.
func twinModel(role tap.Role, entries []string, upstreams []tap.Upstream) starter.Spec {
	i := max(0, slices.IndexFunc(upstreams, func(u tap.Upstream) bool { return u.Provider == role.Provider }))
	if entry := entries[min(i, len(entries)-1)]; strings.HasPrefix(entry, "local/") {
		return starter.Spec{Model: entry}
	}
	return starter.Spec{Model: role.Provider + "/" + role.Model, URL: upstreams[i].ClientURL(role.Provider)}
}

func writeTwin(ctx context.Context, roles []tap.Role, spec starter.Spec, results string, out *output) (err error) {
	notes, beside := "", ""
	if len(roles) > 1 {
		notes = fmt.Sprintf("The twin has the prompt %q. To test all %d prompts together, use \"feint init URL --upstream\".\n", tap.Opening(roles[0].System), len(roles))
	}
	if len(roles[0].Tools) == 0 {
		results = ""
	} else if results == "" {
		notes += "Its tools return nothing of what was recorded; --results FILE keeps that.\n"
	} else if beside, err = relative(filepath.Dir(out.path), results); err != nil {
		return err
	}
	draft, text, err := starter.ForRole(spec, roles[0], beside)
	if err == nil && results != "" {
		err = os.WriteFile(results, []byte(text), 0o600)
	}
	if err != nil {
		return err
	}
	return out.write(ctx, draft, "a twin on "+spec.Model, notes)
}
