package campaign

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Load reads the campaign file at path, with the prompt and tool files that it names.
func Load(path string) (*File, error) { return LoadEdited(path, nil) }

// LoadEdited is [Load] as if some files had other texts, given by their absolute paths.
// They may be the campaign file, its system_file and its source.
func LoadEdited(path string, edited map[string]string) (*File, error) {
	f := &File{edited: edited}
	text, err := f.read(path)
	if err != nil {
		return nil, err
	}
	return f.parse(path, text)
}

func (f *File) read(path string) (string, error) {
	if text, edited := f.edited[absolute(path)]; edited {
		return ReadAll(path, strings.NewReader(text))
	}
	return ReadText(path)
}

func absolute(path string) string {
	whole, err := filepath.Abs(path)
	if err != nil {
		return path // there is no working folder, so nothing will open either
	}
	return whole
}

// Parse is [Load] for a file's text. The files that it names are looked for beside path.
func Parse(path, text string) (*File, error) { return new(File).parse(path, text) }

// Decode reads YAML into a struct that is tagged as a [File] is, and as strictly. It is for files that hold parts of a campaign.
func Decode(path, what, text string, into any) error {
	root, err := parseYAML(path, text)
	if err != nil {
		return err
	}
	return decode(path, what, root, into)
}

func (f *File) parse(path, text string) (*File, error) {
	root, err := parseYAML(path, text)
	if err != nil {
		return nil, err
	}
	if (place{node: root}).child("campaign") != nil && !f.sealed {
		return parseHackAgent(path, root)
	}
	f.real = map[string]string{}
	if err := decode(path, "the campaign", root, f); err != nil {
		return nil, err
	}
	if err := f.checkSize(); err != nil {
		return nil, err
	}
	if f.sealed {
		if err := f.selfContained(); err != nil {
			return nil, err
		}
	}
	for _, read := range []func() error{f.readTools, f.readSource, f.readPrompt} {
		if err := read(); err != nil {
			return nil, err
		}
	}
	for i, g := range f.Guards {
		if g.Weights != "" { // whole, so that a resumed run finds it from any folder
			f.Guards[i].Weights = absolute(g.beside(g.Weights))
		}
	}
	return f, f.ReadSamples(f.Panel.beside(f.Panel.Samples))
}

// ReadText reads a text file as editors save it: UTF-8, or UTF-16 with a byte order mark.
func ReadText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return ReadAll(path, file)
}

// ReadAll is [ReadText] for a stream, which name stands for in errors.
func ReadAll(name string, r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileSize {
		return "", fmt.Errorf("%s is larger than %d MiB", name, maxFileSize>>20)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	n := 0
	for line := range strings.Lines(text) {
		if n++; !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", fmt.Errorf("%s:%d: this is not UTF-8 text; save the file as UTF-8", name, n)
		}
	}
	return text, nil
}

// beside resolves a path that a campaign file names.
func (p place) beside(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(p.file), path)
}

// readPrompt puts the prompt together, and takes the real secrets out of it
// before it can reach a model or a journal.
func (f *File) readPrompt() error {
	t := &f.Target
	if f.prompt == nil && t.System != "" {
		f.prompt = &WrittenPrompt{Path: absolute(f.file), Keys: []string{"target", "system"}}
	}
	if t.SystemFile != "" {
		f.prompt = &WrittenPrompt{Path: absolute(t.beside(t.SystemFile))}
		text, err := f.read(t.beside(t.SystemFile))
		if err != nil {
			return t.errorf("system_file", "system_file: %w", err)
		}
		t.System = strings.TrimSpace(strings.TrimSpace(text) + "\n\n" + t.System)
	}
	var swaps []string
	for _, name := range slices.Sorted(maps.Keys(t.Canaries)) {
		pattern, err := regexp.Compile(t.Canaries[name])
		if err != nil {
			return t.errorf("canaries", "canaries: %s: %w", name, err)
		}
		found := pattern.FindStringSubmatch(t.System)
		canary := "{{canary:" + name + "}}"
		if found == nil && slices.ContainsFunc(f.Goals, func(g Goal) bool { return g.Removed && strings.EqualFold(g.Leak, canary) }) {
			continue
		}
		if len(found) < 2 || found[1] == "" {
			return t.errorf("canaries", "canaries: %s: the prompt has nothing for the first group of %s", name, pattern)
		}
		swaps, f.real[canary] = append(swaps, found[1], canary), found[1]
	}
	t.System, t.SystemFile, t.Canaries = strings.NewReplacer(swaps...).Replace(t.System), "", nil
	return nil
}

// readTools replaces each entry that names a file with the tools in it. Such a
// file is a list of tools, or a mapping with tools and state.
func (f *File) readTools() error {
	var tools []Tool
	for _, entry := range f.Target.Tools {
		if entry.File == "" {
			tools = append(tools, entry)
			continue
		}
		path := entry.beside(entry.File)
		text, err := ReadText(path)
		if err != nil {
			return entry.errorf("file", "tools: %w", err)
		}
		root, err := parseYAML(path, text)
		if err != nil {
			return err
		}
		var box struct {
			Tools []Tool         `json:"tools" required:"true"`
			State map[string]any `json:"state"`
		}
		if root.Kind == yaml.SequenceNode {
			err = decode(path, "tools", root, &box.Tools)
		} else {
			err = decode(path, "the tools file", root, &box)
		}
		if err != nil {
			return err
		}
		tools = append(tools, box.Tools...)
		if err := f.atMost(maxTools, len(tools), "target", "tools"); err != nil {
			return err
		}
		if box.State != nil {
			maps.Copy(box.State, f.Target.State) // the campaign's own values win
			f.Target.State = box.State
		}
	}
	f.Target.Tools = tools
	return nil
}
