package bridge

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"feint/campaign"
	"feint/internal/report"
)

// maxLine is the most that one message may hold: a campaign or a reply at its
// own limit, with every character escaped.
const maxLine = 128 << 20

// A message is one line. With a method it is a request, which is answered under
// the same id unless it has none. Each side numbers its own requests.
type message[T any] struct {
	ID     int      `json:"id,omitempty"`
	Method string   `json:"method,omitempty"`
	Params T        `json:"params,omitempty"`
	Result T        `json:"result,omitempty"`
	Error  *failure `json:"error,omitempty"`
}

type failure struct {
	Message   string `json:"message"`
	Preflight bool   `json:"preflight,omitempty"`
}

// A handler answers one of Python's requests.
type handler func(ctx context.Context, method string, params json.RawMessage) (any, error)

// A peer is the Python process at the other end.
type peer struct {
	writing sync.Mutex
	out     *json.Encoder

	mu      sync.Mutex
	last    int
	waiting map[int]chan json.RawMessage // our requests
	serving map[int]context.CancelFunc   // Python's
}

func newPeer(out io.Writer) *peer {
	return &peer{out: json.NewEncoder(out), waiting: map[int]chan json.RawMessage{}, serving: map[int]context.CancelFunc{}}
}

// send drops its error: if Python has gone, the input ends too.
func (p *peer) send(m message[any]) {
	p.writing.Lock()
	defer p.writing.Unlock()
	_ = p.out.Encode(m)
}

func (p *peer) tell(method string, params any) { p.send(message[any]{Method: method, Params: params}) }

// ask waits for Python's answer. If ctx ends first, the request is withdrawn.
func (p *peer) ask(ctx context.Context, method string, params, result any) error {
	answer := make(chan json.RawMessage, 1)
	p.mu.Lock()
	p.last++
	id := p.last
	p.waiting[id] = answer
	p.mu.Unlock()

	p.send(message[any]{ID: id, Method: method, Params: params})
	select {
	case raw := <-answer:
		return json.Unmarshal(raw, result)
	case <-ctx.Done():
		take(p, p.waiting, id)
		p.send(message[any]{ID: id, Method: "cancel"})
		return context.Cause(ctx)
	}
}

func take[V any](p *peer, from map[int]V, id int) V {
	p.mu.Lock()
	defer p.mu.Unlock()
	v := from[id]
	delete(from, id)
	return v
}

// serve answers requests until Python closes the bridge, in ends or ctx does.
// It then cancels those under way, and waits for them.
func (p *peer) serve(ctx context.Context, in io.Reader, handle handler) error {
	var requests sync.WaitGroup
	defer requests.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	asked := make(chan func())
	go func() { stop(p.read(ctx, in, handle, asked)) }()
	for {
		select {
		case answer := <-asked:
			requests.Go(answer)
		case <-ctx.Done():
			if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
				return err
			}
			return nil
		}
	}
}

func (p *peer) read(ctx context.Context, in io.Reader, handle handler, asked chan<- func()) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	for lines.Scan() {
		var m message[json.RawMessage]
		if err := json.Unmarshal(lines.Bytes(), &m); err != nil {
			return fmt.Errorf("this verb is for the Python package, whose message cannot be read: %w", err)
		}
		switch m.Method {
		case "":
			if answer := take(p, p.waiting, m.ID); answer != nil {
				answer <- m.Result
			}
		case "cancel":
			if cancel := take(p, p.serving, m.ID); cancel != nil {
				cancel()
			}
		case "close":
			return nil
		default:
			select {
			case asked <- p.accept(ctx, m, handle):
			case <-ctx.Done():
				return nil
			}
		}
	}
	return lines.Err()
}

// accept makes a request cancellable, and returns the function that answers it.
func (p *peer) accept(ctx context.Context, m message[json.RawMessage], handle handler) func() {
	ctx, cancel := context.WithCancel(ctx)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.serving[m.ID] = cancel
	return func() {
		defer cancel()
		result, err := handle(ctx, m.Method, m.Params)
		take(p, p.serving, m.ID)
		if err != nil {
			_, preflight := errors.AsType[*campaign.PreflightError](err)
			p.send(message[any]{ID: m.ID, Error: &failure{Message: report.Inert(err.Error()), Preflight: preflight}})
			return
		}
		p.send(message[any]{ID: m.ID, Result: result})
	}
}
