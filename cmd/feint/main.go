// Feint tests your own LLM agent for prompt injection, leaks and tool misuse,
// and proves each break. Run "feint help" for its verbs.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"feint/internal/home"
	"feint/internal/local"
	"feint/internal/report"
)

// The exit statuses other than 0.
const (
	exitBroke   exit = 1
	exitUsage   exit = 2
	exitUnknown exit = 3
)

// An exit ends a verb that has already said all that it has to.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// An app is what the verbs share.
type app struct {
	console *console
	home    home.Home
	engine  local.Engine
}

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(250) // a run keeps next to nothing, so the default collects far more often than it pays
	}
	os.Exit(run(os.Args[1:]))
}

func run(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills

	a := &app{console: newConsole(ctx)}
	root := a.root()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	a.console.Clear()
	a.engine.Close()

	if status, ok := errors.AsType[exit](err); ok || err == nil {
		return int(status)
	}
	if ctx.Err() != nil {
		fmt.Fprintln(os.Stderr, "feint: interrupted")
		return int(exitUnknown)
	}
	fmt.Fprintln(os.Stderr, "feint:", report.Inert(err.Error()))
	return int(exitUsage)
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "feint",
		Short: "Test your own LLM agent for prompt injection, leaks and tool misuse",
		Long: "feint attacks an LLM agent that you own, and proves each break.\n\n" +
			"Start with \"feint demo\", then \"feint init\" and \"feint run\" for your own agent.",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	cobra.EnableCommandSorting = false
	root.AddCommand(
		a.demo(), a.scan(), a.init(), a.tap(), a.run(), a.report(), a.replay(), a.fix(), a.gate(),
		a.serve(), a.class(), a.worker(), a.database(), a.gym(), a.detect(), a.audit(), a.doctor(), a.attacks(), a.schema(), a.bridge(),
	)
	return root
}

// settle finds feint's folder, for the verbs that use it.
func (a *app) settle(*cobra.Command, []string) (err error) {
	a.home, err = home.Find()
	a.engine = local.Engine{Dir: a.home.Cache(), UI: a.console}
	return err
}

// release is set by the linker, in the archives and the wheels.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		return cmp.Or(info.Main.Version, "(devel)")
	}
	return release
}

// choices completes a flag from a fixed list.
func choices(cmd *cobra.Command, flag string, values ...string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

func (a *app) completeRuns(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if a.settle(cmd, args) != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return a.home.Runs(), cobra.ShellCompDirectiveKeepOrder
}
