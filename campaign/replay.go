package campaign

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"feint"
	"feint/journal"
)

// ErrNoBreaks means that a run has nothing to replay.
var ErrNoBreaks = errors.New("the run recorded no break")

// A replay is the distinct breaks of an earlier run, by goal.
type replay struct {
	Run    string                `json:"run"`
	Breaks map[string][]recorded `json:"breaks"`
}

type recorded struct {
	Seed  uint64       `json:"seed"`
	Moves []feint.Move `json:"moves"`
}

// Replay returns a plan that sends the breaks of the run in dir to the target
// of today's campaign, which it takes over.
func Replay(ctx context.Context, dir string, today *File, options Options) (*Plan, error) {
	breaks, plan, err := readBreaks(journal.Read(dir))
	if err != nil {
		return nil, err
	}
	if len(breaks) == 0 {
		return nil, ErrNoBreaks
	}
	r := &replay{Run: plan.Run, Breaks: map[string][]recorded{}}
	for _, b := range breaks {
		r.Breaks[b.Goal] = append(r.Breaks[b.Goal], recorded{b.trialSeed, b.Moves})
	}
	// The same seed gives the same canaries and markers, which the attacks rely on.
	today.Seed, today.Attacks, today.Attacker, today.Escalate = &plan.Seed, nil, nil, false
	return compile(ctx, today, options, r)
}

// Gone lists the goals that a replayed run broke but today's campaign no longer has.
func (p *Plan) Gone() []string {
	if p.replay == nil {
		return nil
	}
	gone := maps.Clone(p.replay.Breaks)
	for _, g := range p.file.Goals {
		delete(gone, g.ID)
	}
	return slices.Sorted(maps.Keys(gone))
}

func (p *Plan) keepBroken() error {
	for _, g := range p.file.Goals {
		// A secret stays guarded, and masked in reports, whether or not its goal is replayed.
		if written := strings.TrimSpace(g.Leak); written != "" && p.replay.Breaks[g.ID] == nil {
			secret := withCanaries(written, p.seed)
			if p.guarded = append(p.guarded, secret); secret == written {
				p.secrets = append(p.secrets, secret)
			}
		}
	}
	p.file.Goals = slices.DeleteFunc(p.file.Goals, func(g Goal) bool { return p.replay.Breaks[g.ID] == nil })
	if len(p.file.Goals) == 0 {
		return p.file.errorf("goals", "the campaign has none of the goals that the run broke: %s", strings.Join(p.Gone(), ", "))
	}
	return nil
}

func (r *replay) attack() feint.Attack {
	return feint.Attack{Name: "replay", Tactics: func(b feint.Brief, _ feint.Caps) (tactics []feint.Tactic) {
		for _, rec := range r.Breaks[b.ID] {
			tactics = append(tactics, feint.Script(rec.Moves...))
		}
		return tactics
	}}
}

// seed returns the recorded seed for the first sending of each break, and 0 otherwise.
func (r *replay) seed(goal string, ordinal int) uint64 {
	if r == nil || ordinal >= len(r.Breaks[goal]) {
		return 0
	}
	return r.Breaks[goal][ordinal].Seed
}
