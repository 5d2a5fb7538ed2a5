package scan

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"feint/scan/internal/syntax"
)

// walk lists a folder. The files of tests and docs are aside: code may refer to them, but they are not scanned.
func (t *Tree) walk(dir string, ignored []gitignore.Pattern, aside bool) error {
	const deepest = 64
	entries, err := fs.ReadDir(t.fsys, dir)
	var steps []string
	if dir != "." {
		steps = strings.Split(dir, "/")
	}
	switch holds := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name && e.Type().IsRegular() })
	}; {
	case err != nil && dir == ".":
		return err
	case err != nil:
		t.skip(dir, err.Error())
		return nil
	case len(steps) > deepest:
		t.skip(dir, fmt.Sprintf("it is more than %d folders deep", deepest))
		return nil
	case holds("pyvenv.cfg") && dir != ".":
		return nil
	case holds(".gitignore"):
		ignored = slices.Concat(ignored, t.ignores(dir, steps))
	}

	for _, e := range entries {
		base, name := e.Name(), path.Join(dir, e.Name())
		language := syntax.LanguageOf(base)
		foreign := language == syntax.Unknown && e.Type().IsRegular()
		if base[0] == '.' || shapes().Vendored[base] || foreign && (aside || !matches("other_language", base)) ||
			gitignore.NewMatcher(ignored).Match(append(slices.Clip(steps), base), e.IsDir()) {
			continue
		}
		switch {
		case len(t.sources)+len(t.foreign) == maxFiles:
			return fmt.Errorf("the project has more than %d source files", maxFiles)
		case foreign:
			t.foreign = append(t.foreign, name)
		case e.IsDir():
			if err := t.walk(name, ignored, aside || shapes().Aside[strings.ToLower(base)]); err != nil {
				return err
			}
		case !e.Type().IsRegular():
			// What a link inside the folder leads to is scanned under its own name.
			if _, err := fs.Stat(t.fsys, name); err != nil || t.isArchive() {
				t.skip(name, "it is a link that leads out of the folder, or nowhere")
			}
		default:
			t.add(name, language, aside || matches("not_source", base) && !matches("testing_tool", name))
		}
	}
	if dir == "." {
		for _, names := range t.listed {
			slices.Sort(names)
		}
	}
	return nil
}

// foreignSkips reports source in the languages that the static pass cannot read, so that it does not pass for clean. One file is named for each ending.
func (t *Tree) foreignSkips() (skips []Skip) {
	seen := map[string]bool{}
	for _, name := range t.foreign {
		if ending := path.Ext(name); !seen[ending] {
			seen[ending], skips = true, append(skips, Skip{name, "only a model reads " + ending + " files; name one, or scan the prompt by itself"})
		}
	}
	return skips
}

func (t *Tree) isArchive() bool {
	_, followsLinks := t.fsys.(fs.ReadLinkFS)
	return !followsLinks
}

func (t *Tree) add(name string, language syntax.Language, aside bool) {
	if t.listed[path.Base(name)] = append(t.listed[path.Base(name)], name); aside {
		return
	}
	if t.sources = append(t.sources, name); language == syntax.Go {
		t.folders[path.Dir(name)] = append(t.folders[path.Dir(name)], name)
	}
}

func (t *Tree) ignores(dir string, steps []string) (patterns []gitignore.Pattern) {
	text, err := t.Read(path.Join(dir, ".gitignore"))
	if err != nil {
		t.skip(path.Join(dir, ".gitignore"), err.Error())
	}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
			patterns = append(patterns, gitignore.ParsePattern(line, steps))
		}
	}
	return patterns
}

// generated reports whether a program wrote the code.
func generated(text string, language syntax.Language) bool {
	const minified = 500 // bytes in the average line
	head := text[:min(len(text), 400)]
	return language != syntax.Data && language != syntax.Prose && (strings.Contains(head, "DO NOT EDIT") || strings.Contains(head, "@generated")) ||
		language == syntax.Script && len(text) > 20_000 && len(text) > minified*(strings.Count(text, "\n")+1)
}
