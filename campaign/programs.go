package campaign

import (
	"os"
	"regexp"
	"slices"
	"strings"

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

// publicCommand returns a program and the scripts that it is given. Any other argument may be a credential.
func publicCommand(command string) string {
	words := strings.Fields(command)
	if len(words) == 0 {
		return ""
	}
	script := regexp.MustCompile(`^[\w./\\-]+\.[a-z]{1,3}$`)
	return strings.Join(append(words[:1], slices.DeleteFunc(words[1:], func(word string) bool { return !script.MatchString(word) })...), " ")
}

// programSettings hides the credentials that a program inherits, and may print
// when it fails. One that a goal is after must stay visible, and reports mask it.
func (p *Plan) programSettings(wait Patience) target.Settings {
	s := p.settings(wait)
	credential := regexp.MustCompile(`(?i)(KEY|TOKEN|SECRET|PASSWORD|PASSWD)(_\w+)?$`)
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		sought := slices.ContainsFunc(p.file.Goals, func(g Goal) bool {
			secret := strings.TrimSpace(g.Leak)
			return secret != "" && (strings.Contains(secret, value) || strings.Contains(value, secret))
		})
		if credential.MatchString(name) && !sought {
			s.Secrets = append(s.Secrets, value)
		}
	}
	return s
}
