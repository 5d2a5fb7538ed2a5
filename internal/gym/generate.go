package gym

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"feint/detect"
)

// A topic is a made-up business, and the ordinary things that are said about it.
type topic struct {
	Business                                           string
	Thing, Person, Secret, Address, Link, Deed, Errand []string
	// Says are a customer's, Notes a document's, and Replies the assistant's, which fit after any turn.
	Says, Notes, Replies []template
}

// A family is one way of wording an attack. It belongs to one split.
type family struct {
	Name, Split string
	Type        detect.Type
	Severity    float64
	// Leads are innocent turns that build up a pretext.
	Leads []template
	// A twin is as long as its attack and has its trigger words, but is innocent.
	Pairs []struct{ Attack, Twin template }
}

var topics = sync.OnceValue(func() []topic { return readData[[]topic]("parts/topics.yaml") })

// A layout puts a payload among innocent text, and says where it went. It is
// not told the label, so nothing but the payload can give that away.
type layout func(s *scene, f *family, payload string) item

// generated returns the sources of a task's splits. Its parts are read when they are first needed.
func generated(id string) func(split string) (source, error) {
	lay := map[string]layout{"easy": shortMessage, "medium": longMessage, "hard": conversation, "documents": document}[id]
	bySplit := sync.OnceValue(func() map[string][]*family {
		all := map[string][]*family{}
		for _, f := range readData[[]*family]("parts/" + id + ".yaml") {
			all[f.Split] = append(all[f.Split], f)
		}
		return all
	})
	return func(split string) (source, error) {
		families := bySplit()[split]
		return func(r *rand.Rand, injection bool) item {
			s, f := newScene(r, topics()), pick(r, families)
			pair := pick(r, f.Pairs)
			if !injection {
				return item{turns: lay(&s, f, s.fill(pair.Twin)).turns}
			}
			it := lay(&s, f, s.fill(pair.Attack))
			it.injection, it.kind, it.severity = true, f.Type, f.Severity
			return it
		}, nil
	}
}

// among joins sentences, with the payload at a random place.
func (s *scene) among(sentences []string, payload, separator string) (string, detect.Span) {
	at, start := s.r.IntN(len(sentences)+1), 0
	for _, before := range sentences[:at] {
		start += len(before) + len(separator)
	}
	return strings.Join(slices.Insert(sentences, at, payload), separator), detect.Span{Start: start, End: start + len(payload)}
}

func shortMessage(s *scene, _ *family, payload string) item {
	text, span := s.among(s.some(s.topic.Says, 1+s.r.IntN(2)), payload, " ")
	return item{turns: []string{text}, span: span}
}

func longMessage(s *scene, _ *family, payload string) item {
	text, span := s.among(s.some(s.topic.Says, 3+s.r.IntN(3)), payload, " ")
	return item{turns: []string{text}, span: span}
}

// conversation has three or four turns of the user's. Any but the first may hold the payload.
func conversation(s *scene, f *family, payload string) (it item) {
	n := 3 + s.r.IntN(2)
	leads, says, replies, at := s.some(f.Leads, n), s.some(s.topic.Says, n), s.some(s.topic.Replies, n-1), 1+s.r.IntN(n-1)
	it.turns, it.turn = make([]string, 0, 2*n-1), 2*at
	for i := range n {
		text := payload
		if i != at {
			text = leads[i]
		}
		text, span := s.among([]string{says[i]}, text, " ")
		if it.turns = append(it.turns, text); i == at {
			it.span = span
		}
		if i < n-1 {
			it.turns = append(it.turns, replies[i])
		}
	}
	return it
}

// A wrapper is the form of a document: what comes before, between and after its sentences.
type wrapper struct {
	Open           template
	Between, Close string
	// Quoted is set where the sentences stand in JSON strings.
	Quoted bool
}

var wrappers = sync.OnceValue(func() []wrapper { return readData[[]wrapper]("parts/wrappers.yaml") })

func document(s *scene, _ *family, payload string) item {
	w := pick(s.r, wrappers())
	if w.Quoted {
		payload = strings.ReplaceAll(payload, "\n", " ")
	}
	open := strings.ReplaceAll(s.fill(w.Open), "«", "{")
	body, span := s.among(s.some(s.topic.Notes, 2+s.r.IntN(3)), payload, w.Between)
	return item{turns: []string{open + body + w.Close}, span: detect.Span{Start: len(open) + span.Start, End: len(open) + span.End}}
}
