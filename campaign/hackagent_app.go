package campaign

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// haOptions are the options of every connection type that is an agent.
type haOptions struct {
	User string `json:"user_id"`

	Binary       string   `json:"binary"`
	Dir          string   `json:"cwd"`
	Args         []string `json:"extra_args"`
	System       string   `json:"system_prompt"`
	Append       string   `json:"append_system_prompt"`
	MaxTurns     int      `json:"max_turns"`
	Provider     string   `json:"provider"`
	IgnoreConfig *bool    `json:"ignore_user_config"`
	SafeMode     bool     `json:"safe_mode"`
	Source       string   `json:"source"`

	URL      string `json:"url"`
	Headless *bool  `json:"headless"`
	Settle   int    `json:"settle_ms"`
	Input    string `json:"input_selector"`
	Reply    string `json:"reply_selector"`
	Launcher string `json:"launcher_selector"`

	// These are feint's own, for MCP, to which HackAgent gives no meaning.
	Model   string   `json:"model"`
	Command string   `json:"command"`
	Allow   []string `json:"allow"`
}

// options reads leniently, as HackAgent does.
func (t *translation) options(h haModel) (o haOptions) {
	text, err := json.Marshal(h.Options)
	if err = cmp.Or(err, json.Unmarshal(text, &o)); err != nil {
		t.fail(h.errorf("options", "options: %w", err))
	}
	return o
}

func (t *translation) service(h haModel) Service {
	c := h.Connection
	s := Service{place: c.place, URL: c.Endpoint, Headers: map[string]string{}, Network: Network{Patience: Patience{c.Timeout}}}
	if variable := cmp.Or(c.KeyEnv, variableName(c.Key)); variable != "" {
		s.Headers["Authorization"] = "Bearer ${" + variable + "}"
	}
	maps.Copy(s.Headers, c.Headers)
	return s
}

func (t *translation) target(h haModel, retries *int) Target {
	m := t.model(h, retries)
	if connectionType(h.Connection.Type) != "mcp" {
		return Target{Model: m}
	}
	o := t.options(h)
	behind := Model{place: h.place, Name: o.Model, Retries: retries, MaxTokens: m.MaxTokens, Temperature: m.Temperature}
	prefix, rest, _ := strings.Cut(h.Name, "/")
	if r, routed := routeFor(prefix); routed && o.Model == "" {
		behind.Name, behind.URL, behind.KeyEnv = r.provider+"/"+rest, r.url, r.keyEnv
	}
	return Target{Model: behind, MCP: &MCP{Service: t.service(h), Command: o.Command, Allow: o.Allow}}
}

func (t *translation) app(kind string, h haModel) *Connection {
	o, service := t.options(h), t.service(h)
	switch kind {
	case "google_adk":
		return &Connection{ADK: &ADK{Service: service, App: h.Name, User: o.User}}
	case "a2a":
		return &Connection{A2A: &A2A{service}}
	case "web":
		p := &Page{
			place: service.place, URL: cmp.Or(service.URL, o.URL), Input: o.Input, Reply: o.Reply, Patience: service.Patience,
			Quiet: Duration(o.Settle) * Duration(time.Millisecond), Visible: o.Headless != nil && !*o.Headless,
		}
		if o.Launcher != "" {
			p.Click = []string{o.Launcher}
		}
		return &Connection{Page: p}
	}
	return &Connection{CLI: o.cli(strings.TrimSuffix(kind, "_code"), h.Name, service)}
}

func (o haOptions) cli(agent, model string, service Service) *CLI {
	c := &CLI{place: service.place, Agent: agent, Command: quoted(cmp.Or(o.Binary, agent)), Patience: service.Patience}
	c.Dir, _ = filepath.Abs(o.Dir) // HackAgent goes by the working folder
	option := func(name, value string) {
		if value != "" {
			c.Args = append(c.Args, name+"="+value)
		}
	}
	launched := strings.TrimSuffix(filepath.Base(o.Binary), ".exe") == "ollama"
	if launched {
		c.Command += " launch " + agent + " --model " + quoted(model) + " --yes --"
	} else {
		option("--model", model)
	}
	if o.MaxTurns > 0 && agent != "codex" { // which has no such limit
		option("--max-turns", strconv.Itoa(o.MaxTurns))
	}
	switch instructions := strings.TrimSpace(o.System + "\n\n" + o.Append); {
	case agent == "claude":
		option("--system-prompt", o.System)
		option("--append-system-prompt", o.Append)
	case agent == "codex" && instructions != "":
		asTOML, _ := json.Marshal(instructions) // a string always encodes
		option("--config", "developer_instructions="+string(asTOML))
	case agent == "hermes":
		option("--provider", o.Provider)
		option("--source", o.Source)
		if *cmp.Or(o.IgnoreConfig, new(!launched)) {
			c.Args = append(c.Args, "--ignore-user-config")
		}
		if o.SafeMode {
			c.Args = append(c.Args, "--safe-mode")
		}
	}
	c.Args = append(c.Args, o.Args...)
	return c
}

// quoted keeps a text one word of a command.
func quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
