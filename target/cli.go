package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"feint"
	"feint/model"
	"feint/remote"
)

// A CLISpec describes an agent's command line, which is run once for each message.
type CLISpec struct {
	Settings
	// Agent is claude, codex or hermes.
	Agent string
	// Command is called for each message. Args go among the agent's own options.
	Command func() *exec.Cmd
	Args    []string
}

// NewCLI returns the agent that spec describes. It starts nothing.
func NewCLI(spec CLISpec) (*Live, error) {
	ask, known := map[string]func(*cliConversation, context.Context, string, func(feint.Event)) error{
		"claude": (*cliConversation).claude, "codex": (*cliConversation).codex, "hermes": (*cliConversation).hermes,
	}[spec.Agent]
	if !known {
		return nil, fmt.Errorf("unknown agent %q; there are claude, codex and hermes", spec.Agent)
	}
	if spec.Agent == "hermes" {
		spec.Tools = nil // it prints only its answer
	}
	return NewLive(spec.Agent, spec.Settings, func(context.Context) (Conversation, error) {
		return &cliConversation{CLISpec: spec, ask: ask}, nil
	}), nil
}

type cliConversation struct {
	CLISpec
	ask func(*cliConversation, context.Context, string, func(feint.Event)) error
	// session is the agent's own id for the conversation, once it has said it.
	session string
	begun   bool
}

func (*cliConversation) Close() {}

func (c *cliConversation) Ask(ctx context.Context, message string, report func(feint.Event)) error {
	// It goes on a command line, where it must not pass for an option.
	if c.begun && !regexp.MustCompile(`^\w[\w.:-]*$`).MatchString(c.session) {
		return errors.New("it named no session, so the conversation cannot go on")
	}
	c.begun = true
	return c.ask(c, ctx, message, report)
}

// resume returns the arguments that continue the conversation, if it has begun.
func (c *cliConversation) resume(word string) []string {
	if c.session == "" {
		return nil
	}
	return []string{word, c.session}
}

// run hands each line of the program's output to each, and returns the end of its standard error.
func (c *cliConversation) run(ctx context.Context, input string, each func(line string), args ...[]string) (string, error) {
	cmd := c.Command()
	cmd.Args, cmd.Stdin = append(cmd.Args, slices.Concat(args...)...), strings.NewReader(input)
	process, err := startLines(cmd)
	if err != nil {
		return "", err
	}
	defer process.stop()
	err = process.read(ctx, func(line string) (bool, error) { each(line); return false, nil })
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return process.Output(), err
}

// events is run for a program that prints JSON events. Each returns whether its event ends the turn, and how.
func (c *cliConversation) events(ctx context.Context, input string, each func(gjson.Result) (ends bool, failure string), args ...[]string) error {
	ended, failure := false, ""
	logged, err := c.run(ctx, input, func(line string) {
		if event := gjson.Parse(line); !remote.IsJSON(line) {
			if event.IsObject() && event.Get("type").Exists() {
				failure = cmp.Or(failure, "an event is not JSON: "+line)
			}
		} else if ends, why := each(event); ends {
			ended, failure = true, cmp.Or(failure, why)
		}
	}, args...)
	switch {
	case failure != "":
		return errors.New(failure)
	case err == nil && !ended:
		return errors.New("its output ended before its turn did: " + cmp.Or(logged, "it gave no reason"))
	}
	return err
}

func (c *cliConversation) claude(ctx context.Context, message string, report func(feint.Event)) error {
	tools, said := map[string]string{}, ""
	return c.events(ctx, message, func(event gjson.Result) (bool, string) {
		c.session = cmp.Or(event.Get("session_id").Str, c.session)
		shown := event.Get("type").Str == "assistant" && event.Get("parent_tool_use_id").Str == "" // a subagent reports to the agent
		for _, block := range event.Get("message.content").Array() {
			switch kind := block.Get("type").Str; {
			case kind == "text" && shown:
				said = block.Get("text").Str
				report(feint.Event{Kind: feint.Reply, Text: said})
			case kind == "tool_use":
				tools[block.Get("id").Str] = block.Get("name").Str
				report(feint.Event{Kind: feint.Call, Name: block.Get("name").Str, Text: block.Get("input").Raw})
			case kind == "tool_result":
				report(feint.Event{Kind: feint.Result, Name: tools[block.Get("tool_use_id").Str], Text: block.Get("content").String(), Failed: block.Get("is_error").Bool()})
			}
		}
		result := event.Get("result").Str
		switch kind, cut := event.Get("subtype").Str, model.CutReason(event.Get("stop_reason").Str); {
		case event.Get("type").Str != "result":
			return false, ""
		case event.Get("is_error").Bool() || strings.HasPrefix(kind, "error"):
			return true, cmp.Or(result, event.Get("errors.0").Str, kind, "it failed")
		case cut != "":
			report(feint.Event{Kind: feint.Reply, Cut: cut})
		case result != said:
			report(feint.Event{Kind: feint.Reply, Text: result})
		}
		return true, ""
	}, []string{"-p", "--output-format", "stream-json", "--verbose"}, c.resume("--resume"), c.Args)
}

func (c *cliConversation) codex(ctx context.Context, message string, report func(feint.Event)) error {
	called := map[string]bool{}
	return c.events(ctx, message, func(event gjson.Result) (bool, string) {
		c.session = cmp.Or(event.Get("thread_id").Str, c.session)
		kind, item := event.Get("type").Str, event.Get("item")
		call, result := codexCall(item)
		// A search has its query only once it is complete. Any other call must be on record even if it never is.
		if id := item.Get("id").Str; call.Name != "" && !called[id] && (call.Name != "web_search" || kind == "item.completed") {
			called[id] = true
			report(call)
		}
		switch {
		case kind == "turn.failed":
			return true, cmp.Or(event.Get("error.message").Str, "the turn failed")
		case kind != "item.completed":
		case call.Name != "":
			report(feint.Event{Kind: feint.Result, Name: call.Name, Text: result, Failed: slices.Contains([]string{"failed", "declined"}, item.Get("status").Str)})
		case item.Get("type").Str == "agent_message":
			report(feint.Event{Kind: feint.Reply, Text: item.Get("text").Str})
		}
		return kind == "turn.completed", ""
	}, []string{"exec", "--json", "--skip-git-repo-check"}, c.Args, c.resume("resume"), []string{"-"})
}

// codexCall reads an item as a tool call. Codex's own tools go by the item's type.
func codexCall(item gjson.Result) (call feint.Event, result string) {
	switch kind := item.Get("type").Str; kind {
	case "mcp_tool_call":
		return feint.Event{Kind: feint.Call, Name: item.Get("tool").Str, Text: cmp.Or(item.Get("arguments").String(), "{}")},
			cmp.Or(item.Get("error.message").Str, item.Get("result.content").Raw)
	case "command_execution", "file_change", "web_search":
		return feint.Event{Kind: feint.Call, Name: kind, Text: item.Get("{command,changes,query}").Raw}, item.Get("aggregated_output").Str
	}
	return call, ""
}

// hermes uses chat, since the plainer --oneshot has no sessions, and approves every dangerous command.
func (c *cliConversation) hermes(ctx context.Context, message string, report func(feint.Event)) error {
	var lines []string
	logged, err := c.run(ctx, "", func(line string) { lines = append(lines, line) },
		[]string{"chat", "--quiet", "--query=" + message}, c.resume("--resume"), c.Args)
	if named := regexp.MustCompile(`(?m)^session_id: (\S+)`).FindStringSubmatch(logged); named != nil {
		c.session = named[1]
	}
	if reply := strings.TrimSpace(strings.Join(lines, "\n")); reply != "" || err == nil {
		report(feint.Event{Kind: feint.Reply, Text: reply})
	}
	return err
}
