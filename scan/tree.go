package scan

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"feint/scan/internal/syntax"
)

// The limits on what is scanned. A notebook may be larger, for its outputs.
const (
	MaxFile     = 2 << 20
	maxNotebook = 32 << 20
	maxFiles    = 1_000_000
	maxUnpacked = 1 << 30
)

// A Tree is the files of a project. Nothing outside it is ever read.
type Tree struct {
	// Edited holds texts that take the place of files, by their paths.
	Edited map[string]string

	fsys   fs.FS // or nil
	closer io.Closer
	// sources are the files to scan. The code may also refer to the others that
	// are listed, by their base names, or to any beside a single file.
	sources []string
	listed  map[string][]string
	// folders holds the Go files of each folder.
	folders map[string][]string
	single  bool
	// foreign holds the source files in other languages, which only a model reads.
	foreign []string

	parsed shelf

	mu      sync.Mutex
	skipped map[string]string
	// packages holds, for a folder of Go files, the file that declares each name.
	packages map[string]func() map[string]string
}

func newTree(fsys fs.FS) *Tree {
	return &Tree{
		fsys: fsys, listed: map[string][]string{}, folders: map[string][]string{},
		skipped: map[string]string{}, packages: map[string]func() map[string]string{},
	}
}

// Open lists a folder, a zip or one file. The tree must be closed.
func Open(name string) (*Tree, error) {
	info, err := os.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.IsDir() && !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is neither a file nor a folder", name)
	case !info.IsDir() && strings.EqualFold(filepath.Ext(name), ".zip"):
		return openZip(name)
	}
	dir := name
	if !info.IsDir() {
		if name, err = filepath.EvalSymlinks(name); err != nil {
			return nil, err
		}
		dir = filepath.Dir(name)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	t := newTree(root.FS())
	if t.closer = root; !info.IsDir() {
		t.single, t.sources = true, []string{filepath.Base(name)}
		return t, nil
	}
	if err := t.walk(".", nil, false); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// Pasted returns the tree of one text, which is a prompt unless its name says otherwise.
func Pasted(name, text string) *Tree {
	t := newTree(nil)
	t.single, t.sources, t.Edited = true, []string{name}, map[string]string{name: text}
	return t
}

func openZip(name string) (*Tree, error) {
	archive, err := zip.OpenReader(name)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	t, err := Unzip(&archive.Reader)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, err), archive.Close())
	}
	t.closer = archive
	return t, nil
}

// Unzip lists an archive. Nothing is unpacked to the disk.
func Unzip(archive *zip.Reader) (*Tree, error) {
	t := newTree(archive)
	var unpacked uint64 // the reader holds each file to the size that it declares
	archive.File = slices.DeleteFunc(archive.File, func(f *zip.File) bool {
		if name := strings.ReplaceAll(f.Name, `\`, "/"); !filepath.IsLocal(name) || strings.Contains(name, ":") {
			t.skip(f.Name, "its path leaves the archive")
			return true
		}
		if (syntax.LanguageOf(f.Name) != syntax.Unknown || matches("other_language", f.Name)) && f.UncompressedSize64 <= uint64(limitFor(f.Name)) {
			unpacked += f.UncompressedSize64
		}
		return false
	})
	if unpacked > maxUnpacked {
		return nil, fmt.Errorf("its source files would unpack to more than %d GiB", maxUnpacked>>30)
	}
	return t, t.walk(".", nil, false)
}

// Close releases the folder or the archive.
func (t *Tree) Close() error {
	if t.closer == nil {
		return nil
	}
	return t.closer.Close()
}

func (t *Tree) skip(name, why string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.skipped[name] = cmp.Or(t.skipped[name], why)
}

func (t *Tree) skips() (skips []Skip) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for name, why := range t.skipped {
		skips = append(skips, Skip{name, why})
	}
	return skips
}

func limitFor(name string) int64 {
	if strings.HasSuffix(name, ".ipynb") {
		return maxNotebook
	}
	return MaxFile
}

// Read returns a file's text, or "" for one that is binary.
func (t *Tree) Read(name string) (string, error) {
	if text, edited := t.Edited[name]; edited || t.fsys == nil {
		return text, nil
	}
	file, err := t.fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() > limitFor(name) {
		return "", cmp.Or(err, fmt.Errorf("it is larger than %d MiB", limitFor(name)>>20))
	}
	data := make([]byte, info.Size())
	if _, err := io.ReadFull(file, data); err != nil {
		return "", err
	}
	text := string(data)
	if !strings.HasPrefix(text, "\ufeff") { // which must stay, so that an edit keeps it
		text, _, err = transform.String(unicode.BOMOverride(transform.Nop), text)
	}
	if strings.Contains(text, "\x00") {
		return "", nil
	}
	return text, err
}

// file returns a file that other code refers to, or nil if it cannot be read.
func (t *Tree) file(name string) *syntax.File {
	if f, known := t.parsed.find(name); known {
		return f
	}
	text, err := t.Read(name)
	if err != nil {
		t.skip(name, err.Error())
		return t.parsed.add(name, nil)
	}
	return t.parsed.add(name, t.parse(name, text))
}

// parse returns nil for a file that cannot be parsed, which is then skipped.
func (t *Tree) parse(name, text string) *syntax.File {
	f, err := syntax.Parse(name, text)
	if err != nil {
		t.skip(name, err.Error())
		return nil
	}
	return f
}

func (t *Tree) has(name string) bool {
	if t.single && t.fsys != nil {
		info, err := fs.Stat(t.fsys, name)
		return err == nil && info.Mode().IsRegular()
	}
	_, found := slices.BinarySearch(t.listed[path.Base(name)], name)
	return found
}

// locate returns the file that one of the names means in the file from, or "".
// A name is tried under each folder above from, and then as the end of any path.
func (t *Tree) locate(from string, anywhere bool, names ...string) string {
	for dir := from; dir != "."; {
		dir = path.Dir(dir)
		for _, name := range names {
			if candidate := path.Join(dir, name); t.has(candidate) {
				return candidate
			}
		}
	}
	best, shared := "", -1
	for _, name := range names {
		const most = 200 // a name that so many files have tells nothing
		candidates := t.listed[path.Base(name)]
		for _, candidate := range candidates[:min(len(candidates), most)] {
			if n := commonPrefix(candidate, from); anywhere && n > shared && strings.HasSuffix("/"+candidate, "/"+strings.TrimLeft(name, "./")) {
				best, shared = candidate, n
			}
		}
	}
	return best
}

func commonPrefix(a, b string) (n int) {
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
