package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"feint/remote"
)

// An assembly collects the pieces of an answer, so that each protocol reads
// streamed and whole answers with the same code.
type assembly struct {
	emit            func(string)
	text, reasoning strings.Builder
	thought         thought
	calls           []*partialCall
	finish          string
	in, out         int
	// A stream is whole only if the server said that it had ended.
	streamed, ended bool
	overflowed      bool
}

type partialCall struct {
	Call
	index int64
	args  strings.Builder
	// freeform is set if args is plain text, as a custom tool of OpenAI's takes.
	freeform bool
}

func (a *assembly) write(text string) {
	a.text.WriteString(text)
	if a.emit != nil {
		a.emit(text)
	}
}

// open returns the latest call with the given index, or nil.
func (a *assembly) open(index int64) *partialCall {
	for _, c := range slices.Backward(a.calls) {
		if c.index == index {
			return c
		}
	}
	return nil
}

// call returns the call that a piece belongs to. Some servers number every call
// 0, or give them all one id, so a second name also starts a new one.
func (a *assembly) call(index int64, id, name string) *partialCall {
	if a.streamed {
		if c := a.open(index); c != nil && (name == "" || c.Name == "" || id != "" && id == c.ID && name == c.Name) {
			c.ID, c.Name = cmp.Or(c.ID, id), cmp.Or(c.Name, name)
			return c
		}
	}
	c := &partialCall{Call: Call{ID: id, Name: name}, index: index}
	if a.overflowed = len(a.calls) == remote.MaxParts; !a.overflowed {
		a.calls = append(a.calls, c)
	}
	return c
}

// err reports an answer of which some calls were left out.
func (a *assembly) err() error {
	if a.overflowed {
		return &remote.Error{Message: fmt.Sprintf("the answer has more than %d tool calls", remote.MaxParts)}
	}
	return nil
}

// response returns the answer so far, and why that is not all of it.
func (a *assembly) response(err error) (Response, error) {
	r := Response{Text: a.text.String(), Reasoning: a.reasoning.String(), Cut: CutReason(a.finish), In: a.in, Out: a.out}
	if a.streamed && !a.ended {
		r.Cut = CutStream
	}
	for i, c := range a.calls {
		if c.Args = cmp.Or(strings.TrimSpace(c.args.String()), "{}"); c.freeform {
			args, _ := body{{key: "input", value: c.args.String()}}.encode() // a string always encodes
			c.Args = string(args)
		}
		if i == 0 && c.Thought == nil {
			c.Thought = a.thought.take()
		}
		r.Calls = append(r.Calls, c.Call)
	}
	return r, cmp.Or(err, a.err())
}
