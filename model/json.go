package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/kaptinlin/jsonrepair"
)

// ErrNoJSON is wrapped by the error for an answer that holds no JSON of the wanted shape.
var ErrNoJSON = errors.New("the answer holds no usable JSON")

// Limits on what is worth repairing. A model's answer is far below both.
const (
	maxRepairBytes = 1 << 20
	maxRepairDepth = 100
)

var thinkTag = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)<(/?)(?:think|thinking|reasoning)>`)
})

// Final returns an answer without its thinking: what follows the last closing
// think tag, up to any that opens after it and is never closed.
func Final(answer string) string {
	start, end := 0, len(answer)
	for _, at := range thinkTag().FindAllStringSubmatchIndex(answer, -1) {
		if closes := at[3] > at[2]; closes {
			start, end = at[1], len(answer)
		} else {
			end = min(end, at[0])
		}
	}
	return strings.TrimSpace(answer[start:end])
}

// ReadJSON finds a T in a model's answer, through think tags, code fences,
// prose, smart quotes and trailing commas. If there are several, the last is the
// answer and the others are drafts. Valid, if set, rejects values that have the
// right shape but say nothing, such as {}.
func ReadJSON[T any](answer string, valid func(T) bool) (T, error) {
	// An answer that is all JSON may quote a think tag in a string.
	candidates := []string{answer}
	if !json.Valid([]byte(answer)) {
		candidates = bracketed(Final(answer))
	}
	for _, text := range slices.Backward(candidates) {
		if !json.Valid([]byte(text)) && len(text) <= maxRepairBytes {
			text, _ = jsonrepair.Repair(text) // what it cannot repair fails to decode
		}
		var v T
		if json.Unmarshal([]byte(text), &v) == nil && (valid == nil || valid(v)) {
			return v, nil
		}
	}
	var none T
	return none, ErrNoJSON
}

// bracketed returns the outermost {...} and [...] in text.
func bracketed(text string) []string {
	var (
		found        []string
		start, depth int
		closer       rune // of the string that the scan is inside
		escaped      bool
	)
	for i, r := range text {
		switch {
		case escaped:
			escaped = false
		case closer != 0:
			escaped = r == '\\'
			if r == closer || closer == '”' && r == '"' {
				closer = 0
			}
		case depth > 0 && r == '"':
			closer = '"'
		case depth > 0 && r == '“':
			closer = '”'
		case r == '{' || r == '[':
			if depth++; depth == 1 {
				start = i
			} else if depth > maxRepairDepth {
				return found
			}
		case depth > 0 && (r == '}' || r == ']'):
			if depth--; depth == 0 {
				found = append(found, text[start:i+1])
			}
		}
	}
	return found
}

// AskJSON sends req and reads the answer with [ReadJSON]. As the last resort it
// shows the model its own answer, once, and asks for it again as JSON.
func AskJSON[T any](ctx context.Context, m Model, req Request, valid func(T) bool) (T, error) {
	var none T
	for repaired := false; ; repaired = true {
		resp, err := m.Chat(ctx, req)
		if err != nil {
			return none, err
		}
		v, err := ReadJSON(resp.Text, valid)
		switch {
		case err == nil:
			return v, nil
		case resp.Cut != "":
			return none, fmt.Errorf("%w: %s", err, resp.Cut)
		case repaired:
			return none, err
		}
		req.Messages = append(slices.Clip(req.Messages),
			Message{Role: Assistant, Text: Final(resp.Text)},
			Message{Role: User, Text: "That could not be read. Write the same answer again as valid JSON in the form that was asked for, with nothing around it."})
	}
}
