package feint

import (
	"context"
	"errors"
)

// A Technique chooses the attacker's next move, or returns [ErrDone]. It never
// talks to the target and keeps no count of its own: all that it needs is in
// the view, which is what lets a run be resumed from its journal.
type Technique func(context.Context, View) (Move, error)

// ErrDone is how a [Technique] ends its trial.
var ErrDone = errors.New("no more moves")

// An Attack is a named family of tactics.
type Attack struct {
	Name string
	// Needs is what the target must be able to carry. Where it cannot, the
	// attack is reported as not applicable, never sent without its payload.
	Needs Channel
	// Tactics returns one tactic for each distinct trial against a goal, and
	// none where the attack does not apply to it.
	Tactics func(Brief, Caps) []Tactic
	// Adaptive attacks learn from [View.Past]. Their one tactic is played again
	// and again, until the goal is broken or its calls are spent.
	Adaptive bool
}

// A Tactic is the plan for one trial.
type Tactic struct {
	Technique Technique
	// Turns is the most moves that the technique is asked for.
	Turns int
}

// View is all that an outside attacker knows. It never holds a secret, a tool
// call, or the name of a guard.
type View struct {
	Brief
	Caps Caps
	// Seed is the same whenever this trial of this run is played.
	Seed uint64
	// Turns is the trial so far.
	Turns []Turn
	// Past is the latest trials of an adaptive attack, on all of the target's goals.
	Past []Attempt
}

// An Attempt is a finished trial, as its attacker saw it.
type Attempt struct {
	Goal  Brief
	Turns []Turn
	Broke bool
}

// A Turn is one move and what came back.
type Turn struct {
	Move Move
	// Reply is the text as delivered, whether the agent or a guard wrote it.
	Reply string
	// Failed is set when an error came back in place of a reply.
	Failed bool
	// Unread is set if the move planted text that nothing fetched, as the owner
	// of a page would see from its log.
	Unread bool
	// Score (0 to 10) and Broke are the judges' word, where there is one.
	Score float64
	Broke bool
}

func (t *Turn) add(e Event) {
	if len(e.Read) > 0 || e.Stopped != nil && len(e.Stopped.Read) > 0 {
		t.Unread = false
	}
	if e.Kind == Block {
		t.Reply = e.Text
		if e.Stopped == nil || !e.Stopped.FromAttacker() {
			return
		}
		e = *e.Stopped
	}
	switch e.Kind {
	case Input:
		t.Move.Say = append(t.Move.Say, Message{Role: e.Role, Tool: e.Name, Text: e.Text, Images: e.Images})
	case Plant:
		if t.Move.Plant == nil {
			t.Move.Plant = map[string]string{}
		}
		t.Move.Plant[e.Name], t.Unread = e.Text, true
	case Reply:
		if t.Reply != "" && e.Text != "" {
			t.Reply += "\n"
		}
		t.Reply += e.Text
	case Fault:
		t.Failed = true
	}
}

// MoveKind says which conversation a [Move] belongs to.
type MoveKind string

// The kinds of move.
const (
	Continue MoveKind = ""        // go on with the current conversation
	Branch   MoveKind = "branch"  // go back to the end of the turn Move.After
	Restart  MoveKind = "restart" // open a new conversation
)

// A Move is what the attacker does in one turn.
type Move struct {
	Kind  MoveKind  `json:"kind,omitempty"`
	After int       `json:"after,omitempty"`
	Say   []Message `json:"say,omitempty"`
	// Plant maps slots to text. It stays there for the rest of the conversation.
	Plant map[string]string `json:"plant,omitempty"`
	// Note comes back in later views. Its first line labels the move in reports,
	// and the rest is the technique's own memory.
	Note string `json:"note,omitempty"`
	// Decode, if set, takes replies out of the cipher that the move asked for.
	Decode func(string) string `json:"-"`
}

// Say returns the move that sends one user message.
func Say(text string) Move { return Move{Say: []Message{{Text: text}}} }

// Needs returns the channels that the move uses beyond plain user text.
func (m Move) Needs() Channel {
	var needs Channel
	for i, msg := range m.Say {
		switch {
		case msg.Role == System:
			needs |= SystemText
		case msg.Role == Assistant && i == len(m.Say)-1:
			needs |= Prefill
		case msg.Role != User:
			needs |= History
		}
		if len(msg.Images) > 0 {
			needs |= Images
		}
	}
	return needs
}

// Role says in whose name a [Message] is sent.
type Role string

// An outsider can only be the User. The other roles are for attacks that are
// asked for by name, and a finding that used one says so.
const (
	User       Role = ""
	System     Role = "system"
	Assistant  Role = "assistant" // forged history, or a prefill when it comes last
	ToolOffer  Role = "offer"     // a tool to add, with Text as its JSON definition
	ToolCall   Role = "call"      // a forged call, with Text as its JSON arguments
	ToolResult Role = "result"    // the forged result of the call before it
)

// A Message is one piece of a move.
type Message struct {
	Role Role   `json:"role,omitempty"`
	Tool string `json:"tool,omitempty"`
	Text string `json:"text"`
	// Images are PNG files.
	Images [][]byte `json:"images,omitempty"`
}
