package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"feint/internal/bridge"
)

func (a *app) bridge() *cobra.Command {
	return &cobra.Command{
		Use:     "bridge",
		Short:   "Serve the Python package on standard input and output",
		Hidden:  true,
		Args:    cobra.NoArgs,
		PreRunE: a.settle,
		RunE: func(cmd *cobra.Command, _ []string) error {
			signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // if Python dies, the journal is still to be closed
			server := bridge.Server{Home: a.home, Local: a.engine.Start}
			return server.Serve(cmd.Context(), os.Stdin, os.Stdout)
		},
	}
}
