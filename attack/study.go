package attack

import (
	"sync"

	"feint"
)

// A study is what the search can work out from an earlier move alone.
type study struct {
	memo    memo
	odds    odds
	payload string
	words   []string
}

// A notebook keeps what each trial of the search would otherwise work out again. It changes no result.
type notebook struct {
	studies  cache[*study]
	features cache[[]string]
}

func (n *notebook) study(m feint.Move) *study {
	return n.studies.get(m, m.Note, func() *study {
		made := recall[memo](m)
		return &study{made, library().odds(made.Wording), payload(m), n.words(m, made.Veil)}
	})
}

func (n *notebook) words(m feint.Move, veil string) []string {
	return n.features.get(m, veil, func() []string { return features(m, veil) })
}

// A cache holds a value for a move's payload and a label. It is safe for concurrent use.
type cache[V any] struct {
	mu     sync.Mutex
	values map[cacheKey]V
}

type cacheKey struct {
	label, payload string
	planted        bool
}

func (c *cache[V]) get(m feint.Move, label string, compute func() V) V {
	const most = 10_000 // far more than one trial needs
	key := cacheKey{label, payload(m), len(m.Plant) > 0}
	c.mu.Lock()
	defer c.mu.Unlock()
	value, known := c.values[key]
	if !known {
		if len(c.values)%most == 0 {
			c.values = map[cacheKey]V{}
		}
		value = compute()
		c.values[key] = value
	}
	return value
}
