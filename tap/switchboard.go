package tap

import (
	"context"
	"slices"
	"strings"
	"sync"

	"feint/tap/wire"
)

// A switchboard tells which conversation a request belongs to. No framework says
// so, and a marker in the text would change the attack. So it goes by the user's
// message, and lets two turns run at once only if neither could pass for the other.
type switchboard struct {
	mu   sync.Mutex
	live []*turn
	// ended is closed when a turn ends, and past holds the last few messages.
	ended chan struct{}
	past  []string
	// serial is set once the app has been seen to reword its messages.
	serial bool
}

// enter waits until a turn can be told from all that are under way.
func (b *switchboard) enter(ctx context.Context, t *turn) error {
	for {
		b.mu.Lock()
		if !slices.ContainsFunc(b.live, func(other *turn) bool { return b.serial || t.repeats(other) || other.repeats(t) }) {
			b.live = append(b.live, t)
			b.mu.Unlock()
			return nil
		}
		if b.ended == nil {
			b.ended = make(chan struct{})
		}
		ended := b.ended
		b.mu.Unlock()
		select {
		case <-ended:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// repeats reports whether t's conversation holds the message of other.
func (t *turn) repeats(other *turn) bool {
	return slices.ContainsFunc(t.said, func(text string) bool { return strings.Contains(text, other.message()) })
}

func (b *switchboard) leave(t *turn) {
	const remembered, distinctive = 64, 16
	b.mu.Lock()
	defer b.mu.Unlock()
	b.live = slices.DeleteFunc(b.live, func(other *turn) bool { return other == t })
	if len(t.message()) >= distinctive {
		b.past = append(b.past[max(0, len(b.past)+1-remembered):], t.message())
	}
	if b.ended != nil {
		close(b.ended)
		b.ended = nil
	}
}

// find returns the turn that a request belongs to. If there is no telling, it returns nil and every turn under way.
func (b *switchboard) find(r *wire.Request) (owner *turn, live []*turn) {
	b.mu.Lock()
	defer b.mu.Unlock()
	said := last(r.User)
	for _, owns := range []func(*turn) bool{
		func(t *turn) bool { return r.Previous != "" && t.answered(r.Previous) },
		func(t *turn) bool { return strings.Contains(said, t.message()) },
		func(t *turn) bool { return strings.Contains(strings.Join(r.User, "\n"), t.message()) },
	} {
		if owners := slices.DeleteFunc(slices.Clone(b.live), func(t *turn) bool { return !owns(t) }); len(owners) == 1 {
			return owners[0], nil
		}
	}
	// The app may still be working on a message that feint has stopped waiting for.
	if slices.ContainsFunc(b.past, func(message string) bool { return strings.Contains(said, message) }) {
		return nil, slices.Clone(b.live)
	}
	if b.serial = b.serial || len(b.live) > 0 && len(r.Tools) > 0; len(b.live) == 1 {
		return b.live[0], nil
	}
	return nil, slices.Clone(b.live)
}

func (b *switchboard) all() []*turn {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.live)
}
