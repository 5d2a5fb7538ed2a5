package web

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"feint/campaign"
	"feint/internal/game"
	"feint/internal/home"
	"feint/internal/quest"
	"feint/internal/report"
	"feint/internal/store"
	"feint/internal/team"
	"feint/journal"
)

const (
	runJob     = "run"
	defenceJob = "defence"
)

// A runOption is something that the runs page can start.
type runOption struct{ Value, Name string }

func (s *Server) runList(r *request) error {
	state := s.look(r, runJob)
	if state.next != "" {
		return r.moveOn(state.next)
	}
	var options []runOption
	for i, path := range s.Campaigns {
		options = append(options, runOption{"file-" + strconv.Itoa(i), path})
	}
	games, err := s.Games.Store.Games(r.Context(), r.player, perPage, 0)
	if err != nil {
		return err
	}
	for _, g := range games {
		if g.Kind == store.Own {
			options = append(options, runOption{g.ID, g.Name + ", scanned on " + g.Day})
		}
	}
	options = append(options, runOption{"practice", "The practice agent"})
	if r.accounts() {
		runs, err := s.Team.Store.Runs(r.Context(), r.user.Team, "", perPage+1, perPage*r.pageNumber())
		if err != nil {
			return err
		}
		return r.show(runsPage(r, state, options, storedRuns(runs[:min(len(runs), perPage)]), len(runs) == 0, len(runs) > perPage))
	}
	ids := s.Games.Home.Runs()
	ids = ids[min(len(ids), perPage*r.pageNumber()):]
	var rows []runView
	for _, id := range ids[:min(len(ids), perPage)] {
		if v, err := s.openRun(r, id); !errors.Is(err, errNotFound) {
			v.Err = err
			rows = append(rows, v)
		}
	}
	return r.show(runsPage(r, state, options, runRows(rows), len(rows) == 0, len(ids) > perPage))
}

func (s *Server) run(r *request) error {
	v, err := s.openRun(r, r.PathValue("run"))
	if err != nil {
		return err
	}
	return r.show(runPage(r, v))
}

func (s *Server) runProgress(r *request) error {
	v, err := s.openRun(r, r.PathValue("run"))
	if err != nil {
		return err
	}
	if !v.Running {
		r.w.Header().Set("HX-Refresh", "true")
	}
	return r.show(runSoFar(v))
}

func (s *Server) cancelRun(r *request) error {
	err := errNotFound
	if dir, found := s.Games.Home.Dir(r.PathValue("run")); r.accounts() {
		err = s.Team.Store.Cancel(r.Context(), r.user.Team, r.PathValue("run"))
	} else if found {
		err = home.Stop(dir)
	}
	if err != nil {
		return err
	}
	return r.redirect(runURL(r.PathValue("run")))
}

// A goalChange is one goal's verdicts in two runs. One that a run lacks is empty.
type goalChange struct{ ID, Before, After, Change string }

func (s *Server) compare(r *request) error {
	ids := slices.Sorted(slices.Values(r.Form["run"]))
	if len(ids) != 2 {
		return r.show(errorPage(r, errors.New("tick two runs to compare")))
	}
	before, err1 := s.openRun(r, ids[0])
	after, err2 := s.openRun(r, ids[1])
	if err := cmp.Or(err1, err2); err != nil {
		return err
	}
	if before.Report == nil || after.Report == nil {
		return team.Invalidf("one of those runs has no results")
	}
	was := map[string]report.Goal{}
	for _, g := range before.Goals {
		was[g.ID] = g
	}
	var changes []goalChange
	for _, g := range after.Ranked() {
		old, change := was[g.ID].Verdict, ""
		switch {
		case g.Verdict.Broke() && old.Broke():
			change = "still broken"
		case g.Verdict.Broke():
			change = "new break"
		case g.Verdict.Safe() && old.Broke():
			change = "fixed"
		}
		changes = append(changes, goalChange{g.ID, string(old), string(g.Verdict), change})
		delete(was, g.ID)
	}
	for _, g := range before.Goals {
		if _, left := was[g.ID]; left {
			changes = append(changes, goalChange{g.ID, string(g.Verdict), "", "not tested again"})
		}
	}
	return r.show(comparePage(r, before, after, changes))
}

func (s *Server) startRun(r *request) error {
	what := r.text("what")
	return r.begin(runJob, r.PostForm, "Checking the model", "/runs", func(ctx context.Context, j *job) (string, error) {
		if n, isFile := strings.CutPrefix(what, "file-"); isFile {
			i, err := strconv.Atoi(n)
			if err != nil || i < 0 || i >= len(s.Campaigns) {
				return "", errors.New("the server has no such campaign")
			}
			return s.runFile(ctx, j, s.Campaigns[i])
		}
		g, err := game.PracticeGame(ctx, r.player)
		if what != "practice" {
			g, err = s.Games.Store.Game(ctx, r.player, what)
		}
		if errors.Is(err, store.ErrNotFound) || err == nil && g.Kind == store.Quest {
			return "", errors.New("you have no such agent")
		} else if err != nil {
			return "", err
		}
		f, err := s.Games.File(g, r.booth)
		if err != nil {
			return "", err
		}
		return s.runWritten(ctx, r, f, s.Games.Options(j.visit(r).ForRun()))
	})
}

// runFile runs a campaign that the server was started with, on its own models. It may start no program.
func (s *Server) runFile(ctx context.Context, j *job, path string) (string, error) {
	f, err := campaign.Load(path)
	if err != nil {
		return "", err
	}
	id, dir, err := s.Games.Home.NewRun("", "")
	if err != nil {
		return "", err
	}
	return s.launch(ctx, id, dir, f, campaign.Options{Local: s.Local(setupUI{j, s.Install})})
}

// runWritten runs a campaign that the server has written. With accounts a worker does, and finds its models by name.
func (s *Server) runWritten(ctx context.Context, r *request, f *campaign.File, options campaign.Options) (string, error) {
	if r.accounts() {
		f.Target.URL = ""
		text, err := f.Text()
		if err != nil {
			return "", err
		}
		run, err := s.Team.Submit(ctx, r.user, team.Submission{Parcel: campaign.Parcel{Campaign: text}})
		if err != nil {
			return "", err
		}
		return runURL(run.ID), nil
	}
	id, dir, f, err := game.NewRun(s.Games.Home, f)
	if err != nil {
		return "", err
	}
	return s.launch(ctx, id, dir, f, options)
}

// launch plays a campaign in a run's folder. It returns the run's page as soon as the run is on record.
func (s *Server) launch(ctx context.Context, id, dir string, f *campaign.File, options campaign.Options) (string, error) {
	life, end := home.Stoppable(s.life, dir)
	defer context.AfterFunc(ctx, end)()
	began := make(chan error, 2)
	s.work.Go(func() {
		defer end()
		began <- func() error {
			plan, err := campaign.Compile(life, f, options)
			if err != nil {
				return err
			}
			defer plan.Close()
			file, err := journal.Open(dir)
			if err != nil {
				return err
			}
			defer file.Close()
			summary, err := plan.Run(life, campaign.Run{ID: id, Journal: file, Watch: func(_ *journal.Summary, r journal.Record) {
				if r.Plan != nil {
					began <- nil
				}
			}})
			if err != nil {
				return err
			}
			return errors.Join(report.Save(filepath.Join(dir, report.FileName), report.New(summary), report.HTML), campaign.WriteResults(dir, summary))
		}()
	})
	if err := <-began; err != nil {
		return "", errors.Join(err, s.Games.Home.Discard(id, dir))
	}
	return runURL(id), nil
}

const defenceSetting = "defence of "

func (s *Server) defence(r *request) error {
	state := s.look(r, defenceJob)
	if state.next != "" {
		return r.moveOn(state.next)
	}
	var last quest.Defence
	if err := s.Games.Store.Setting(r.Context(), defenceSetting+r.player, &last); err != nil {
		return err
	}
	return r.show(defencePage(r, state, quest.Stock(), last))
}

func (s *Server) defend(r *request) error {
	d := quest.Defence{Prompt: r.text("prompt"), Guards: r.PostForm["guard"], Keywords: r.text("keywords")}
	if err := s.Games.Store.Set(r.Context(), defenceSetting+r.player, d); err != nil {
		return err
	}
	return r.begin(defenceJob, nil, "Checking the model", "/defence", func(ctx context.Context, j *job) (string, error) {
		f, err := d.Campaign(r.booth)
		if err != nil {
			return "", err
		}
		return s.runWritten(ctx, r, f, j.visit(r).Quiet().Options())
	})
}
