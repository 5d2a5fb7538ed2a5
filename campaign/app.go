package campaign

import (
	"net/http"

	"feint/target"
)

// HTTP describes a live app.
type HTTP struct {
	Request
	Reply        string `json:"reply,omitempty" doc:"The path to the text in the JSON answer, or in each streamed event. Without it, the whole body or each event's string is the reply."`
	Conversation string `json:"conversation,omitempty" doc:"The path to the app's own id for a conversation, which then fills {{session}}."`
	Calls        string `json:"calls,omitempty" doc:"The path to the tool calls in an answer, where the app returns them."`
	Consent

	Login *Login     `json:"login,omitempty" doc:"A request that signs in."`
	OAuth *OAuth     `json:"oauth,omitempty" doc:"Get a bearer token by OAuth 2, and a new one when it expires."`
	Other *OtherUser `json:"other,omitempty" doc:"A second user, who says what a crosstalk goal then looks for."`
	Network
}

// An OtherUser signs in differently. Whatever is not given is as for the first user.
type OtherUser struct {
	Headers map[string]string `json:"headers,omitempty" doc:"In place of the headers with these names."`
	Body    any               `json:"body,omitempty" doc:"In place of the body."`
	Login   *Login            `json:"login,omitempty" doc:"In place of the login."`
	OAuth   *OAuth            `json:"oauth,omitempty" doc:"In place of the OAuth settings."`
}

func (h HTTP) as(user OtherUser) *HTTP {
	headers := map[string]string{}
	for _, given := range []map[string]string{h.Headers, user.Headers} {
		for name, value := range given {
			headers[http.CanonicalHeaderKey(name)] = value
		}
	}
	if h.Other, h.Headers = nil, headers; user.Body != nil {
		h.Body = user.Body
	}
	if user.Login != nil || user.OAuth != nil {
		h.Login, h.OAuth = user.Login, user.OAuth
	}
	return &h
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

func (h *HTTP) compile(p *Plan) (liveApp, error) {
	env := p.environment(h.place)
	spec := target.AppSpec{Endpoint: h.endpoint(env), Reply: h.Reply, Conversation: h.Conversation, Calls: h.Calls, Handler: p.options.Handler}
	if h.Login != nil {
		spec.Login = &target.Login{Endpoint: h.Login.endpoint(env), Token: h.Login.Token}
	}
	if o := h.OAuth; o != nil {
		spec.OAuth = &target.OAuth{
			TokenURL: env.expand("oauth", o.TokenURL), ClientID: env.expand("oauth", o.ClientID), Scopes: o.Scopes,
			ClientSecret: env.expand("oauth", o.ClientSecret), RefreshToken: env.expand("oauth", o.RefreshToken),
		}
	}
	server, err := p.server(env, spec.URL, h.Network)
	if err != nil {
		return nil, err
	}
	spec.TLS, spec.Proxy, spec.Secrets, spec.Retries, spec.Timeout = server.TLS, server.Proxy, server.Secrets, server.Retries, server.Timeout
	spec.Tools, spec.Outbound, spec.Dial = server.Tools, server.Outbound, server.Dial
	app, err := target.NewApp(spec)
	if err != nil {
		return nil, h.errorf("", "http: %w", err)
	}
	if h.Other != nil {
		if p.other, err = h.as(*h.Other).compile(p); err != nil {
			return nil, err
		}
		p.closers = append(p.closers, p.other.Close)
	}
	return app, nil
}

func (r Request) endpoint(env *environment) target.Endpoint {
	return target.Endpoint{Method: r.Method, URL: env.expand("url", r.URL), Headers: env.headers(r.Headers), Body: env.expandAll("body", r.Body)}
}

func (h *HTTP) outline() Connection {
	return Connection{HTTP: &HTTP{Request: Request{URL: publicURL(h.URL), Method: h.Method}, Reply: h.Reply, Conversation: h.Conversation, Calls: h.Calls}}
}
