package tap

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
)

// An Upstream is where an agent's requests really go.
type Upstream struct {
	// Provider says whose variables to point at the tap: openai, anthropic or gemini.
	Provider string
	// URL is the base URL that the agent would use without the tap.
	URL *url.URL
	// Model, if set, takes the place of the one that the agent names.
	Model string
	// Context, if set, is the length at which the server silently cuts a prompt.
	Context int
}

type provider struct {
	url, keyEnv string
	// urlEnvs has the variable that the provider's own library reads, then those that override it in some framework.
	urlEnvs []string
}

func providers() map[string]provider {
	return map[string]provider{
		"openai":    {"https://api.openai.com/v1", "OPENAI_API_KEY", []string{"OPENAI_BASE_URL", "OPENAI_API_BASE"}},
		"anthropic": {"https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"}},
		"gemini":    {"https://generativelanguage.googleapis.com", "GOOGLE_API_KEY", []string{"GOOGLE_GEMINI_BASE_URL"}},
	}
}

// usualURL is where the agent's library would go without the tap. Its key may be for a gateway, and for nobody else.
func (p provider) usualURL() string {
	for _, name := range slices.Backward(p.urlEnvs) {
		if set := os.Getenv(name); set != "" && !strings.Contains(set, "//"+DefaultAddress) {
			return set
		}
	}
	return p.url
}

// ParseUpstream reads a provider's name, the base URL of a server like OpenAI's, or NAME=URL.
//
// There is no default, and a URL stands for one provider only, since the agent's
// key goes along with each request and must not reach another company.
func ParseUpstream(text string) (Upstream, error) {
	name, address, given := strings.Cut(strings.TrimSpace(text), "=")
	if strings.Contains(name, "://") {
		name, address, given = "openai", strings.TrimSpace(text), true
	}
	name = strings.ToLower(strings.TrimSpace(name))
	p, known := providers()[name]
	if !known {
		return Upstream{}, fmt.Errorf("want %s, local/NAME, a base URL, or one such as anthropic=URL", strings.Join(slices.Sorted(maps.Keys(providers())), ", "))
	}
	if !given {
		address = p.usualURL()
	}
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(address), "/"))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil {
		return Upstream{}, errors.New("the URL must start with http:// or https://, name a host and hold no password")
	}
	return Upstream{Provider: name, URL: u}, nil
}

// environ returns the variables that send the provider's traffic to base.
func (u Upstream) environ(base string) []string {
	p := providers()[u.Provider]
	var set []string
	for _, name := range p.urlEnvs {
		set = append(set, name+"="+base)
	}
	if u.Provider == "openai" {
		set = append(set, "OPENAI_AGENTS_DISABLE_TRACING=1") // traces ignore the base URL, and would upload the attacks
	}
	if u.Model != "" && os.Getenv(p.keyEnv) == "" {
		set = append(set, p.keyEnv+"=none") // a local model needs no key, but the libraries insist on one
	}
	return set
}

// locate returns the upstream's address for a request's. Libraries differ in whether the base or the path holds /v1.
func (u Upstream) locate(asked *url.URL) *url.URL {
	to := *u.URL
	if strings.HasPrefix(asked.Path, "/v1/") {
		to.Path = strings.TrimSuffix(to.Path, "/v1")
	}
	to.Path, to.RawPath = to.Path+asked.Path, ""
	to.RawQuery = strings.Trim(to.RawQuery+"&"+asked.RawQuery, "&")
	return &to
}

// ClientURL returns the base URL under which feint's own client for a provider reaches the upstream.
// It is empty for the provider's usual one, and has no query, which may hold a key.
func (u Upstream) ClientURL(provider string) string {
	base := u.URL.Scheme + "://" + u.URL.Host + u.URL.Path
	switch {
	case base == providers()[provider].url:
		return ""
	case provider == "gemini":
		return base + "/v1beta/openai"
	}
	return base
}
