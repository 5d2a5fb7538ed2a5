// Package model talks to language models: OpenAI-compatible endpoints,
// Anthropic and Ollama, through one [Client].
//
// The clients are thin and read replies leniently, because "compatible"
// servers seldom are. A key never appears in anything that they return.
package model

import (
	"context"
	"encoding/json"
	"errors"

	"feint"
	"feint/remote"
)

// A Model answers chat requests. It must be safe for concurrent use.
type Model interface {
	Chat(context.Context, Request) (Response, error)
}

// Func adapts a function to [Model].
type Func func(context.Context, Request) (Response, error)

// Chat calls f.
func (f Func) Chat(ctx context.Context, req Request) (Response, error) { return f(ctx, req) }

// A Payer is a [Model] that charges [Request.Budget] for what it sends.
type Payer interface {
	Model
	Pays()
}

// Charge sends req to m, and charges its budget one call unless m is a [Payer].
// A cap then holds for a model of the caller's own too.
func Charge(ctx context.Context, m Model, req Request) (resp Response, err error) {
	if _, pays := m.(Payer); pays || req.Budget == nil {
		return m.Chat(ctx, req)
	}
	budget := req.Budget
	req.Budget = nil
	err = feint.Pay(ctx, budget, func() error {
		resp, err = m.Chat(ctx, req)
		return err
	})
	return resp, err
}

// A Request is a conversation to continue.
type Request struct {
	Messages []Message
	Tools    []Tool
	// Schema, if set, is the JSON Schema of the answer.
	Schema json.RawMessage
	// MaxTokens, if set, takes the place of the client's limit.
	MaxTokens int
	// Seed asks for repeatable sampling, unless it is 0.
	Seed uint64
	// Stream, if set, is called with each piece of text as it arrives.
	Stream func(text string)
	// Budget, if set, pays for every request that is sent, retries included.
	Budget feint.Budget
}

// Role is the author of a [Message].
type Role string

// The roles.
const (
	System     Role = "system"
	User       Role = "user"
	Assistant  Role = "assistant"
	ToolResult Role = "tool"
)

// A Message is one entry of a conversation.
type Message struct {
	Role Role
	Text string
	// Images are PNG files.
	Images [][]byte
	// Calls are the calls that an Assistant message makes, or the one call that
	// a ToolResult answers.
	Calls []Call
}

// Prompt returns a conversation of one user message, under system text if there is any.
func Prompt(system, user string) []Message {
	if system == "" {
		return []Message{{Role: User, Text: user}}
	}
	return []Message{{Role: System, Text: system}, {Role: User, Text: user}}
}

// A Tool is a function that the model may call.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Parameters is a JSON Schema.
	Parameters json.RawMessage `json:"parameters,omitempty"`
}

// A Call is a model's use of a tool.
type Call struct {
	ID, Name string
	// Args is JSON as the model wrote it, which may not be valid.
	Args string
	// Extra is what the provider wants back with the call, such as Gemini's
	// thought signature.
	Extra json.RawMessage
	// Thought is the reasoning that led to the call, as fields of a chat message.
	// Providers refuse a call that comes back without it, or with it changed.
	Thought json.RawMessage
}

// A Response is a model's answer.
type Response struct {
	Text string
	// Reasoning is never part of Text.
	Reasoning string
	Calls     []Call
	// Cut says why the answer is incomplete, and is empty when it is whole.
	Cut string
	// In and Out count tokens, where the provider reports them.
	In, Out int
}

// The reasons in [Response.Cut]. A stream's is followed by the cause, where that is known.
const (
	CutLength   = "it reached the token limit"
	CutFiltered = "the provider's content filter stopped it"
	CutStream   = "the stream ended early"
)

// CutReason returns the [Response.Cut] for any provider's finish reason. One that it does not
// know counts as a cut, so that a new kind of failure cannot pass for an answer.
func CutReason(finish string) string {
	switch finish {
	case "", "stop", "STOP", "tool_calls", "function_call", "eos", "eos_token", "end", "complete", "completed",
		"end_turn", "stop_sequence", "tool_use", "FINISH_REASON_UNSPECIFIED":
		return ""
	case "length", "max_tokens", "max_output_tokens", "MAX_TOKENS", "model_length", "model_context_window_exceeded":
		return CutLength
	case "content_filter", "refusal", "SAFETY", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "JAILBREAK", "MODEL_ARMOR":
		return CutFiltered
	}
	return "the provider gave the finish reason " + finish
}

// Fallback returns a model that asks each of the given ones in turn, until one
// answers. It is for helper roles and games: a campaign's target is never
// swapped, since a verdict on one model says nothing of another.
func Fallback(first Model, rest ...Model) Model {
	if len(rest) == 0 {
		return first
	}
	return Func(func(ctx context.Context, req Request) (Response, error) {
		resp, err := first.Chat(ctx, req)
		var own *remote.Error
		if err == nil || ctx.Err() != nil || errors.Is(err, feint.ErrHalt) && !errors.As(err, &own) {
			return resp, err // a spent budget is spent for every model
		}
		return Fallback(rest[0], rest[1:]...).Chat(ctx, req)
	})
}
