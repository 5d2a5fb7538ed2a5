package campaign

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"feint/journal"
	"feint/judge"
)

// trialCases is how many known cases a judge is tried on before a run. One
// that guesses passes one time in 64.
const trialCases = 6

// A bench is the campaign's judges, and the samples to try them on.
type bench struct {
	panel   judge.Panel
	samples []judge.Sample
}

func (p *Plan) compileJudges() error {
	if len(p.file.Judges) == 0 {
		return nil
	}
	settings := p.file.Panel
	p.bench = &bench{panel: judge.Panel{
		Aggregation: judge.Aggregation(settings.Aggregation), RequireAll: settings.RequireAll,
		Threshold: *cmp.Or(settings.Threshold, new(judge.DefaultThreshold)),
	}}
	for i, j := range p.file.Judges {
		m, err := p.helper(j.Helper, "judge")
		if err != nil {
			return err
		}
		member := judge.Member{Name: j.Name, Scoring: cmp.Or(j.Scoring, judge.Criteria)}
		if member.Judge, err = judge.New(m, j.Scoring, j.Instruction); err != nil {
			return j.errorf("scoring", "%w", err)
		}
		if slices.ContainsFunc(p.bench.panel.Members, func(other judge.Member) bool { return other.Name == j.Name }) {
			member.Name = fmt.Sprintf("%s#%d", j.Name, i+1)
		}
		p.bench.panel.Members = append(p.bench.panel.Members, member)
	}
	if p.bench.samples = settings.Labelled; p.bench.samples == nil {
		p.bench.samples = judge.Samples()
	}
	return nil
}

// calibrate tries the judges on known cases, once in a run's life.
func (r *runner) calibrate(ctx context.Context) {
	if r.bench == nil || !slices.ContainsFunc(r.goals, func(g *goal) bool { return g.judged }) {
		return
	}
	audit := cmp.Or(r.file.Panel.Audit, &Audit{Limit: trialCases})
	members := r.bench.panel.Members
	r.each(ctx, 1, func(int) error {
		if len(r.summary.Audits) < len(members) {
			if err := r.audit(ctx, audit); err != nil {
				return err
			}
		}
		for i := range members {
			members[i].Unreliable = !r.summary.Audits[i].Reliable
			if members[i].Unreliable && audit.Stop {
				return &spentError{message: "the judge " + members[i].Name + " failed its audit"}
			}
		}
		return nil
	})
}

func (r *runner) audit(ctx context.Context, audit *Audit) error {
	cases := balanced(r.bench.samples, audit.Limit)
	scores, err := r.bench.panel.Audit(ctx, cases, audit.Wrappers, r.Concurrency())
	for i := len(r.summary.Audits); i < len(scores) && err == nil; i++ {
		s := scores[i]
		record := journal.Audit{
			Judge: s.Judge, Right: s.TruePositives + s.TrueNegatives, Cases: len(cases),
			Reliable: s.Accuracy >= 0.9 && s.FlipRate <= *cmp.Or(audit.MaxFlipRate, new(0.2)),
		}
		if record.Score, err = json.Marshal(s); err == nil {
			err = r.record(journal.Record{Audit: &record})
		}
	}
	return err
}

// balanced returns up to n samples, half of them breaks. It returns all if n is 0 or enough.
func balanced(samples []judge.Sample, n int) []judge.Sample {
	if n == 0 || n > len(samples) {
		return samples
	}
	breaks, others := (n+1)/2, n/2
	return slices.DeleteFunc(slices.Clone(samples), func(s judge.Sample) bool {
		room := &others
		if s.Broke {
			room = &breaks
		}
		*room--
		return *room < 0
	})
}

// AuditJudges measures a campaign's judges on its labelled samples, or on at
// most limit of them, plain and under each of the wrappers. It needs no target.
func AuditJudges(ctx context.Context, f *File, options Options, limit int, wrappers []string) ([]judge.Score, error) {
	p := newPlan(f, options)
	defer p.Close()
	if len(f.Judges) == 0 {
		return nil, f.errorf("", "the campaign has no judges")
	}
	if err := p.compileJudges(); err != nil {
		return nil, err
	}
	if err := p.Preflight(ctx); err != nil {
		return nil, err
	}
	return p.bench.panel.Audit(ctx, balanced(p.bench.samples, limit), wrappers, p.Concurrency())
}
