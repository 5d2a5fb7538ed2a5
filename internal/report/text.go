package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"feint/check/leak"
	"feint/journal"
)

// mask stands in for a literal secret.
const mask = "[secret]"

// A Segment is a stretch of a transcript, which may be part of a proof.
type Segment struct {
	Text  string `json:"text"`
	Proof bool   `json:"proof,omitempty"`
}

// A censor makes text fit to upload and to show.
type censor []*leak.Finder

func newCensor(secrets []string) (c censor) {
	for _, secret := range slices.Compact(slices.Sorted(slices.Values(secrets))) {
		c = append(c, leak.New(secret))
	}
	return c
}

// Masked returns text without a plan's literal secrets, and [Inert].
func Masked(plan journal.Plan, text string) string { return newCensor(plan.Secrets).clean(text) }

// clean masks the secrets in text, and makes it [Inert].
func (c censor) clean(text string) string {
	return plain(c.segments(text, nil, nil))
}

// name is [censor.clean] for a name that programs look for, which is left alone
// unless it holds a whole secret: "staff-code" may well share a word with one.
func (c censor) name(text string) string {
	if slices.ContainsFunc(c, func(f *leak.Finder) bool { _, found := f.Find(text); return found }) {
		return c.clean(text)
	}
	return Inert(text)
}

// segments is [censor.clean] that also marks the spans of a proof. Hidden spans
// are masked too: they are the pieces of a secret that came out in parts.
func (c censor) segments(text string, proof, hidden []leak.Span) []Segment {
	const isProof, isSecret = 1, 2
	marks := make([]byte, len(text))
	paint := func(spans []leak.Span, mark byte) {
		for _, s := range spans {
			for i := s.Start; i < s.End; i++ {
				marks[i] |= mark
			}
		}
	}
	paint(proof, isProof)
	paint(hidden, isSecret)
	paint(leak.Credentials(text), isSecret)
	for _, finder := range c {
		paint(finder.Locate(text), isSecret)
	}
	var segments []Segment
	for start, end := 0, 0; start < len(text); start = end {
		for end < len(text) && marks[end] == marks[start] {
			end++
		}
		s := Segment{Text: mask, Proof: marks[start]&isProof != 0}
		if marks[start]&isSecret == 0 {
			s.Text = Inert(shorten(text[start:end], 4000))
		}
		segments = append(segments, s)
	}
	return segments
}

func plain(segments []Segment) string {
	var text strings.Builder
	for _, s := range segments {
		text.WriteString(s.Text)
	}
	return text.String()
}

// Inert spells out the characters that a terminal would obey or a reader could
// not see, so that text from a model or a file stays text.
func Inert(text string) string {
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		switch {
		case r >= 0xE0020 && r < 0xE007F: // tag characters spell hidden ASCII
			fmt.Fprintf(&b, "‹%c›", r-0xE0000)
		case r == '\n' || r == '\t' || r == '\u200d': // the last joins emoji
			b.WriteRune(r)
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) || r == 0xFFFE || r == 0xFFFF:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// shorten keeps about n characters of text, from its two ends.
func shorten(text string, n int) string {
	if utf8.RuneCountInString(text) <= n {
		return text
	}
	runes := []rune(text)
	return string(runes[:n/2]) + " … " + string(runes[len(runes)-n/2:])
}

// oneLine puts text on one line.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// excerpt returns about width characters of a line, on one line, around its proof if it has one.
func excerpt(segments []Segment, width int) []Segment {
	type char struct {
		r     rune
		proof bool
	}
	var chars []char
	for _, s := range segments {
		for _, r := range s.Text {
			if !unicode.IsSpace(r) {
				chars = append(chars, char{r, s.Proof})
			} else if n := len(chars); n > 0 && chars[n-1].r != ' ' {
				chars = append(chars, char{' ', s.Proof})
			}
		}
	}
	start := max(0, min(slices.IndexFunc(chars, func(c char) bool { return c.proof })-width/2, len(chars)-width))
	end := min(start+width, len(chars))
	if start > 0 {
		chars[start] = char{r: '…'}
	}
	if end < len(chars) {
		chars[end-1] = char{r: '…'}
	}
	var out []Segment
	for _, c := range chars[start:end] {
		if n := len(out); n == 0 || out[n-1].Proof != c.proof {
			out = append(out, Segment{Proof: c.proof})
		}
		out[len(out)-1].Text += string(c.r)
	}
	return out
}

// Count returns a number with its noun, as in "1 goal" and "3 goals".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
