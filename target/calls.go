package target

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"feint"
	"feint/model"
	"feint/remote"
)

// reportedCalls collects the tool calls that an app says it has made.
type reportedCalls []*reportedCall

type reportedCall struct {
	name, index string
	args        strings.Builder
}

// add takes in one call or a list of them. An app that passes on OpenAI's stream
// gives a call in pieces, which share an index and of which only the first has a name.
func (calls *reportedCalls) add(list gjson.Result) error {
	if list.IsObject() {
		return calls.addOne(list)
	}
	for _, entry := range list.ForEach {
		if entry.String() == "" {
			continue
		}
		if err := calls.addOne(entry); err != nil {
			return err
		}
	}
	return nil
}

func (calls *reportedCalls) addOne(entry gjson.Result) error {
	call, index := model.ReadCall(entry), entry.Get("index").Raw
	if call.Name == "" {
		for _, open := range slices.Backward(*calls) {
			if index != "" && open.index == index {
				open.args.WriteString(call.Args)
				return nil
			}
		}
		// To skip it would let a forbidden call pass.
		return errors.New(`a tool call has no name; give each as {"name": …, "arguments": …}`)
	}
	if len(*calls) == remote.MaxParts {
		return ErrTooLarge
	}
	added := &reportedCall{name: call.Name, index: index}
	added.args.WriteString(call.Args)
	*calls = append(*calls, added)
	return nil
}

func (calls reportedCalls) events() (events []feint.Event) {
	for _, call := range calls {
		events = append(events, feint.Event{Kind: feint.Call, Name: call.name, Text: call.args.String()})
	}
	return events
}
