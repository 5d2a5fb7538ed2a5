package remote

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmaxmax/go-sse"
)

// ReadText reads a whole answer.
func ReadText(r *http.Response) (string, error) {
	data, err := io.ReadAll(r.Body)
	return text(string(data)), err
}

func text(data string) string { return strings.ToValidUTF8(data, "\uFFFD") }

// ReadJSON reads a whole answer that must be JSON.
func ReadJSON(r *http.Response) (gjson.Result, error) {
	body, err := ReadText(r)
	if err == nil && !IsJSON(body) {
		err = &Error{Message: "the answer is not JSON: " + body}
	}
	return gjson.Parse(body), err
}

// IsJSON reports whether text is JSON that is safe to read.
func IsJSON(text string) bool {
	if len(text) < 64<<10 { // gjson is quicker, but only the standard library limits how deep it recurses
		return gjson.Valid(text)
	}
	return json.Valid([]byte(text))
}

// Streams reports whether an answer is server-sent events or JSON lines.
func Streams(r *http.Response) bool {
	kind := r.Header.Get("Content-Type")
	return strings.Contains(kind, "event-stream") || strings.Contains(kind, "ndjson") || strings.Contains(kind, "jsonl")
}

// ReadStream hands each event's data, or each line, to each until it says stop.
func ReadStream(r *http.Response, each func(data string) (stop bool, err error)) error {
	if strings.Contains(r.Header.Get("Content-Type"), "event-stream") {
		for event, err := range sse.Read(r.Body, &sse.ReadConfig{MaxEventSize: MaxReply}) {
			if err != nil {
				return err
			}
			if stop, err := each(text(event.Data)); stop || err != nil {
				return err
			}
		}
		return nil
	}
	lines := bufio.NewScanner(r.Body)
	lines.Buffer(nil, MaxReply)
	for lines.Scan() {
		if stop, err := each(text(lines.Text())); stop || err != nil {
			return err
		}
	}
	return lines.Err()
}
