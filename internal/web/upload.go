package web

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"strings"

	"feint/campaign"
	"feint/internal/report"
	"feint/scan"
)

const (
	scanJob   = "scan"
	maxUpload = 128 << 20
)

func (s *Server) front(r *request) error {
	if r.booth == nil {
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
	tree, err := readUpload(r, form)
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		err = fmt.Errorf("an upload can have at most %d MiB; leave out data and dependencies", maxUpload>>20)
	}
	s.start(r.player, scanJob, form, "Reading the files", func(ctx context.Context, j *job) (string, error) {
		if err != nil {
			return "", err
		}
		p, err := tree.Scan(ctx)
		if err != nil {
			return "", err
		}
		found := fmt.Sprintf("Read %s: %s, %s", report.Count(p.Files, "file"), report.Count(len(p.Agents), "agent"), report.Count(len(p.Findings), "finding"))
		j.change(func(p *progress) { p.Step, p.Log = "Laying out the levels", []string{found} })
		if form.Has("review") && r.booth != nil {
			cascade := scan.Cascade{
				Model: j.visit(r).Quiet(), Name: r.booth.Name + r.booth.URL, Cache: filepath.Join(s.Games.Home.Cache(), "scans"), Context: r.booth.Context, Concurrency: 4,
				Progress: func(done, total int) { j.Progress("The model is reviewing the project", int64(done), int64(total)) },
			}
			if _, err := cascade.Review(ctx, tree, p); err != nil {
				return "", err
			}
		}
		g, err := s.Games.FromScan(ctx, r.player, p)
		if err != nil {
			return "", err
		}
		return gameURL(g.ID), nil
	})
	return r.redirect("/")
}

// readUpload returns the files or the prompt of a request, and puts its other fields in form.
// The files stay in memory, as an archive, so no name can reach the disk.
func readUpload(r *request, form url.Values) (*scan.Tree, error) {
	parts, err := r.MultipartReader()
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	archive, files := zip.NewWriter(&packed), 0
	var name string
	var last []byte
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		data, err := io.ReadAll(part)
		if err != nil {
			return nil, err
		}
		// Part.FileName would drop the folders.
		_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
		if disposition["filename"] == "" {
			form.Set(part.FormName(), strings.ReplaceAll(string(data), "\r\n", "\n"))
			continue
		}
		name, last, files = disposition["filename"], data, files+1
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = file.Write(data)
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case files == 0 && strings.TrimSpace(form.Get("prompt")) == "":
		return nil, errors.New("paste a prompt, or choose a file or a folder")
	case files == 0:
		return oneFile("prompt.txt", []byte(form.Get("prompt")))
	case files == 1 && strings.EqualFold(path.Ext(name), ".zip"):
		return unzip(last)
	case files == 1:
		return oneFile(path.Base(name), last)
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	return unzip(packed.Bytes())
}

func oneFile(name string, data []byte) (*scan.Tree, error) {
	text, err := campaign.ReadAll(name, bytes.NewReader(data))
	return scan.Pasted(name, text), err
}

func unzip(data []byte) (*scan.Tree, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // the scan skips such a path, and says so
		return nil, err
	}
	return scan.Unzip(archive)
}
