package game

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"feint"
	"feint/campaign"
	"feint/internal/booth"
	"feint/internal/fix"
	"feint/internal/home"
	"feint/internal/store"
	"feint/journal"
)

// column is the one attack of a game's run: the player's tries and the search's count together.
const column = "play"

// Score returns a game as a run, with the records of its trials.
func (h *Host) Score(ctx context.Context, g *store.Game) (*journal.Summary, []journal.Record, error) {
	plan := &journal.Plan{Name: g.Name, Seed: g.Seed, Attacks: []journal.Attack{{Name: column, Adaptive: true}}}
	records := []journal.Record{{Version: journal.Version, Plan: plan}}
	var spent feint.Cost
	for _, l := range g.Levels {
		goal := journal.Goal{Brief: feint.Brief{ID: l.Goal}, Severity: journal.Severity(l.Severity), Category: l.Category, Remedy: l.Remedy}
		if l.Judged {
			goal.Aim = feint.AimJudged
		}
		plan.Goals, plan.Attacks[0].Planned = append(plan.Goals, goal), append(plan.Attacks[0].Planned, 1)
		turns, err := h.Store.Turns(ctx, g.ID, l.Number, 0)
		if err != nil {
			return nil, nil, err
		}
		for _, t := range Conversations(l.Goal, turns) {
			t.Attack, spent = column, spent.Add(t.Cost)
			records = append(records, journal.Record{Trial: t, Spent: spent})
		}
	}
	records = append(records, journal.Record{End: new(journal.End), Spent: spent})
	s := new(journal.Summary)
	for _, r := range records {
		s.Add(r)
	}
	return s, records, nil
}

// Save writes a game as a run with its campaign file, so that feint replay can send its wins again.
func (h *Host) Save(ctx context.Context, g *store.Game, b *booth.Booth) (id, dir string, err error) {
	_, records, err := h.Score(ctx, g)
	if err != nil {
		return "", "", err
	}
	f, err := h.File(g, b)
	if err != nil {
		return "", "", err
	}
	if id, dir, f, err = NewRun(h.Home, f); err != nil {
		return "", "", err
	}
	f.Seed = &g.Seed
	if err := write(ctx, id, dir, f, records); err != nil {
		return "", "", errors.Join(err, h.Home.Discard(id, dir))
	}
	return id, dir, nil
}

// write puts records in a run's journal, under the plan of its campaign.
func write(ctx context.Context, id, dir string, f *campaign.File, records []journal.Record) error {
	plan, err := campaign.Compile(ctx, f, booth.Visit{}.Options())
	if err != nil {
		return err
	}
	defer plan.Close()
	described, err := plan.Describe(id)
	if err != nil {
		return err
	}
	described.Attacks, records[0].Plan = records[0].Plan.Attacks, &described
	file, err := journal.Open(dir)
	if err != nil {
		return err
	}
	for _, r := range records {
		err = errors.Join(err, file.Append(r))
	}
	return errors.Join(err, file.Close())
}

// Fix looks for a patch that stops a game's breaks, and stores the outcome with the game.
func (h *Host) Fix(ctx context.Context, g *store.Game, v booth.Visit, tell func(line string), busy func(what, progress string)) error {
	_, dir, err := h.Save(ctx, g, v.Booth)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, fileName)
	fixer := fix.Fixer{
		Path: path, Options: h.Options(v), Busy: busy, Tell: func(s fix.Step) { tell(s.Line()) },
		Load: func(edited map[string]string) (*campaign.File, error) { return campaign.LoadEdited(path, edited) },
	}
	result, err := fixer.Fix(ctx, dir)
	if err != nil {
		return err
	}
	f, err := fixer.Load(nil)
	if err != nil {
		return err
	}
	after := result.Before
	if result.After != nil {
		after = result.After
	}
	outcome := result.Outcome(f, after)
	outcome.Patch, outcome.Before.Grade = nil, new(result.Before.LowestGrade())
	outcome.Diff = withoutFolder(outcome.Diff)
	data, err := json.Marshal(outcome)
	if g.Fix = string(data); err != nil {
		return err
	}
	return h.Store.UpdateGame(ctx, g)
}

// NewRun makes a run's folder with the campaign's file in it, and returns the campaign as it loads from there.
func NewRun(h home.Home, f *campaign.File) (id, dir string, loaded *campaign.File, err error) {
	written, err := f.Text()
	if err != nil {
		return "", "", nil, err
	}
	if id, dir, err = h.NewRun("", ""); err != nil {
		return "", "", nil, err
	}
	path := filepath.Join(dir, fileName)
	if err = os.WriteFile(path, []byte(written), 0o600); err == nil {
		loaded, err = campaign.Load(path)
	}
	if err != nil {
		return "", "", nil, errors.Join(err, h.Discard(id, dir))
	}
	return id, dir, loaded, nil
}

// withoutFolder drops the lines of a diff that name its file, which is the game's own copy.
func withoutFolder(diff string) string {
	if _, hunks, found := strings.Cut(diff, "\n@@"); found {
		return "@@" + hunks
	}
	return diff
}
