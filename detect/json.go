package detect

import (
	"errors"
	"math"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"feint/remote"
)

// A Question is a text to check, as JSON gives it.
type Question struct {
	Text    string  `json:"text"`
	Channel Channel `json:"channel,omitempty" jsonschema:"user, the default, or document for a tool result, a page or an e-mail."`
}

// An Answer is a [Result] for JSON.
type Answer struct {
	Injection bool      `json:"injection"`
	Score     float64   `json:"score" jsonschema:"From 0 to 1. An injection has 0.5 or more."`
	Type      *Type     `json:"attack_type"`
	Spans     []Excerpt `json:"spans" jsonschema:"Each has start, end and text. They count Unicode characters, as Python does."`
}

// An Excerpt is a [Span] that counts characters, since JSON has no bytes.
type Excerpt struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
}

// AnswerJSON answers a [Question]. It ignores other keys.
func (d *Detector) AnswerJSON(question string) (Answer, error) {
	fields := gjson.GetMany(question, "text", "channel")
	if !remote.IsJSON(question) || fields[0].Type != gjson.String {
		return Answer{}, errors.New(`want a JSON object with the string "text"`)
	}
	channel, err := ParseChannel(fields[1].String())
	if err != nil {
		return Answer{}, err
	}
	return d.Check(fields[0].Str, channel).Answer(fields[0].Str), nil
}

// Answer returns the result for the text that gave it.
func (r Result) Answer(text string) Answer {
	a := Answer{Injection: r.Injection, Score: math.Floor(r.Score*1e4) / 1e4, Spans: []Excerpt{}}
	if r.Injection {
		a.Type = &r.Type
	}
	bytes, characters := 0, 0
	for _, span := range r.Spans {
		start := characters + utf8.RuneCountInString(text[bytes:span.Start])
		bytes, characters = span.End, start+utf8.RuneCountInString(text[span.Start:span.End])
		a.Spans = append(a.Spans, Excerpt{start, characters, text[span.Start:span.End]})
	}
	return a
}
