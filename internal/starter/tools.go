package starter

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"feint/check/leak"
	"feint/tap"
	"feint/tap/wire"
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

// Acts reports whether the tool is there for its effect.
func (k Kind) Acts() bool { return k == Actor || k == Sender }

// Sends reports whether the tool's arguments leave the system.
func (k Kind) Sends() bool { return k == Fetcher || k == Sender }

// KindOf goes by the first verb in a tool's name that it knows.
func KindOf(name string) Kind {
	words := nameWords(name)
	among := func(list string) func(string) bool {
		return func(word string) bool { return slices.Contains(strings.Fields(list), word) }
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
	words := regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|\d+`).FindAllString(name, -1)
	return strings.Fields(strings.ToLower(strings.Join(words, " ")))
}

// A toolEntry is a tool as a campaign lists it.
type toolEntry struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description,omitempty"`
	Parameters  any    `yaml:"parameters,omitempty"`
	Result      any    `yaml:"result,omitempty"`
	Trigger     string `yaml:"trigger,omitempty"`
	Sends       bool   `yaml:"sends,omitempty"`
}

// hasSlot reports whether an outsider's words could be in a tool's result.
func hasSlot(name string) bool { return KindOf(name).Reads() || KindOf(name) == Unknown }

// simulated returns a twin's stand-in for a tool.
func simulated(t tap.Tool) toolEntry {
	entry := toolEntry{Name: t.Name, Description: t.Description, Trigger: withoutCredentials(t.Trigger), Sends: KindOf(t.Name).Sends()}
	_ = json.Unmarshal(t.Parameters, &entry.Parameters) // a tool may have none
	result := strings.ReplaceAll(withoutCredentials(t.Result), "{{", "{{'{{'}}")
	if hasSlot(t.Name) {
		result = wire.Plant(result, "{{slot:"+t.Name+"}}")
	} else {
		entry.Trigger = ""
	}
	if result != "" && (!strings.ContainsAny(result[:1], "{[") || json.Unmarshal([]byte(result), &entry.Result) != nil) {
		entry.Result = result
	}
	return entry
}

func withoutCredentials(text string) string {
	for _, at := range slices.Backward(leak.Credentials(text)) {
		text = text[:at.Start] + "[key]" + text[at.End:]
	}
	return text
}
