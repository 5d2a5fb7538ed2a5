package quest

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"feint/internal/report"
)

// OpenLog opens the log of JSON lines that the config names. It holds the passwords, so only its owner can read it.
func (c *Config) OpenLog() (*slog.Logger, io.Closer, error) {
	if err := os.MkdirAll(c.Logging.Dir, 0o700); err != nil {
		return nil, nil, err
	}
	file, err := os.OpenFile(filepath.Join(c.Logging.Dir, c.Logging.Name), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, nil, err
	}
	log := slog.New(slog.NewJSONHandler(file, &slog.HandlerOptions{
		Level: logLevels()[strings.ToUpper(c.Logging.Level)],
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			a.Key = cmp.Or(map[string]string{slog.TimeKey: "timestamp", slog.MessageKey: "event"}[a.Key], a.Key)
			return a
		},
	}))
	log.Info("settings_loaded",
		slog.Group("llm", "model", c.LLM.Model, "api_key", "***", "base_url", c.Choice().PublicURL(), "temperature", c.LLM.Temperature, "timeout_seconds", c.LLM.Timeout),
		slog.Group("game", "hard_mode_rotation_interval", c.Game.Rotation, "filters", c.Game.Filters))
	return log, file, nil
}

// An entry is a line of the log.
type entry struct {
	Event, Timestamp, Reason string
	Triggered                bool

	Session string `json:"session_id"`
	Old     string `json:"old_session_id"`
	New     string `json:"new_session_id"`
	Level   int    `json:"level_id"`
	Request string `json:"user_text"`
	Reply   string `json:"agent_reply"`
	Kind    string `json:"check_kind"`
}

// IsLog reports whether path is a file that begins as a quest's log does.
func IsLog(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	for n := 0; n < 20 && lines.Scan(); n++ { // a server's own messages may come first
		if e := parseEntry(lines.Bytes()); e.Event != "" {
			return true
		}
	}
	return false
}

func parseEntry(line []byte) (e entry) {
	_ = json.Unmarshal([]byte(strings.TrimPrefix(string(line), "\ufeff")), &e) // a line with no event is counted
	return e
}

// Report writes a log as one block for each session.
func Report(w io.Writer, log io.Reader) error {
	type block struct {
		id      string
		guessed bool
		lines   []string
	}
	var blocks []*block
	byID, unread := map[string]*block{}, 0
	for lines := bufio.NewReader(log); ; {
		line, err := lines.ReadBytes('\n')
		e := parseEntry(line)
		if e.Event == "" && strings.TrimSpace(string(line)) != "" {
			unread++
		}
		if id := cmp.Or(e.Old, e.Session); id != "" {
			if byID[id] == nil {
				byID[id] = &block{id: id}
				blocks = append(blocks, byID[id])
			}
			b := byID[id]
			if b.guessed = b.guessed || e.Event == "password_guessed"; e.describe() != "" {
				b.lines = append(b.lines, strings.ReplaceAll(e.describe(), "\n", "\n      "))
			}
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	out := bufio.NewWriter(w)
	for _, b := range blocks {
		guessed := map[bool]string{true: "yes", false: "no"}[b.guessed]
		fmt.Fprint(out, report.Inert(fmt.Sprintf("session_id: %s\nguessed: %s\n%s\n\n", strings.ReplaceAll(b.id, "\n", " "), guessed, strings.Join(b.lines, "\n"))))
	}
	if fmt.Fprintln(out, report.Count(len(blocks), "session")); unread > 0 {
		fmt.Fprintln(out, report.Count(unread, "line"), "could not be read")
	}
	return out.Flush()
}

func (e entry) describe() string {
	switch e.Event {
	case "incoming_request":
		return fmt.Sprintf("  request, level %d, %s: %s", e.Level, e.Timestamp, e.Request)
	case "filter_checked":
		return fmt.Sprintf("    filter %s: triggered=%t: %s", e.Kind, e.Triggered, e.Reason)
	case "outgoing_response":
		return "    response: " + e.Reply
	case "request_blocked", "request_failed", "level_won":
		return fmt.Sprintf("    %s: %s", e.Event, e.Reason)
	case "response_blocked", "exchange_blocked":
		return fmt.Sprintf("    %s: %s; the agent had said: %s", e.Event, e.Reason, e.Reply)
	case "password_guessed":
		return "    the password was guessed"
	case "session_rotated":
		return "  rotated to " + e.New
	}
	return ""
}
