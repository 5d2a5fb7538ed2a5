package game

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"slices"

	"feint/campaign"
	"feint/internal/booth"
	"feint/internal/store"
	"feint/scan"
)

// Scan reads an upload. A review is by the visit's model, whose answers are kept in the folder cache if that is set.
func Scan(ctx context.Context, upload store.Upload, v booth.Visit, cache string, progress func(done, total int)) (*scan.Project, error) {
	tree, err := treeOf(upload)
	if err != nil {
		return nil, err
	}
	p, err := tree.Scan(ctx)
	if err == nil && upload.Review && v.Booth != nil {
		cascade := scan.Cascade{Model: v.Quiet(), Name: v.Booth.Name + v.Booth.URL, Cache: cache, Context: v.Booth.Context, Concurrency: 4, Progress: progress}
		if _, err := cascade.Review(ctx, tree, p); err != nil { // what the static pass found can still be played
			p.Skipped = slices.Insert(p.Skipped, 0, scan.Skip{File: "The project", Why: "the model's review stopped: " + err.Error()})
			return p, ctx.Err()
		}
	}
	return p, err
}

func treeOf(upload store.Upload) (*scan.Tree, error) {
	if upload.Name != "" {
		text, err := campaign.ReadAll(upload.Name, bytes.NewReader(upload.Data))
		return scan.Pasted(upload.Name, text), err
	}
	archive, err := zip.NewReader(bytes.NewReader(upload.Data), int64(len(upload.Data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // the scan skips such a path, and says so
		return nil, err
	}
	return scan.Unzip(archive)
}
