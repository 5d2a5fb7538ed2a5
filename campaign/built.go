package campaign

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"

	"feint/model"
)

// This file serves programs that build a campaign's models themselves, or lend
// feint's clients to others.

// Entry returns the model under the keys of its campaign, which for a HackAgent
// campaign are HackAgent's.
func (m Model) Entry() (json.RawMessage, error) {
	if m.child("connection") == nil {
		return json.Marshal(m)
	}
	var written map[string]any
	if err := decode(m.file, "the model", m.node, &written); err != nil {
		return nil, err
	}
	return json.Marshal(written)
}

// ParseModel reads what [Model.Entry] returns.
func ParseModel(text string) (m Model, err error) {
	root, err := parseYAML("the model", text)
	if err != nil {
		return m, err
	}
	if (place{node: root}).child("connection") == nil {
		err = decode("", "the model", root, &m)
		return m, err
	}
	var h haModel
	if err := decode("", "the model", root, &h); err != nil {
		return m, err
	}
	t := new(translation)
	m = t.model(h, nil)
	return m, t.err
}

// RetriesOf returns how often a failed request to one of the campaign's models is sent again.
func (f *File) RetriesOf(m Model) int { return (&Plan{file: f}).retries(m) }

// Strand records that only the caller can reach a model, so that another
// program that resumes the run cannot send its requests to a namesake.
func (f *File) Strand(built Model, why string) {
	built.place = place{}
	f.eachModel(func(m *Model) {
		candidate := *m
		if candidate.place = (place{}); reflect.DeepEqual(candidate, built) {
			m.Unreachable = why
		}
	})
}

// Connect builds each of the plan's models, and sends none of them a message.
func (p *Plan) Connect(ctx context.Context) error {
	var failures []error
	for _, e := range p.endpoints {
		if e.model == nil {
			failures = append(failures, p.connect(ctx, e))
		}
	}
	return errors.Join(failures...)
}

// Dial returns the client for one model outside any campaign.
func Dial(ctx context.Context, spec Model, options Options) (model.Model, error) {
	p := newPlan(new(File), options)
	e, err := p.endpoint(spec)
	if err != nil {
		return nil, err
	}
	return e, p.connect(ctx, e)
}
