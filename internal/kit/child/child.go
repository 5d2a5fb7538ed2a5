// Package child runs programs that never outlive feint, however it ends.
package child

import (
	"cmp"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// A Process is a running program, with all that it starts in turn.
type Process struct {
	name   string
	cut    func()
	done   chan struct{}
	err    error
	output tail
}

// Start starts cmd, and takes over waiting for it, so cmd's pipe methods may not
// be used. The end of any output that cmd sends nowhere is kept for errors.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{name: cmd.Args[0], done: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = &p.output
	}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.output
	}
	cmd.WaitDelay = time.Second // its children may hold its output open
	cut, err := startTied(cmd)
	if err != nil {
		return nil, err
	}
	p.cut = sync.OnceFunc(cut)
	go func() {
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			p.err = err
		}
		p.cut()
		close(p.done)
	}()
	return p, nil
}

// Done is closed when the program has ended, and its output has been delivered.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for the program to end. Unless it succeeded, the error holds its last words.
func (p *Process) Wait() error {
	if <-p.done; p.err == nil {
		return nil
	}
	return fmt.Errorf("%s ended with %w: %s", p.name, p.err, cmp.Or(p.Output(), "it said nothing"))
}

// Stop ends the program, and waits for that.
func (p *Process) Stop() {
	p.cut()
	<-p.done
}

// Output returns the last few lines that were kept.
func (p *Process) Output() string {
	p.output.mu.Lock()
	defer p.output.mu.Unlock()
	lines := strings.Split(strings.ToValidUTF8(strings.TrimSpace(string(p.output.text)), ""), "\n")
	return strings.Join(lines[max(0, len(lines)-5):], "\n")
}

type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(b []byte) (int, error) {
	const keep = 2 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, b...)
	t.text = t.text[max(0, len(t.text)-keep):]
	return len(b), nil
}
