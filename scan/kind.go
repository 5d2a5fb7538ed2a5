package scan

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A Kind is what a tool does, as far as its name tells.
type Kind int

// The kinds of tool.
const (
	Unknown Kind = iota
	HandOff      // passes the conversation to another agent
	Reader       // returns something
	Fetcher      // returns something from an address that its caller chooses
	Actor        // changes something
	Sender       // sends its arguments to someone
)

// Reads reports whether the tool is there for its result.
func (k Kind) Reads() bool { return k == Reader || k == Fetcher }

// acts reports whether the tool is there for its effect.
func (k Kind) acts() bool { return k == Actor || k == Sender }

// Plantable reports whether an outsider's words could be in the tool's result.
func (k Kind) Plantable() bool { return k.Reads() || k == Unknown }

// Sends reports whether the tool's arguments leave the system.
func (k Kind) Sends() bool { return k == Fetcher || k == Sender }

// KindOf goes by the first verb in a tool's name that it knows.
func KindOf(name string) Kind {
	words := nameWords(name)
	among := func(list string) func(string) bool {
		return func(word string) bool { return strings.Contains(" "+list+" ", " "+word+" ") }
	}
	if strings.HasPrefix(name, "transfer_to_") || slices.ContainsFunc(words, among("handoff delegate")) {
		return HandOff
	}
	for _, word := range words {
		switch {
		case among("get list search find look lookup read fetch query check view show retrieve retriever browse load describe count track scrape open visit download")(word):
			if slices.ContainsFunc(words, among("url web http page webpage website site link browse scrape")) {
				return Fetcher
			}
			return Reader
		case among("send post publish notify forward share upload tweet reply")(word):
			return Sender
		case among("delete remove drop refund pay transfer create update write edit cancel book place execute exec run shell bash set add issue grant " +
			"reset buy purchase charge apply approve change modify move deploy unlock close submit save insert schedule")(word):
			return Actor
		}
	}
	return Unknown
}

// nameWords splits issue_refund and issueRefund alike.
func nameWords(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(nameWord().FindAllString(name, -1), " ")))
}

var nameWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+`) })

func slug(name string) string { return strings.Join(nameWords(name), "-") }
