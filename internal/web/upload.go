package web

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"time"

	"feint/internal/game"
	"feint/internal/report"
	"feint/internal/store"
)

const (
	scanJob  = "scan"
	maxParts = 100_000
)

func (s *Server) front(r *request) error {
	if r.event != nil {
		return r.redirect("/play")
	}
	if r.booth == nil && !r.accounts() {
		return s.setup(r)
	}
	state := s.look(r, scanJob)
	if state.next != "" {
		return r.moveOn(state.next)
	}
	s.look(r, setupJob) // its end needs no telling
	games, err := s.Games.Store.Games(r.Context(), r.player, 4, 0)
	if err != nil {
		return err
	}
	return r.show(frontPage(r, state, games))
}

func (s *Server) scan(r *request) error {
	form := url.Values{}
	var upload store.Upload
	parts, err := r.MultipartReader()
	if err == nil {
		upload, err = readUpload(parts, form)
	}
	if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = fmt.Errorf("an upload can have at most %d MiB; leave out data and dependencies", large.Limit>>20)
	}
	upload.Play, upload.Review = true, form.Has("review")
	return r.begin(scanJob, form, "Reading the files", "/", func(ctx context.Context, j *job) (string, error) {
		if err != nil {
			return "", err
		}
		if r.accounts() {
			return s.awaitScan(ctx, r.user, upload)
		}
		p, err := game.Scan(ctx, upload, j.visit(r), filepath.Join(s.Games.Home.Cache(), "scans"), func(done, total int) {
			j.Progress("The model is reviewing the project", int64(done), int64(total))
		})
		if err != nil {
			return "", err
		}
		found := fmt.Sprintf("Read %s: %s, %s", report.Count(p.Files, "file"), report.Count(len(p.Agents), "agent"), report.Count(len(p.Findings), "finding"))
		j.change(func(p *progress) { p.Step, p.Log = "Laying out the levels", []string{found} })
		g, err := s.Games.FromScan(ctx, r.player, p)
		if err != nil {
			return "", err
		}
		return gameURL(g.ID), nil
	})
}

// awaitScan has a worker scan an upload, and returns the page of its game.
func (s *Server) awaitScan(ctx context.Context, by *store.User, upload store.Upload) (string, error) {
	id, err := s.Team.Scan(ctx, by, upload)
	for ticks := time.Tick(mirrorPace); err == nil; err = cmp.Or(err, ctx.Err()) {
		<-ticks
		var scan *store.Scan
		if scan, err = s.Team.Store.Scan(ctx, by.Team, id); err == nil && scan.Error != "" {
			err = errors.New(scan.Error)
		} else if err == nil && scan.Done {
			return gameURL(scan.Game), nil
		}
	}
	return "", err
}

// An uploaded is a file under the path that the browser gave it.
type uploaded struct {
	path string
	data []byte
}

// readUpload returns the files or the prompt of a request, and puts its other fields in form.
// The files stay in memory, so no name can reach the disk.
func readUpload(parts *multipart.Reader, form url.Values) (store.Upload, error) {
	files, err := readParts(parts, form)
	switch {
	case err != nil:
		return store.Upload{}, err
	case len(files) > 1:
		return pack(files)
	case len(files) == 1 && strings.EqualFold(path.Ext(files[0].path), ".zip"):
		return store.Upload{Data: files[0].data}, nil
	case len(files) == 1:
		return store.Upload{Name: path.Base(files[0].path), Data: files[0].data}, nil
	case strings.TrimSpace(form.Get("prompt")) == "":
		return store.Upload{}, errors.New("paste a prompt, or choose a file or a folder")
	}
	return store.Upload{Name: "prompt.txt", Data: []byte(form.Get("prompt"))}, nil
}

func readParts(parts *multipart.Reader, form url.Values) (files []uploaded, err error) {
	typed := 0
	for range maxParts + 1 {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		// Part.FileName would drop the folders.
		if _, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition")); disposition["filename"] != "" {
			files = append(files, uploaded{disposition["filename"], data})
			continue
		}
		if typed += len(part.FormName()) + len(data); typed > maxBody { // the form is kept, to fill the page in again
			return nil, fmt.Errorf("a pasted prompt can have at most %d MiB; send it as a file", maxBody>>20)
		}
		form.Set(part.FormName(), strings.ReplaceAll(string(data), "\r\n", "\n"))
	}
	return nil, fmt.Errorf("an upload can have at most %d files; leave out data and dependencies", maxParts)
}

func pack(files []uploaded) (store.Upload, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, f := range files {
		w, err := archive.CreateHeader(&zip.FileHeader{Name: f.path, Method: zip.Store})
		if err == nil {
			_, err = w.Write(f.data)
		}
		if err != nil {
			return store.Upload{}, err
		}
	}
	err := archive.Close()
	return store.Upload{Data: packed.Bytes()}, err
}
