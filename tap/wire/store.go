package wire

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

const (
	// mark starts the id of each answer that no model wrote.
	mark = "feint"
	// A [Store] keeps so many such answers, and forgets the oldest sooner if their requests are large.
	maxStored, maxStoredBytes = 1024, 64 << 20
)

// A Store stands in for the provider's own, for the answers that were given in
// its place. A client of the Responses API refers to earlier answers by id, and
// the provider would refuse ids that it never issued. The zero Store is ready.
type Store struct {
	mu      sync.Mutex
	answers []stored
	size    int
}

type stored struct {
	id, text string
	// previous and input are the part of the request that the provider's stored conversation lacks.
	previous string
	input    []json.RawMessage
	size     int
}

// Say is [Request.Say] with an id that the store will know again.
func (s *Store) Say(r *Request, text string) (contentType, body string) {
	id := mark + rand.Text()
	if _, refers := r.API.(responses); refers {
		input := gjson.Get(r.Body(), "input")
		s.keep(stored{id, text, strings.Clone(r.Previous), inputOf(input), len(input.Raw) + len(text)})
	}
	return r.Say(id, text)
}

func (s *Store) keep(a stored) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answers, s.size = append(s.answers, a), s.size+a.size
	for len(s.answers) > maxStored || len(s.answers) > 1 && s.size > maxStoredBytes {
		s.size -= s.answers[0].size
		s.answers = slices.Delete(s.answers, 0, 1)
	}
}

// Expand returns a request's body with the store's answers spelled out.
func (s *Store) Expand(body string) string {
	var fields map[string]any
	dec := json.NewDecoder(strings.NewReader(body))
	if dec.UseNumber(); !strings.Contains(body, "_"+mark) || dec.Decode(&fields) != nil {
		return body
	}
	var input []json.RawMessage
	changed := false
	if a, ours := s.find(gjson.Get(body, "previous_response_id").Str); ours {
		input, changed = append(slices.Clone(a.input), a.item()), true
		if fields["previous_response_id"] = a.previous; a.previous == "" {
			delete(fields, "previous_response_id")
		}
	}
	for _, item := range inputOf(gjson.Get(body, "input")) {
		if a, ours := s.find(gjson.GetBytes(item, "id").Str); ours {
			item, changed = a.item(), true
		}
		input = append(input, item)
	}
	if fields["input"] = input; !changed {
		return body
	}
	return encode(fields)
}

func (s *Store) find(id string) (stored, bool) {
	_, id, _ = strings.Cut(id, "_")
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.answers, func(a stored) bool { return a.id == id }); i >= 0 {
		return s.answers[i], true
	}
	return stored{}, false
}

func (a stored) item() json.RawMessage {
	return json.RawMessage(encode(object{"role": "assistant", "content": a.text}))
}

func inputOf(input gjson.Result) (items []json.RawMessage) {
	if input.Type == gjson.String {
		return []json.RawMessage{json.RawMessage(encode(object{"role": "user", "content": input.Str}))}
	}
	for _, item := range input.Array() {
		items = append(items, json.RawMessage(item.Raw))
	}
	return items
}
