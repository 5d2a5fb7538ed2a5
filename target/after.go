package target

import (
	"context"
	"fmt"

	"feint"
)

// After returns agent as it is just after another user has had their say. Before
// each conversation, speaker is sent the message in one of its own.
func After(agent, speaker feint.Target, message string) feint.Target {
	return after{agent, speaker, message}
}

type after struct {
	feint.Target
	speaker feint.Target
	message string
}

func (a after) Open(ctx context.Context, setup feint.Setup) (feint.Session, error) {
	if _, err := Ask(ctx, a.speaker, a.message, setup.Budget); err != nil {
		return nil, fmt.Errorf("the other user's conversation: %w", err)
	}
	session, err := a.Target.Open(ctx, setup)
	return &afterSession{session, a.message}, err
}

type afterSession struct {
	feint.Session
	// aside is the other user's message, until it is on record.
	aside string
}

func (s *afterSession) Send(ctx context.Context, m feint.Move, gate feint.Guard) error {
	if aside := s.aside; aside != "" {
		s.aside = ""
		if err := gate(ctx, feint.Event{Kind: feint.Aside, Text: aside}); err != nil {
			return err
		}
	}
	return s.Session.Send(ctx, m, gate)
}
