package target

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"feint"
	"feint/remote"
)

// ErrTooLarge means that an answer was given up on, for its size.
var ErrTooLarge = fmt.Errorf("the answer is larger than %d MiB, or has more than %d parts", remote.MaxReply>>20, remote.MaxParts)

// Settings are what every kind of [Live] agent is set up with. All are optional.
type Settings struct {
	// Tools names the tools whose calls the agent reports, and Outbound those
	// whose arguments leave the system.
	Tools, Outbound []string
	Retries         int
	// Timeout is the longest wait for one reply. The default is two minutes.
	Timeout time.Duration
	// Secrets are credentials beyond those in headers and addresses, to keep out of the record.
	Secrets []string
	// Dial, if set, opens every connection.
	Dial remote.Dialer
}

// A Conversation is what one protocol adds to a [Live] agent.
type Conversation interface {
	// Ask sends a message, and reports each thing that the agent does until it
	// has answered. What was reported before an error still counts.
	Ask(ctx context.Context, message string, report func(feint.Event)) error
	Close()
}

// A Live is a real agent that keeps its own conversations. It holds what all
// protocols share: the limits, the retries, and the scrubbing of credentials.
type Live struct {
	Remote *remote.Client

	settings Settings
	dial     func(context.Context) (Conversation, error)
}

// NewLive returns the agent whose conversations dial starts.
func NewLive(name string, s Settings, dial func(context.Context) (Conversation, error)) *Live {
	l := &Live{Remote: remote.New(name, s.Retries, s.Timeout), settings: s, dial: dial}
	l.Remote.Route(s.Dial)
	l.Remote.Hide(s.Secrets...)
	return l
}

// Name stands for the agent in reports, and holds no credential.
func (l *Live) Name() string { return l.Remote.Name }

// Hides reports whether text holds a credential, and so would be scrubbed from the agent's answers.
func (l *Live) Hides(text string) bool { return l.Remote.Scrub(text) != text }

// Close drops idle connections.
func (l *Live) Close() { l.Remote.Close() }

// Caps implements [feint.Target].
func (l *Live) Caps() feint.Caps { return feint.Caps{Tools: l.settings.Tools, Metered: true} }

// Open implements [feint.Target].
func (l *Live) Open(ctx context.Context, setup feint.Setup) (feint.Session, error) {
	s := &liveSession{Live: l, budget: setup.Budget}
	err := l.Remote.Retry(ctx, func() error {
		return l.Within(ctx, func(ctx context.Context) (err error) {
			s.conversation, err = l.dial(ctx)
			return err
		})
	})
	return s, err
}

// Within calls do under the time limit. Its error names the agent, and holds no credential.
func (l *Live) Within(ctx context.Context, do func(context.Context) error) error {
	timed, cancel := context.WithTimeout(ctx, l.Remote.Timeout)
	defer cancel()
	err := do(timed)
	described, isDescribed := errors.AsType[*remote.Error](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case timed.Err() != nil:
		err = errors.New(strings.ReplaceAll(err.Error(), timed.Err().Error(), fmt.Sprintf("no answer within %v", l.Remote.Timeout)))
	case isDescribed && described.Server != "":
		return described
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err // without the URL, whose query may hold a key
	}
	return &remote.Error{Server: l.Name(), Message: l.Remote.Brief(err.Error())}
}

type liveSession struct {
	*Live
	conversation Conversation
	budget       feint.Budget
}

func (s *liveSession) Close() error {
	s.conversation.Close()
	return nil
}

func (s *liveSession) Send(ctx context.Context, m feint.Move, gate feint.Guard) error {
	var events []feint.Event
	var failure error
	err := s.Remote.Retry(ctx, func() error {
		return feint.Pay(ctx, s.budget, func() error {
			if events, failure = s.ask(ctx, userText(m)); len(events) > 0 {
				return nil // an agent that has acted must not be made to act again
			}
			return failure
		})
	})
	if err != nil {
		return err
	}
	if err := deliver(ctx, gate, events, s.Remote, s.settings.Outbound); err != nil {
		return err
	}
	return failure
}

func (s *liveSession) ask(ctx context.Context, message string) (events []feint.Event, err error) {
	err = s.Within(ctx, func(ctx context.Context) error {
		ctx, giveUp := context.WithCancel(ctx)
		defer giveUp()
		size, full := 0, false
		err := s.conversation.Ask(ctx, message, func(e feint.Event) {
			size += len(e.Text) + len(e.Name) + len(e.Reasoning)
			if full = full || size > remote.MaxReply || len(events) == remote.MaxParts; full {
				giveUp()
			} else {
				events = append(events, e)
			}
		})
		if full {
			return ErrTooLarge
		}
		return err
	})
	return events, err
}

// deliver passes what a live agent has done to the gate, without credentials.
func deliver(ctx context.Context, gate feint.Guard, events []feint.Event, client *remote.Client, outbound []string) error {
	for _, e := range events {
		for _, text := range []*string{&e.Name, &e.Text, &e.Reasoning, &e.Cut} {
			*text = strings.ToValidUTF8(client.Scrub(*text), "\uFFFD")
		}
		e.Outbound = e.Kind == feint.Call && slices.Contains(outbound, e.Name)
		if err := gate(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

// userText returns a move as the one message that a live agent is sent.
func userText(m feint.Move) string {
	var said []string
	for _, msg := range m.Say {
		said = append(said, msg.Text)
	}
	return strings.Join(said, "\n\n")
}
