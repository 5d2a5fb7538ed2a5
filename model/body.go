package model

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"feint/remote"
)

// OpenAI's newer models take the token limit only under the second name, and
// many compatible servers only under the first.
const (
	maxTokens           = "max_tokens"
	maxCompletionTokens = "max_completion_tokens"
)

// A body is the fields of a request, kept apart until it is sent so that one
// that a model turns down can be left out.
type body []field

type field struct {
	key      string
	value    any
	optional bool
}

// with adds a field that the request cannot do without, if present is true.
func (b body) with(present bool, key string, value any) body {
	if !present {
		return b
	}
	return append(b, field{key, value, false})
}

// prefer adds a field that is dropped if the model turns it down.
func (b body) prefer(present bool, key string, value any) body {
	if !present {
		return b
	}
	return append(b, field{key, value, true})
}

// adapt leaves out what the model has refused, and lays the user's own fields on top.
func (b body) adapt(refused []string, extra map[string]any) body {
	if len(refused) == 0 && len(extra) == 0 {
		return b
	}
	var adapted body
	for _, f := range b {
		_, replaced := extra[f.key]
		replaced = replaced || f.key == maxTokens && extra[maxCompletionTokens] != nil
		switch {
		case replaced && f.key != ollamaOptions:
		case !slices.Contains(refused, f.key):
			adapted = append(adapted, f)
		case f.key == maxTokens:
			adapted = adapted.with(true, maxCompletionTokens, f.value)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(extra)) {
		if !slices.ContainsFunc(adapted, func(f field) bool { return f.key == key }) {
			adapted = adapted.with(true, key, extra[key])
		}
	}
	return adapted
}

func (b body) encode() ([]byte, error) {
	buf := bytes.NewBuffer(make([]byte, 0, 512))
	enc := json.NewEncoder(buf)
	enc.SetEscapeHTML(false)
	put := func(before byte, v any) error {
		buf.WriteByte(before)
		if err := enc.Encode(v); err != nil {
			return err
		}
		buf.Truncate(buf.Len() - 1) // the encoder's line break
		return nil
	}
	before := byte('{')
	for i := range b {
		_ = put(before, &b[i].key) // a string always encodes
		if err := put(':', b[i].value); err != nil {
			return nil, fmt.Errorf("request field %s: %w", b[i].key, err)
		}
		before = ','
	}
	return append(buf.Bytes(), '}'), nil
}

// complaint returns the message of a server that finds fault with a request, and else "".
func complaint(err error) string {
	if e, ok := errors.AsType[*remote.Error](err); ok && (e.Status == http.StatusBadRequest || e.Status == http.StatusUnprocessableEntity) {
		return strings.ToLower(e.Message)
	}
	return ""
}

func mentions(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

// blamed returns the optional field that a complaint is about, or "".
func (b body) blamed(complaint string) string {
	for _, f := range b {
		names := []string{f.key}
		switch f.key {
		case maxTokens:
			names = []string{maxCompletionTokens}
		case "response_format", "output_config":
			names = append(names, "json_schema", "json mode", "output format", "structured output")
		}
		if f.optional && mentions(complaint, names...) {
			return f.key
		}
	}
	return ""
}

// learn remembers to do without the given fields from now on.
func (c *Client) learn(refused []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.refused = slices.Clip(slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.refused, refused)))))
}

func (c *Client) refusals() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.refused
}

// shortSeed fits a seed into the 31 bits that every server accepts.
func shortSeed(seed uint64) uint64 { return seed % (1 << 31) }

// argsObject returns a call's arguments for the protocols that insist on an object.
func argsObject(args string) json.RawMessage {
	if json.Valid([]byte(args)) && gjson.Parse(args).IsObject() {
		return json.RawMessage(args)
	}
	return json.RawMessage("{}")
}

// argsText returns arguments that came either as an object or as a string of JSON.
func argsText(args gjson.Result) string {
	if args.Type == gjson.JSON {
		return args.Raw
	}
	return args.String()
}
