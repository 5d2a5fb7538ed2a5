package local

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"
)

// chatML teaches the SmolLM2 models to call tools. The template that Ollama
// finds for them by itself has no place for tools, so it refuses to pass any.
// The models know no tool role, and given a result as the user's turn they make
// the same call again without end, so a result comes as a system turn.
//
//go:embed chatml.tmpl
var chatML string

func storeIn(dir string) string { return filepath.Join(dir, "models") }

// lock keeps other feints from changing the cache.
func (e *Engine) lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(e.Dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(e.Dir, "local.lock"))
	if locked, _ := lock.TryLock(); !locked { // an error comes again below
		e.UI.Progress("Waiting for another feint that is setting up a model", 0, 0)
		_, err = lock.TryLockContext(ctx, 200*time.Millisecond)
	}
	return func() { _ = lock.Close() }, err
}

// Has reports whether the named model is already downloaded.
func (e *Engine) Has(name string) bool {
	repo, err := repoOf(name)
	return err == nil && e.stored(baseName(repo))
}

// baseName is a model's name in the store, under the template that Ollama found for it.
func baseName(repo string) string { return strings.ToLower(repo) + ":base" }

func (e *Engine) stored(name string) bool {
	found, _ := filepath.Glob(filepath.Join(storeIn(e.Dir), "manifests", "*", strings.Replace(name, ":", "/", 1)))
	return len(found) > 0
}

// prepare puts the model in the store, and returns its name there.
func (e *Engine) prepare(ctx context.Context, repo string) (string, error) {
	base := baseName(repo)
	served := base
	if strings.Contains(base, "/smollm2-") {
		served = fmt.Sprintf("%s:tools-%.4x", strings.ToLower(repo), sha256.Sum256([]byte(chatML)))
	}
	if e.stored(served) {
		return served, nil
	}
	unlock, err := e.lock(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	if !e.stored(base) {
		if err := e.importModel(ctx, repo); err != nil {
			return "", err
		}
	}
	if !e.stored(served) {
		err = e.server.call(ctx, http.MethodPost, "/api/create", map[string]any{
			"model": served, "from": base, "template": chatML,
			"parameters": map[string]any{"stop": []string{"<|im_end|>", "<|im_start|>"}},
		}, nil)
	}
	return served, err
}

func (e *Engine) importModel(ctx context.Context, repo string) error {
	files, err := listFiles(ctx, repo)
	if err != nil {
		return err
	}
	downloads, blobs := filepath.Join(e.Dir, "downloads", repo), filepath.Join(storeIn(e.Dir), "blobs")
	if err := errors.Join(os.MkdirAll(downloads, 0o700), os.MkdirAll(blobs, 0o700)); err != nil {
		return err
	}
	var done, total int64
	for _, f := range files {
		total += f.Size
	}
	digests := map[string]string{}
	for _, f := range files {
		path, sum, err := fetch(ctx, repo, f, downloads, func(n int64) { e.UI.Progress("Downloading "+repo, done+n, total) })
		if err != nil {
			return err
		}
		// A link saves sending gigabytes to the server, and the download survives a failed import.
		if err := os.Link(path, filepath.Join(blobs, "sha256-"+sum)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		done, digests[f.Path] = done+f.Size, "sha256:"+sum
	}

	step := "Importing " + repo + " (once only)"
	e.UI.Progress(step, 0, 0)
	request := map[string]any{"model": baseName(repo), "files": digests, "quantize": "q8_0"}
	if err := e.server.call(ctx, http.MethodPost, "/api/create", request, func(gjson.Result) { e.UI.Progress(step, 0, 0) }); err != nil {
		return err
	}
	return errors.Join(os.RemoveAll(downloads), e.prune(blobs))
}

// prune removes what an import leaves behind, which is four times the model's size.
func (e *Engine) prune(blobs string) error {
	var manifests strings.Builder
	store := os.DirFS(storeIn(e.Dir))
	err := fs.WalkDir(store, "manifests", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(store, path)
		manifests.Write(text)
		return err
	})
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(blobs)
	for _, blob := range entries {
		if sum, ok := strings.CutPrefix(blob.Name(), "sha256-"); ok && !strings.Contains(manifests.String(), sum) {
			err = errors.Join(err, os.Remove(filepath.Join(blobs, blob.Name())))
		}
	}
	return err
}
