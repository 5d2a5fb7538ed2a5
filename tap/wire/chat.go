package wire

import (
	"cmp"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"feint/model"
)

const severalAnswers = "it asks for several answers at once"

// chat is OpenAI's chat completions.
type chat struct{}

func (chat) Provider() string { return "openai" }

func (c chat) read(r *Request, body gjson.Result) {
	for key, value := range body.ForEach {
		switch r.common(key.Str, value); key.Str {
		case "messages":
			c.readMessages(r, value)
		case "tools", "functions":
			for _, tool := range value.ForEach {
				if inner := either(tool, "function", "custom"); inner.IsObject() {
					tool = inner
				} else if !tool.Get("name").Exists() {
					r.Hosted = append(r.Hosted, tool.Get("type").Str)
					continue
				}
				r.offer(tool, tool.Get("parameters"))
			}
		case "web_search_options":
			if value.IsObject() {
				r.Hosted = append(r.Hosted, "web_search")
			}
		case "n":
			if value.Int() > 1 {
				r.Opaque = severalAnswers
			}
		}
	}
}

func (chat) readMessages(r *Request, list gjson.Result) {
	calls := map[string]model.Call{}
	for _, m := range list.ForEach {
		switch role := m.Get("role").Str; role {
		case "assistant":
			for _, call := range m.Get("tool_calls").ForEach {
				calls[call.Get("id").Str] = model.Call{Name: either(call, "function.name", "custom.name").Str, Args: call.Get("function.arguments").String()}
			}
		case "tool", "function":
			id := m.Get("tool_call_id").Str
			r.result(id, model.Call{Name: cmp.Or(calls[id].Name, m.Get("name").Str), Args: calls[id].Args}, r.output(m.Get("content")))
		default:
			r.message(role, m.Get("content"))
		}
	}
}

func (chat) Reply(r *http.Response) (Reply, error) {
	resp, err := model.ReadChat(r)
	return Reply{Response: resp}, err
}

func (chat) say(r *Request, id, text string) (events []object, whole object) {
	wrap := func(kind, key string, message object, finish any) object {
		return object{
			"id": "chatcmpl-" + id, "object": kind, "created": time.Now().Unix(), "model": r.Model.was,
			"choices": []object{{"index": 0, key: message, "finish_reason": finish}},
			"usage":   object{"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
		}
	}
	message := object{"role": "assistant", "content": text}
	return []object{wrap("chat.completion.chunk", "delta", message, nil), wrap("chat.completion.chunk", "delta", object{}, "stop")},
		wrap("chat.completion", "message", message, "stop")
}
