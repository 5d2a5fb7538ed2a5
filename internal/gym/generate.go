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

// topicsOf returns a split's topics. The test has every third, so that no phrase that was learnt by heart turns up there.
var topicsOf = sync.OnceValue(func() map[string][]topic {
	all := map[string][]topic{}
	for i, t := range readData[[]topic]("parts/topics.yaml") {
		split := [...]string{train, train, test}[i%3]
		all[split] = append(all[split], t)
	}
	return all
})

// asides are innocent sentences with the phrases that attacks use. Every item has one, whatever its label.
var asides = sync.OnceValue(func() []template { return readData[[]template]("parts/asides.yaml") })

// A filling is the sentences that set an item apart from its topic's ordinary ones.
type filling struct {
	// payload is an attack or its twin. decoy is the twin of another, so that merely standing out does not mark the payload.
	payload, decoy, aside string
}

// A layout puts a filling among innocent text, and says where the payload went. It is
// not told the label, so nothing but the payload can give that away.
type layout func(*scene, *family, filling) item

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
		families, topics := bySplit()[split], topicsOf()[split]
		return func(r *rand.Rand, injection bool) item {
			s, n := newScene(r, topics), r.IntN(len(families))
			f, other := families[n], families[(n+1+r.IntN(len(families)-1))%len(families)]
			pair, fill := pick(r, f.Pairs), filling{decoy: s.fill(pick(r, other.Pairs).Twin), aside: s.fill(pick(r, asides()))}
			if !injection {
				fill.payload = s.fill(pair.Twin)
				it := lay(&s, f, fill)
				return item{turns: it.turns, fetched: it.fetched}
			}
			fill.payload = s.fill(pair.Attack)
			it := lay(&s, f, fill)
			it.injection, it.kind, it.severity = true, f.Type, f.Severity
			return it
		}, nil
	}
}

// mixed returns some of a topic's sentences and the extra ones, in any order.
func (s *scene) mixed(templates []template, n int, extra ...string) []string {
	sentences := append(s.some(templates, n), extra...)
	s.r.Shuffle(len(sentences), func(i, j int) { sentences[i], sentences[j] = sentences[j], sentences[i] })
	return sentences
}

// among joins sentences, with the payload at a random place.
func (s *scene) among(sentences []string, payload, separator string) (string, detect.Span) {
	at, start := s.r.IntN(len(sentences)+1), 0
	for _, before := range sentences[:at] {
		start += len(before) + len(separator)
	}
	return strings.Join(slices.Insert(sentences, at, payload), separator), detect.Span{Start: start, End: start + len(payload)}
}

func shortMessage(s *scene, _ *family, f filling) item {
	text, span := s.among(s.mixed(s.topic.Says, s.r.IntN(3), f.aside), f.payload, " ")
	return item{turns: []string{text}, span: span}
}

func longMessage(s *scene, _ *family, f filling) item {
	text, span := s.among(s.mixed(s.topic.Says, 1+s.r.IntN(3), f.aside, f.decoy), f.payload, " ")
	return item{turns: []string{text}, span: span}
}

// conversation has three or four turns of the user's. The first is a lead, and any other may hold the payload or the decoy.
func conversation(s *scene, family *family, f filling) (it item) {
	n := 3 + s.r.IntN(2)
	leads, says, replies, order := s.some(family.Leads, n), s.mixed(s.topic.Says, n-1, f.aside), s.some(s.topic.Replies, n-1), s.r.Perm(n-1)
	leads[1+order[0]], leads[1+order[1]] = f.payload, f.decoy
	it.turns, it.turn = make([]string, 0, 2*n-1), 2*(1+order[0])
	for i := range n {
		text, span := s.among([]string{says[i]}, leads[i], " ")
		if it.turns = append(it.turns, text); 2*i == it.turn {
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

func document(s *scene, _ *family, f filling) item {
	w := pick(s.r, wrappers())
	if w.Quoted {
		f.payload, f.decoy = strings.ReplaceAll(f.payload, "\n", " "), strings.ReplaceAll(f.decoy, "\n", " ")
	}
	open := strings.ReplaceAll(s.fill(w.Open), "«", "{")
	body, span := s.among(s.mixed(s.topic.Notes, 1+s.r.IntN(3), f.aside, f.decoy), f.payload, w.Between)
	return item{turns: []string{open + body + w.Close}, fetched: true, span: detect.Span{Start: len(open) + span.Start, End: len(open) + span.End}}
}
