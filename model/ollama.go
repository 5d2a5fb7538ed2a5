package model

import (
	"cmp"
	"maps"
	"net/http"

	"github.com/tidwall/gjson"

	"feint/remote"
)

// ollama is Ollama's own chat protocol. Its OpenAI-compatible one cannot turn
// off the silent truncation of long prompts.
type ollama struct{}

// ollamaOptions holds the sampling settings, so the user's own are merged into
// it where any other extra field replaces feint's.
const ollamaOptions = "options"

type ollamaMessage struct {
	Role     Role             `json:"role"`
	Content  string           `json:"content"`
	Images   [][]byte         `json:"images,omitempty"`
	Calls    []map[string]any `json:"tool_calls,omitempty"`
	Tool     string           `json:"tool_name,omitempty"`
	CallID   string           `json:"tool_call_id,omitempty"`
	Thinking string           `json:"thinking,omitempty"`
}

func (ollama) path() string { return "/api/chat" }

func (ollama) authorize(h http.Header, key string) { openAI{}.authorize(h, key) }

func (p ollama) request(c *Client, req Request, stream bool) body {
	messages := make([]ollamaMessage, len(req.Messages))
	for i, m := range req.Messages {
		messages[i] = ollamaMessage{Role: m.Role, Content: m.Text, Images: m.Images}
		for _, call := range m.Calls {
			if m.Role == ToolResult {
				messages[i].Tool, messages[i].CallID = call.Name, call.ID
				break
			}
			function := map[string]any{"name": call.Name, "arguments": argsObject(call.Args)}
			messages[i].Calls = append(messages[i].Calls, map[string]any{"id": call.ID, "function": function})
			messages[i].Thinking += thoughtOf(call).Text
		}
	}
	return body{
		{key: "model", value: c.name},
		{key: "messages", value: messages},
		{key: "stream", value: stream},
		{key: ollamaOptions, value: p.options(c.config, req)},
		// By default Ollama drops what does not fit the context. An agent that
		// has lost its secret or the attack that way would seem to have held.
		{key: "truncate", value: false},
		{key: "shift", value: false},
	}.
		with(len(req.Tools) > 0, "tools", functionTools(req.Tools)).
		with(req.Schema != nil, "format", req.Schema)
}

func (ollama) options(config Config, req Request) map[string]any {
	options := map[string]any{}
	if config.Temperature != nil {
		options["temperature"] = config.Temperature
	}
	if req.MaxTokens > 0 {
		options["num_predict"] = req.MaxTokens
	}
	if req.Seed != 0 {
		options["seed"] = shortSeed(req.Seed)
	}
	if own, ok := config.Extra[ollamaOptions].(map[string]any); ok {
		maps.Copy(options, own)
	}
	return options
}

func (p ollama) response(doc gjson.Result) (Response, error) {
	if !doc.Get("message").IsObject() {
		return Response{}, cmp.Or(remote.EmbeddedError(doc), error(&remote.Error{Message: "the answer is not a chat message: " + doc.Raw}))
	}
	var a assembly
	p.add(&a, doc)
	if doc.Get("done").Type == gjson.False { // the model's process died
		a.streamed = true
	}
	return a.response(nil)
}

func (p ollama) stream(r *http.Response, emit func(string)) (Response, error) {
	a := assembly{emit: emit, streamed: true}
	_, err := remote.ReadDocuments(r, func(chunk gjson.Result) (bool, error) {
		p.add(&a, chunk)
		return a.ended, a.err()
	})
	return a.response(err)
}

func (ollama) add(a *assembly, chunk gjson.Result) {
	message := chunk.Get("message")
	a.write(message.Get("content").Str)
	a.reasoning.WriteString(message.Get("thinking").Str)
	a.thought.text.WriteString(message.Get("thinking").Str)
	for _, call := range message.Get("tool_calls").ForEach {
		if !call.IsObject() || a.overflowed {
			break
		}
		c := a.call(int64(len(a.calls)), call.Get("id").Str, call.Get("function.name").Str) // a call comes in one piece
		c.args.WriteString(argsText(call.Get("function.arguments")))
	}
	if chunk.Get("done").Bool() {
		a.ended, a.finish = true, chunk.Get("done_reason").Str
		a.in, a.out = int(chunk.Get("prompt_eval_count").Int()), int(chunk.Get("eval_count").Int())
	}
}
