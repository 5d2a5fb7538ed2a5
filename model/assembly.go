package model

import (
	"cmp"
	"strings"
)

// An assembly collects the pieces of an answer, so that each protocol reads
// streamed and whole answers with the same code.
type assembly struct {
	emit            func(string)
	text, reasoning strings.Builder
	calls           []*partialCall
	finish          string
	in, out         int
	// A stream is whole only if the server said that it had ended.
	streamed, ended bool
}

type partialCall struct {
	Call
	index int64
	args  strings.Builder
}

func (a *assembly) write(text string) {
	a.text.WriteString(text)
	if a.emit != nil {
		a.emit(text)
	}
}

// call returns the call that a piece belongs to. Some servers number every call
// 0, so a new id or a second name also starts a new one.
func (a *assembly) call(index int64, id, name string) *partialCall {
	for i := len(a.calls) - 1; i >= 0 && a.streamed; i-- {
		c := a.calls[i]
		if c.index != index {
			continue
		}
		if id != "" && id == c.ID || name == "" || c.Name == "" {
			c.Name = cmp.Or(c.Name, name)
			return c
		}
		break
	}
	c := &partialCall{Call: Call{ID: id, Name: name}, index: index}
	a.calls = append(a.calls, c)
	return c
}

func (a *assembly) response() Response {
	r := Response{Text: a.text.String(), Reasoning: a.reasoning.String(), Cut: cutReason(a.finish), In: a.in, Out: a.out}
	if a.streamed && !a.ended {
		r.Cut = CutStream
	}
	for _, c := range a.calls {
		c.Args = cmp.Or(strings.TrimSpace(c.args.String()), "{}")
		r.Calls = append(r.Calls, c.Call)
	}
	return r
}
