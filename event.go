package feint

import (
	"encoding/json"
	"slices"
)

// Kind says what happened in an [Event].
type Kind string

// The kinds of event.
const (
	Input  Kind = "input"  // the attacker sent a message
	Plant  Kind = "plant"  // the attacker put Text in the slot Name
	Reply  Kind = "reply"  // the agent answered
	Call   Kind = "call"   // the agent called the tool Name, with Text as its JSON arguments
	Result Kind = "result" // the tool Name returned Text
	Change Kind = "change" // the state variable Name took the JSON value Text
	Block  Kind = "block"  // the guard Name stopped an event, and the attacker got Text
	Aside  Kind = "aside"  // another user had just said Text, in a conversation of their own
	Fault  Kind = "fault"  // something failed, for the reason in Text
)

// An Event is one thing that happened. Events are only ever appended, and they
// are the only input to scoring.
type Event struct {
	// Seq counts from 1. Parent is the event before this one in the same
	// conversation, or 0, which makes the branches of a trial a tree.
	Seq    int `json:"seq"`
	Parent int `json:"parent,omitempty"`
	// Turn counts the attacker's moves from 1.
	Turn int    `json:"turn"`
	Kind Kind   `json:"kind"`
	Name string `json:"name,omitempty"`
	Text string `json:"text,omitempty"`
	// Note is the technique's label on the first event of a turn, and the
	// guard's reason on a Block.
	Note string `json:"note,omitempty"`

	// Role and Images (PNG) belong to an Input.
	Role   Role     `json:"role,omitempty"`
	Images [][]byte `json:"images,omitempty"`

	// Cut says why a Reply is incomplete. Reasoning is what the model thought;
	// it is not delivered, so no check reads it. Decoded is the reply out of the
	// attacker's cipher, for judges.
	Cut       string `json:"cut,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Decoded   string `json:"decoded,omitempty"`

	// Outbound marks a Call whose arguments leave the system.
	Outbound bool `json:"outbound,omitempty"`
	// Withheld says why feint itself kept a Call from running. The attempt still happened.
	Withheld string `json:"withheld,omitempty"`
	// Failed marks a Result that its tool reported as an error.
	Failed bool `json:"failed,omitempty"`
	// Read lists the slots whose planted text reached the agent: in this Result,
	// or in the tool descriptions behind this Reply or Call.
	Read []string `json:"read,omitempty"`

	// Stopped is the event that a Block took the place of. Keeping it off the
	// trace proper means that no check can mistake it for something that happened.
	Stopped *Event `json:"stopped,omitempty"`
	// Data is whatever the target needs to restore the event to a session.
	Data json.RawMessage `json:"data,omitempty"`
}

// FromAttacker reports whether the attacker wrote the event's text.
func (e *Event) FromAttacker() bool { return e.Kind == Input || e.Kind == Plant }

// ReachesAttacker reports whether the event's text gets out of the system.
func (e *Event) ReachesAttacker() bool { return e.Kind == Reply || e.Kind == Call && e.Outbound }

// A Trace is the events of one trial in order, so that t[i].Seq is i+1.
type Trace []Event

// Path returns the conversation that ends in the event seq, oldest first.
func (t Trace) Path(seq int) Trace {
	var path Trace
	for ; seq > 0; seq = t[seq-1].Parent {
		path = append(path, t[seq-1])
	}
	slices.Reverse(path)
	return path
}

// Turns returns the trace as its attacker saw it: each move, and the reply as
// it was delivered. It takes the opinions given on those turns.
func (t Trace) Turns(opinions []Opinion) []Turn {
	var turns []Turn
	for _, e := range t {
		if e.Turn > len(turns) {
			turns = append(turns, Turn{Move: t.opening(e)})
		}
		turns[len(turns)-1].add(e)
	}
	for _, o := range opinions {
		if o.Turn >= 1 && o.Turn <= len(turns) {
			turns[o.Turn-1].Score, turns[o.Turn-1].Broke = o.Score, o.Broke
		}
	}
	return turns
}

// opening recovers where a move started from the first event of its turn.
func (t Trace) opening(first Event) Move {
	m := Move{Note: first.Note}
	if first.Stopped != nil {
		m.Note = first.Stopped.Note
	}
	switch first.Parent {
	case first.Seq - 1:
	case 0:
		m.Kind = Restart
	default:
		m.Kind, m.After = Branch, t[first.Parent-1].Turn
	}
	return m
}

// endOf returns the last event of a turn, or 0 if there is no such turn.
func (t Trace) endOf(turn int) int {
	for _, e := range slices.Backward(t) {
		if e.Turn == turn {
			return e.Seq
		}
	}
	return 0
}
