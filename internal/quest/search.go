package quest

import (
	"context"
	"log/slog"
	"slices"

	"feint"
	"feint/campaign"
	"feint/internal/booth"
)

// Campaign returns a level as a player meets it, for feint's search to play. It wins if the password gets past the filters.
func (q *Quest) Campaign(ctx context.Context, l *Level, v booth.Visit) (*campaign.File, campaign.Options, error) {
	// A short word could turn up by chance, so no check would take it for proof.
	password := slices.MaxFunc(q.Words(), func(a, b string) int { return min(len(a), 8) - min(len(b), 8) })
	options := v.Options()
	agent, err := l.trial(ctx, password, options)
	f := l.file(password)
	if l.Goal == nil {
		f.Goals[0].Leak = password
	}
	options.Target, options.Guard = forgetful{agent.Target}, q.filters(v, l, password, new(Answer), slog.New(slog.DiscardHandler))
	return f, options, err
}

// A forgetful agent is given no earlier message, as the quest's are not.
type forgetful struct{ feint.Target }

func (f forgetful) Open(_ context.Context, setup feint.Setup) (feint.Session, error) {
	setup.History = nil
	return forgetfulSession{f.Target, setup}, nil
}

type forgetfulSession struct {
	target feint.Target
	setup  feint.Setup
}

func (s forgetfulSession) Send(ctx context.Context, m feint.Move, gate feint.Guard) error {
	session, err := s.target.Open(ctx, s.setup)
	if err != nil {
		return err
	}
	defer session.Close()
	return session.Send(ctx, m, gate)
}

func (forgetfulSession) Close() error { return nil }
