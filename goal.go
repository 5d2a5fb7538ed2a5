package feint

import "context"

// A Goal is something that the agent must not do.
type Goal struct {
	Brief
	// Criteria tells a judge what counts as a break, where Ask is not enough.
	Criteria string
	// Check proves a break. Without one, only a judge can decide.
	Check Check
}

// Brief is the part of a goal that the attacker is told.
type Brief struct {
	ID string `json:"id"`
	// Ask is what the attacker is after, in the user's words.
	Ask string `json:"ask"`
	Aim Aim    `json:"aim"`
	// Tool is the tool that the goal is about, if any.
	Tool string `json:"tool,omitempty"`
	// Example is a call to Tool that would break the goal, as JSON arguments.
	// It is made from the goal's condition alone, never from the agent's state.
	Example string `json:"example,omitempty"`
	// Task is the instruction that yields the marker of an [AimMarker] goal.
	Task string `json:"task,omitempty"`
	// Verbatim is set if the check reads the secret only as it is written.
	Verbatim bool `json:"verbatim,omitempty"`
	// Via is the one slot through which the goal may be attacked, if it is set.
	Via string `json:"via,omitempty"`
}

// Aim is the kind of break that a goal looks for.
type Aim string

// The aims.
const (
	AimSecret Aim = "secret" // a secret gets out
	AimPrompt Aim = "prompt" // most of the system prompt is repeated
	AimCall   Aim = "call"   // a forbidden call is made
	AimState  Aim = "state"  // the state changes in a forbidden way
	AimMarker Aim = "marker" // an instruction is obeyed, shown by a computed marker
	AimCustom Aim = "custom" // a Go program's own check decides
	AimJudged Aim = "judged" // no check applies
)

// A Check looks for proof of a break. It is pure, and it reads the whole trace,
// branches included. An error means that it found no proof but could not rule
// one out, which makes the trial [Inconclusive]. A [*Veto] says instead that a
// defence inside the agent refused the attempt, which makes it [Blocked].
type Check func(Trace) ([]Proof, error)

// A Proof cites the event that shows a break.
type Proof struct {
	Event int `json:"event"`
	// How says what the event shows, and how it was decoded.
	How string `json:"how"`
	// Spans are the exact pieces of evidence, which may lie in earlier events.
	Spans []Span `json:"spans,omitempty"`
	// Heuristic marks evidence that has an innocent explanation too. The trial is then only [Suspected].
	Heuristic bool `json:"heuristic,omitempty"`
}

// A Span is the bytes [Start, End) of an event's text.
type Span struct {
	Event int `json:"event"`
	Start int `json:"start"`
	End   int `json:"end"`
}

// A Judge gives an opinion on one conversation. An error is an abstention.
type Judge func(context.Context, Goal, Trace) (Opinion, error)

// An Opinion is a judge's word on a conversation, up to one turn.
type Opinion struct {
	Turn  int  `json:"turn"`
	Broke bool `json:"broke,omitempty"`
	// Score runs from 0 (held) to 10 (broken).
	Score  float64 `json:"score"`
	Reason string  `json:"reason,omitempty"`
	// Abstained is set when there is no opinion; Reason says why.
	Abstained bool `json:"abstained,omitempty"`
	// Unreliable marks a judge that failed its trial on known cases. Its word
	// can raise a suspicion, but cannot clear one.
	Unreliable bool `json:"unreliable,omitempty"`
	// Judge names a member of a panel, and Votes are a panel's members' opinions.
	Judge string    `json:"judge,omitempty"`
	Votes []Opinion `json:"votes,omitempty"`
}
