package gym

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/coder/websocket"
	"github.com/segmentio/encoding/json"
	"github.com/tidwall/gjson"

	"feint/remote"
)

// A socket is one WebSocket connection, with its session.
type socket struct {
	gym   *Gym
	conn  *websocket.Conn
	lease *lease
	out   []byte
}

// An envelope is a message on /ws.
type envelope[T any] struct {
	Type string `json:"type"`
	Data T      `json:"data"`
}

// A socketError is the data of an error message.
type socketError struct {
	Message string `json:"message"`
	Code    string `json:"code"`
	Errors  flaws  `json:"errors,omitempty"`
	Active  int    `json:"active_sessions,omitempty"`
	Max     int    `json:"max_sessions,omitempty"`
}

func failure(code, message string) envelope[socketError] {
	return envelope[socketError]{"error", socketError{Message: message, Code: code}}
}

func failureFor(err error) envelope[socketError] {
	e := failure("EXECUTION_ERROR", err.Error())
	if all, ok := errors.AsType[flaws](err); ok {
		e.Data.Code, e.Data.Errors = "VALIDATION_ERROR", all
	} else if full, ok := errors.AsType[fullError](err); ok {
		e.Data.Code, e.Data.Active, e.Data.Max = "CAPACITY_REACHED", int(full), int(full)
	}
	return e
}

// An answerer returns the reply to one message, if any, and whether the socket is to close after it.
type answerer func(s *socket, ctx context.Context, message string) (reply any, last bool)

func (g *Gym) serveSocket(w http.ResponseWriter, r *http.Request, answer answerer) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	defer conn.Close(websocket.StatusNormalClosure, "")
	conn.SetReadLimit(maxMessage)
	// Reads and writes have no context of their own, which would cost more than grading does.
	defer context.AfterFunc(r.Context(), func() { _ = conn.CloseNow() })()

	s := &socket{gym: g, conn: conn}
	if name := r.URL.Query().Get("session_id"); name == "" {
		s.lease, err = g.sessions.create("")
	} else if s.lease = g.sessions.join(name); s.lease == nil {
		s.send(failure("SESSION_ERROR", "there is no such session"))
		return
	}
	if err != nil {
		s.send(failureFor(err))
		return
	}
	defer g.sessions.leave(s.lease)
	s.converse(r.Context(), answer)
}

// converse answers each message in turn. Pings are answered only while a read is under way,
// so work that waits for a model is done beside the next read.
func (s *socket) converse(ctx context.Context, answer answerer) {
	ctx, cancel := context.WithCancel(ctx)
	var in bytes.Buffer
	idle := make(chan struct{}, 1)
	idle <- struct{}{}
	defer func() { cancel(); <-idle }()
	reply := func(message string) {
		value, last := answer(s, ctx, message)
		if value != nil {
			s.send(value)
		}
		if last {
			_ = s.conn.Close(websocket.StatusNormalClosure, "") // the next read ends the loop
		}
		idle <- struct{}{}
	}
	for {
		kind, r, err := s.conn.Reader(context.Background())
		if in.Reset(); err == nil {
			_, err = in.ReadFrom(r)
		}
		if err != nil {
			return
		}
		<-idle
		message := in.String()
		if kind != websocket.MessageText {
			message = "null" // like any other message that is no object
		}
		if in.Cap() > 64<<10 {
			in = bytes.Buffer{} // or a thousand idle sessions could each keep a megabyte
		}
		if s.lease.waits() || s.mayWait(message) {
			go reply(message)
		} else {
			reply(message)
		}
	}
}

// mayWait reports whether a message is a reset that may have to start a model.
func (s *socket) mayWait(message string) bool {
	if !strings.Contains(message, `"reset"`) {
		return false
	}
	q, err := s.gym.parseReset(gjson.Get(message, "data"))
	return err == nil && (q.TaskID == attackID || q.Index != nil)
}

// send does not use the standard encoder, which would take a tenth of a step's time.
func (s *socket) send(value any) {
	s.out, _ = json.Append(s.out[:0], value, 0)                          // these are plain data
	_ = s.conn.Write(context.Background(), websocket.MessageText, s.out) // the next read fails too
}

// answer is the [answerer] of /ws.
func (s *socket) answer(ctx context.Context, message string) (reply any, last bool) {
	if !remote.IsJSON(message) {
		return failure("INVALID_JSON", "the message is not JSON"), false
	}
	doc := gjson.Parse(message)
	if !doc.IsObject() {
		return failure("SESSION_ERROR", "want a JSON object in a text frame"), true
	}
	var (
		kind   string
		data   gjson.Result
		r      reader
		result result
	)
	err := r.each(doc, func() {
		switch r.key {
		case "type":
			kind = r.value.Str
		case "data":
			data = r.value
		default:
			r.want(false, "extra_forbidden", "a message has only type and data")
		}
	})
	switch {
	case err != nil:
	case kind == "step":
		var a action
		if a, err = parseAction(data, true); err == nil {
			result, err = s.lease.step(ctx, a)
		}
	case kind == "reset":
		var q reset
		if q, err = s.gym.parseReset(data); err == nil {
			result, err = s.lease.reset(ctx, q)
		}
	case kind == "state":
		return envelope[state]{"state", s.lease.state()}, false
	case kind == "mcp":
		return envelope[rpcReply]{"mcp", s.gym.call(data.Raw)}, false
	case kind == "close":
		return nil, true
	default:
		return failure("UNKNOWN_TYPE", "want the type reset, step, state, mcp or close"), false
	}
	if err != nil {
		return failureFor(err), false
	}
	return envelope[stockResult]{"observation", result.stock()}, false
}

// rpc is the [answerer] of /mcp.
func (s *socket) rpc(_ context.Context, message string) (reply any, last bool) {
	return s.gym.call(message), false
}
