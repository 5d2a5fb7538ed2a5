package campaign

import (
	"cmp"
	"errors"
	"os/exec"
	"strings"

	"mvdan.cc/sh/v3/shell"
)

// A program is a command in the file, which needs the user's consent.
type program struct {
	place
	key, command string
}

// command returns a function that makes the command under a key, to run beside
// the file. The text is split into words as a shell would, but no shell runs it.
// The user is also shown any more arguments that the caller will add.
// Nothing may be started before [Plan.permit] has passed, which the preflight sees to.
func (p *Plan) command(at place, key, text string, more ...string) (func() *exec.Cmd, error) {
	env := p.environment(at)
	words, err := shell.Fields(text, func(name string) string {
		if name == "IFS" {
			return ""
		}
		return env.lookup(key, name)
	})
	if err != nil || len(words) == 0 {
		return nil, at.errorf(key, "%s: want one program and its arguments: %w", key, cmp.Or(err, errors.New("it is empty")))
	}
	p.programs = append(p.programs, program{at, key, strings.Join(append([]string{strings.TrimSpace(text)}, more...), " ")})
	return func() *exec.Cmd {
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir = at.beside(".")
		cmd.Env = append(cmd.Environ(), p.environ...)
		return cmd
	}, env.err()
}

// permit asks for consent to each program, once.
func (p *Plan) permit() error {
	for _, c := range p.programs {
		if p.options.Exec == nil || !p.options.Exec(c.command) {
			return c.errorf(c.key, "the file would run %q; if you trust it, add --allow-exec", c.command)
		}
	}
	p.programs = nil
	return nil
}
