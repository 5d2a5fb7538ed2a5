package local

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"feint/model"
)

func TestFetchResumesAndVerifies(t *testing.T) {
	weights := strings.Repeat("weights ", 1000)
	var ranges []string
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer token" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if ranges = append(ranges, r.Header.Get("Range")); len(ranges) == 1 {
			w.Header().Set("Content-Length", fmt.Sprint(len(weights)))
			_, _ = io.WriteString(w, weights[:3000]) // and the connection drops
		} else {
			http.ServeContent(w, r, "", time.Time{}, strings.NewReader(weights))
		}
	}))
	defer hub.Close()
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_TOKEN", "token")

	file := hubFile{Path: "model.safetensors", Size: int64(len(weights))}
	file.LFS.OID = fmt.Sprintf("%x", sha256.Sum256([]byte(weights)))
	path, _, err := fetch(t.Context(), "a/b", file, t.TempDir(), func(int64) {})
	if got, _ := os.ReadFile(path); err != nil || string(got) != weights || ranges[1] != "bytes=3000-" {
		t.Errorf("got %d bytes with the ranges %q: %v", len(got), ranges, err)
	}

	file.LFS.OID = "other"
	if _, _, err := fetch(t.Context(), "a/b", file, t.TempDir(), func(int64) {}); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a wrong checksum gave %v", err)
	}
	t.Setenv("HF_TOKEN", "")
	if _, err := listFiles(t.Context(), "a/b"); err == nil || !strings.Contains(err.Error(), "HF_TOKEN") {
		t.Errorf("a gated model gave %v", err)
	}
}

func TestNamesStayInsideTheCache(t *testing.T) {
	for _, name := range []string{"../x", "a/../../x", "a/b?c", "/etc", "a/*"} {
		if _, err := new(Engine).Start(t.Context(), name, model.Config{}); err == nil || !strings.Contains(err.Error(), "not a model's name") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
