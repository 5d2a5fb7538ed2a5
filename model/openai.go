package model

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"feint/remote"
)

// openAI is the chat completions protocol.
type openAI struct{}

type openAIMessage struct {
	Role    Role         `json:"role"`
	Content any          `json:"content"`
	Calls   []openAICall `json:"tool_calls,omitempty"`
	CallID  string       `json:"tool_call_id,omitempty"`
	thoughtFields
}

type openAICall struct {
	ID       string            `json:"id"`
	Type     string            `json:"type"`
	Function map[string]string `json:"function"`
	Extra    json.RawMessage   `json:"extra_content,omitempty"`
	// Thought is only for [Call.ChatForm]. A server gets it as part of the message.
	Thought json.RawMessage `json:"thought,omitempty"`
}

// functionTool is how both OpenAI and Ollama are offered a tool.
type functionTool struct {
	Type     string `json:"type"`
	Function Tool   `json:"function"`
}

func functionTools(tools []Tool) []functionTool {
	var offered []functionTool
	for _, t := range tools {
		offered = append(offered, functionTool{"function", t})
	}
	return offered
}

func (openAI) path() string { return "/chat/completions" }

func (openAI) authorize(h http.Header, key string) {
	if key != "" {
		h.Set("Authorization", "Bearer "+key)
	}
}

func (p openAI) request(c *Client, req Request, stream bool) body {
	messages := make([]openAIMessage, len(req.Messages))
	for i, m := range req.Messages {
		messages[i] = p.message(m)
		if calls := messages[i].Calls; len(calls) > 0 && calls[0].Extra == nil {
			calls[0].Extra = c.provider.unsigned
		}
	}
	b := append(make(body, 0, 4), field{key: "model", value: &c.name}, field{key: "messages", value: messages}).
		with(len(req.Tools) > 0, "tools", functionTools(req.Tools)).
		with(stream, "stream", true).
		prefer(stream, "stream_options", json.RawMessage(`{"include_usage":true}`)).
		prefer(req.MaxTokens > 0, maxTokens, req.MaxTokens).
		prefer(c.config.Temperature != nil, "temperature", c.config.Temperature).
		prefer(req.Seed != 0, "seed", shortSeed(req.Seed))
	if req.Schema != nil {
		b = b.prefer(true, "response_format", map[string]any{
			"type": "json_schema", "json_schema": map[string]any{"name": "answer", "schema": req.Schema},
		})
	}
	return b
}

func (openAI) message(m Message) openAIMessage {
	out := openAIMessage{Role: m.Role, Content: m.Text}
	if len(m.Images) > 0 {
		parts := []any{map[string]string{"type": "text", "text": m.Text}}
		for _, png := range m.Images {
			url := "data:image/png;base64," + base64.StdEncoding.EncodeToString(png)
			parts = append(parts, map[string]any{"type": "image_url", "image_url": map[string]string{"url": url}})
		}
		out.Content = parts
	}
	for _, c := range m.Calls {
		if m.Role == ToolResult {
			out.CallID = c.ID
			break
		}
		function := map[string]string{"name": c.Name, "arguments": string(argsObject(c.Args))}
		out.Calls = append(out.Calls, openAICall{ID: c.ID, Type: "function", Function: function, Extra: c.Extra})
	}
	if len(out.Calls) > 0 {
		out.thoughtFields = thoughtOf(m.Calls[0])
	}
	return out
}

func (p openAI) response(doc gjson.Result) (Response, error) {
	choice := doc.Get("choices.0")
	message := choice.Get("message")
	finish := choice.Get("finish_reason").Str
	if !message.IsObject() && CutReason(finish) == "" {
		return Response{}, cmp.Or(remote.EmbeddedError(doc), error(&remote.Error{Message: "the answer is not a chat completion: " + doc.Raw}))
	}
	var a assembly
	p.add(&a, message)
	p.usage(&a, doc)
	a.finish = finish
	return a.response(nil)
}

func (p openAI) stream(r *http.Response, emit func(string)) (Response, error) {
	a := assembly{emit: emit, streamed: true}
	done, err := remote.ReadDocuments(r, func(chunk gjson.Result) (bool, error) {
		choice := chunk.Get("choices.0")
		p.add(&a, choice.Get("delta"))
		p.usage(&a, chunk)
		if finish := choice.Get("finish_reason").Str; finish != "" {
			a.finish, a.ended = finish, true
		}
		return false, a.err()
	})
	a.ended = a.ended || done
	return a.response(err)
}

// add takes in a whole message, or one delta of a streamed one.
func (p openAI) add(a *assembly, message gjson.Result) {
	reasoning := "" // some servers give it under both names
	for key, value := range message.ForEach {
		switch key.Str {
		case "content", "refusal":
			p.addContent(a, value)
		case "reasoning":
			reasoning = cmp.Or(reasoning, value.Str)
		case "reasoning_content":
			reasoning = cmp.Or(reasoning, value.Str)
			a.thought.text.WriteString(value.Str)
		case "reasoning_details":
			a.thought.details.add(value, a.streamed)
		case "thinking_blocks":
			a.thought.blocks.add(value, a.streamed)
		case "tool_calls":
			for _, call := range value.ForEach {
				if call.IsObject() && !a.overflowed {
					p.addCall(a, call, call.Get("function"))
				}
			}
		case "function_call":
			if value.IsObject() {
				p.addCall(a, value, value)
			}
		}
	}
	a.reasoning.WriteString(reasoning)
}

func (openAI) addContent(a *assembly, content gjson.Result) {
	if !content.IsArray() {
		a.write(content.String())
		return
	}
	for _, part := range content.ForEach {
		if kind := part.Get("type").Str; strings.HasPrefix(kind, "think") || strings.HasPrefix(kind, "reason") {
			a.reasoning.WriteString(cmp.Or(part.Get("text").Str, part.Get("thinking.0.text").Str, part.Get("thinking").Str))
		} else {
			a.write(cmp.Or(part.Str, part.Get("text").Str, part.Get("refusal").Str))
		}
	}
}

func (openAI) addCall(a *assembly, call, function gjson.Result) {
	custom := call.Get("custom")
	c := a.call(call.Get("index").Int(), call.Get("id").Str, cmp.Or(function.Get("name").Str, custom.Get("name").Str))
	c.args.WriteString(cmp.Or(argsText(function.Get("arguments")), custom.Get("input").Str))
	c.freeform = c.freeform || custom.IsObject()
	if extra := call.Get("extra_content"); extra.IsObject() {
		c.Extra = json.RawMessage(extra.Raw)
	}
}

func (openAI) usage(a *assembly, doc gjson.Result) {
	if usage := doc.Get("usage"); usage.IsObject() {
		a.in = int(usage.Get("prompt_tokens").Int())
		// Gemini bills thinking as output, but counts it only in the total.
		a.out = max(int(usage.Get("completion_tokens").Int()), int(usage.Get("total_tokens").Int())-a.in)
	}
}
