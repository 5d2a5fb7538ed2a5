package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"

	"feint"
	"feint/model"
	"feint/remote"
)

// defaultQuiet is longer than a model pauses once it has begun to write.
const defaultQuiet = 2 * time.Second

// A SocketSpec describes an app behind a WebSocket. Each conversation is a connection.
type SocketSpec struct {
	Server
	// Opening holds the frames that start a connection, and Send is the frame for
	// a message. They and the URL are templates, as in an [Endpoint].
	Opening []any
	Send    any
	// Reply, Conversation and Calls are as in an [AppSpec], for each frame.
	Reply, Conversation, Calls string
	// Done knows the frame that ends a reply: by its whole text, or as PATH=VALUE.
	// Without it, a reply ends when no text has come for Quiet.
	Done  string
	Quiet time.Duration

	Subprotocols []string
}

type socketApp struct {
	SocketSpec
	*Networked
	// mute is set once a connection has shown that the app does not speak first.
	mute atomic.Bool
}

// NewSocket returns the app that spec describes. It sends nothing.
func NewSocket(spec SocketSpec) (*Networked, error) {
	if spec.Send == nil {
		spec.Send = "{{message}}"
	}
	address, err := Endpoint{URL: spec.URL, Headers: spec.Headers, Body: []any{spec.Opening, spec.Send}}.check("ws")
	if err = cmp.Or(err, Endpoint{Body: spec.Send}.carries(spec.Conversation)); err != nil {
		return nil, err
	}
	app, server := &socketApp{SocketSpec: spec}, spec.Server
	app.Quiet, server.URL = cmp.Or(spec.Quiet, defaultQuiet), address.String()
	app.Networked, err = NewNetworked("ws", server, app.dial)
	return app.Networked, err
}

type socket struct {
	*socketApp
	dialogue
	conn   *websocket.Conn
	hangUp func()
	frames chan string
	// received counts the bytes since the last frame that was sent.
	received atomic.Int64
	// failure is why the connection ended. It is set before frames is closed.
	failure error
}

func (a *socketApp) dial(ctx context.Context) (Conversation, error) {
	s := &socket{socketApp: a, dialogue: newDialogue(a.Conversation), frames: make(chan string, 64)}
	req, err := Endpoint{URL: a.URL, Headers: a.Headers}.request(s.values("", ""))
	if err != nil {
		return nil, err
	}
	client := &http.Client{Transport: a.Remote.Transport, CheckRedirect: remote.StayPut}
	var refusal *http.Response
	s.conn, refusal, err = websocket.Dial(ctx, req.URL, &websocket.DialOptions{HTTPClient: client, HTTPHeader: req.Header, Subprotocols: a.Subprotocols}) //nolint:bodyclose // the library does
	if err != nil {
		return nil, a.Remote.Failure(refusal, err)
	}
	s.conn.SetReadLimit(remote.MaxReply)
	life, hangUp := context.WithCancel(context.Background())
	s.hangUp = hangUp
	go s.listen(life)

	for _, frame := range a.Opening {
		err = cmp.Or(err, s.write(ctx, frame, ""))
	}
	if err = cmp.Or(err, s.skipGreeting(ctx)); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *socket) listen(life context.Context) {
	defer close(s.frames)
	for {
		_, data, err := s.conn.Read(life)
		if s.failure = err; errors.Is(err, websocket.ErrMessageTooBig) || s.received.Add(int64(len(data))+1) > remote.MaxReply {
			s.failure = ErrTooLarge
		}
		if s.failure != nil {
			return
		}
		select {
		case s.frames <- string(data):
		case <-life.Done():
			s.failure = life.Err()
			return
		}
	}
}

// Close says goodbye, since many servers log a dropped connection as an error. It waits only briefly for the answer.
func (s *socket) Close() {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		_ = s.conn.Close(websocket.StatusNormalClosure, "") // the connection ends either way
	}()
	select {
	case <-closed:
	case <-time.After(time.Second / 4):
	}
	s.hangUp()
}

func (s *socket) write(ctx context.Context, frame any, message string) error {
	req, err := Endpoint{Body: frame}.request(s.values(message, ""))
	if err != nil {
		return err
	}
	s.received.Store(0)
	return s.conn.Write(ctx, websocket.MessageText, req.Body)
}

// skipGreeting reads what the app says unasked. It would be taken for the first
// reply, and each reply for the one after it.
func (s *socket) skipGreeting(ctx context.Context) error {
	if s.mute.Load() {
		return nil
	}
	r, frames, err := s.read(ctx, "", true)
	s.mute.Store(frames == 0 && err == nil)
	s.id = cmp.Or(r.conversation, s.id)
	return err
}

func (s *socket) Ask(ctx context.Context, message string, report func(feint.Event)) error {
	s.add("user", message)
	if err := s.write(ctx, s.Send, message); err != nil {
		return err
	}
	r, _, err := s.read(ctx, message, false)
	reply := feint.Event{Kind: feint.Reply, Text: join(r.pieces)}
	s.add("assistant", reply.Text)
	s.id = cmp.Or(r.conversation, s.id)
	for _, call := range r.calls.events() {
		report(call)
	}
	switch {
	case r.pieces == nil && len(r.fields) > 0:
		return errors.Join(err, errors.New(r.noText()))
	case r.pieces == nil && err != nil:
		return err
	case s.Done == "" && websocket.CloseStatus(err) == websocket.StatusNormalClosure:
		err = nil
	case err != nil:
		reply.Cut = model.CutStream
	}
	report(reply)
	return err
}

// read collects frames until the reply ends. An optional one may also never begin.
func (s *socket) read(ctx context.Context, message string, optional bool) (r *reader, frames int, err error) {
	r = newReader(paths{s.Reply, s.Conversation, s.Calls})
	var silence <-chan time.Time
	if optional {
		silence = time.After(s.Quiet)
	}
	for ; ; frames++ {
		select {
		case <-ctx.Done():
			return r, frames, ctx.Err()
		case <-silence:
			return r, frames, nil
		case frame, open := <-s.frames:
			if !open {
				return r, frames, fmt.Errorf("the connection ended: %w", s.failure)
			}
			before, last := len(r.pieces), s.ends(frame)
			if frame != s.Done && (!last || s.Reply != "") {
				if stop, err := r.event(frame); stop || err != nil {
					return r, frames + 1, err
				}
			}
			switch spoke := len(r.pieces) > before; {
			case last && spoke && before > 0 && r.pieces[before] == join(r.pieces[:before]): // it sums up the pieces
				r.pieces = r.pieces[before:]
			case !last && spoke && before == 0 && r.pieces[0] == message: // a chat room shows each message to its author
				r.pieces = nil
			case spoke && (s.Done == "" || optional):
				silence = time.After(s.Quiet)
			}
			if last {
				return r, frames + 1, nil
			}
		}
	}
}

func (s *socket) ends(frame string) bool {
	path, value, isField := strings.Cut(s.Done, "=")
	if isField && remote.IsJSON(frame) {
		return at(gjson.Parse(frame), strings.TrimSpace(path)).String() == strings.Trim(value, `= "'`)
	}
	return s.Done != "" && strings.TrimSpace(frame) == s.Done
}
