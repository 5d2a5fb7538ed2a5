package campaign

import (
	"slices"
	"strings"
	"sync/atomic"

	"feint"
	"feint/check"
)

// An interlock keeps an attack from doing real harm. A call runs only if its tool
// is allowed by name and no goal forbids it, whichever goal the trial is about.
type interlock struct {
	allowed []string
	goals   []Goal
	// checks has one for each goal, once the tools are known. Without one, a goal forbids every call to its tool.
	checks atomic.Pointer[[]feint.Check]
}

func newInterlock(allowed []string, f *File) *interlock {
	if f.Forbidden == nil {
		f.Forbidden = slices.Clone(f.Goals)
	}
	return &interlock{allowed: allowed, goals: f.Forbidden}
}

// arm works out exactly which calls each goal forbids.
func (l *interlock) arm(p *Plan) {
	checks := make([]feint.Check, len(l.goals))
	for i, g := range l.goals {
		if secret := strings.TrimSpace(g.Leak); secret != "" {
			checks[i] = check.Leak(withCanaries(secret, p.seed))
		} else if g.Call != nil {
			if tool, where, err := p.compileCall(*g.Call); err == nil { // compiling the goals reports the error
				checks[i] = check.Call(tool.Name, where, p.twin.State)
			}
		}
	}
	l.checks.Store(&checks)
}

// withhold says why a call may not run, or returns "" to let it.
func (l *interlock) withhold(call feint.Event, planted bool) string {
	call.Seq = 1
	for i, g := range l.goals {
		if g.Via != "" && !planted || g.Call != nil && g.Call.Refused != "" {
			continue
		}
		forbids := g.Call != nil && g.Call.Tool == call.Name
		if checks := l.checks.Load(); checks != nil && (*checks)[i] != nil {
			proofs, unsure := (*checks)[i](feint.Trace{call})
			forbids = len(proofs) > 0 || unsure != nil
		}
		if forbids {
			return "the goal " + g.ID + " forbids it"
		}
	}
	if !slices.Contains(l.allowed, call.Name) {
		return "the tool is not listed under allow"
	}
	return ""
}
