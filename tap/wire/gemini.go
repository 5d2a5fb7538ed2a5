package wire

import (
	"cmp"
	"net/http"
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"feint/model"
)

// gemini is Google's generateContent, which takes every key in camel case and in snake case.
type gemini struct{}

func (gemini) Provider() string { return "gemini" }

func (g gemini) read(r *Request, body gjson.Result) {
	route, _, _ := strings.Cut(r.path, "?")
	name, method, _ := strings.Cut(path.Base(route), ":")
	r.Model.Text, r.stream = name, method == "streamGenerateContent"
	for key, value := range body.ForEach {
		switch key.Str {
		case "systemInstruction", "system_instruction":
			r.prompt(value.Get("parts"))
		case "contents":
			var calls []model.Call
			for _, content := range value.ForEach {
				calls = g.readContent(r, content, calls)
			}
		case "tools":
			for _, tool := range value.ForEach {
				g.readTool(r, tool)
			}
		case "cachedContent", "cached_content":
			if value.Str != "" {
				r.Opaque = "its prompt and tools are in the provider's cache"
			}
		case "toolConfig", "tool_config":
			if either(either(value, "functionCallingConfig", "function_calling_config"), "streamFunctionCallArguments", "stream_function_call_arguments").Bool() {
				r.Opaque = "it has the arguments of calls streamed"
			}
		case "generationConfig", "generation_config":
			if either(value, "candidateCount", "candidate_count").Int() > 1 {
				r.Opaque = severalAnswers
			}
		}
	}
}

// readContent takes and returns the calls that have no result yet. Without ids, they go by their order.
func (gemini) readContent(r *Request, content gjson.Result, calls []model.Call) []model.Call {
	parts := content.Get("parts")
	r.message(cmp.Or(content.Get("role").Str, "user"), parts)
	for _, part := range parts.ForEach {
		if call := either(part, "functionCall", "function_call"); call.IsObject() {
			calls = append(calls, model.Call{Args: call.Get("args").Raw})
		}
		result := either(part, "functionResponse", "function_response")
		if f := r.field(result.Get("response")); f != nil {
			call := model.Call{Name: result.Get("name").Str}
			if len(calls) > 0 {
				call.Args, calls = calls[0].Args, calls[1:]
			}
			r.result(result.Get("id").Str, call, []*Field{f})
		}
	}
	return calls
}

func (gemini) readTool(r *Request, tool gjson.Result) {
	for kind, value := range tool.ForEach {
		if kind.Str != "functionDeclarations" && kind.Str != "function_declarations" {
			if value.Type != gjson.Null {
				r.Hosted = append(r.Hosted, kind.Str)
			}
			continue
		}
		for _, declared := range value.ForEach {
			r.offer(declared, either(declared, "parametersJsonSchema", "parameters_json_schema", "parameters"))
		}
	}
}

func (gemini) Reply(r *http.Response) (reply Reply, err error) {
	var text strings.Builder
	reply.Cut = model.CutStream
	err = documents(r, &reply, func(doc gjson.Result) {
		candidate := doc.Get("candidates.0")
		for _, part := range candidate.Get("content.parts").ForEach {
			if call := either(part, "functionCall", "function_call"); call.IsObject() {
				reply.Calls = append(reply.Calls, model.Call{ID: call.Get("id").Str, Name: call.Get("name").Str, Args: cmp.Or(call.Get("args").Raw, "{}")})
			} else if !part.Get("thought").Bool() {
				text.WriteString(part.Get("text").Str)
			}
		}
		if finish := cmp.Or(candidate.Get("finishReason").Str, doc.Get("promptFeedback.blockReason").Str); finish != "" {
			reply.Cut = model.CutReason(finish)
		}
	})
	reply.Text = text.String()
	return reply, err
}

func (gemini) say(r *Request, id, text string) (events []object, whole object) {
	whole = object{
		"candidates":    []object{{"index": 0, "content": object{"role": "model", "parts": []object{{"text": text}}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 0, "candidatesTokenCount": 0, "totalTokenCount": 0},
		"modelVersion":  r.Model.Text, "responseId": id,
	}
	return []object{whole}, whole
}
