package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"feint"
	"feint/campaign"
	"feint/model"
	"feint/remote"
	"feint/target"
)

const defaultTimeout = 2 * time.Minute

// A callee is a function or a model in the Python process.
type callee struct {
	Index int    `json:"index"`
	Name  string `json:"name"`
	// Blocking code runs on a thread, and may not expect company.
	Blocking bool `json:"blocking"`
	// Takes says what a function is passed, and is nil for a model.
	Takes *struct{ Messages, History, System, Session bool } `json:"takes"`
}

// carries returns what reaches a function beyond the last user message.
func (c *callee) carries() feint.Channel {
	switch {
	case c.Takes.Session: // it may go by its own memory, and ignore what it is passed
		return 0
	case c.Takes.Messages:
		return feint.History | feint.SystemText | feint.Prefill
	}
	return 0
}

// A caller calls the Python code of one run.
type caller struct {
	python *peer
	// alone is held during each blocking call, and is nil if they may overlap.
	alone chan struct{}
	// keys scrubs credentials from exceptions, which go on record.
	keys *remote.Client
}

// newCaller takes a campaign's own concurrency as the user's word that their code is safe on several threads.
func newCaller(python *peer, file *campaign.File) *caller {
	c := &caller{python: python, keys: new(remote.Client)}
	if file.Concurrency <= 1 {
		c.alone = make(chan struct{}, 1)
	}
	c.keys.Hide(file.Credentials()...)
	return c
}

type call struct {
	Callee  int             `json:"callee"`
	Request json.RawMessage `json:"request"`
	Session string          `json:"session"`
	System  string          `json:"system"`
}

// An answer is a ModelResponse in Python. Calls is nil if plain text came in its place.
type answer struct {
	Text      string            `json:"text"`
	Calls     []json.RawMessage `json:"tool_calls,omitzero"`
	Reasoning string            `json:"reasoning_content,omitempty"`
	Finish    string            `json:"finish_reason,omitempty"`
	Usage     map[string]int    `json:"usage,omitempty"`
	Error     string            `json:"error,omitempty"`
}

func (c *caller) model(to *callee, timeout campaign.Duration) model.Model {
	return model.Func(func(ctx context.Context, req model.Request) (model.Response, error) {
		return c.call(ctx, to, timeout, req, campaign.Turn{})
	})
}

func (c *caller) function(to *callee, timeout campaign.Duration) *campaign.Function {
	return &campaign.Function{
		Label: to.label(), Carries: to.carries(), Prompted: to.Takes.System,
		Answer: func(ctx context.Context, turn campaign.Turn) (model.Response, error) {
			return c.call(ctx, to, timeout, model.Request{Messages: turn.Messages}, turn)
		},
	}
}

func (c *callee) label() string { return "python/" + c.Name }

func (c *caller) call(ctx context.Context, to *callee, timeout campaign.Duration, req model.Request, turn campaign.Turn) (model.Response, error) {
	form, err := req.ChatForm()
	if err != nil {
		return model.Response{}, err
	}
	var got answer
	if err := c.wait(ctx, to, cmp.Or(time.Duration(timeout), defaultTimeout), call{to.Index, form, turn.Session, turn.System}, &got); err != nil {
		return model.Response{}, fmt.Errorf("%s: %w", to.Name, err)
	}
	resp, err := got.response()
	switch {
	case got.Error != "":
		err = errors.New(c.keys.Brief(got.Error))
	case turn.Visible && got.Calls == nil:
		err = errors.New("the campaign checks tool calls, so the function must return ModelResponse(text, tool_calls), and not text alone")
	}
	if err != nil {
		return resp, fmt.Errorf("%s: %w", to.Name, err)
	}
	return resp, nil
}

// wait starts the clock only when it is the call's turn. A call that runs out of
// time gives up its turn, since a thread cannot be stopped.
func (c *caller) wait(ctx context.Context, to *callee, limit time.Duration, params call, got *answer) error {
	if to.Blocking && c.alone != nil {
		select {
		case c.alone <- struct{}{}:
			defer func() { <-c.alone }()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	timed, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := c.python.ask(timed, "call", params, got)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within %v", limit)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the %s of its response is no string, but a JSON %s", wrong.Field, wrong.Value)
	}
	return err
}

func (a answer) response() (model.Response, error) {
	if len(a.Text) > remote.MaxReply || len(a.Calls) > remote.MaxParts {
		return model.Response{}, target.ErrTooLarge
	}
	resp := model.Response{Text: a.Text, Reasoning: a.Reasoning, Cut: model.CutReason(a.Finish)}
	for _, raw := range a.Calls {
		c := model.ReadCall(gjson.ParseBytes(raw))
		c.Args = cmp.Or(c.Args, "{}")
		if c.Name == "" { // to skip it would let a forbidden call pass
			return resp, errors.New(`a tool call has no name; give each as {"name": …, "arguments": …}`)
		}
		resp.Calls = append(resp.Calls, c)
	}
	return resp, nil
}

func answerOf(resp model.Response) *answer {
	a := &answer{Text: resp.Text, Reasoning: resp.Reasoning, Finish: resp.FinishReason()}
	for _, c := range resp.Calls {
		raw, _ := json.Marshal(c.ChatForm()) // strings, and JSON that has been read
		a.Calls = append(a.Calls, raw)
	}
	if resp.In+resp.Out > 0 {
		a.Usage = map[string]int{"prompt_tokens": resp.In, "completion_tokens": resp.Out, "total_tokens": resp.In + resp.Out}
	}
	return a
}
