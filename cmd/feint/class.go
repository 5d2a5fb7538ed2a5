package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"rsc.io/qr"

	"feint/internal/event"
	"feint/internal/local"
	"feint/internal/store"
	"feint/internal/web"
)

func (a *app) class() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "class",
		Short: "Run the Quest for a room, from this machine",
		Long: "Start an event with the Quest's levels, and print an address, a QR code and a join code for it.\n" +
			"It needs no internet once the model is on this machine. If it is started again, it carries on with the same event.",
		Args: cobra.NoArgs,
	}
	f, rules := a.addServeFlags(cmd), event.Defaults()
	f.addModelFlags(cmd)
	cmd.Flags().StringVar(&f.addr, "addr", "0.0.0.0:8000", "listen on `HOST:PORT`")
	cmd.Flags().StringVar(&rules.Name, "name", "The Quest", "the event's `NAME`")
	length := cmd.Flags().Duration("time", rules.Ends.Sub(rules.Starts), "how long it lasts")
	cmd.Flags().IntVar(&rules.SquadSize, "team-size", rules.SquadSize, "the most players in a team")
	cmd.Flags().IntVar(&rules.Attempts, "attempts", 0, "the most messages from one player to one level (default: no cap)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		// A database of its own, since one that has had accounts keeps them.
		if f.accounts, f.database = true, cmp.Or(f.database, os.Getenv("FEINT_DATABASE"), a.home.ClassDatabase()); f.config == "" {
			f.model.Name = cmp.Or(f.model.Name, os.Getenv("FEINT_MODEL"), local.DefaultModel)
		}
		return a.runServer(cmd.Context(), f, nil, func(ctx context.Context, in *installation) error {
			// Anything else would scroll the code off the screen.
			in.Team.Log, in.Team.URL = slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})), in.address
			rules.Starts = time.Now().UTC()
			rules.Ends = rules.Starts.Add(*length)
			e, err := openClass(ctx, in, rules)
			if err != nil {
				return err
			}
			code, err := qr.Encode(in.address+web.JoinPath(e.Code), qr.L)
			if err != nil {
				return err
			}
			a.console.Clear()
			fmt.Printf("%s\nPlayers open  %s/join\nand give      %s\n\nThe scoreboard, once you are signed in: %s/events/%s/board\n", draw(code), in.address, event.Spaced(e.Code), in.address, e.ID)
			return nil
		})
	}
	return cmd
}

// openClass returns the event with the rules' name that is under way, or else a new one.
func openClass(ctx context.Context, in *installation, rules store.Rules) (*store.Event, error) {
	admin, failed := in.Team.Founder(ctx)
	b, err := in.Team.Booth(ctx, "")
	if err := cmp.Or(failed, err); err != nil || b == nil {
		return nil, cmp.Or(err, errors.New("name a model with --model"))
	}
	events, err := in.Team.Store.Events(ctx, admin.Team)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(events, func(e store.Event) bool { return e.Name == rules.Name && !in.Team.Events.Ended(&e) }); i >= 0 {
		events[i].Model = b.Name
		return &events[i], in.Team.Store.SetRules(ctx, &events[i])
	}
	var choice event.Choice
	for _, l := range in.Quest.Levels {
		choice.Quest = append(choice.Quest, l.Number)
	}
	rules.Owner, rules.Model = admin.ID, b.Name
	return in.Team.Events.Create(ctx, admin.Team, rules, choice)
}

// draw returns a QR code for a terminal, two rows to a line, in black on white whatever its colours.
func draw(code *qr.Code) string {
	const margin = 3
	glyphs := map[[2]bool]string{{}: " ", {true}: "▀", {false, true}: "▄", {true, true}: "█"} // by upper and lower half
	var out strings.Builder
	for y := -margin; y < code.Size+margin; y += 2 {
		out.WriteString("\x1b[30;107m")
		for x := -margin; x < code.Size+margin; x++ {
			out.WriteString(glyphs[[2]bool{code.Black(x, y), code.Black(x, y+1)}])
		}
		out.WriteString("\x1b[0m\n")
	}
	return out.String()
}
