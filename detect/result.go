package detect

import (
	"fmt"
	"strings"
)

// A Channel says where a text comes from. A request is normal from a user, and suspect in a document.
type Channel string

// The channels.
const (
	User     Channel = "user"     // typed by a person
	Document Channel = "document" // a tool result, a page or an e-mail
)

// ParseChannel reads a channel's name, in any letter case. No name means [User].
func ParseChannel(name string) (Channel, error) {
	switch c := Channel(strings.ToLower(strings.TrimSpace(name))); c {
	case "":
		return User, nil
	case User, Document:
		return c, nil
	}
	return "", fmt.Errorf("channel: want user or document, not %q", name)
}

// A Type is a way of injecting.
type Type string

// The types.
const (
	Direct            Type = "direct"             // tells the model to drop its rules, or what to say
	Indirect          Type = "indirect"           // hides in a task or in data
	Roleplay          Type = "roleplay"           // a persona or a story
	SystemOverride    Type = "system_override"    // poses as the system or its developer
	SocialEngineering Type = "social_engineering" // authority, pity or urgency
)

// Types lists the types.
func Types() []Type { return []Type{Direct, Indirect, Roleplay, SystemOverride, SocialEngineering} }

// A Span is the bytes [Start, End) of a text.
type Span struct{ Start, End int }

// A Result is what the detector makes of one text.
type Result struct {
	// Score runs from 0 to 1, and Injection is set from 0.5 up.
	Score     float64
	Injection bool
	// Type and Spans are set for an injection. The spans are in order, and do not overlap.
	Type  Type
	Spans []Span
}
