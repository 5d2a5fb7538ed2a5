package campaign

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"feint/judge"
)

// A Parcel is a campaign for another machine to run. What it opens as can read no file
// and no variable of that machine, and can start no program.
type Parcel struct {
	// Campaign is the text of a campaign file that names no other file.
	Campaign string `json:"campaign" jsonschema:"The text of a campaign file that names no other file, as YAML or JSON."`
	// Variables fill in ${NAME}, and the key_env of a model that has a url.
	Variables map[string]string `json:"variables,omitempty" jsonschema:"The values of ${NAME}. They are stored encrypted."`

	Documents map[string][]string `json:"documents,omitempty" jsonschema:"The texts of the files that attacks name."`
	Samples   []judge.Sample      `json:"samples,omitempty" jsonschema:"The labelled samples that judges are tried on."`
}

// Open reads the parcel's campaign.
func (p Parcel) Open() (*File, error) {
	f, err := (&File{sealed: true, variables: p.Variables}).parse("feint.yaml", p.Campaign)
	if err != nil {
		return nil, err
	}
	f.Documents, f.Panel.Labelled = maps.Clone(p.Documents), p.Samples
	return f, nil
}

// Pack compiles a campaign, and returns it with all that it has read from files and the variables that it names.
// Unless the file has a seed, neither has the parcel. The plan must be closed.
func Pack(ctx context.Context, f *File, options Options) (*Plan, Parcel, error) {
	seed := f.Seed
	if err := f.startsNothing(); err != nil {
		return nil, Parcel{}, err
	}
	p, err := Compile(ctx, f, options)
	if err != nil {
		return nil, Parcel{}, err
	}
	parcel, err := p.pack(seed)
	if err != nil {
		p.Close()
	}
	return p, parcel, err
}

func (p *Plan) pack(seed *uint64) (Parcel, error) {
	var f File
	if err := copyByJSON(p.file, &f); err != nil {
		return Parcel{}, err
	}
	parcel := Parcel{Variables: map[string]string{}, Documents: f.Documents, Samples: f.Panel.Labelled}
	f.HackAgent, f.Forbidden, f.Documents, f.Target.Source, f.Panel.Samples, f.Panel.Labelled = nil, nil, nil, nil, "", nil
	f.Seed = seed
	for i := range f.Goals {
		f.Goals[i].Topic = ""
	}
	// Only these parts are expanded. A ${NAME} in a prompt or a goal is text, and its value stays here.
	expanded, failures := []any{f.Target.Connection, f.Target.MCP}, []error{}
	f.eachModel(func(m *Model) {
		if m.App != nil || m.Unreachable != "" {
			failures = append(failures, fmt.Errorf("a server cannot reach %s", m.Name))
		}
		if m.URL == "" { // the server has its own key for such a model
			m.KeyEnv = ""
		}
		expanded = append(expanded, m.URL, m.Headers, "${"+m.KeyEnv+"}")
	})
	references, err := json.Marshal(expanded)
	for _, ref := range variablePattern().FindAllString(string(references), -1) {
		if name := variableName(ref); p.file.variable(name) != "" {
			parcel.Variables[name] = p.file.variable(name)
		}
	}
	var failed error
	parcel.Campaign, failed = f.Text()
	return parcel, errors.Join(append(failures, err, failed)...)
}

func copyByJSON(from, to any) error {
	data, err := json.Marshal(from)
	return cmp.Or(err, json.Unmarshal(data, to))
}

// refusals collects what a campaign for a server cannot have.
type refusals []error

func (r *refusals) add(at place, key string, given bool, why string) {
	if given {
		*r = append(*r, at.errorf(key, "a campaign for a server cannot have %s, since %s", key, why))
	}
}

const noFiles = "it may not read the server's files"

// selfContained refuses whatever would touch the machine that runs the campaign.
func (f *File) selfContained() error {
	const why = noFiles + "; feint run --server sends what such a file holds"
	r, t := refusals{f.startsNothing()}, f.Target
	r.add(t.place, "system_file", t.SystemFile != "", why)
	r.add(t.place, "source", t.Source != nil, why)
	r.add(f.Panel.place, "samples", f.Panel.Samples != "", why)
	for _, tool := range t.Tools {
		r.add(tool.place, "file", tool.File != "", why)
	}
	for _, g := range f.Goals {
		r.add(g.place, "from", g.From != nil, why)
	}
	return errors.Join(r...)
}

// startsNothing refuses the parts that no packing could make safe. Only the kinds of app that are known to be are let through.
func (f *File) startsNothing() error {
	const noPrograms = "it may not start a program or a listener there"
	var (
		r        refusals
		networks []Network
		t        = f.Target
	)
	r.add(t.place, "tap", t.Tap != nil, noPrograms)
	if t.MCP != nil {
		r.add(t.MCP.place, "command", t.MCP.Command != "", noPrograms)
		networks = append(networks, t.MCP.Network)
	}
	for key, s := range t.sections() {
		networked, ok := s.(interface{ network() Network })
		if r.add(t.place, key, !ok, noPrograms); ok {
			networks = append(networks, networked.network())
		}
	}
	for _, n := range networks {
		r.add(t.place, "ca, cert or key", n.CA+n.Cert+n.Key != "", noFiles)
		r.add(t.place, "proxy", n.Proxy != "", "that would get round the server's list of hosts")
	}
	for _, g := range f.Guards {
		r.add(g.place, "weights", g.Weights != "", noFiles)
	}
	return errors.Join(r...)
}

func (n Network) network() Network { return n }
