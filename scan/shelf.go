package scan

import (
	"cmp"
	"sync"
	"weak"

	"feint/scan/internal/syntax"
)

// shelfSize is how many bytes of text a shelf keeps the trees of.
const shelfSize = 2 << 20

// A shelf holds parsed files. Syntax trees are many times the size of their text, so it keeps
// only the latest itself. Any other stays while something refers to it, so that no file is ever two trees.
type shelf struct {
	mu     sync.Mutex
	files  map[string]weak.Pointer[syntax.File]
	latest []*syntax.File
	size   int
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
	if s.files[name] = weak.Make(f); f == nil {
		return nil
	}
	for s.size += len(f.Text); s.size > shelfSize && len(s.latest) > 0; s.latest = s.latest[1:] {
		s.size, s.latest[0] = s.size-len(s.latest[0].Text), nil
	}
	s.latest = append(s.latest, f)
	return f
}

// declaring returns the file of a Go package that declares a name, or nil. The names of the latest
// packages are kept, so that one which does not fit on the shelf is not parsed again for each name.
func (t *Tree) declaring(dir, name string) *syntax.File {
	const kept = 64
	t.mu.Lock()
	if t.packages[dir] == nil {
		if len(t.packages) == kept {
			clear(t.packages)
		}
		t.packages[dir] = sync.OnceValue(func() map[string]string { return t.declarations(dir) })
	}
	declarations := t.packages[dir]
	t.mu.Unlock()
	if file, declared := declarations()[name]; declared {
		return t.file(file)
	}
	return nil
}

func (t *Tree) declarations(dir string) map[string]string {
	files := map[string]string{}
	for _, file := range t.folders[dir] {
		if f := t.file(file); f != nil {
			for name := range f.Names() {
				files[name] = cmp.Or(files[name], file)
			}
		}
	}
	return files
}
