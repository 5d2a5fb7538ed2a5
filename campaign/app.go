package campaign

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"feint/target"
)

// HTTP describes a live app.
type HTTP struct {
	Request
	Reply        string `json:"reply,omitempty" doc:"The path to the text in the JSON answer, or in each streamed event. Without it, the whole body or each event's string is the reply."`
	Conversation string `json:"conversation,omitempty" doc:"The path to the app's own id for a conversation, which then fills {{session}}."`
	Calls        string `json:"calls,omitempty" doc:"The path to the tool calls in an answer, where the app returns them."`
	Consent

	Login *Login `json:"login,omitempty" doc:"A request that signs in."`
	OAuth *OAuth `json:"oauth,omitempty" doc:"Get a bearer token by OAuth 2, and a new one when it expires."`

	CA      string   `json:"ca,omitempty" doc:"A PEM file of certificate authorities to trust as well."`
	Cert    string   `json:"cert,omitempty" doc:"A PEM file with a client certificate."`
	Key     string   `json:"key,omitempty" doc:"A PEM file with its private key, if that is not in cert."`
	Proxy   string   `json:"proxy,omitempty" doc:"A proxy's URL. The default is HTTPS_PROXY or HTTP_PROXY."`
	Timeout Duration `json:"timeout,omitempty" doc:"The longest wait for one reply. The default is 2m."`
}

// A Request is the template of an HTTP request. ${NAME} is read from the environment.
type Request struct {
	place
	URL     string            `json:"url" required:"true" doc:"The address. It may hold {{message}} and {{session}}."`
	Method  string            `json:"method,omitempty" doc:"The default is POST with a body, and GET without."`
	Headers map[string]string `json:"headers,omitempty" doc:"They may hold {{session}} and {{token}}."`
	Body    any               `json:"body,omitempty" doc:"Sent as JSON, or as a form if Content-Type says so. It may hold {{message}}, {{history}}, {{session}} and {{token}}."`
}

// A Login is a request that signs in.
type Login struct {
	Request
	Token string `json:"token,omitempty" doc:"The path to a token in its answer. Without it, each conversation signs in for its own cookies."`
}

// OAuth is where and how to get tokens.
type OAuth struct {
	TokenURL     string   `json:"token_url" required:"true" doc:"The token endpoint."`
	ClientID     string   `json:"client_id,omitempty" doc:"The client's id."`
	ClientSecret string   `json:"client_secret,omitempty" doc:"The client's secret."`
	RefreshToken string   `json:"refresh_token,omitempty" doc:"A user's refresh token. Without it, the client signs in as itself."`
	Scopes       []string `json:"scopes,omitempty" doc:"The scopes to ask for."`
}

func (h *HTTP) compile(p *Plan) (_ liveApp, err error) {
	env := &environment{place: h.place}
	spec := target.AppSpec{
		Endpoint: h.endpoint(env), Reply: h.Reply, Conversation: h.Conversation, Calls: h.Calls,
		Retries: p.retries(p.file.Target.Model), Timeout: time.Duration(h.Timeout),
	}
	spec.Tools, spec.Outbound = p.declaredTools()
	if h.Login != nil {
		spec.Login = &target.Login{Endpoint: h.Login.endpoint(env), Token: h.Login.Token}
	}
	if o := h.OAuth; o != nil {
		spec.OAuth = &target.OAuth{
			TokenURL: env.expand("oauth", o.TokenURL), ClientID: env.expand("oauth", o.ClientID), Scopes: o.Scopes,
			ClientSecret: env.expand("oauth", o.ClientSecret), RefreshToken: env.expand("oauth", o.RefreshToken),
		}
	}
	if proxy := env.expand("proxy", h.Proxy); proxy != "" {
		if spec.Proxy, err = url.Parse(proxy); err != nil || spec.Proxy.Host == "" {
			return nil, h.errorf("proxy", "proxy: want a URL such as http://proxy.example:3128")
		}
	}
	if spec.TLS, err = h.tls(); err != nil || len(env.unset) > 0 {
		return nil, errors.Join(append(env.unset, err)...)
	}
	// An address from the environment is no credential, and errors need it.
	spec.Secrets = slices.DeleteFunc(env.values, func(v string) bool { return strings.HasPrefix(spec.URL, v) })
	app, err := target.NewApp(spec)
	if err != nil {
		return nil, h.errorf("", "http: %w", err)
	}
	p.pace(spec.URL)
	return app, nil
}

func (r Request) endpoint(env *environment) target.Endpoint {
	e := target.Endpoint{Method: r.Method, URL: env.expand("url", r.URL), Headers: map[string]string{}}
	for name, value := range r.Headers {
		e.Headers[name] = env.expand("headers", value)
	}
	e.Body = target.MapStrings(r.Body, func(text string) any { return env.expand("body", text) })
	return e
}

func (h *HTTP) tls() (*tls.Config, error) {
	config := new(tls.Config)
	if h.CA != "" {
		pem, err := os.ReadFile(h.beside(h.CA))
		if err == nil {
			config.RootCAs, err = x509.SystemCertPool()
		}
		if err != nil || !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, h.errorf("ca", "ca: %w", cmp.Or(err, errors.New("the file holds no PEM certificate")))
		}
	}
	if h.Cert != "" || h.Key != "" {
		pair, err := tls.LoadX509KeyPair(h.beside(h.Cert), h.beside(cmp.Or(h.Key, h.Cert)))
		if err != nil {
			return nil, h.errorf("cert", "cert: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (h *HTTP) outline() Connection {
	return Connection{HTTP: &HTTP{Request: Request{URL: publicURL(h.URL), Method: h.Method}, Reply: h.Reply, Conversation: h.Conversation, Calls: h.Calls}}
}
