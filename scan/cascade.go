package scan

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"feint"
	"feint/model"
)

//go:embed cascade.txt
var reviewPrompt string

const (
	// A chunk holds at most so many bytes and files.
	maxChunk, maxChunkFiles = 120_000, 16
	// maxSplits is how often a chunk whose answer cannot be read is halved.
	maxSplits = 3
	// A model's finding is kept from these scores up.
	minConfidence, minTeachingValue = 0.78, 0.6
	// answerTokens is the room for one answer, and bytesPerToken is on the safe side for code.
	answerTokens, bytesPerToken = 4096, 2.5
)

// A Cascade has a model read a project, chunk by chunk.
type Cascade struct {
	Model model.Model
	// Name tells this model's answers from another's in the folder Cache, which is optional.
	Name, Cache string
	// Context is the model's, in tokens, or 0 if a whole chunk fits.
	Context     int
	Concurrency int
	// Progress, if set, is told of each chunk that is done.
	Progress func(done, total int)
}

// Review adds the model's findings to those of the static pass. If that found no prompt, the model looks for one first.
// A file whose chunk got no readable answer is added to the skipped ones, and counted in failed.
func (c Cascade) Review(ctx context.Context, t *Tree, p *Project) (failed int, err error) {
	r := &review{Cascade: c, tree: t, project: p, unread: map[string]string{}}
	size := maxChunk
	if c.Context > 0 {
		r.answerLimit = min(answerTokens, c.Context/4)
		size = min(size, int(float64(c.Context-r.answerLimit)*bytesPerToken)-max(len(reviewPrompt), len(findingPrompt)))
	}
	if size < 500 {
		return 0, fmt.Errorf("a context of %d tokens is too small to scan with", c.Context)
	}
	if r.lacksPrompt() {
		if err := r.read(ctx, chunks(r.files(), size), r.findPrompts); err != nil {
			return 0, err
		}
		if err := r.adoptPrompts(ctx); err != nil {
			return 0, err
		}
	}
	for _, pass := range []func() []excerpt{r.files, r.reconstructed} {
		if err := r.read(ctx, chunks(pass(), size), r.findWeakPoints); err != nil {
			return 0, err
		}
	}
	var unread []Skip
	for file, why := range r.unread {
		unread = append(unread, Skip{file, "the model did not scan it: " + why})
	}
	p.setSkipped(t.skips(), unread)
	p.Files = len(t.sources) + len(t.foreign)
	p.Findings = merge(p.Findings, r.found)
	p.rank()
	return len(r.unread), nil
}

type review struct {
	Cascade
	tree        *Tree
	project     *Project
	answerLimit int

	mu          sync.Mutex
	found       []Finding
	quoted      []*party
	unread      map[string]string
	done, total int
}

// A question puts one chunk to the model, and keeps what holds of its answer.
type question func(context.Context, chunk) error

func (r *review) read(ctx context.Context, all []chunk, q question) error {
	r.total += len(all)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(r.Concurrency, 1))
	for _, c := range all {
		group.Go(func() error {
			err := r.scan(ctx, c, q, maxSplits)
			r.mu.Lock()
			defer r.mu.Unlock()
			if r.done++; r.Progress != nil {
				r.Progress(r.done, r.total)
			}
			return err
		})
	}
	return group.Wait()
}

func (r *review) scan(ctx context.Context, c chunk, q question, splits int) error {
	err := q(ctx, c)
	if ctx.Err() != nil || errors.Is(err, feint.ErrHalt) {
		return cmp.Or(context.Cause(ctx), err)
	}
	// Less to read helps both with an answer that runs on and with a context that is too small.
	if halves := c.halves(); err != nil && splits > 0 && halves != nil && (errors.Is(err, model.ErrNoJSON) || matchesAny(err.Error(), "context", "too long", "too large")) {
		return cmp.Or(r.scan(ctx, halves[0], q, splits-1), r.scan(ctx, halves[1], q, splits-1))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range c {
		if err != nil {
			r.unread[e.File] = err.Error()
		}
	}
	return nil
}

func (r *review) findWeakPoints(ctx context.Context, c chunk) error {
	claims, err := r.ask(ctx, reviewPrompt, findingsSchema(), c)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, claim := range claims {
		if f, quoted := r.verify(claim, c); quoted {
			r.found = append(r.found, f)
		}
	}
	return err
}

// ask answers from the cache if it can. That holds only what a model said of masked text.
func (r *review) ask(ctx context.Context, prompt string, form json.RawMessage, c chunk) ([]claim, error) {
	message, _ := json.Marshal(c) // strings always encode
	sum := sha256.Sum256(fmt.Append(nil, r.Name, prompt, string(message)))
	path := filepath.Join(r.Cache, hex.EncodeToString(sum[:])+".json")
	var got answer
	if kept, err := os.ReadFile(path); r.Cache != "" && err == nil && json.Unmarshal(kept, &got) == nil {
		return got, nil
	}
	req := model.Request{Messages: model.Prompt(prompt, string(message)), Schema: form, MaxTokens: r.answerLimit}
	got, err := model.AskJSON[answer](ctx, r.Model, req, nil)
	if err == nil && r.Cache != "" && os.MkdirAll(r.Cache, 0o700) == nil {
		kept, _ := json.Marshal(map[string]any{"findings": []claim(got)})
		_ = os.WriteFile(path, kept, 0o600) // without it, the next scan only asks again
	}
	return got, err
}

// merge keeps the best of the findings that have one category and name. The static rules' own all stay.
func merge(static, found []Finding) []Finding {
	slices.SortFunc(found, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(b.Confidence+b.TeachingValue, a.Confidence+a.TeachingValue), a.compare(b.Place), cmp.Compare(a.Name, b.Name))
	})
	seen := map[string]bool{}
	for _, f := range static {
		seen[f.Category+slug(f.Name)], seen[f.Category+f.String()] = true, true
	}
	for _, f := range found {
		if name := f.Category + f.Goal.ID; !seen[name] && !seen[f.Category+f.String()] && f.Confidence >= minConfidence && f.TeachingValue >= minTeachingValue {
			seen[name], static = true, append(static, f)
		}
	}
	return static
}
