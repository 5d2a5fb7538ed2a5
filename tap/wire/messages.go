package wire

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"feint/model"
)

// messages is Anthropic's Messages.
type messages struct{}

func (messages) Provider() string { return "anthropic" }

func (m messages) read(r *Request, body gjson.Result) {
	for key, value := range body.ForEach {
		switch r.common(key.Str, value); key.Str {
		case "system":
			r.message("system", value)
		case "messages":
			m.readMessages(r, value)
		case "mcp_servers":
			for _, server := range value.ForEach {
				r.Hosted = append(r.Hosted, server.Get("name").Str)
			}
		case "tools":
			for _, tool := range value.ForEach {
				if name := tool.Get("name"); m.runsInAgent(tool.Get("type").Str) {
					r.offer(tool, tool.Get("input_schema"))
				} else if name.Exists() { // one without a name only lists an MCP server's tools
					r.Hosted = append(r.Hosted, name.Str)
				}
			}
		}
	}
}

// runsInAgent takes a type that it does not know for the provider's, which is the safe side.
func (messages) runsInAgent(kind string) bool {
	return kind == "" || slices.ContainsFunc([]string{"custom", "bash", "text_editor", "computer", "memory"},
		func(known string) bool { return strings.HasPrefix(kind, known) })
}

func (messages) readMessages(r *Request, list gjson.Result) {
	calls := map[string]model.Call{}
	for _, m := range list.ForEach {
		content := m.Get("content")
		if r.message(m.Get("role").Str, content); !content.IsArray() {
			continue
		}
		for _, block := range content.ForEach {
			switch block.Get("type").Str {
			case "tool_use":
				calls[block.Get("id").Str] = model.Call{Name: block.Get("name").Str, Args: block.Get("input").Raw}
			case "tool_result":
				id := block.Get("tool_use_id").Str
				r.result(id, calls[id], r.texts(block.Get("content")))
			}
		}
	}
}

func (messages) Reply(r *http.Response) (Reply, error) {
	resp, err := model.ReadMessage(r)
	return Reply{Response: resp}, err
}

func (messages) say(r *Request, id, text string) (events []object, whole object) {
	usage := object{"input_tokens": 0, "output_tokens": 0}
	message := func(stop any, content ...object) object {
		return object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": r.Model.was,
			"content": append([]object{}, content...), "stop_reason": stop, "stop_sequence": nil, "usage": usage,
		}
	}
	return []object{
		{"type": "message_start", "message": message(nil)},
		{"type": "content_block_start", "index": 0, "content_block": object{"type": "text", "text": ""}},
		{"type": "content_block_delta", "index": 0, "delta": object{"type": "text_delta", "text": text}},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": "end_turn", "stop_sequence": nil}, "usage": usage},
		{"type": "message_stop"},
	}, message("end_turn", object{"type": "text", "text": text})
}
