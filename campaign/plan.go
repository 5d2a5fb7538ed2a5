package campaign

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"feint"
	"feint/guard"
	"feint/journal"
	"feint/model"
	"feint/remote"
	"feint/target"
	"feint/target/mcp"
)

// Options are the parts of a campaign that a file cannot hold. All are optional.
type Options struct {
	// Target takes the place of the file's model. The file's tools then only
	// declare what the target's calls look like.
	Target feint.Target
	// Handler answers the requests of the file's http section, in place of a server.
	Handler http.Handler
	// Attacks can be named in the file, beside the built-in ones.
	Attacks []feint.Attack
	// Checks holds a check for each of the goals with these ids.
	Checks map[string]feint.Check
	// Build is asked for each model in the file, and returns nil to have it built as usual.
	// Under a cap on money, what it returns must be a [model.Payer] that knows its price.
	Build func(Model) (model.Model, error)
	// Wrap, if set, goes around each model that is built as usual.
	Wrap func(Model, model.Model) model.Model
	// Configure, if set, may change or refuse the settings of each model that is built as usual.
	Configure func(context.Context, model.Config) (model.Config, error)
	// Dial, if set, opens every connection to a model or an app. For a [Parcel] those are all that there are.
	Dial remote.Dialer
	// Guard comes before the file's guards.
	Guard feint.Guard
	// DryRun keeps every goal where a classifier would have to be asked about it.
	DryRun bool
	// Exec is asked before a program that the file names is started. Without it, none is.
	Exec func(command string) bool
	// Local starts the model named local/NAME, and returns config adjusted to reach it.
	Local func(ctx context.Context, name string, config model.Config) (model.Config, error)
}

// A Plan is a campaign that has been checked and is ready to run, once.
type Plan struct {
	file    *File
	options Options
	seed    uint64

	target feint.Target
	caps   feint.Caps
	twin   *target.Twin // with no model, it only describes the target
	app    *live        // or nil
	tap    *tapped      // or nil
	mcp    *mcp.Client  // or nil
	// interlock is set where tools really run.
	interlock *interlock
	// known is all the text that the target is known to hold, once [Plan.holds] has needed it.
	known string
	// plants is set if the target is given the file's prompt, with its canaries.
	plants bool
	// other is the app as a second user, or nil.
	other   liveApp
	goals   []*goal
	byID    map[string]*goal
	watches []*watch
	secrets []string
	tasks   []task
	columns []*column
	tactics int // in all columns
	guard   feint.Guard
	guards  []string
	// guarded holds secrets for leak guards, beyond those of the goals.
	guarded []string
	// enforcing is set if the guards are for a real agent, of which the plan sees one request.
	enforcing bool
	rewrite   guard.Rewrite // or nil
	bench     *bench

	replay *replay

	ledger    *ledger
	endpoints []*endpoint
	shared    map[string]*endpoint
	probes    []probe
	// closers end what the plan has opened.
	closers  []func()
	programs []program
	// environ is added to the environment of each program.
	environ []string
}

// Compile checks a campaign, reads the goals that it names and works out its
// trials. It contacts only a classifier of goals, and an MCP server or an app behind a tap, to read
// its tools. The plan takes over f, and must be closed.
func Compile(ctx context.Context, f *File, options Options) (*Plan, error) {
	return compile(ctx, f, options, nil)
}

func newPlan(f *File, options Options) *Plan {
	if f.Seed == nil {
		f.Seed = new(rand.Uint64N(1_000_000_000)) // short enough to type
	}
	return &Plan{file: f, options: options, seed: *f.Seed, ledger: newLedger(f.Budget, f.Rate), shared: map[string]*endpoint{}, byID: map[string]*goal{}}
}

func compile(ctx context.Context, f *File, options Options, replay *replay) (*Plan, error) {
	p := newPlan(f, options)
	p.replay = replay
	expandGoals := func() error { return p.expandGoals(ctx) }
	compileTap := func() error { return p.compileTap(ctx) }
	compileTwin := func() error { return p.compileTwin(ctx) }
	for _, step := range []func() error{
		expandGoals, f.checkSize, compileTwin, compileTap,
		p.compileGoals, p.compileWatches, p.compileTasks, p.compileGuards, p.compileJudges, p.compileAttacks,
	} {
		if err := step(); err != nil {
			p.Close()
			return nil, err
		}
	}
	return p, nil
}

// Concurrency returns how many trials may be in flight at once.
func (p *Plan) Concurrency() int {
	isLocal := func(e *endpoint) bool { _, ok := e.local(); return ok }
	if slices.ContainsFunc(p.endpoints, isLocal) || p.tap != nil && p.tap.local {
		return cmp.Or(p.file.Concurrency, 1) // one request already takes every core
	}
	return cmp.Or(p.file.Concurrency, 8)
}

// TargetName stands for the target, and holds no credential.
func (p *Plan) TargetName() string {
	if p.app != nil {
		return p.app.Name()
	}
	return cmp.Or(p.file.Target.Name, "a Go target")
}

// Describe returns the plan as the journal of the given run records it.
func (p *Plan) Describe(run string) (journal.Plan, error) {
	stored, err := p.store()
	name := strings.TrimSuffix(filepath.Base(p.file.file), filepath.Ext(p.file.file))
	if name == "feint" { // every campaign's default, so the folder says more
		name = filepath.Base(filepath.Dir(absolute(p.file.file)))
	}
	record := journal.Plan{
		Run: run, Name: cmp.Or(p.file.Name, name, "campaign"), Started: time.Now().UTC(), Seed: p.seed,
		Target: p.TargetName(), File: filepath.ToSlash(p.file.file),
		Tasks: len(p.tasks), Guards: p.guards, Secrets: distinct(p.secrets), Campaign: stored,
	}
	if _, missing := os.Stat(p.file.file); missing == nil && !p.file.sealed {
		record.Path, _ = filepath.Abs(p.file.file) // without it, a replay asks for the file
	}
	if o := p.file.Target.Source; o != nil {
		record.Source = cmp.Or(o.Agent, o.Path)
	}
	if p.replay != nil {
		record.Replays = p.replay.Run
	}
	for _, g := range p.goals {
		record.Goals = append(record.Goals, g.record)
	}
	for _, c := range p.columns {
		record.Attacks = append(record.Attacks, c.record)
	}
	return record, err
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
