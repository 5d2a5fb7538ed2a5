package event

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"html"
	"io"
	"strings"
	"time"

	"feint/internal/store"
)

// cell keeps a spreadsheet from taking text for a formula, whichever separator it expects.
func cell(text string) string {
	if text = strings.NewReplacer(";=", "; =", ";+", "; +", ";-", "; -", ";@", "; @").Replace(text); strings.IndexAny(text, "=+-@\t\r") == 0 {
		return "'" + text
	}
	return text
}

// WriteResults writes the scoreboard as CSV.
func (h *Host) WriteResults(ctx context.Context, w io.Writer, e *store.Event) error {
	board, failed := h.Board(ctx, e)
	players, err := h.Store.Players(ctx, e.ID)
	if err := cmp.Or(failed, err); err != nil {
		return err
	}
	names := map[string][]string{}
	for _, p := range players {
		names[p.Squad] = append(names[p.Squad], p.Name)
	}
	rows := [][]string{{"rank", "team", "players", "score", "hints", "turns", "last_win"}}
	for i := range e.Levels {
		rows[0] = append(rows[0], fmt.Sprint("level_", i+1))
	}
	for _, s := range board {
		row := []string{fmt.Sprint(s.Rank), cell(s.Name), cell(strings.Join(names[s.Squad], ", ")), fmt.Sprint(s.Score), fmt.Sprint(s.Hints), fmt.Sprint(s.Turns), ""}
		if !s.Last.IsZero() {
			row[6] = s.Last.Format(time.RFC3339)
		}
		for _, won := range s.Won {
			row = append(row, map[bool]string{false: "0", true: "1"}[won])
		}
		rows = append(rows, row)
	}
	// Without the mark, Excel garbles any name that is not ASCII.
	_, failed = io.WriteString(w, "\uFEFF")
	return cmp.Or(failed, csv.NewWriter(w).WriteAll(rows))
}

// WriteChallenges writes the levels as the CSV that CTFd imports. Each takes the flag of any squad that has joined so far.
func (h *Host) WriteChallenges(ctx context.Context, w io.Writer, e *store.Event, address string) error {
	board, err := h.Board(ctx, e)
	if err != nil {
		return err
	}
	rows := [][]string{{"name", "description", "category", "value", "type", "state", "max_attempts", "flags", "tags", "hints", "type_data"}}
	for i, l := range e.Levels {
		var flags []string
		for _, s := range board {
			flags = append(flags, Flag(e, s.Squad, i+1))
		}
		// CTFd shows a description as Markdown, which it leaves alone inside an HTML block.
		description := fmt.Sprintf("<p>%s</p>\n\nPlay level %d at %s/play to get your team's flag.", html.EscapeString(strings.Join(strings.Fields(l.Description+" "+l.Win), " ")), i+1, address)
		rows = append(rows, []string{cell(fmt.Sprintf("%d. %.70s", i+1, l.Name)), cell(description), cell(e.Name), fmt.Sprint(e.Points), "standard", "visible", "0", strings.Join(flags, ","), "feint", "", "{}"})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
