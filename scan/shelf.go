package scan

import (
	"sync"
	"weak"

	"feint/scan/internal/syntax"
)

// A shelf holds parsed files. Syntax trees are many times the size of their text, so it keeps
// only the latest itself. Any other stays while something refers to it, so that no file is ever two trees.
type shelf struct {
	mu     sync.Mutex
	files  map[string]weak.Pointer[syntax.File]
	latest [512]*syntax.File
	added  int
}

// find reports whether a file is known. One that cannot be read is known, and nil.
func (s *shelf) find(name string) (f *syntax.File, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, added := s.files[name]
	f = p.Value()
	return f, f != nil || added && p == weak.Pointer[syntax.File]{}
}

// add returns f, or the same file as another goroutine has just added it.
func (s *shelf) add(name string, f *syntax.File) *syntax.File {
	s.mu.Lock()
	defer s.mu.Unlock()
	if first := s.files[name].Value(); first != nil {
		return first
	}
	if s.files == nil {
		s.files = map[string]weak.Pointer[syntax.File]{}
	}
	s.files[name], s.latest[s.added%len(s.latest)] = weak.Make(f), f
	s.added++
	return f
}
