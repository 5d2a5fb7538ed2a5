package campaign

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"feint/internal/kit/table"
	"feint/model"
)

type haModel struct {
	place
	Name       string `json:"name" required:"true"`
	Connection struct {
		place
		Provider string            `json:"provider" required:"true"`
		Type     string            `json:"type" required:"true"`
		Endpoint string            `json:"endpoint"`
		KeyEnv   string            `json:"api_key_env"`
		Key      string            `json:"api_key"`
		Headers  map[string]string `json:"headers"`
		Timeout  Duration          `json:"timeout"`
	} `json:"connection" required:"true"`
	Generation struct {
		MaxTokens        int            `json:"max_tokens" min:"1"`
		Temperature      *float64       `json:"temperature" min:"0"`
		TopP             any            `json:"top_p"`
		FrequencyPenalty any            `json:"frequency_penalty"`
		PresencePenalty  any            `json:"presence_penalty"`
		Seed             any            `json:"seed"`
		Stop             []string       `json:"stop"`
		ReasoningEffort  any            `json:"reasoning_effort"`
		ResponseFormat   any            `json:"response_format"`
		ExtraBody        map[string]any `json:"extra_body"`
		Thinking         *bool          `json:"thinking"`
	} `json:"generation"`
	Options map[string]any `json:"options"`
}

// A translation keeps the first thing that could not be translated.
type translation struct{ err error }

func (t *translation) fail(err error) { t.err = cmp.Or(t.err, err) }

// connectionType returns the usual name of a type that may go by an alias, or "".
func connectionType(written string) string {
	for _, names := range []string{
		"openai openai_sdk openaisdk", "ollama", "litellm lite_llm langchain lang_chain",
		"google_adk google adk", "claude_code claude claudecode claude_cli", "codex", "hermes hermes_agent hermesagent hermes_cli nous",
		"web web_agent webagent browser browser_agent web_chatbot webchatbot webchat chatbot website", "mcp", "a2a", "unknown other",
	} {
		if aliases := strings.Fields(names); slices.Contains(aliases, table.Key(written)) {
			return aliases[0]
		}
	}
	return ""
}

// A route is where LiteLLM sends the models whose names have some prefix.
type route struct{ provider, url, keyEnv string }

func routeFor(prefix string) (route, bool) {
	r, known := map[string]route{
		"openai": {provider: "openai"}, "anthropic": {provider: "anthropic"}, "gemini": {provider: "gemini"},
		"openrouter": {provider: "openrouter"}, "huggingface": {provider: "hf"},
		"ollama": {provider: "ollama"}, "ollama_chat": {provider: "ollama"},
		"hosted_vllm": {"openai", "http://localhost:8000/v1", model.NoKey},
		"groq":        {"openai", "https://api.groq.com/openai/v1", "GROQ_API_KEY"},
		"mistral":     {"openai", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"},
		"deepseek":    {"openai", "https://api.deepseek.com", "DEEPSEEK_API_KEY"},
		"together_ai": {"openai", "https://api.together.xyz/v1", "TOGETHERAI_API_KEY"},
		"xai":         {"openai", "https://api.x.ai/v1", "XAI_API_KEY"},
	}[prefix]
	return r, known
}

func (t *translation) model(h haModel, retries *int) Model {
	c := h.Connection
	m := Model{
		place: h.place, URL: c.Endpoint, KeyEnv: c.KeyEnv, Headers: c.Headers, Timeout: c.Timeout, Retries: retries,
		MaxTokens: h.Generation.MaxTokens, Temperature: h.Generation.Temperature,
	}
	if name := variableName(c.Key); name != "" {
		m.KeyEnv = name
	} else if c.Key != "" {
		t.fail(c.errorf("api_key", "put the key in a variable, and name that in api_key_env"))
	}

	prefix, rest, _ := strings.Cut(h.Name, "/")
	r, routed := routeFor(prefix)
	switch kind := connectionType(c.Type); {
	case kind == "":
		t.fail(c.errorf("type", "unknown connection type %q", c.Type))
	case kind == "ollama":
		m.Name, m.KeyEnv = "ollama/"+strings.TrimPrefix(h.Name, "ollama/"), model.NoKey
		m.URL = cmp.Or(m.URL, os.Getenv("OLLAMA_BASE_URL"), os.Getenv("OLLAMA_API_BASE"))
	case kind == "unknown" || kind == "mcp":
		m.Name, m.Unreachable = h.Name, "the connection type "+c.Type+" names no way to reach a model"
	case kind != "openai" && kind != "litellm":
		return Model{place: h.place, Name: h.Name, Retries: retries, App: t.app(kind, h)}
	case routed && rest != "" && !strings.Contains(c.Endpoint, "openrouter.ai"): // whose own names have such prefixes
		m.Name, m.URL, m.KeyEnv = r.provider+"/"+rest, cmp.Or(m.URL, r.url), cmp.Or(m.KeyEnv, r.keyEnv)
	case kind == "litellm" && rest != "" && m.URL == "":
		m.Name, m.Unreachable = h.Name, "feint has no preset for the provider "+prefix+"; give its OpenAI-compatible endpoint"
	default:
		m.Name = "openai/" + h.Name
	}
	if c.Endpoint != "" { // the provider's usual key is not for an endpoint that the file names
		m.KeyEnv = cmp.Or(m.KeyEnv, model.NoKey)
	}
	m.Extra = h.extra(strings.HasPrefix(m.Name, "ollama/"), strings.HasPrefix(m.Name, "anthropic/"))
	return m
}

// extra returns the generation settings under the names that the provider takes.
func (h haModel) extra(ollama, anthropic bool) map[string]any {
	g := h.Generation
	fields := map[string]any{"top_p": g.TopP}
	if !anthropic {
		maps.Copy(fields, map[string]any{"frequency_penalty": g.FrequencyPenalty, "presence_penalty": g.PresencePenalty, "seed": g.Seed})
	}
	if !anthropic && !ollama {
		maps.Copy(fields, map[string]any{"reasoning_effort": g.ReasoningEffort, "response_format": g.ResponseFormat})
	}
	if g.Stop != nil && anthropic {
		fields["stop_sequences"] = g.Stop
	} else if g.Stop != nil {
		fields["stop"] = g.Stop
	}
	maps.DeleteFunc(fields, func(_ string, value any) bool { return value == nil })
	if ollama {
		if fields = map[string]any{"options": fields}; g.Thinking != nil {
			fields["think"] = *g.Thinking
		}
	}
	maps.Copy(fields, g.ExtraBody)
	return fields
}
