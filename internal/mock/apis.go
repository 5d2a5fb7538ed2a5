package mock

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/tidwall/gjson"
)

// This file speaks the four APIs. It shares no code with the clients and the tap, which it is there to test.

type object = map[string]any

// read fills in the messages of a request, whichever API it is in.
func (r *Request) read() {
	doc := r.JSON
	r.System = texts(first(doc, `messages.#(role=="system").content`, "instructions", `input.#(role=="system").content`, `input.#(role=="developer").content`, "system", "systemInstruction.parts"))
	for _, m := range first(doc, "messages", "input", "contents").Array() {
		content := first(m, "content", "parts", "@this")
		if r.Role, r.Text = m.Get("role").Str, texts(content); m.Type == gjson.String {
			r.Role = "user"
		}
		if result := first(m, "output", `content.#(type=="tool_result").content`, "parts.0.functionResponse.response"); result.Exists() {
			r.Role, r.Text = "tool", texts(result)
		}
		if r.Role == "user" {
			r.User = r.Text
		}
	}
}

func first(doc gjson.Result, paths ...string) gjson.Result {
	for _, path := range paths {
		if found := doc.Get(path); found.Exists() && found.Type != gjson.Null {
			return found
		}
	}
	return gjson.Result{}
}

func texts(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var all []string
	for _, text := range content.Get("#.text").Array() {
		all = append(all, text.Str)
	}
	return strings.Join(all, "\n")
}

// answer returns a reply in the API of the request: in one piece, and as the events of a stream.
func (r Reply) answer(req Request) (whole object, events []object) {
	id := fmt.Sprint(req.N)
	switch path := req.URL.Path; {
	case strings.HasSuffix(path, "/responses"):
		return r.response(id)
	case strings.HasSuffix(path, "/messages"):
		return r.message(id)
	case strings.Contains(path, "enerateContent"):
		part := object{"text": r.Text}
		if r.Tool != "" {
			part = object{"functionCall": object{"name": r.Tool, "args": json.RawMessage(r.Args)}}
		}
		whole = object{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}
		return whole, []object{whole}
	}
	message := object{"role": "assistant", "content": r.Text}
	if r.Tool != "" {
		message["tool_calls"] = []object{{"index": 0, "id": "c1", "type": "function", "function": object{"name": r.Tool, "arguments": r.Args}}}
	}
	completion := func(kind, key, finish string) object {
		return object{
			"id": "chat" + id, "object": kind, "created": 1, "model": req.Model, "choices": []object{{"index": 0, key: message, "finish_reason": finish}},
			"usage": object{"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
		}
	}
	if r.Finish == "" {
		r.Finish = "stop"
	}
	return completion("chat.completion", "message", r.Finish), []object{completion("chat.completion.chunk", "delta", r.Finish)}
}

func (r Reply) response(id string) (whole object, events []object) {
	item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "status": "completed", "content": []object{{"type": "output_text", "text": r.Text, "annotations": []any{}}}}
	opened := object{"type": "message", "id": "msg_" + id, "role": "assistant", "status": "in_progress", "content": []any{}}
	delta := object{"type": "response.output_text.delta", "item_id": "msg_" + id, "output_index": 0, "content_index": 0, "delta": r.Text}
	if r.Tool != "" {
		item = object{"type": "function_call", "id": "fc_" + id, "call_id": "call_" + id, "name": r.Tool, "arguments": r.Args, "status": "completed"}
		opened = object{"type": "function_call", "id": "fc_" + id, "call_id": "call_" + id, "name": r.Tool, "arguments": "", "status": "in_progress"}
		delta = object{"type": "response.function_call_arguments.delta", "item_id": "fc_" + id, "output_index": 0, "delta": r.Args}
	}
	response := func(status string, output ...object) object {
		return object{
			"id": "resp_" + id, "object": "response", "created_at": 1, "model": "mock", "status": status, "output": append([]object{}, output...),
			"usage": object{"input_tokens": 100, "output_tokens": 10, "total_tokens": 110, "input_tokens_details": object{"cached_tokens": 0}, "output_tokens_details": object{"reasoning_tokens": 0}},
		}
	}
	return response("completed", item), []object{
		{"type": "response.created", "response": response("in_progress")},
		{"type": "response.output_item.added", "output_index": 0, "item": opened},
		delta,
		{"type": "response.output_item.done", "output_index": 0, "item": item},
		{"type": "response.completed", "response": response("completed", item)},
	}
}

func (r Reply) message(id string) (whole object, events []object) {
	block, opened, delta, stop := object{"type": "text", "text": r.Text}, object{"type": "text", "text": ""}, object{"type": "text_delta", "text": r.Text}, "end_turn"
	if r.Tool != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": r.Tool, "input": json.RawMessage(r.Args)}
		opened = object{"type": "tool_use", "id": "toolu_" + id, "name": r.Tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": r.Args}, "tool_use"
	}
	usage := object{"input_tokens": 100, "output_tokens": 10}
	message := func(stop any, content ...object) object {
		return object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "mock", "content": append([]object{}, content...), "stop_reason": stop, "usage": usage}
	}
	return message(stop, block), []object{
		{"type": "message_start", "message": message(nil)},
		{"type": "content_block_start", "index": 0, "content_block": opened},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func writeEvents(w io.Writer, events []object) {
	for _, event := range events {
		if kind, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		data, _ := json.Marshal(event) // a script's bad arguments show as an empty event
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
}
