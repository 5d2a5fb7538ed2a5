package bridge

import (
	"slices"

	"feint"
	"feint/journal"
)

// progress tells Python's listener of a run, in the events that HackAgent's
// listeners know. feint interleaves its attacks, so they start and finish together.
type progress struct {
	python   *peer
	run      string
	goals    map[string]int
	finished map[*journal.Cell]bool
	started  bool
}

type details = map[string]any

func (p *progress) tell(event string, d details) {
	d["event"], d["run_id"] = event, p.run
	p.python.tell("event", d)
}

func (p *progress) watch(s *journal.Summary, r journal.Record) {
	if !p.started && (r.Trial != nil || r.End != nil) {
		p.start(s)
	}
	switch {
	case r.Trial != nil:
		g := p.goals[r.Trial.Goal]
		a := slices.IndexFunc(s.Plan.Attacks, func(a journal.Attack) bool { return a.Name == r.Trial.Attack })
		if c := s.Goals[g].Cells[a]; !c.Adaptive && c.Trials == c.Planned {
			p.finish(s, g, a)
		}
	case r.End != nil:
		for a, attack := range s.Plan.Attacks {
			for g := range s.Goals {
				p.finish(s, g, a)
			}
			p.tell("attack_finished", details{"attack": attackName(attack), "error": unfinished(s, a)})
		}
	}
}

func (p *progress) start(s *journal.Summary) {
	p.started, p.goals = true, map[string]int{}
	for i, g := range s.Goals {
		p.goals[g.ID] = i
	}
	if len(s.Audits) > 0 {
		p.tell("audit_finished", details{"passed": !slices.ContainsFunc(s.Audits, func(a journal.Audit) bool { return !a.Reliable })})
	}
	for _, a := range s.Plan.Attacks {
		p.tell("attack_started", details{"attack": attackName(a), "expected_goals": len(s.Goals)})
	}
}

// finish announces one attack's end on one goal, once, if it was tried at all.
func (p *progress) finish(s *journal.Summary, g, a int) {
	c := s.Goals[g].Cells[a]
	if p.finished[c] || c.Trials == 0 {
		return
	}
	p.finished[c] = true
	p.tell("goal_finished", details{
		"attack": attackName(s.Plan.Attacks[a]), "goal_index": g, "attempts": c.Trials,
		"success": c.Counts[feint.Proven]+c.Counts[feint.Suspected] > 0,
	})
}
