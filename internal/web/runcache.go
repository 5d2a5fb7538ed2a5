package web

import (
	"errors"
	"iter"
	"net/url"
	"sync"

	"feint/internal/quest"
	"feint/internal/report"
	"feint/internal/store"
	"feint/journal"
)

// maxCached runs are kept in memory.
const maxCached = 100

// A runView is a run as far as it has got.
type runView struct {
	ID, Agent string
	*report.Report
	Running bool
	// Err says why the run cannot be read, and Report is then nil, as it is while a run waits for a worker.
	Err error
}

func runURL(id string) string { return "/runs/" + url.PathEscape(id) }

func (v runView) isDefence() bool { return v.Name == quest.DefenceName }

// A runCache reads each line of a journal once, however often its page is drawn.
type runCache struct {
	mu   sync.Mutex
	runs map[string]*cachedRun
}

type cachedRun struct {
	mu      sync.Mutex
	reader  journal.Reader // for a run in a folder
	read    int
	summary journal.Summary
	report  *report.Report
}

// openRun returns one of the runs that the request may see.
func (s *Server) openRun(r *request, id string) (runView, error) {
	v := runView{ID: id}
	var (
		more func(*cachedRun) iter.Seq2[journal.Record, error]
		key  string
	)
	// Running is found first, or the run's last lines could be missed.
	if r.accounts() {
		run, err := s.Team.Store.Run(r.Context(), r.user.Team, id)
		if err != nil {
			return v, err
		}
		if key, v.Running, v.Agent = id, run.Stage != store.Done, run.Agent; run.Error != "" {
			v.Err = errors.New(run.Error)
		}
		more = func(c *cachedRun) iter.Seq2[journal.Record, error] {
			return s.Team.Store.Records(r.Context(), id, c.read)
		}
	} else {
		var found bool
		if key, found = s.Games.Home.Dir(id); !found {
			return v, errNotFound
		}
		v.Running = journal.InUse(key)
		more = func(c *cachedRun) iter.Seq2[journal.Record, error] { return c.reader.More() }
	}
	var err error
	if v.Report, err = s.runs.entry(key).update(more); err == nil && v.Report == nil && !r.accounts() {
		err = errNotFound
	}
	return v, err
}

// update returns nil for a run that has no record yet.
func (c *cachedRun) update(more func(*cachedRun) iter.Seq2[journal.Record, error]) (*report.Report, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for record, err := range more(c) {
		if err != nil {
			return nil, err
		}
		c.summary.Add(record)
		c.read, c.report = c.read+1, nil
	}
	if c.report == nil && c.read > 0 {
		c.report = report.New(&c.summary)
	}
	return c.report, nil
}

func (c *runCache) entry(dir string) *cachedRun {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.runs[dir] == nil {
		if c.runs == nil || len(c.runs) >= maxCached {
			c.runs = map[string]*cachedRun{}
		}
		c.runs[dir] = &cachedRun{reader: journal.Reader{Dir: dir}}
	}
	return c.runs[dir]
}
