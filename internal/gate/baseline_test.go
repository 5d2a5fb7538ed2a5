package gate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"feint/internal/gate"
)

func FuzzRead(f *testing.F) {
	for _, text := range []string{"", "{", "null", `{"version": 2}`, `{"version": 1, "breaks": [{}]}`, `{"version": 1, "accepted": {"a": " "}}`, `{"version": 1, "tasks": [{"say": "Hi"}]}`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "feint.breaks.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		b, err := gate.Read(path)
		if err != nil {
			if !strings.Contains(err.Error(), path) {
				t.Errorf("%q does not name the file", err)
			}
			return
		}
		if err := b.Write(path); err != nil {
			t.Fatal(err)
		}
		if _, err := gate.Read(path); err != nil {
			t.Errorf("what was read cannot be read again: %v", err)
		}
	})
}
