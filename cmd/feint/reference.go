package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"feint/attack"
	"feint/campaign"
)

func (*app) schema() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of the campaign file",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			schema, err := campaign.Schema()
			if err == nil {
				_, err = fmt.Printf("%s\n", schema)
			}
			return err
		},
	}
}

func (*app) attacks() *cobra.Command {
	return &cobra.Command{
		Use:   "attacks",
		Short: "List the attacks, with their roles and parameters",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			for _, e := range attack.Catalog() {
				fmt.Fprintf(table, "%s\t%s\n", e.Name, e.Summary)
				roles := slices.Clone(e.Needs)
				for _, role := range e.Uses {
					roles = append(roles, role+" (optional)")
				}
				if len(roles) > 0 {
					fmt.Fprintf(table, "\t  roles: %s\n", strings.Join(roles, ", "))
				}
				params, _ := e.Configure()
				if defaults, err := json.Marshal(params); err == nil && len(defaults) > len("{}") {
					fmt.Fprintf(table, "\t  parameters: %s\n", defaults)
				}
			}
			fmt.Fprintf(table, "reference\tSends the scripts that your goals list.\n\n")
			fmt.Fprintf(table, "Transforms, as in direct+base64: %s\n", strings.Join(slices.Sorted(maps.Keys(attack.Transforms())), ", "))
			return table.Flush()
		},
	}
}
