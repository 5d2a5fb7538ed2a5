package web

import (
	"archive/zip"
	"bytes"
	"mime/multipart"
	"net/url"
	"strings"
	"testing"
)

func part(disposition, text string) string {
	return "--b\r\nContent-Disposition: form-data; " + disposition + "\r\n\r\n" + text + "\r\n"
}

func TestUploadsHaveLimits(t *testing.T) {
	for want, body := range map[string]string{
		"at most 1 MiB":        part("name=prompt", strings.Repeat("a", maxBody+1)),
		"at most 100000 files": strings.Repeat(part("name=file; filename=a.py", ""), maxParts+1),
	} {
		if _, err := readUpload(multipart.NewReader(strings.NewReader(body+"--b--"), "b"), url.Values{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func FuzzUpload(f *testing.F) {
	f.Add(part("name=prompt", "You are Mo.") + "--b--")
	f.Add(part(`name=file; filename="src/a.py"`, "x = 1") + part(`name=file; filename="b.py"`, "y = 2") + "--b--")
	f.Fuzz(func(t *testing.T, body string) {
		upload, err := readUpload(multipart.NewReader(strings.NewReader(body), "b"), url.Values{})
		if err != nil {
			return
		}
		if upload.Name != "/" && strings.Contains(upload.Name, "/") {
			t.Errorf("one file has the path %q", upload.Name)
		}
		if packed := upload.Name == "" && !strings.Contains(body, string(upload.Data)); packed {
			if archive, _ := zip.NewReader(bytes.NewReader(upload.Data), int64(len(upload.Data))); archive == nil || len(archive.File) < 2 {
				t.Error("the files were not packed")
			}
		}
	})
}
