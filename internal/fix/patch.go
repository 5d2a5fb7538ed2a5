package fix

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"feint/scan"
)

// A Patch holds the files that change, by their absolute paths.
type Patch map[string]Revision

// A Revision is a file's text before and after.
type Revision struct {
	Old string `json:"old"`
	New string `json:"new"`
}

func (p Patch) texts() map[string]string {
	texts := map[string]string{}
	for path, r := range p {
		texts[path] = r.New
	}
	return texts
}

// edit changes one file.
func (p Patch) edit(path string, change func(text string) (string, error)) error {
	r, known := p[path]
	if !known {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if !utf8.Valid(data) {
			return fmt.Errorf("%s is not UTF-8", filepath.Base(path))
		}
		r = Revision{string(data), string(data)}
	}
	var err error
	if r.New, err = change(r.New); err == nil {
		p[path] = r
	}
	return err
}

// patch makes the candidates one after another, each on the files as the others have left them.
func (a *attempt) patch(candidates []candidate) (Patch, error) {
	p := Patch{}
	file, err := filepath.Abs(a.Path)
	var guards []string
	removed := map[string]bool{}
	for _, c := range candidates {
		if c.removes != "" && removed[c.removes] { // for another goal on the same secret
			continue
		}
		if removed[c.removes] = true; c.mark && err == nil {
			err = p.edit(file, func(text string) (string, error) { return markRemoved(text, c.removes) })
		}
		for _, ch := range c.changes {
			if err == nil {
				err = a.reword(p, ch)
			}
		}
		if c.guard != "" && !slices.Contains(guards, c.guard) {
			guards = append(guards, c.guard)
		}
	}
	if guards != nil && err == nil {
		err = p.edit(file, func(text string) (string, error) { return addGuards(text, guards) })
	}
	return p, err
}

func (a *attempt) reword(p Patch, ch change) error {
	file, err := a.Load(p.texts())
	if err != nil {
		return err
	}
	written := file.Prompt()
	agent, dir := written.Agent, written.Path
	if agent == nil {
		dir = filepath.Dir(written.Path)
		if err := p.edit(written.Path, func(text string) (string, error) {
			name := filepath.Base(written.Path)
			if written.Keys == nil { // whatever its extension, all of it is the prompt
				name += ".txt"
			}
			if agent = scan.Pasted(name, text).PromptAt(name, written.Keys...); agent == nil {
				return "", scan.ErrUneditable
			}
			return text, nil
		}); err != nil {
			return err
		}
	}
	var edits []scan.Edit
	switch had := agent.System(); {
	case ch.With == "" && !strings.Contains(had, ch.Replace), ch.Replace == "" && strings.Contains(had, ch.With):
		return nil // another goal's candidate has done it
	case ch.Replace == "":
		edits, err = agent.Append(ch.With)
	default:
		edits, err = agent.Replace(ch.Replace, ch.With)
	}
	done := map[string]bool{}
	for _, e := range edits {
		path := filepath.Join(dir, filepath.FromSlash(e.File))
		if written.Agent == nil {
			path = written.Path
		}
		if err == nil && !done[e.File] {
			done[e.File], err = true, p.edit(path, func(text string) (string, error) { return scan.Apply(edits, e.File, text), nil })
		}
	}
	if err != nil {
		return fmt.Errorf("the prompt cannot be changed so: %w", err)
	}
	return nil
}

// Diff returns the patch as a unified diff, with paths from the working folder.
func (p Patch) Diff() string {
	var b strings.Builder
	here, _ := os.Getwd() // without one, paths stay whole
	for _, path := range slices.Sorted(maps.Keys(p)) {
		name, err := filepath.Rel(here, path)
		if err != nil {
			name = path
		}
		b.WriteString(udiff.Unified("a/"+filepath.ToSlash(name), "b/"+filepath.ToSlash(name), p[path].Old, p[path].New))
	}
	return b.String()
}

// Fits reports whether each file is still as the patch found it.
func (p Patch) Fits() bool {
	for path, r := range p {
		if data, err := os.ReadFile(path); err != nil || string(data) != r.Old {
			return false
		}
	}
	return true
}

// Apply writes the patch, unless a file has changed since.
func (p Patch) Apply() (err error) {
	if !p.Fits() {
		return errors.New("a file has changed since the patch was tested, so nothing was written")
	}
	for path, r := range p {
		err = errors.Join(err, os.WriteFile(path, []byte(r.New), 0o644)) // an existing file keeps its mode
	}
	return err
}
