package quest

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTheDocsExamplesLoad(t *testing.T) {
	doc, _ := os.ReadFile("../../docs/quest.md")
	block := func(kind string) string {
		return regexp.MustCompile("(?s)```" + kind + "\n(.*?)```").FindStringSubmatch(string(doc))[1]
	}
	if c, warnings, err := LoadConfig(write(t, "config.toml", block("toml"))); err != nil || warnings != nil || c.Choice().Fallback[0] != "openai/gpt-5-nano" {
		t.Error(c, warnings, err)
	}
	if levels, err := LoadLevels(t.Context(), filepath.Dir(write(t, "1.yaml", block("yaml")))); err != nil || len(levels[0].Filters) != 2 {
		t.Error(levels, err)
	}
}

func TestBadConfigs(t *testing.T) {
	for text, want := range map[string]string{
		"[server]\nport = 'x'": "config.toml:2: want a value of type int, not string",
		"[game\n":              "config.toml:1: ",
		"[game]\nhard_mode_rotation_interval = 0": "at least 1",
		"[game]\npassword_words = [' ']":          "no word",
		"[game]\npassword_words = []":             "no word",
		"[llm]\napi_key = 'k'":                    "llm.model is missing",
	} {
		if _, _, err := LoadConfig(write(t, "config.toml", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAFallbackIsOfTheModelsProvider(t *testing.T) {
	c, _, err := LoadConfig(write(t, "config.toml", "[llm]\nmodel = 'anthropic/a'\napi_key = 'k'\nfallback = ['b', 'openai/c']"))
	if err != nil {
		t.Fatal(err)
	}
	if chain := c.Choice().Chain(); chain[1].Name != "anthropic/b" || chain[1].Key != "k" || chain[2].Name != "openai/c" || chain[2].Key != "" {
		t.Error(chain)
	}
}

func FuzzReaders(f *testing.F) {
	f.Add(`{"session_id":"018f0d4f-68d2-7f87-b67f-26c1f4ab1234","text":"hi","hard_mode":1}`)
	f.Add(`{"event":"incoming_request","session_id":"\u001b[2J","user_text":"a\nguessed: yes"}` + "\n{")
	f.Fuzz(func(t *testing.T, text string) {
		if query, problems := readQuery([]byte(text)); problems == nil && (query.Session == "" || query.Move.Say == "") {
			t.Error("an empty query passed")
		}
		var out strings.Builder
		err := Report(&out, strings.NewReader(text))
		if forged := strings.Contains(out.String(), "\nguessed: yes") && !strings.Contains(out.String(), "was guessed"); err != nil || forged || strings.Contains(out.String(), "\x1b") {
			t.Errorf("%q, %v", out.String(), err)
		}
	})
}
