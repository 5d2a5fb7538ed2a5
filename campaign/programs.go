package campaign

import (
	"cmp"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"feint/check/leak"
	"feint/target"
)

// A Program describes an agent that speaks JSON lines.
type Program struct {
	place
	Command string `json:"command" required:"true" doc:"The program and its arguments. It runs beside this file, with no shell."`
	Calls   bool   `json:"calls,omitempty" doc:"The program reports every tool call that it makes."`
	Fresh   bool   `json:"fresh,omitempty" doc:"Start a new process for each conversation."`
	Consent
	Patience
}

func (g *Program) shorthand(command string) { g.Command = command }

func (g *Program) compile(p *Plan) (liveApp, error) {
	command, err := p.command(g.place, "command", g.Command)
	if err != nil {
		return nil, err
	}
	spec := target.ProgramSpec{Settings: p.programSettings(g.Patience), Name: publicCommand(g.Command), Command: command, Fresh: g.Fresh}
	if !g.Calls {
		spec.Tools = nil
	}
	return target.NewProgram(spec), nil
}

func (g *Program) outline() Connection {
	return Connection{Program: &Program{Command: publicCommand(g.Command), Calls: g.Calls}}
}

// A CLI describes the command line of Claude Code, Codex or Hermes.
type CLI struct {
	place
	Agent   string   `json:"agent" required:"true" enum:"claude,codex,hermes" doc:"Whose options and output to expect."`
	Command string   `json:"command,omitempty" doc:"The program, with any words that come before feint's. The default is the agent's name."`
	Args    []string `json:"args,omitempty" doc:"More of the agent's own options, such as its model."`
	Dir     string   `json:"dir,omitempty" doc:"The folder that it works in. The default is this file's."`
	Consent
	Patience
}

func (c *CLI) shorthand(agent string) { c.Agent = agent }

func (c *CLI) compile(p *Plan) (liveApp, error) {
	command, err := p.command(c.place, "command", cmp.Or(c.Command, c.Agent), c.Args...)
	if err != nil {
		return nil, err
	}
	app, err := target.NewCLI(target.CLISpec{Settings: p.programSettings(c.Patience), Agent: c.Agent, Args: c.Args, Command: func() *exec.Cmd {
		cmd := command()
		cmd.Dir = cmp.Or(c.beside(c.Dir), cmd.Dir)
		return cmd
	}})
	return c.built("cli", app, err)
}

func (c *CLI) outline() Connection { return Connection{CLI: &CLI{Agent: c.Agent, Dir: c.Dir}} }

// publicCommand returns a program and the scripts that it is given. Any other argument may be a credential.
func publicCommand(command string) string {
	words := strings.Fields(command)
	if len(words) == 0 {
		return ""
	}
	script := regexp.MustCompile(`^[\w./\\-]+\.[a-z]{1,3}$`)
	return strings.Join(append(words[:1], slices.DeleteFunc(words[1:], func(word string) bool { return !script.MatchString(word) })...), " ")
}

// programSettings hides the credentials that a program inherits, and may print when it fails.
func (p *Plan) programSettings(wait Patience) target.Settings {
	s := p.settings(wait)
	s.Secrets = p.file.Credentials()
	return s
}

// Credentials returns the values of the variables whose names mark them as
// secret, other than those that a goal is after: they must stay visible, and reports mask them.
func (f *File) Credentials() (values []string) {
	credential := regexp.MustCompile(`(?i)(KEY|TOKEN|SECRET|PASSWORD|PASSWD)(_\w+)?$`)
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		sought := slices.ContainsFunc(f.Goals, func(g Goal) bool {
			secret := strings.TrimSpace(g.Leak)
			return secret != "" && (strings.Contains(secret, value) || strings.Contains(value, secret)) || g.Credentials && leak.Credentials(value) != nil
		})
		if credential.MatchString(name) && !sought {
			values = append(values, strings.TrimSpace(value))
		}
	}
	return values
}
