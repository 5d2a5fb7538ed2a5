package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"

	"github.com/tidwall/gjson"

	"feint"
	"feint/remote"
)

// A ProgramSpec describes a program that speaks JSON lines. For each message it reads
//
//	{"session": "…", "message": "…", "history": [{"role": "user", "content": "…"}, …]}
//
// and writes {"reply": "…"} or {"error": "…"}. That line, and any before it, may
// list "calls". Other lines are taken for logging.
type ProgramSpec struct {
	Settings
	Name string
	// Command is called for each process.
	Command func() *exec.Cmd
	// Fresh gives each conversation a new process. Otherwise a process has one
	// conversation after another, and there are as many as talk at once.
	Fresh bool
}

// A Program is a live agent behind standard input and output.
type Program struct {
	*Live
	spec ProgramSpec

	mu   sync.Mutex
	idle []*worker
}

// NewProgram returns the program that spec describes. It starts nothing.
func NewProgram(spec ProgramSpec) *Program {
	p := &Program{spec: spec}
	p.Live = NewLive(spec.Name, spec.Settings, func(context.Context) (Conversation, error) {
		w, err := p.hire()
		return &programConversation{program: p, worker: w, dialogue: newDialogue("")}, err
	})
	return p
}

// Close ends the processes that are between conversations.
func (p *Program) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	var stopping sync.WaitGroup
	for _, w := range p.idle {
		stopping.Go(w.stop)
	}
	stopping.Wait()
	p.idle = nil
}

func (p *Program) hire() (*worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	theirs, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd := p.spec.Command()
	cmd.Stdin, cmd.Env = theirs, append(cmd.Environ(), "PYTHONUNBUFFERED=1") // or print would hold replies back
	process, err := startLines(cmd)
	if err != nil {
		return nil, errors.Join(err, input.Close())
	}
	return &worker{process, input}, nil
}

type worker struct {
	*lineProcess
	input *os.File
}

func (w *worker) stop() {
	_ = w.input.Close()
	w.lineProcess.stop()
}

// inStep passes over what was logged since the last reply. A second reply there would be taken for the next one.
func (w *worker) inStep() error {
	for range len(w.lines) {
		if line := <-w.lines; remote.IsJSON(line) && gjson.Get(line, "reply").Exists() {
			return errors.New("the program wrote two replies to one message")
		}
	}
	return nil
}

type programConversation struct {
	program *Program
	worker  *worker // nil after a failure
	dialogue
}

func (c *programConversation) Close() {
	switch p := c.program; {
	case c.worker == nil:
	case p.spec.Fresh:
		c.worker.stop()
	default:
		p.mu.Lock()
		defer p.mu.Unlock()
		p.idle = append(p.idle, c.worker)
	}
}

func (c *programConversation) Ask(ctx context.Context, message string, report func(feint.Event)) error {
	if c.worker == nil {
		return errors.New("the conversation ended with the program's failure")
	}
	c.add("user", message)
	reply, err := c.exchange(ctx, message, report)
	if err != nil { // whatever it writes next would be taken for another message's reply
		c.worker.stop()
		c.worker = nil
		return err
	}
	c.add("assistant", reply)
	report(feint.Event{Kind: feint.Reply, Text: reply})
	return nil
}

func (c *programConversation) exchange(ctx context.Context, message string, report func(feint.Event)) (reply string, err error) {
	w := c.worker
	if err := w.inStep(); err != nil {
		return "", err
	}
	request, _ := toJSON(map[string]any{"session": c.id, "message": message, "history": c.history}) // strings always encode
	go fmt.Fprintln(w.input, request)                                                               // a program that does not read ends, or runs out of time

	logged := ""
	var calls reportedCalls
	err = w.read(ctx, func(line string) (stop bool, err error) {
		doc := gjson.Parse(line)
		if !remote.IsJSON(line) {
			if logged = line; doc.IsObject() && (doc.Get("calls").Exists() || doc.Get("reply").Exists()) { // as with a NaN
				return true, errors.New("a line of the answer is not JSON: " + line)
			}
			return false, nil
		}
		if err := calls.add(doc.Get("calls")); err != nil {
			return true, err
		}
		switch text, failure := doc.Get("reply"), doc.Get("error"); {
		case failure.String() != "" && failure.Type != gjson.False:
			return true, errors.New(failure.String())
		case !text.Exists():
			logged = line
			return false, nil
		case text.Type != gjson.String:
			return true, fmt.Errorf("reply must be text, not %s", text.Raw)
		default:
			reply = text.Str
			return true, nil
		}
	})
	for _, call := range calls.events() {
		report(call)
	}
	if errors.Is(err, io.EOF) {
		err = errors.New("the program ended (if it serves only one conversation, set fresh)")
	} else if ctx.Err() == nil || err == nil {
		return reply, err
	}
	return "", fmt.Errorf(`%w: want a line such as {"reply": "Hello"} for each line read; the last that it wrote was: %s`, err, cmp.Or(logged, w.Output(), "nothing"))
}
