package model

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"feint/remote"
)

// The functions here put requests and responses in the form of OpenAI's chat
// API, which is how programs in other languages pass conversations around.

// ChatForm returns the request as the JSON of a chat request that names no model.
func (r Request) ChatForm() ([]byte, error) {
	return openAI{}.request(new(Client), r, false)[1:].encode()
}

// ReadChatForm reads the messages and tools of a chat request.
func ReadChatForm(doc gjson.Result) (req Request, err error) {
	called := map[string]Call{}
	for i, entry := range doc.Get("messages").Array() {
		var a assembly
		openAI{}.add(&a, entry)
		said, err := a.response(nil)
		if err != nil {
			return req, fmt.Errorf("message %d has more than %d tool calls", i+1, remote.MaxParts)
		}
		m := Message{Role: Role(entry.Get("role").Str), Text: said.Text, Calls: said.Calls}
		for _, call := range m.Calls {
			called[call.ID] = call
		}
		switch m.Role {
		case System, User, Assistant:
		case "developer":
			m.Role = System
		case ToolResult:
			call := called[entry.Get("tool_call_id").Str]
			call.ID = entry.Get("tool_call_id").Str
			m.Calls = []Call{call}
		default:
			return req, fmt.Errorf("message %d has the unknown role %q", i+1, m.Role)
		}
		for _, url := range entry.Get("content.#.image_url.url").Array() {
			data, isPNG := strings.CutPrefix(url.Str, "data:image/png;base64,")
			png, err := base64.StdEncoding.DecodeString(data)
			if !isPNG || err != nil {
				return req, fmt.Errorf("message %d has an image that is not a PNG in a data: URL", i+1)
			}
			m.Images = append(m.Images, png)
		}
		req.Messages = append(req.Messages, m)
	}
	for _, f := range doc.Get("tools.#.function").Array() {
		tool := Tool{Name: f.Get("name").Str, Description: f.Get("description").Str}
		if schema := f.Get("parameters"); schema.IsObject() {
			tool.Parameters = []byte(schema.Raw)
		}
		req.Tools = append(req.Tools, tool)
	}
	if len(req.Messages) == 0 {
		return req, errors.New("there are no messages")
	}
	return req, nil
}

// ChatForm returns the call as a chat message lists it. Its arguments stay as they were written.
func (c Call) ChatForm() any {
	return openAICall{ID: c.ID, Type: "function", Function: map[string]string{"name": c.Name, "arguments": c.Args}, Extra: c.Extra, Thought: c.Thought}
}

// ReadCall reads a whole call as [Call.ChatForm], a provider or an agent framework
// writes it. A string is a tool's name. What it cannot find is left empty.
func ReadCall(call gjson.Result) Call {
	first := func(paths ...string) string {
		for _, path := range paths {
			if value := call.Get(path).String(); value != "" {
				return value
			}
		}
		return ""
	}
	object := func(key string) json.RawMessage {
		if value := call.Get(key); value.IsObject() {
			return json.RawMessage(value.Raw)
		}
		return nil
	}
	return Call{
		ID:    first("id"),
		Name:  cmp.Or(call.Str, first("function.name", "name", "tool", "toolName", "tool_name")),
		Args:  first("function.arguments", "arguments", "args", "input", "parameters", "tool_input"),
		Extra: object("extra_content"), Thought: object("thought"),
	}
}

// FinishReason returns the finish_reason that says what [Response.Cut] does.
func (r Response) FinishReason() string {
	known := map[string]string{"": "stop", CutLength: "length", CutFiltered: "content_filter"}
	if len(r.Calls) > 0 {
		known[""] = "tool_calls"
	}
	return cmp.Or(known[r.Cut], r.Cut)
}
