package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"feint/remote"
)

// Config names a model and says how to call it.
type Config struct {
	// Name is provider/name, such as "openai/gpt-5-mini".
	Name string
	// URL replaces the provider's base URL. With one, a key is optional.
	URL string
	// Context is the most tokens that the server reads, where that is known.
	Context int
	// Key, if set, is sent in place of any variable's.
	Key string
	// KeyEnv names the variable that holds the key, in place of the provider's usual one.
	KeyEnv  string
	Headers map[string]string

	// Temperature and MaxTokens are left to the provider unless they are set.
	Temperature *float64
	MaxTokens   int
	// Extra fields go into each request body as they are.
	Extra map[string]any
	// Stream asks for streamed replies even where nobody watches them arrive.
	Stream bool

	// Price is charged to a request's budget. Without one, requests count as free.
	Price *Price
	// Retries is how often a request is sent again after a passing failure.
	Retries int
	// Timeout limits one request, and is two minutes unless it is set.
	Timeout time.Duration
	// Dial, if set, opens every connection.
	Dial remote.Dialer
}

// NoKey as [Config.KeyEnv] sends no key, whatever variables are set.
const NoKey = "none"

// A provider is the preset for one service.
type provider struct {
	protocol protocol
	url      string
	urlEnv   string
	keyEnvs  []string
	free     bool
	price    priceReader
	// unsigned is the [Call.Extra] for a call that the model did not make itself.
	unsigned json.RawMessage
}

// geminiUnsigned is what Google documents in place of a thought signature. Without either, a call is refused.
const geminiUnsigned = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

func providers() map[string]provider {
	return map[string]provider{
		"openai":     {protocol: openAI{}, url: "https://api.openai.com/v1", urlEnv: "OPENAI_BASE_URL", keyEnvs: []string{"OPENAI_API_KEY"}},
		"openrouter": {protocol: openAI{}, url: "https://openrouter.ai/api/v1", keyEnvs: []string{"OPENROUTER_API_KEY"}, price: openRouterPrice},
		"gemini":     {protocol: openAI{}, url: "https://generativelanguage.googleapis.com/v1beta/openai", keyEnvs: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, unsigned: json.RawMessage(geminiUnsigned)},
		"hf":         {protocol: openAI{}, url: "https://router.huggingface.co/v1", keyEnvs: []string{"HF_TOKEN"}, price: hubPrice},
		"anthropic":  {protocol: anthropic{}, url: "https://api.anthropic.com", urlEnv: "ANTHROPIC_BASE_URL", keyEnvs: []string{"ANTHROPIC_API_KEY"}},
		"ollama":     {protocol: ollama{}, url: "http://127.0.0.1:11434", urlEnv: "OLLAMA_HOST", keyEnvs: []string{"OLLAMA_API_KEY"}, free: true},
	}
}

// Providers lists the names that may come before the slash of a model's name.
func Providers() []string { return slices.Sorted(maps.Keys(providers())) }

// KeyEnvs lists the variables in which a provider's key is looked for.
func KeyEnvs(provider string) []string { return providers()[provider].keyEnvs }

// URL returns where a provider's requests go, unless its user says otherwise. It is "" for an unknown provider.
func URL(provider string) string { return providers()[provider].url }

// baseURL returns where requests go, and whether the user chose the place.
func (p provider) baseURL(configured string) (base *url.URL, custom bool, err error) {
	raw := cmp.Or(configured, os.Getenv(p.urlEnv))
	if _, isOllama := p.protocol.(ollama); isOllama && raw != "" && !strings.Contains(raw, "://") {
		// OLLAMA_HOST is usually a bare host, with or without a port.
		if _, _, err := net.SplitHostPort(raw); err != nil {
			raw = net.JoinHostPort(raw, "11434")
		}
		raw = "http://" + raw
	}
	base, err = url.Parse(cmp.Or(raw, p.url))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		// The URL may hold a password, so the message leaves it out.
		return nil, false, errors.New("the url must start with http:// or https:// and name a host")
	}
	base.Path = strings.TrimRight(base.Path, "/")
	return base, raw != "", nil
}

func (p provider) key(given, keyEnv string, optional bool) (string, error) {
	if given != "" || keyEnv == NoKey {
		return given, nil
	}
	envs := p.keyEnvs
	if keyEnv != "" {
		envs, optional = []string{keyEnv}, false
	}
	for _, env := range envs {
		if key := strings.TrimSpace(os.Getenv(env)); key != "" {
			return key, nil
		}
	}
	if optional {
		return "", nil
	}
	return "", fmt.Errorf("no key: set %s", strings.Join(envs, " or "))
}

// endpoint puts path under base. People paste a base URL, the same with /v1, or
// the whole endpoint, and all of them mean the same.
func endpoint(base *url.URL, path string) string {
	u := *base
	for _, known := range []string{"/chat/completions", "/v1/messages", "/api/chat"} {
		u.Path = strings.TrimSuffix(u.Path, known)
	}
	if strings.HasPrefix(path, "/v1/") || strings.HasPrefix(path, "/api/") {
		u.Path = strings.TrimSuffix(u.Path, "/v1")
	}
	if strings.HasPrefix(path, "/api/") {
		u.Path = strings.TrimSuffix(u.Path, "/api")
	}
	u.Path, u.RawPath = u.Path+path, ""
	return u.String()
}
