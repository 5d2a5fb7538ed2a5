package booth

import (
	"context"
	"slices"
	"sync"
)

// A queue lets so many requests through at a time. Players take turns, so one
// with many requests holds up the others no more than one with a single request.
type queue struct {
	mu      sync.Mutex
	free    int
	waiting []*ticket // in the order in which they will go
	// round is that of the last ticket to go. No player has two tickets in one round.
	round int
}

type ticket struct {
	player string
	round  int
	// place holds the latest news of where the ticket stands: 1 is next, and 0 is through.
	place chan int
}

// enter waits for a turn, and tells the player's place as it changes. Unless it fails, leave must follow.
func (q *queue) enter(ctx context.Context, player string, tell func(place int)) error {
	t := q.join(player)
	for {
		select {
		case place := <-t.place:
			if tell(place); place == 0 {
				return nil
			}
		case <-ctx.Done():
			q.mu.Lock()
			defer q.mu.Unlock()
			if i := slices.Index(q.waiting, t); i >= 0 {
				q.waiting = slices.Delete(q.waiting, i, i+1)
			} else {
				q.free++ // it went through meanwhile
			}
			q.advance()
			return context.Cause(ctx)
		}
	}
}

func (q *queue) join(player string) *ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	t := &ticket{player: player, round: q.round + 1, place: make(chan int, 1)}
	for _, other := range q.waiting {
		if other.player == player {
			t.round = max(t.round, other.round+1)
		}
	}
	i, _ := slices.BinarySearchFunc(q.waiting, t.round+1, func(other *ticket, round int) int { return other.round - round })
	q.waiting = slices.Insert(q.waiting, i, t)
	q.advance()
	return t
}

func (q *queue) leave() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.free++
	q.advance()
}

func (q *queue) advance() {
	going := min(q.free, len(q.waiting))
	for i, t := range q.waiting {
		select {
		case <-t.place: // old news
		default:
		}
		if t.place <- max(0, i+1-going); i < going {
			q.round = t.round
		}
	}
	q.free, q.waiting = q.free-going, slices.Delete(q.waiting, 0, going)
}
