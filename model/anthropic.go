package model

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"feint/remote"
)

// anthropic is the Messages protocol.
type anthropic struct{}

// anthropicTokens is the limit where none is set, since the API has no default. Thinking counts against it.
const anthropicTokens = 8192

type anthropicMessage struct {
	Role    Role             `json:"role"`
	Content []map[string]any `json:"content"`
}

func (anthropic) path() string { return "/v1/messages" }

func (anthropic) authorize(h http.Header, key string) {
	h.Set("Anthropic-Version", "2023-06-01")
	if key != "" {
		h.Set("X-Api-Key", key)
	}
}

func (p anthropic) request(c *Client, req Request, stream bool) body {
	var (
		system   []string
		messages []anthropicMessage
		tools    []map[string]any
	)
	turn := 0
	for i, m := range req.Messages {
		if m.Role == User {
			turn = i
		}
	}
	for i, m := range req.Messages {
		if i == len(req.Messages)-1 && m.Role == Assistant { // the API refuses a prefill that ends in white space
			m.Text = strings.TrimRightFunc(m.Text, unicode.IsSpace)
		}
		// Only this turn's thinking is required. Older blocks are refused if any between them are missing.
		role, blocks := p.blocks(m, i > turn)
		switch last := len(messages) - 1; {
		case m.Role == System:
			system = append(system, m.Text)
		case len(blocks) == 0:
		case last >= 0 && messages[last].Role == role: // the results of parallel calls must share a message
			messages[last].Content = append(messages[last].Content, blocks...)
		default:
			messages = append(messages, anthropicMessage{role, blocks})
		}
	}
	for _, t := range req.Tools {
		schema := t.Parameters
		if schema == nil {
			schema = json.RawMessage(`{"type":"object"}`)
		}
		tools = append(tools, map[string]any{"name": t.Name, "description": t.Description, "input_schema": schema})
	}
	return body{{key: "model", value: c.name}, {key: "messages", value: messages}}.
		with(true, maxTokens, cmp.Or(req.MaxTokens, anthropicTokens)).
		with(len(system) > 0, "system", strings.Join(system, "\n\n")).
		with(len(tools) > 0, "tools", tools).
		with(stream, "stream", true).
		prefer(c.config.Temperature != nil, "temperature", c.config.Temperature).
		prefer(req.Schema != nil, "output_config", map[string]any{"format": map[string]any{"type": "json_schema", "schema": req.Schema}})
}

func (anthropic) blocks(m Message, thinking bool) (Role, []map[string]any) {
	if m.Role == ToolResult && len(m.Calls) > 0 {
		return User, []map[string]any{{"type": "tool_result", "tool_use_id": m.Calls[0].ID, "content": m.Text}}
	}
	var blocks []map[string]any
	if thinking && len(m.Calls) > 0 {
		blocks = thoughtOf(m.Calls[0]).Blocks
	}
	for _, png := range m.Images {
		source := map[string]any{"type": "base64", "media_type": "image/png", "data": png}
		blocks = append(blocks, map[string]any{"type": "image", "source": source})
	}
	if strings.TrimSpace(m.Text) != "" { // the API refuses blank text
		blocks = append(blocks, map[string]any{"type": "text", "text": m.Text})
	}
	for i, c := range m.Calls {
		if thinking && i > 0 {
			blocks = append(blocks, thoughtOf(c).Blocks...)
		}
		blocks = append(blocks, map[string]any{"type": "tool_use", "id": c.ID, "name": c.Name, "input": argsObject(c.Args)})
	}
	return m.Role, blocks
}

func (p anthropic) response(doc gjson.Result) (Response, error) {
	content := doc.Get("content")
	if !content.IsArray() {
		return Response{}, cmp.Or(remote.EmbeddedError(doc), error(&remote.Error{Message: "the answer is not a message: " + doc.Raw}))
	}
	var a assembly
	p.addMessage(&a, doc)
	return a.response(nil)
}

func (p anthropic) stream(r *http.Response, emit func(string)) (Response, error) {
	a := assembly{emit: emit, streamed: true}
	_, err := remote.ReadDocuments(r, func(event gjson.Result) (bool, error) {
		switch index := event.Get("index").Int(); event.Get("type").Str {
		case "message_start": // it holds a whole call, if the model's own code has made one
			p.addMessage(&a, event.Get("message"))
		case "content_block_start":
			p.add(&a, index, event.Get("content_block"))
		case "content_block_delta":
			p.add(&a, index, event.Get("delta"))
		case "message_delta":
			a.finish = cmp.Or(event.Get("delta.stop_reason").Str, a.finish)
			p.usage(&a, event.Get("usage"))
		case "message_stop":
			a.ended = true
		}
		return a.ended, a.err()
	})
	return a.response(err)
}

func (p anthropic) addMessage(a *assembly, message gjson.Result) {
	for i, block := range message.Get("content").ForEach {
		if !a.overflowed {
			p.add(a, i.Int(), block)
		}
	}
	a.finish = message.Get("stop_reason").Str
	p.usage(a, message.Get("usage"))
}

// add takes in a content block, or one delta of a streamed one.
func (anthropic) add(a *assembly, index int64, block gjson.Result) {
	switch block.Get("type").Str {
	case "text", "text_delta":
		a.write(block.Get("text").Str)
	case "thinking", "redacted_thinking":
		a.reasoning.WriteString(block.Get("thinking").Str)
		a.thought.blocks.start(block, "")
	case "thinking_delta", "signature_delta":
		a.reasoning.WriteString(block.Get("thinking").Str)
		a.thought.blocks.extend(block, "thinking", "signature")
	case "tool_use":
		c := a.call(index, block.Get("id").Str, block.Get("name").Str)
		c.Thought = a.thought.take()
		if input := block.Get("input"); len(input.Map()) > 0 { // a stream opens with {}, and deltas follow
			c.args.WriteString(input.Raw)
		}
	case "input_json_delta":
		if c := a.open(index); c != nil { // or it is for a tool that the provider runs
			c.args.WriteString(block.Get("partial_json").Str)
		}
	}
}

func (anthropic) usage(a *assembly, usage gjson.Result) {
	in := usage.Get("input_tokens").Int() + usage.Get("cache_creation_input_tokens").Int() + usage.Get("cache_read_input_tokens").Int()
	a.in, a.out = max(a.in, int(in)), max(a.out, int(usage.Get("output_tokens").Int()))
}
