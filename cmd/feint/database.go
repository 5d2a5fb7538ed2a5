package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"feint/internal/report"
	"feint/internal/store"
	"feint/internal/team"
)

func (a *app) database() *cobra.Command {
	cmd := &cobra.Command{Use: "database", Short: "Move or back up a server's database, or get back into it", PersistentPreRunE: a.settle}
	from := cmd.PersistentFlags().String("database", "", "a SQLite file or a postgres:// `URL` (default: FEINT_DATABASE, or feint.db in feint's folder)")
	// using opens the database, which must be there already.
	using := func(do func(*cobra.Command, *store.Store, string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			where := a.databaseOf(*from)
			if !strings.Contains(where, "://") && !exists(strings.TrimPrefix(where, "sqlite:")) {
				return fmt.Errorf("there is no database %s", where)
			}
			db, err := store.Open(cmd.Context(), where)
			if err != nil {
				return err
			}
			defer db.Close()
			return do(cmd, db, args[0])
		}
	}
	cmd.AddCommand(&cobra.Command{
		Use:     "copy TO",
		Short:   "Copy everything into an empty database, on PostgreSQL or in a file",
		Example: "  feint database copy postgres://feint@db.example.com/feint\n  feint database copy backup.db",
		Args:    cobra.ExactArgs(1),
		RunE:    using(a.copyDatabase),
	}, &cobra.Command{
		Use:   "link EMAIL",
		Short: "Print the path of a one-time link that sets a person's password",
		Args:  cobra.ExactArgs(1),
		RunE:  using(printLink),
	})
	return cmd
}

func (a *app) copyDatabase(cmd *cobra.Command, db *store.Store, where string) error {
	to, err := store.Open(cmd.Context(), where)
	if err != nil {
		return err
	}
	defer to.Close()
	rows, err := db.CopyTo(cmd.Context(), to)
	if err == nil {
		err = team.Requeue(cmd.Context(), to)
	}
	if err == nil {
		a.console.Say(fmt.Sprintf("Copied %s. Any secrets in them need the same key as before: FEINT_SECRET_KEY, or %s.", report.Count(rows, "row"), a.home.Key()))
	}
	return err
}

func printLink(cmd *cobra.Command, db *store.Store, email string) error {
	u, err := db.User(cmd.Context(), strings.ToLower(email))
	if errors.Is(err, store.ErrNotFound) {
		return fmt.Errorf("%s has no account", email)
	} else if err != nil {
		return err
	}
	token, err := (&team.Service{Store: db}).Link(cmd.Context(), u)
	if err == nil {
		fmt.Println("/link/" + token)
	}
	return err
}
