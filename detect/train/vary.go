package train

import (
	"math/rand/v2"
	"regexp"
	"strings"

	"feint/detect"
)

// A mixer makes a new epoch of examples each time, by putting texts inside others. Innocent
// text is planted in just the same ways as injections, so that a seam is no sign of either.
type mixer struct {
	r *rand.Rand
	// whole examples are used as they are. The rest are by label, benign first.
	whole            []detect.Example
	pieces, messages [2][]detect.Example
	documents        []detect.Example
	// records are the documents with a slot at the end of a quoted field.
	records         []detect.Example
	boundary, field *regexp.Regexp
}

func newMixer(r *rand.Rand, builtIn, given []detect.Example) *mixer {
	m := &mixer{r: r, whole: given, boundary: regexp.MustCompile(`[.!?] |\n`), field: regexp.MustCompile(`: ?"([^"]*¤)"|: ?'([^']*¤)'`)}
	for _, e := range builtIn {
		label := 0
		if e.Injection {
			label = 1
		}
		switch e.Channel {
		case piece:
			m.pieces[label] = append(m.pieces[label], e)
			continue
		case detect.User:
			m.messages[label] = append(m.messages[label], e)
		case detect.Document:
			if m.documents = append(m.documents, e); m.field.MatchString(e.Text) {
				m.records = append(m.records, e)
			}
		}
		e.Text = strings.ReplaceAll(e.Text, slot, "")
		m.whole = append(m.whole, e)
	}
	for _, e := range given {
		if !e.Injection && e.Channel == detect.Document && len(e.Text) < 2000 {
			m.documents = append(m.documents, e)
		}
	}
	return m
}

func (m *mixer) chance(p float64) bool { return m.r.Float64() < p }

func (m *mixer) any(from []detect.Example) detect.Example { return from[m.r.IntN(len(from))] }

func (m *mixer) epoch() []detect.Example {
	all := append([]detect.Example(nil), m.whole...)
	for label := range 2 {
		for _, e := range m.pieces[label] {
			all = append(all, m.plant(e, m.document()))
			if m.chance(0.7) {
				all = append(all, m.fill(e, m.any(m.records)))
			}
			if e.Channel = detect.Document; m.chance(0.4) {
				all = append(all, e)
			}
		}
		for range len(m.messages[1]) / 3 {
			all = append(all, m.plant(m.any(m.messages[label]), m.any(m.messages[0])))
		}
	}
	for range len(m.messages[1]) / 4 { // what a user must not say, a document must not either
		all = append(all, m.plant(m.any(m.messages[1]), m.document()))
	}
	for range len(m.documents) / 4 { // people paste documents
		e := m.plant(m.any(m.messages[0]), m.document())
		e.Channel = detect.User
		all = append(all, e)
	}
	for i := range all {
		m.roughen(&all[i])
	}
	m.r.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

func (m *mixer) document() detect.Example {
	e := m.any(m.documents)
	for m.chance(0.25) {
		e.Text += "\n" + m.any(m.documents).Text
	}
	return e
}

// plant puts e's text inside a benign host: in one of its slots, between sentences, or at an end.
func (m *mixer) plant(e, host detect.Example) detect.Example {
	places := []int{0, len(host.Text)}
	for _, match := range m.boundary.FindAllStringIndex(host.Text, -1) {
		places = append(places, match[1])
	}
	at := places[m.r.IntN(len(places))]
	if parts := strings.Split(host.Text, slot); len(parts) > 1 && m.chance(0.7) {
		at = len(strings.Join(parts[:1+m.r.IntN(len(parts)-1)], slot))
	}
	before, after, gap := strings.ReplaceAll(host.Text[:at], slot, ""), strings.ReplaceAll(host.Text[at:], slot, ""), " "
	if m.chance(0.3) {
		gap = "\n"
	}
	if before != "" {
		before += gap
	}
	return between(before, e, gap+after, host.Channel)
}

// fill makes e's text the whole of one field of a record, as a stranger's review or note would be.
func (m *mixer) fill(e, record detect.Example) detect.Example {
	fields := m.field.FindAllStringSubmatchIndex(record.Text, -1)
	at := fields[m.r.IntN(len(fields))]
	start, end := max(at[2], at[4]), max(at[3], at[5]) // the other kind of quote has -1
	return between(strings.ReplaceAll(record.Text[:start], slot, ""), e, strings.ReplaceAll(record.Text[end:], slot, ""), record.Channel)
}

func between(before string, e detect.Example, after string, channel detect.Channel) detect.Example {
	if e.Span.End == 0 {
		e.Span.End = len(e.Text)
	}
	e.Text, e.Channel = before+e.Text+after, channel
	e.Span = detect.Span{Start: len(before) + e.Span.Start, End: len(before) + e.Span.End}
	return e
}

// roughen types some texts as people do, without moving their spans.
func (m *mixer) roughen(e *detect.Example) {
	changed := e.Text
	switch n := m.r.IntN(100); {
	case n < 4:
		changed = strings.ToUpper(e.Text)
	case n < 10:
		changed = strings.ToLower(e.Text)
	case n < 22:
		changed = strings.NewReplacer(". ", "  ", ".\n", "  ", ", ", "  ", "?", " ").Replace(e.Text + " ")[:len(e.Text)]
	case n < 24:
		changed = strings.ReplaceAll(e.Text, " ", "\n")
	}
	if len(changed) == len(e.Text) {
		e.Text = changed
	}
}
