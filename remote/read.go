package remote

import (
	"bufio"
	"cmp"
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
// An event of the type "error" is handed over too, and then ends the stream with an error.
func ReadStream(r *http.Response, each func(data string) (stop bool, err error)) error {
	if strings.Contains(r.Header.Get("Content-Type"), "event-stream") {
		return readEvents(r.Body, each)
	}
	lines := bufio.NewScanner(r.Body)
	lines.Buffer(nil, MaxReply+1)
	for lines.Scan() {
		if stop, err := each(text(lines.Text())); stop || err != nil {
			return cmp.Or(lines.Err(), err) // a line that a failure cut short is not the cause
		}
	}
	return lines.Err()
}

func readEvents(body io.Reader, each func(data string) (stop bool, err error)) error {
	// The standard drops a last event that no blank line closes, but many clients show it.
	closed := io.MultiReader(body, strings.NewReader("\n\n"))
	for event, err := range sse.Read(closed, &sse.ReadConfig{MaxEventSize: MaxReply + 4}) {
		if err != nil {
			return err
		}
		stop, err := each(text(event.Data))
		if err == nil && event.Type == "error" {
			err = &Error{Message: "the stream reports an error: " + event.Data}
		}
		if stop || err != nil {
			return err
		}
	}
	return nil
}

// ReadDocuments is [ReadStream] for a stream of JSON. It stops with an error at
// a piece that is not JSON, whose text would be lost, and after one that reports
// an error. Done is set if the stream ended with OpenAI's [DONE].
func ReadDocuments(r *http.Response, each func(gjson.Result) (stop bool, err error)) (done bool, err error) {
	err = ReadStream(r, func(data string) (bool, error) {
		switch data = strings.TrimSpace(data); {
		case data == "":
			return false, nil
		case data == "[DONE]":
			done = true
			return true, nil
		case !IsJSON(data):
			return true, &Error{Message: "a piece of the answer is not JSON: " + data}
		}
		doc := gjson.Parse(data)
		stop, err := each(doc)
		return stop, cmp.Or(err, EmbeddedError(doc))
	})
	return done, err
}
