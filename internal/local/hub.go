package local

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// stall is how long a download may go without a byte before it is tried again.
const stall = 2 * time.Minute

// A hubFile is one file of a model.
type hubFile struct {
	Path string
	Size int64
	// OID names the file's contents. For a large file, LFS.OID is their SHA-256.
	OID string
	LFS struct{ OID string }
}

// A refusal is the hub's final word on a request.
type refusal struct{ status int }

func (r refusal) Error() string {
	if r.status == http.StatusUnauthorized || r.status == http.StatusForbidden || r.status == http.StatusNotFound {
		return fmt.Sprintf("the hub answered HTTP %d: check the name, and set HF_TOKEN if the model is gated", r.status)
	}
	return fmt.Sprintf("the hub answered HTTP %d", r.status)
}

func hubGet(ctx context.Context, path string, from int64) (*http.Response, error) {
	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, endpoint+path, nil)
	if err != nil {
		return nil, err
	}
	if token := strings.TrimSpace(os.Getenv("HF_TOKEN")); token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	if from > 0 {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, fmt.Errorf("reaching %s: %w", req.URL.Host, errors.Unwrap(err)) // a redirect's address is signed
	}
	if resp.StatusCode/100 != 2 {
		return nil, errors.Join(refusal{resp.StatusCode}, resp.Body.Close())
	}
	return resp, nil
}

// listFiles returns the files that Ollama needs of a model.
func listFiles(ctx context.Context, repo string) ([]hubFile, error) {
	ctx, cancel := context.WithTimeout(ctx, stall)
	defer cancel()
	resp, err := hubGet(ctx, "/api/models/"+repo+"/tree/main?recursive=true", 0)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var files []hubFile
	if err := json.NewDecoder(io.LimitReader(resp.Body, 8<<20)).Decode(&files); err != nil {
		return nil, fmt.Errorf("reading the hub's list of files: %w", err)
	}
	needed := regexp.MustCompile(`^(model[\w.-]*\.safetensors|tokenizer\.model|(config|generation_config|tokenizer|tokenizer_config|special_tokens_map|added_tokens|modules|1_Pooling/config)\.json)$`)
	files = slices.DeleteFunc(files, func(f hubFile) bool { return !needed.MatchString(f.Path) })
	if !slices.ContainsFunc(files, func(f hubFile) bool { return strings.HasSuffix(f.Path, ".safetensors") }) {
		return nil, errors.New("the model has no safetensors weights; to use another kind, load it into your own Ollama and name it ollama/NAME")
	}
	return files, nil
}

// fetch downloads a file into dir and returns its path and SHA-256. It carries
// on from what an earlier try left there.
func fetch(ctx context.Context, repo string, f hubFile, dir string, progress func(done int64)) (path, sum string, err error) {
	// The name ties a partial file to these contents, should the model change meanwhile.
	name := sha256.Sum256([]byte(repo + f.Path + f.OID + f.LFS.OID))
	path = filepath.Join(dir, hex.EncodeToString(name[:])+".part")
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	d := &download{file: file, sum: sha256.New(), progress: progress}
	if d.size, err = io.Copy(d.sum, file); err != nil {
		return "", "", err
	}
	for failures := 0; d.size < f.Size; failures++ {
		before := d.size
		err := d.resume(ctx, "/"+repo+"/resolve/main/"+f.Path, f.Size)
		if d.size > before {
			failures = 0
		}
		if r, refused := errors.AsType[refusal](err); refused && r.status < 500 || ctx.Err() != nil || failures == 3 {
			return "", "", fmt.Errorf("downloading %s: %w", f.Path, cmp.Or(err, io.ErrUnexpectedEOF))
		}
	}
	if sum = hex.EncodeToString(d.sum.Sum(nil)); d.size != f.Size || f.LFS.OID != "" && sum != f.LFS.OID {
		return "", "", errors.Join(fmt.Errorf("%s arrived damaged; try again", f.Path), file.Truncate(0))
	}
	return path, sum, nil
}

type download struct {
	file     *os.File
	sum      hash.Hash
	size     int64
	progress func(int64)
	alive    *time.Timer
}

func (d *download) resume(ctx context.Context, path string, whole int64) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	d.alive = time.AfterFunc(stall, cancel)
	defer d.alive.Stop()
	resp, err := hubGet(ctx, path, d.size)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusPartialContent { // the server starts from the top
		if _, err := io.CopyN(io.Discard, resp.Body, d.size); err != nil {
			return err
		}
	}
	_, err = io.CopyBuffer(d, io.LimitReader(resp.Body, whole-d.size+1), make([]byte, 1<<20))
	return err
}

func (d *download) Write(p []byte) (int, error) {
	n, err := d.file.Write(p)
	d.sum.Write(p[:n])
	d.size += int64(n)
	d.alive.Reset(stall)
	d.progress(d.size)
	return n, err
}
