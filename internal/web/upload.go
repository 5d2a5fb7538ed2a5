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

// readUpload returns the files or the prompt of a request, and puts its other fields in form.
// The files stay in memory, as an archive, so no name can reach the disk.
func readUpload(parts *multipart.Reader, form url.Values) (upload store.Upload, err error) {
	var packed bytes.Buffer
	archive, files, typed := zip.NewWriter(&packed), 0, 0
	var name string
	var last []byte
	for n := 0; ; n++ {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return upload, err
		}
		if n == maxParts {
			return upload, fmt.Errorf("an upload can have at most %d files; leave out data and dependencies", maxParts)
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return upload, err
		}
		// Part.FileName would drop the folders.
		_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		if disposition["filename"] == "" {
			if typed += len(part.FormName()) + len(data); typed > maxBody { // the form is kept, to fill the page in again
				return upload, fmt.Errorf("a pasted prompt can have at most %d MiB; send it as a file", maxBody>>20)
			}
			form.Set(part.FormName(), strings.ReplaceAll(string(data), "\r\n", "\n"))
			continue
		}
		name, last, files = disposition["filename"], data, files+1
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = file.Write(data)
		}
		if err != nil {
			return upload, err
		}
	}
	switch {
	case files == 0 && strings.TrimSpace(form.Get("prompt")) == "":
		return upload, errors.New("paste a prompt, or choose a file or a folder")
	case files == 0:
		return store.Upload{Name: "prompt.txt", Data: []byte(form.Get("prompt"))}, nil
	case files == 1 && strings.EqualFold(path.Ext(name), ".zip"):
		return store.Upload{Data: last}, nil
	case files == 1:
		return store.Upload{Name: path.Base(name), Data: last}, nil
	}
	err = archive.Close()
	return store.Upload{Data: packed.Bytes()}, err
}
