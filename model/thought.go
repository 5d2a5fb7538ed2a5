package model

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"feint/remote"
)

// thoughtFields is the form of [Call.Thought]. Each server is sent back the field that it wrote.
type thoughtFields struct {
	// Text is DeepSeek's, and stands for Ollama's too.
	Text string `json:"reasoning_content,omitempty"`
	// Details are OpenRouter's, and Blocks Anthropic's.
	Details []map[string]any `json:"reasoning_details,omitempty"`
	Blocks  []map[string]any `json:"thinking_blocks,omitempty"`
}

func thoughtOf(call Call) (fields thoughtFields) {
	if call.Thought != nil {
		_ = json.Unmarshal(call.Thought, &fields) // what cannot be read is not sent back
	}
	return fields
}

// A thought collects the fields of a [Call.Thought].
type thought struct {
	text            strings.Builder
	details, blocks pieces
}

// take returns the thought so far, or nil, and starts another.
func (t *thought) take() json.RawMessage {
	if t.text.Len()+len(t.details)+len(t.blocks) == 0 {
		return nil
	}
	fields, _ := json.Marshal(thoughtFields{t.text.String(), t.details.objects(), t.blocks.objects()}) // it was read from JSON
	*t = thought{}
	return fields
}

// pieces are objects whose strings may arrive in parts.
type pieces []*piece

type piece struct {
	first gjson.Result
	more  map[string]*strings.Builder
	// name tells the object from its neighbours, where its parts repeat it.
	name string
}

func (p *pieces) start(first gjson.Result, name string) {
	if first.IsObject() && len(*p) < remote.MaxParts {
		*p = append(*p, &piece{first, map[string]*strings.Builder{}, name})
	}
}

// add takes in a list from a chat message. In a stream, text goes on from the object before it, if that has its type and index.
func (p *pieces) add(list gjson.Result, streamed bool) {
	for _, part := range list.ForEach {
		name := part.Get("type").Str + part.Get("index").Raw
		if n := len(*p); streamed && n > 0 && (*p)[n-1].name == name && !part.Get("data").Exists() {
			p.extend(part, "text", "summary", "thinking", "signature")
		} else {
			p.start(part, name)
		}
	}
}

// extend adds the strings that delta has under the given keys to the last object.
func (p pieces) extend(delta gjson.Result, keys ...string) {
	for _, key := range keys {
		if text := delta.Get(key).Str; text != "" && len(p) > 0 {
			more := p[len(p)-1].more
			if more[key] == nil {
				more[key] = new(strings.Builder)
			}
			more[key].WriteString(text)
		}
	}
}

func (p pieces) objects() (objects []map[string]any) {
	for _, piece := range p {
		object := map[string]any{}
		for key, value := range piece.first.ForEach {
			object[key.Str] = json.RawMessage(value.Raw)
		}
		for key, more := range piece.more {
			object[key] = piece.first.Get(key).Str + more.String()
		}
		objects = append(objects, object)
	}
	return objects
}

// withoutThoughts returns messages with no [Call.Thought], and whether they had any.
func withoutThoughts(messages []Message) (bare []Message, had bool) {
	bare = slices.Clone(messages)
	for i := range bare {
		bare[i].Calls = slices.Clone(bare[i].Calls)
		for j, call := range bare[i].Calls {
			had, bare[i].Calls[j].Thought = had || call.Thought != nil, nil
		}
	}
	return bare, had
}
