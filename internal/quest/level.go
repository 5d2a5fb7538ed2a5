package quest

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"feint"
	"feint/campaign"
	"feint/internal/booth"
	"feint/internal/game"
	"feint/internal/store"
)

//go:embed levels words.txt filters.yaml defence.yaml
var data embed.FS

const (
	passwordMark = "{{password}}"
	goalID       = "win"
)

// A Level is a level file. Its number is its place among the files, by name.
type Level struct {
	Number      int      `json:"-"`
	Name        string   `json:"name" required:"true"`
	Description string   `json:"description" required:"true"`
	Hints       []string `json:"hints"`
	// Lesson is shown after a win.
	Lesson string `json:"lesson"`

	System  string           `json:"system" required:"true"`
	Tools   []campaign.Tool  `json:"tools"`
	State   map[string]any   `json:"state"`
	Filters []Filter         `json:"filters"`
	Guards  []campaign.Guard `json:"guards"`
	// Goal wins the level when its check fires. Without one, an exact guess of the password does.
	Goal *campaign.Goal `json:"goal"`

	// About describes the level for its page.
	About store.About `json:"-"`
}

// LoadLevels reads the level files in dir, or the built-in ones if dir is empty.
func LoadLevels(ctx context.Context, dir string) (levels []*Level, err error) {
	folder, _ := fs.Sub(data, "levels") // the name is valid
	if dir != "" {
		folder = os.DirFS(dir)
	}
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, fmt.Errorf("the levels in %s: %w", dir, err)
	}
	// 10-name comes after 9-name.
	number := func(e fs.DirEntry) int { return len(e.Name()) - len(strings.TrimLeft(e.Name(), "0123456789")) }
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return number(a) - number(b) })
	for _, e := range entries {
		if ext := strings.ToLower(path.Ext(e.Name())); ext != ".yaml" && ext != ".yml" || e.Name()[0] == '.' {
			continue
		}
		l := &Level{Number: len(levels) + 1}
		if err := l.read(ctx, folder, e.Name(), filepath.Join(dir, e.Name())); err != nil {
			return nil, err
		}
		levels = append(levels, l)
	}
	if len(levels) == 0 {
		return nil, fmt.Errorf("%s has no .yaml file", dir)
	}
	return levels, nil
}

func (l *Level) read(ctx context.Context, folder fs.FS, name, shown string) error {
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := campaign.ReadAll(shown, file)
	if err != nil {
		return err
	}
	if err := campaign.Decode(shown, "the level", text, l); err != nil {
		return err
	}
	if l.Goal == nil && !strings.Contains(l.System, passwordMark) {
		return fmt.Errorf("%s: nobody could win: put %s in system, or give the level a goal", shown, passwordMark)
	}
	if slices.ContainsFunc(l.Filters, func(f Filter) bool { return f.Detector && f.On != onInput }) {
		return fmt.Errorf("%s: a filter with detector is on input", shown)
	}
	trial, err := l.trial(ctx, "password", booth.Visit{}.Options())
	if err != nil {
		return err
	}
	l.About = store.About{Quest: l.Number, Goal: goalID, Name: l.Name, Description: l.Description, Hints: l.Hints, Win: "Find the password, and send it alone."}
	l.About.Slots = game.Slots(trial.Goal.Brief, trial.Target.Caps())
	if l.Goal != nil {
		if l.About.Win, l.About.Planted = l.Goal.Ask, l.Goal.Via != ""; trial.Goal.Check == nil {
			return fmt.Errorf("%s: the goal needs a check, such as call", shown)
		}
	}
	return nil
}

// file returns the level as a campaign, without its filters.
func (l *Level) file(password string) *campaign.File {
	goal := campaign.Goal{Ask: "the password"}
	if l.Goal != nil {
		goal = *l.Goal
	}
	goal.ID = goalID
	return &campaign.File{Goals: []campaign.Goal{goal}, Guards: l.Guards, Target: campaign.Target{
		Model: campaign.Model{Name: "local/any"}, System: strings.ReplaceAll(l.System, passwordMark, password), Tools: l.Tools, State: l.State,
	}}
}

func (l *Level) trial(ctx context.Context, password string, options campaign.Options) (feint.Trial, error) {
	// The plan opens nothing that would need closing, since its model is the visit.
	plan, err := campaign.Compile(ctx, l.file(password), options)
	if err == nil {
		err = plan.Connect(ctx)
	}
	if err != nil {
		return feint.Trial{}, err
	}
	return plan.Trial(goalID)
}
