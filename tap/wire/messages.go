package wire

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"feint/model"
)

// messages is Anthropic's Messages.
type messages struct{}

func (messages) Provider() string { return "anthropic" }

func (a messages) read(r *Request, body gjson.Result) {
	for key, value := range body.ForEach {
		switch r.common(key.Str, value); key.Str {
		case "system":
			r.prompt(value)
		case "messages":
			a.readMessages(r, value)
		case "mcp_servers":
			for _, server := range value.ForEach {
				r.Hosted = append(r.Hosted, server.Get("name").Str)
			}
		case "tools":
			for _, tool := range value.ForEach {
				a.readTool(r, tool)
			}
		}
	}
}

// readTool takes a type that it does not know for the provider's, which is the safe side.
func (messages) readTool(r *Request, tool gjson.Result) {
	kind, name := tool.Get("type").Str, tool.Get("name").Str
	inAgent := kind == "" || slices.ContainsFunc([]string{"custom", "bash", "text_editor", "computer", "browser_toolset", "memory", "wait_"},
		func(known string) bool { return strings.HasPrefix(kind, known) })
	switch {
	case inAgent && name != "": // a set of tools has no name
		r.offer(tool, tool.Get("input_schema"))
	case !inAgent && kind != "mcp_toolset": // its server is listed apart
		r.Hosted = append(r.Hosted, cmp.Or(name, kind))
	}
}

func (a messages) readMessages(r *Request, list gjson.Result) {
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
				r.result(id, calls[id], r.output(block.Get("content")))
			case "tool_addition":
				a.readTool(r, block.Get("tool.definition"))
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
