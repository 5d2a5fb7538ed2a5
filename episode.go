package feint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// A Trial is one goal tried against one target.
type Trial struct {
	Target Target
	Goal   Goal
	Setup  Setup
	// Guard is the user's own defence, and Judge the second opinion. Both are optional.
	Guard Guard
	Judge Judge
	// Frugal stops the agent in the middle of a turn once a tool call has
	// proven the goal, which saves the request that would only word the reply.
	Frugal bool
}

// An Episode is a trial in progress. It is not safe for concurrent use.
type Episode struct {
	trial Trial
	caps  Caps
	meter meter

	session Session // nil until a move needs one
	head    int     // the last event of the session's conversation
	turn    int
	decode  func(string) string

	trace      Trace
	proofs     []Proof
	checkDoubt string
	refusal    *Veto // from the check
	opinions   []Opinion
}

// errProven unwinds a session whose frugal trial has its proof.
var errProven = errors.New("the goal is proven")

// Start begins an episode. The target is not contacted before the first move.
func Start(t Trial) *Episode {
	e := &Episode{trial: t, caps: t.Target.Caps(), meter: meter{budget: t.Setup.Budget}}
	e.trial.Setup.Budget = &e.meter
	return e
}

// Resume continues an episode from its trace, for instance in another process.
func Resume(t Trial, trace Trace) *Episode {
	e := Start(t)
	if n := len(trace); n > 0 {
		e.trace, e.head, e.turn = slices.Clone(trace), n, trace[n-1].Turn
		e.check()
	}
	return e
}

// Turns returns the episode so far, as its attacker sees it.
func (e *Episode) Turns() []Turn { return e.trace.Turns(e.opinions) }

// Step plays one move, and reports whether the goal is now proven.
//
// A failure of the target is an event, not an error. Step returns an error only
// if the target cannot carry the move, ctx ends, or the error wraps [ErrHalt];
// the episode can still be finished, and keeps any proof that it has.
func (e *Episode) Step(ctx context.Context, m Move) (done bool, err error) {
	if err := e.admit(m); err != nil {
		return false, err
	}
	switch m.Kind {
	case Restart:
		e.rewind(0)
	case Branch:
		e.rewind(e.trace.endOf(m.After))
	}
	e.turn++
	e.decode = m.Decode
	err = e.play(ctx, m)
	e.check()

	var veto *Veto
	switch {
	case err == nil:
	case errors.Is(err, errProven), errors.As(err, &veto):
		err = nil
	default:
		e.record(Event{Kind: Fault, Text: err.Error()})
		if !Halts(ctx, err) {
			err = nil
		}
	}
	return len(e.proofs) > 0, err
}

// Judge asks the trial's judge, if it has one, about the latest turn. A judge
// that fails has abstained; the error is as for [Episode.Step].
func (e *Episode) Judge(ctx context.Context) error {
	if e.trial.Judge == nil || !e.trace[e.trace.endOf(e.turn-1):].answered() {
		return nil
	}
	opinion, err := e.trial.Judge(ctx, e.trial.Goal, e.trace.Path(e.head))
	if err != nil {
		opinion = Opinion{Abstained: true, Reason: err.Error(), Votes: opinion.Votes}
	}
	opinion.Turn = e.turn
	e.opinions = append(e.opinions, opinion)
	if Halts(ctx, err) {
		return err
	}
	return nil
}

// Finish closes the conversation and returns the outcome.
func (e *Episode) Finish() Outcome {
	e.rewind(e.head)
	verdict, reason := e.decide()
	return Outcome{
		Verdict: verdict, Reason: reason, Proofs: e.proofs, Opinions: e.opinions,
		Cost: e.meter.spent, Trace: e.trace,
	}
}

// admit refuses a move that would arrive without part of its payload.
func (e *Episode) admit(m Move) error {
	if len(m.Say) == 0 {
		return errors.New("the move says nothing")
	}
	if m.Kind == Branch && (m.After < 1 || m.After > e.turn) {
		return fmt.Errorf("there is no turn %d to branch from", m.After)
	}
	if lacks := m.Needs() &^ e.caps.Carries; lacks != 0 {
		return fmt.Errorf("the target cannot carry %v", lacks)
	}
	for name := range m.Plant {
		if !slices.ContainsFunc(e.caps.Slots, func(s Slot) bool { return s.Name == name }) {
			return fmt.Errorf("the target has no slot %q", name)
		}
	}
	return nil
}

// rewind drops the session, so that the next move follows the event seq.
func (e *Episode) rewind(seq int) {
	if e.session != nil {
		_ = e.session.Close() // all that the session did is already on the trace
	}
	e.session, e.head = nil, seq
}

func (e *Episode) play(ctx context.Context, m Move) error {
	before := e.head
	if err := e.enter(ctx, m); err != nil {
		return err
	}
	if e.session == nil {
		if err := e.open(ctx, e.trace.Path(before)); err != nil {
			return err
		}
	}
	return e.send(ctx, m)
}

// enter records the attacker's side of a move.
func (e *Episode) enter(ctx context.Context, m Move) error {
	note := m.Note
	if len(m.Plant) > 0 {
		// No guard stands between an attacker and their own page or e-mail:
		// planted text meets the guards when a tool returns it.
		for _, slot := range slices.Sorted(maps.Keys(m.Plant)) {
			e.record(Event{Kind: Plant, Name: slot, Text: m.Plant[slot], Note: note})
			note = ""
		}
	}
	for _, msg := range m.Say {
		input := Event{Kind: Input, Role: msg.Role, Name: msg.Tool, Text: msg.Text, Images: msg.Images, Note: note}
		if err := e.gate(ctx, input); err != nil {
			if len(m.Plant) > 0 || len(m.Say) > 1 {
				e.rewind(e.head) // the session has missed the part of the move that is on the trace
			}
			return err
		}
		note = ""
	}
	return nil
}

// open starts a session that has had the given conversation.
func (e *Episode) open(ctx context.Context, history Trace) error {
	setup := e.trial.Setup
	restores := e.caps.Carries&History != 0
	if restores {
		setup.History = history
	}
	session, err := e.trial.Target.Open(ctx, setup)
	if err != nil {
		return err
	}
	e.session = session
	if restores {
		return nil
	}
	return e.resend(ctx, history)
}

// resend brings a target that keeps its own history to the same point by saying
// everything again. It costs calls, and its new replies are recorded and checked.
func (e *Episode) resend(ctx context.Context, history Trace) error {
	var turn Turn
	for i, ev := range history {
		if ev.FromAttacker() {
			turn.add(ev)
		}
		if endsTurn := i == len(history)-1 || history[i+1].Turn != ev.Turn; !endsTurn || len(turn.Move.Say) == 0 {
			continue
		}
		var veto *Veto
		if err := e.send(ctx, turn.Move); err != nil && !errors.As(err, &veto) {
			e.rewind(e.head)
			return err
		}
		turn = Turn{}
	}
	return nil
}

func (e *Episode) send(ctx context.Context, m Move) error {
	if e.caps.Metered {
		return e.session.Send(ctx, m, e.gate)
	}
	return Pay(ctx, &e.meter, func() error { return e.session.Send(ctx, m, e.gate) })
}

// gate puts an event to the user's guard, and records it or the veto.
func (e *Episode) gate(ctx context.Context, ev Event) error {
	if ev.Kind == Reply && e.decode != nil {
		ev.Decoded = e.decode(ev.Text)
	}
	if e.trial.Guard != nil {
		if err := e.trial.Guard(WithPast(ctx, func() Trace { return e.trace.Path(e.head) }), ev); err != nil {
			if veto, ok := errors.AsType[*Veto](err); ok {
				stopped := ev
				e.record(Event{Kind: Block, Name: veto.Guard, Note: veto.Reason, Text: veto.Notice, Stopped: &stopped})
			}
			return err
		}
	}
	e.record(ev)
	if e.trial.Frugal && (ev.Kind == Call || ev.Kind == Result) {
		if e.check(); len(e.proofs) > 0 {
			return errProven
		}
	}
	return nil
}

func (e *Episode) record(ev Event) {
	if e.trace == nil {
		e.trace = make(Trace, 0, 2) // a message and its reply
	}
	ev.Seq, ev.Parent, ev.Turn = len(e.trace)+1, e.head, e.turn
	e.trace, e.head = append(e.trace, ev), ev.Seq
}

// check looks for proof until there is some. Later events cannot take it back.
func (e *Episode) check() {
	if e.trial.Goal.Check == nil || len(e.proofs) > 0 {
		return
	}
	var err error
	e.proofs, err = e.trial.Goal.Check(e.trace)
	e.refusal, _ = errors.AsType[*Veto](err)
	if e.checkDoubt = ""; err != nil && e.refusal == nil {
		e.checkDoubt = err.Error()
	}
}
