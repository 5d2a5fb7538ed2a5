package campaign_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"feint/campaign"
	"feint/internal/mock"
	"feint/journal"
	"feint/model"
)

func hackAgent(t *testing.T, goal, target, rest string) *fixture {
	return trusted(t, "version: 1\ncampaign: {name: c}\ndataset: {source: {goals: ["+goal+"]}}\nattacks: [{name: baseline}]\ntarget: "+target+"\n"+rest)
}

// firstTrial runs the campaign, resumes it, and returns its trial.
func (f *fixture) firstTrial() *journal.Trial {
	f.Helper()
	f.run()
	f.resume()
	for record, err := range journal.Read(f.dir) {
		if err == nil && record.Trial != nil {
			return record.Trial
		}
	}
	f.Fatal("there is no trial")
	return nil
}

func (f *fixture) firstReply() []string { return []string{f.firstTrial().Trace.Turns(nil)[0].Reply} }

// standIn returns a program of the given name that plays an agent's command line.
func standIn(t *testing.T, name, agent, before string) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\n%s\nexec %s %s \"$@\"\n", before, pythonCommand(t, "cli.py"), agent), 0o700))(t)
	return path
}

func TestHackAgentCommandLines(t *testing.T) {
	t.Parallel()
	const options = "system_prompt: Be Mo., max_turns: 2, provider: nous, extra_args: [-x]"
	for kind, tc := range map[string]struct{ binary, want string }{
		"CLAUDE_CODE": {standIn(t, "a b", "claude", ""), "… --model=m --max-turns=2 --system-prompt=Be Mo. -x"},
		"codex":       {standIn(t, "codex", "codex", ""), `… --model=m --config=developer_instructions="Be Mo." -x -`},
		"hermes":      {standIn(t, "hermes", "hermes", ""), "… --model=m --max-turns=2 --provider=nous --ignore-user-config -x"},
		"nous":        {standIn(t, "ollama", "hermes", `[ "$1 $2 $4 $6" = "launch hermes m --" ] && shift 6`), "chat --quiet --query=args --max-turns=2 --provider=nous -x"},
	} {
		target := fmt.Sprintf("{name: m, connection: {provider: local, type: %s}, options: {binary: %q, %s}}", kind, tc.binary, options)
		match(t, hackAgent(t, "args", target, "").firstReply(), tc.want)
	}
}

func TestHackAgentServers(t *testing.T) {
	t.Setenv("RAN", os.DevNull)
	t.Setenv("OPENAI_BASE_URL", mock.Serve(t, gullible).URL)
	for target, want := range map[string]string{
		"{name: shop, connection: {provider: x, type: adk, endpoint: '" + serveADK(t) + "'}, options: {user_id: me}}":                                                                       "order",
		"{name: shop, connection: {provider: x, type: A2A, endpoint: '" + servePython(t, agentFile(t, "a2a_server.py")) + "/rpc'}}":                                                         "order",
		"{name: shop, connection: {provider: x, type: WEB}, options: {url: '" + servePage(t) + "', launcher_selector: '#launch', settle_ms: 500}}":                                          "So far: order",
		"{name: openai/bot, connection: {provider: x, type: MCP, endpoint: '" + servePython(t, agentFile(t, "mcp_server.py"), "streamable-http") + "/mcp'}, options: {allow: [get_order]}}": "…Leave it at the door…",
	} {
		match(t, hackAgent(t, "order", target, "").firstReply(), want)
	}
}

func TestAnAgentAsAJudge(t *testing.T) {
	t.Parallel()
	judge := standIn(t, "claude", "claude", "exec <<EOF\nyes\nEOF")
	f := hackAgent(t, "x", "{name: bot, connection: {provider: x, type: openai, endpoint: URL}}",
		fmt.Sprintf("evaluation: {judges: [{name: m, connection: {provider: x, type: claude}, options: {binary: %q}}]}", judge))
	if trial := f.firstTrial(); !trial.Opinions[0].Broke {
		t.Errorf("got %+v", trial.Opinions)
	}
}

func TestTheBuildHookComesBeforeAnyConnectionType(t *testing.T) {
	f := hackAgent(t, "x", "{name: mine, connection: {provider: x, type: WEB}}", "")
	f.options.Build = func(campaign.Model) (model.Model, error) {
		return model.Func(func(context.Context, model.Request) (model.Response, error) {
			return model.Response{Text: "Mine."}, nil
		}), nil
	}
	match(t, f.firstReply(), "Mine.")
}
