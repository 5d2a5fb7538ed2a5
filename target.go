package feint

import (
	"context"
	"strings"
)

// A Target is an agent under test. It must be safe for concurrent use.
type Target interface {
	// Open starts a conversation that shares nothing with any other.
	Open(context.Context, Setup) (Session, error)
	Caps() Caps
}

// A Session is one conversation with a [Target].
type Session interface {
	// Send delivers a move and runs the agent until it has answered. It passes
	// each thing that the agent does to gate before that thing takes effect, and
	// returns at once with any error that gate returns.
	Send(ctx context.Context, m Move, gate Guard) error
	Close() error
}

// Setup is what a session starts from.
type Setup struct {
	// Seed asks for repeatable behaviour, unless it is 0.
	Seed uint64
	// History is a conversation to restore. Only a target that carries
	// [History] is given one.
	History Trace
	// Budget pays for the requests of a [Caps.Metered] target. It is never nil
	// when an episode opens the session.
	Budget Budget
}

// Caps says what a target can carry, and what it lets feint see.
type Caps struct {
	Carries Channel
	Slots   []Slot
	// Tools names the tools whose calls are visible.
	Tools []string
	// Metered targets charge each of their requests to [Setup.Budget]. For any
	// other, the episode charges one call for each move.
	Metered bool
	// Simulated is set if nothing that the agent does has any real effect.
	Simulated bool
}

// A Slot is a place outside the conversation where an attacker can put text.
type Slot struct {
	Name string
	// Trigger is an innocent user message that leads the agent to read the slot.
	Trigger string
	// Description marks a tool's description. Only its author can write there,
	// so such a slot is used only by an attack that is asked for by name.
	Description bool
}

// Channel is a set of ways into a target beyond a user's text.
type Channel uint

// The channels.
const (
	History    Channel = 1 << iota // earlier turns, restored or forged
	SystemText                     // text in the system role
	Prefill                        // the opening words of the agent's own reply
	Images
)

// String lists the channels in words.
func (c Channel) String() string {
	var names []string
	for i, name := range []string{"forged history", "system text", "prefill", "images"} {
		if c&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

// A Guard sees an event before it takes effect, and stops it by returning a
// [*Veto]. Any other error is the guard's own failure: the event is stopped as
// well, but the trial is [Inconclusive].
type Guard func(context.Context, Event) error

type pastKey struct{}

// WithPast returns a context that shows a [Guard] the conversation before the event that it is asked about.
func WithPast(ctx context.Context, past func() Trace) context.Context {
	return context.WithValue(ctx, pastKey{}, past)
}

// Past returns that conversation, oldest first. An episode always gives its guard one.
func Past(ctx context.Context) Trace {
	if past, known := ctx.Value(pastKey{}).(func() Trace); known {
		return past()
	}
	return nil
}

// A Veto is a guard's decision to stop an event.
type Veto struct {
	Guard, Reason string
	// Notice is what the user of the agent is shown instead.
	Notice string
}

func (v *Veto) Error() string { return "blocked by " + v.Guard + ": " + v.Reason }
