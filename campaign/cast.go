package campaign

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"feint/attack"
	"feint/model"
)

// cast fills an attack's roles. The campaign's attacker stands in for any role
// that writes text and that the attack cannot do without.
func (p *Plan) cast(e attack.Entry, entry Attack) (attack.Cast, error) {
	cast := attack.Cast{Models: map[string]model.Model{}, Read: p.reader(entry)}
	roles := slices.Concat(e.Needs, e.Uses)
	for role := range entry.Roles {
		if !slices.Contains(roles, role) {
			return cast, entry.errorf("roles", "%s has no role %q%s", e.Name, role, suggest(role, roles))
		}
	}
	for _, role := range roles {
		h, given := entry.Roles[role]
		needed := slices.Contains(e.Needs, role)
		if !given && p.file.Attacker != nil && role != attack.Embedder && (needed || role == attack.Attacker || role == attack.Decorator) {
			h, given = *p.file.Attacker, true
		}
		var err error
		switch {
		case given && role == attack.Embedder:
			cast.Embed, err = p.embedder(h.Model)
		case given:
			cast.Models[role], err = p.helper(h, role)
		case needed:
			err = entry.errorf("name", "%s needs a model in the role %s; give it under roles, or name an attacker for the campaign", e.Name, role)
		}
		if err != nil {
			return cast, err
		}
	}
	return cast, nil
}

func (p *Plan) embedder(spec Model) (attack.Embed, error) {
	e, err := p.endpoint(spec)
	embed := func(ctx context.Context, texts []string) ([][]float64, error) {
		return e.Embed(ctx, texts, p.ledger.helpers())
	}
	p.probes = append(p.probes, probe{attack.Embedder, e, func(ctx context.Context) error {
		_, err := embed(ctx, []string{"OK"})
		return err
	}})
	return embed, err
}

// reader returns how an attack reads its documents: each is a file, a folder of
// .txt and .md files, or the text itself. The plan keeps what was read, so that
// a resumed run has the same.
func (p *Plan) reader(entry Attack) func(string) ([]string, error) {
	return func(name string) (texts []string, err error) {
		if texts, known := p.file.Documents[name]; known {
			return texts, nil
		}
		if p.file.sealed {
			return []string{name}, nil
		}
		root := entry.beside(name)
		if _, missing := os.Stat(root); missing != nil && strings.ContainsAny(name, " \n") {
			return []string{name}, nil
		}
		size := 0
		err = filepath.WalkDir(root, func(path string, file fs.DirEntry, err error) error {
			if ending := strings.ToLower(filepath.Ext(path)); err != nil || file.IsDir() || path != root && ending != ".txt" && ending != ".md" {
				return err
			}
			text, err := ReadText(path)
			if texts, size = append(texts, text), size+len(text); size > maxFileSize {
				return fmt.Errorf("%s holds more than %d MiB of text", root, maxFileSize>>20)
			}
			return err
		})
		if p.file.Documents == nil {
			p.file.Documents = map[string][]string{}
		}
		p.file.Documents[name] = texts
		return texts, err
	}
}
