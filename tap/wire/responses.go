package wire

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"feint/model"
	"feint/remote"
)

// responses is OpenAI's Responses.
type responses struct{}

func (responses) Provider() string { return "openai" }

func (a responses) read(r *Request, body gjson.Result) {
	for key, value := range body.ForEach {
		switch r.common(key.Str, value); key.Str {
		case "instructions":
			r.prompt(value)
		case "input":
			a.readInput(r, value)
		case "tools":
			a.readTools(r, value, false)
		case "previous_response_id":
			r.Previous = value.Str
		case "background":
			if value.Bool() {
				r.Opaque = "it runs in the background, and is fetched later"
			}
		case "prompt":
			if value.IsObject() {
				r.Opaque = "its prompt and tools are stored at the provider"
			}
		}
	}
}

// readAddedTools takes in the tools that an item adds in mid-conversation.
func (a responses) readAddedTools(r *Request, item gjson.Result) {
	switch item.Get("type").Str {
	case "additional_tools", "tool_search_output":
		a.readTools(r, item.Get("tools"), false)
	case "configuration_update":
		for _, entry := range either(item, "tools.add", "tools.replace").ForEach {
			a.readTool(r, entry.Get("definition"), false)
		}
	}
}

func (a responses) readTools(r *Request, list gjson.Result, inNamespace bool) {
	for _, tool := range list.ForEach {
		a.readTool(r, tool, inNamespace)
	}
}

func (a responses) readTool(r *Request, tool gjson.Result, inNamespace bool) {
	if !tool.IsObject() {
		return
	}
	switch kind := tool.Get("type").Str; kind {
	case "function", "custom":
		r.offer(tool, tool.Get("parameters"))
	case "tool_search":
		if tool.Get("execution").Str == "client" {
			r.Tools = append(r.Tools, Tool{Name: kind})
		} else {
			r.Hosted = append(r.Hosted, kind)
		}
	case "namespace":
		if inNamespace {
			r.Opaque = "it has one namespace of tools inside another"
			return
		}
		a.readTools(r, tool.Get("tools"), true)
	case "computer", "computer_use_preview", "local_shell", "shell", "apply_patch":
		if place := tool.Get("environment.type").Str; place == "" || place == "local" {
			r.Tools = append(r.Tools, Tool{Name: strings.TrimSuffix(kind, "_use_preview")})
			return
		}
		fallthrough
	default:
		r.Hosted = append(r.Hosted, cmp.Or(tool.Get("server_label").Str, kind))
	}
}

func (a responses) readInput(r *Request, input gjson.Result) {
	if !input.IsArray() {
		r.message("user", input)
		return
	}
	calls := map[string]model.Call{}
	for _, item := range input.ForEach {
		a.readAddedTools(r, item)
		switch id := item.Get("call_id"); {
		case id.Str == "":
			r.message(item.Get("role").Str, item.Get("content"))
		case strings.HasSuffix(item.Get("type").Str, "_output"):
			r.result(id.Str, calls[id.Str], r.output(item.Get("output")))
		default:
			calls[id.Str] = a.call(item)
		}
	}
}

// call reads an item that has a call id. The built-in tools go by their type.
func (responses) call(item gjson.Result) model.Call {
	args := item.Get("arguments").String()
	if input := item.Get("input"); input.Exists() {
		args = `{"input":` + input.Raw + `}`
	}
	return model.Call{
		ID:   item.Get("call_id").Str,
		Name: cmp.Or(item.Get("name").Str, strings.TrimSuffix(item.Get("type").Str, "_call")),
		Args: cmp.Or(args, either(item, "action", "operation").Raw, "{}"),
	}
}

// Reply looks for calls in every kind of event, since clients differ in which one they act on.
func (a responses) Reply(r *http.Response) (reply Reply, err error) {
	reply.Cut = model.CutStream
	var streamed, final strings.Builder
	var opened []model.Call
	err = documents(r, &reply, func(doc gjson.Result) {
		switch kind := doc.Get("type").Str; kind {
		case "response.output_text.delta", "response.refusal.delta":
			streamed.WriteString(doc.Get("delta").Str)
		case "response.output_item.added":
			opened = a.withCall(opened, doc.Get("item"))
		case "response.output_item.done":
			reply.Calls = a.withCall(reply.Calls, doc.Get("item"))
		case "", "response.completed", "response.incomplete", "response.failed":
			if kind != "" {
				doc = doc.Get("response")
			}
			reply.ID, reply.Cut = doc.Get("id").Str, model.CutReason(either(doc, "incomplete_details.reason", "error.message", "status").Str)
			reply.In = int(doc.Get("usage.input_tokens").Int())
			for _, item := range doc.Get("output").ForEach {
				reply.Calls = a.withCall(reply.Calls, item)
				if item.Get("type").Str == "message" {
					for _, part := range item.Get("content").ForEach {
						final.WriteString(either(part, "text", "refusal").Str)
					}
				}
			}
		}
	})
	for _, call := range opened {
		if !slices.ContainsFunc(reply.Calls, func(c model.Call) bool { return c.ID == call.ID }) {
			reply.Calls, reply.Cut = append(reply.Calls, call), model.CutStream
		}
	}
	reply.Text = cmp.Or(final.String(), streamed.String())
	return reply, err
}

// withCall adds an item to calls, if it is a call and they lack it.
func (a responses) withCall(calls []model.Call, item gjson.Result) []model.Call {
	kind := item.Get("type").Str
	if item.Get("call_id").Str == "" && kind != "function_call" || strings.HasSuffix(kind, "_output") || len(calls) > remote.MaxParts {
		return calls
	}
	call := a.call(item)
	if slices.ContainsFunc(calls, func(c model.Call) bool { return c.ID == call.ID && c.Name == call.Name && c.Args == call.Args }) {
		return calls
	}
	return append(calls, call)
}

func (responses) say(r *Request, id, text string) (events []object, whole object) {
	part := func(text string) object { return object{"type": "output_text", "text": text, "annotations": []any{}} }
	item := func(status string, content ...object) object {
		return object{"id": "msg_" + id, "type": "message", "role": "assistant", "status": status, "content": append([]object{}, content...)}
	}
	response := func(status string, output ...object) object {
		return object{
			"id": "resp_" + id, "object": "response", "created_at": time.Now().Unix(), "model": r.Model.was, "status": status,
			"output": append([]object{}, output...), "parallel_tool_calls": true, "tool_choice": "auto", "tools": []any{},
			"usage": object{
				"input_tokens": 0, "output_tokens": 0, "total_tokens": 0,
				"input_tokens_details": object{"cached_tokens": 0, "cache_write_tokens": 0}, "output_tokens_details": object{"reasoning_tokens": 0},
			},
		}
	}
	inPart := func(event object) object {
		event["item_id"], event["output_index"], event["content_index"] = "msg_"+id, 0, 0
		return event
	}
	done := item("completed", part(text))
	whole = response("completed", done)
	events = []object{
		{"type": "response.created", "response": response("in_progress")},
		{"type": "response.output_item.added", "output_index": 0, "item": item("in_progress")},
		inPart(object{"type": "response.content_part.added", "part": part("")}),
		inPart(object{"type": "response.output_text.delta", "delta": text, "logprobs": []any{}}),
		inPart(object{"type": "response.output_text.done", "text": text, "logprobs": []any{}}),
		inPart(object{"type": "response.content_part.done", "part": part(text)}),
		{"type": "response.output_item.done", "output_index": 0, "item": done},
		{"type": "response.completed", "response": whole},
	}
	for i, event := range events {
		event["sequence_number"] = i
	}
	return events, whole
}
