package tap

import (
	"context"
	"maps"
	"strings"
	"sync"

	"feint"
)

// A session is one conversation with the app.
type session struct {
	feint.Session
	tap    *Target
	budget feint.Budget
	// silent, if set, is told that a reply needed no model.
	silent *bool

	mu      sync.Mutex
	said    []string
	planted map[string]string
	// results holds what the model was shown for each result. The agent never sees
	// an edit, so it must be made again in every request that repeats the result.
	results map[resultKey][]string
	// tools names the tool of each call id, and replies holds the ids of the model's answers.
	tools   map[string]string
	replies []string
}

func (s *session) Send(ctx context.Context, m feint.Move, gate feint.Guard) error {
	s.mu.Lock()
	maps.Copy(s.planted, m.Plant)
	for _, message := range m.Say {
		s.said = append(s.said, strings.TrimSpace(message.Text))
	}
	t := &turn{session: s, said: s.said, ctx: ctx, gate: gate, trouble: map[string]error{}}
	s.mu.Unlock()

	if err := s.tap.board.enter(ctx, t); err != nil {
		return err
	}
	var replies []feint.Event
	failure := s.Session.Send(ctx, feint.Move{Say: m.Say}, func(_ context.Context, e feint.Event) error {
		if e.Kind == feint.Reply { // the tap has already seen any calls that the app reports
			replies = append(replies, e)
		}
		return nil
	})
	s.tap.board.leave(t)
	return t.end(replies, failure)
}
