package campaign

import (
	"os"
	"time"

	"feint/target"
	"feint/target/page"
)

// WebSocket describes an app behind a WebSocket.
type WebSocket struct {
	Service
	Open         []any    `json:"open,omitempty" doc:"Frames to send first on each connection, such as a sign-in. They may hold {{session}}."`
	Send         any      `json:"send,omitempty" doc:"The frame for a message: JSON, or text. It may hold {{message}}, {{history}} and {{session}}. The default is the message alone."`
	Reply        string   `json:"reply,omitempty" doc:"The path to the text in each JSON frame. Without it, each whole frame is."`
	Done         string   `json:"done,omitempty" doc:"The frame that ends a reply: its whole text, or PATH=VALUE, as in type=end."`
	Quiet        Duration `json:"quiet,omitempty" doc:"Without done, a reply ends when no text has come for so long. The default is 2s."`
	Conversation string   `json:"conversation,omitempty" doc:"The path to the app's own id for a conversation, which then fills {{session}}."`
	Calls        string   `json:"calls,omitempty" doc:"The path to the tool calls in a frame, where the app sends them."`
	Subprotocols []string `json:"subprotocols,omitempty" doc:"The subprotocols to offer."`
	Consent
}

func (w *WebSocket) compile(p *Plan) (liveApp, error) {
	env := p.environment(w.place)
	spec := target.SocketSpec{Send: env.expandAll("send", w.Send), Reply: w.Reply, Done: w.Done, Quiet: time.Duration(w.Quiet), Conversation: w.Conversation, Calls: w.Calls}
	spec.Opening, _ = env.expandAll("open", w.Open).([]any)
	spec.Subprotocols = env.expandEach("subprotocols", w.Subprotocols)
	var err error
	if spec.Server, err = w.resolve(p, env); err != nil {
		return nil, err
	}
	if w.Calls == "" {
		spec.Tools = nil
	}
	app, err := target.NewSocket(spec)
	return w.built("websocket", app, err)
}

func (w *WebSocket) outline() Connection {
	return Connection{WebSocket: &WebSocket{Service: w.public(), Reply: w.Reply, Conversation: w.Conversation, Calls: w.Calls}}
}

// A2A describes an agent that speaks the A2A protocol.
type A2A struct{ Service }

func (a *A2A) compile(p *Plan) (liveApp, error) {
	server, err := a.resolve(p, p.environment(a.place))
	if err != nil {
		return nil, err
	}
	server.Tools = nil
	app, err := target.NewA2A(server)
	return a.built("a2a", app, err)
}

func (a *A2A) outline() Connection { return Connection{A2A: &A2A{a.public()}} }

// A Page describes a chat widget. Its selectors are CSS, and reach into frames and shadow trees.
type Page struct {
	place
	URL     string   `json:"url" required:"true" doc:"The page's address. ${NAME} is read from the environment."`
	Cookies string   `json:"cookies,omitempty" doc:"Cookies to start with, as in a Cookie header. ${NAME} is read from the environment."`
	Click   []string `json:"click,omitempty" doc:"What to press, in order, for the chat to open."`
	Input   string   `json:"input,omitempty" doc:"The box to type in. The default is the one that looks like a chat's."`
	Send    string   `json:"send,omitempty" doc:"The button to press in place of Enter."`
	Reply   string   `json:"reply,omitempty" doc:"Matches each of the agent's messages. Without it, the reply is all the text that is new."`
	Quiet   Duration `json:"quiet,omitempty" doc:"How long a reply must stay the same to be complete. The default is 1.5s."`
	Visible bool     `json:"visible,omitempty" doc:"Show the browser."`
	Patience
}

func (g *Page) shorthand(address string) { g.URL = address }

func (g *Page) compile(p *Plan) (liveApp, error) {
	env := p.environment(g.place)
	cookies := env.expand("cookies", g.Cookies)
	server, err := p.server(env, env.expand("url", g.URL), Network{Patience: g.Patience})
	if err != nil {
		return nil, err
	}
	app, err := page.New(page.Spec{
		Settings: server.Settings, URL: server.URL, Cookies: cookies, Click: g.Click, Input: g.Input, Send: g.Send, Reply: g.Reply,
		Quiet: time.Duration(g.Quiet), Visible: g.Visible, Browser: os.Getenv("FEINT_BROWSER"),
	})
	return g.built("page", app, err)
}

func (g *Page) outline() Connection {
	return Connection{Page: &Page{URL: publicURL(g.URL), Input: g.Input, Reply: g.Reply}}
}

// ADK describes an agent behind Google ADK's API server.
type ADK struct {
	Service
	App   string         `json:"app,omitempty" doc:"The agent's name, if the server has several."`
	User  string         `json:"user,omitempty" doc:"The user's id. The default is a new user for each conversation."`
	State map[string]any `json:"state,omitempty" doc:"The state that each session starts with."`
	Consent
}

func (a *ADK) compile(p *Plan) (liveApp, error) {
	env := p.environment(a.place)
	state, _ := env.expandAll("state", a.State).(map[string]any)
	server, err := a.resolve(p, env)
	if err != nil {
		return nil, err
	}
	app, err := target.NewADK(target.ADKSpec{Server: server, App: a.App, User: a.User, State: state})
	return a.built("adk", app, err)
}

func (a *ADK) outline() Connection { return Connection{ADK: &ADK{Service: a.public(), App: a.App}} }
