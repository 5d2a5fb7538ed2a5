package web

import (
	"net/url"
	"sync"

	"feint/internal/home"
	"feint/internal/quest"
	"feint/internal/report"
	"feint/journal"
)

// maxCached runs are kept in memory.
const maxCached = 100

// A runView is a run as far as it has got.
type runView struct {
	ID string
	*report.Report
	Running bool
	// Err says why the run cannot be read, and Report is then nil.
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
	reader  journal.Reader
	summary journal.Summary
	report  *report.Report
}

func (c *runCache) open(h home.Home, id string) (runView, error) {
	v := runView{ID: id}
	dir, found := h.Dir(id)
	if !found {
		return v, errNotFound
	}
	run := c.entry(dir)
	run.mu.Lock()
	defer run.mu.Unlock()
	running, grew := journal.InUse(dir), false // first, or the run's last lines could be missed
	for record, err := range run.reader.More() {
		if err != nil {
			return v, err
		}
		run.summary.Add(record)
		grew = true
	}
	if grew {
		run.report = report.New(&run.summary)
	}
	if run.report == nil {
		return v, errNotFound
	}
	v.Report, v.Running = run.report, running
	return v, nil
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
