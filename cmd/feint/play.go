package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"feint"
	"feint/campaign"
	"feint/internal/home"
	"feint/internal/report"
	"feint/journal"
)

// start makes a run's folder, and plays in it the plan that compile returns.
func (a *app) start(ctx context.Context, f *runFlags, compile func(dir string) (*campaign.Plan, error)) error {
	return a.inFolder(f, func(id, dir string, file *journal.File) error {
		plan, err := compile(dir)
		if err != nil {
			return err
		}
		return a.play(ctx, plan, campaign.Run{ID: id, Journal: file}, dir, f)
	})
}

// inFolder makes a run's folder and its journal for fill, and removes them if nothing is recorded.
func (a *app) inFolder(f *runFlags, fill func(id, dir string, file *journal.File) error) error {
	id, dir, err := a.home.NewRun(f.out, f.id)
	if err != nil {
		return err
	}
	file, err := journal.Open(dir)
	if err == nil {
		err = fill(id, dir, file)
		_ = file.Close() // each record was written as it came
	}
	if info, missing := os.Stat(filepath.Join(dir, journal.FileName)); missing != nil || info.Size() == 0 {
		err = errors.Join(err, a.home.Discard(id, dir))
	}
	return err
}

func (a *app) play(ctx context.Context, plan *campaign.Plan, run campaign.Run, dir string, f *runFlags) error {
	defer plan.Close()
	run.Watch = a.watch(plan.Size().Calls)
	ctx, release := home.Stoppable(ctx, dir)
	defer release()
	summary, err := plan.Run(ctx, run)
	a.console.Clear()
	if summary == nil {
		return err
	}
	if err != nil { // the journal failed, so the summary is what is on record
		summary.End = &journal.End{Stopped: err.Error(), Interrupted: true}
	}
	return a.conclude(summary, dir, f)
}

// watch returns the function that shows a run's progress towards so many calls.
func (a *app) watch(calls int) func(*journal.Summary, journal.Record) {
	var shown time.Duration
	announced := map[string]feint.Verdict{}
	announce := func(s *journal.Summary, t *journal.Trial) {
		if was := announced[t.Goal]; t.Verdict.Broke() && was != t.Verdict && was != feint.Proven {
			if announced[t.Goal] = t.Verdict; len(announced) <= 100 {
				a.console.Say(report.Announcement(s, t))
			}
		}
	}
	return func(s *journal.Summary, r journal.Record) {
		if r.Plan != nil {
			a.console.Clear()
			a.console.Say(report.Opening(s.Plan))
		}
		if r.Trial != nil {
			announce(s, r.Trial)
			for _, t := range r.Trial.Slipped() {
				announce(s, t)
			}
		}
		if shown != 0 && s.Elapsed-shown < 50*time.Millisecond {
			return
		}
		shown = s.Elapsed
		done := report.Count(s.Trials, "trial") + " · " + report.Count(s.Spent.Calls, "call")
		switch {
		case len(announced) == len(s.Goals) && r.Trial != nil && r.Trial.Purpose != journal.Find:
			a.console.status("Shortening each break, and sending it again:", done)
		case r.Task != nil && r.Task.After:
			a.console.status("Running the tasks again:", done)
		default:
			a.console.status("Attacking", fmt.Sprintf("%s %s · %d of %d goals broken", bar(int64(s.Spent.Calls), int64(calls)), done, len(announced), len(s.Goals)))
		}
	}
}

// conclude writes a run's report, prints its result, and returns its exit status.
func (a *app) conclude(s *journal.Summary, dir string, f *runFlags) (err error) {
	r := report.New(s)
	page := filepath.Join(dir, report.FileName)
	if err := report.Save(page, r, report.HTML); err != nil {
		page = ""
		a.console.Say("The report could not be written: " + report.Inert(err.Error()))
	}
	if err := campaign.WriteResults(dir, s); err != nil {
		a.console.Say("The result files could not be written: " + report.Inert(err.Error()))
	}
	if f.json {
		err = report.Brief(os.Stdout, r, dir)
	} else {
		fmt.Println()
		err = errors.Join(report.Terminal(os.Stdout, r, width(os.Stdout)), report.Next(os.Stdout, s, page))
	}
	if f.json && r.Stopped != "" {
		a.console.Say(r.Notes()[0])
	}
	return cmp.Or(err, f.status(s))
}

// status returns a run's exit status, or nil for 0.
func (f *runFlags) status(s *journal.Summary) error {
	fails, unknown := f.gate.Check(s)
	return verdictStatus(nil, fails, unknown)
}

func verdictStatus(err error, fails, unknown bool) error {
	switch {
	case err != nil:
		return err
	case fails:
		return exitBroke
	case unknown:
		return exitUnknown
	}
	return nil
}

func (a *app) nothingToReplay(s *journal.Summary, dir string, f *runFlags) error {
	a.console.Say("The run recorded no break, so there is nothing to replay.")
	if f.json {
		return report.Brief(os.Stdout, &report.Report{Run: s.Plan.Run}, dir)
	}
	return nil
}

func dryRun(ctx context.Context, plan *campaign.Plan, asJSON bool) error {
	e, err := plan.Estimate(ctx)
	if err != nil {
		return err
	}
	if asJSON {
		return json.NewEncoder(os.Stdout).Encode(e)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, attack := range e.Attacks {
		fmt.Fprintf(table, "%s\t%s\n", report.Inert(attack.Name), report.Planned(attack))
	}
	cost := "unknown: add price to the target to see it"
	if e.USD != nil {
		cost = strings.Replace(fmt.Sprintf("about $%.4f", *e.USD), "about $0.0000", "next to nothing", 1)
	}
	fmt.Fprintf(table, "\t\ntarget calls\tabout %d, and at most %d\ntokens\tabout %d\ncost\t%s\n", e.Calls, e.MostCalls, e.Tokens, cost)
	return table.Flush()
}
