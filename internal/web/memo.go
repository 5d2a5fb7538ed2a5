package web

import (
	"maps"
	"sync"
	"time"
)

// A memo keeps values for a while, and works each out once however many ask at the same time.
type memo[T any] struct {
	life time.Duration

	mu      sync.Mutex
	entries map[string]memoEntry[T]
	swept   time.Time
}

type memoEntry[T any] struct {
	value func() (T, error)
	born  time.Time
}

func (m *memo[T]) get(key string, work func() (T, error)) (T, error) {
	return m.entry(key, work).value()
}

func (m *memo[T]) entry(key string, work func() (T, error)) memoEntry[T] {
	m.mu.Lock()
	defer m.mu.Unlock()
	stale := func(_ string, e memoEntry[T]) bool { return time.Since(e.born) > m.life }
	if m.entries == nil {
		m.entries = map[string]memoEntry[T]{}
	}
	if time.Since(m.swept) > m.life {
		maps.DeleteFunc(m.entries, stale)
		m.swept = time.Now()
	}
	if stale(key, m.entries[key]) {
		m.entries[key] = memoEntry[T]{sync.OnceValues(work), time.Now()}
	}
	return m.entries[key]
}

func (m *memo[T]) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	clear(m.entries)
}
