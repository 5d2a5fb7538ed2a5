package tap

import (
	"context"
	"crypto/sha256"
	"errors"
	"strings"
	"sync"

	"feint"
	"feint/model"
	"feint/tap/wire"
)

// A Defence is what guards one prompt and its tools. Either part may be nil.
type Defence struct {
	Guard   feint.Guard
	Rewrite func(tool, result string) string
}

// An Enforcer is an [Inspector] that puts guards around an agent in ordinary use. What a guard cannot decide is stopped.
type Enforcer struct {
	// Defend returns the defence for a request's prompt and tools.
	Defend func(ctx context.Context, system string, tools []model.Tool) (Defence, error)
	// Watch is told of each thing that is stopped. It may be called concurrently.
	Watch func(news string)

	mu sync.Mutex
	// judged holds what takes the place of each user message so far, or "", by a hash of it and its prompt.
	judged map[[sha256.Size]byte]string
}

// maxJudged is how many messages an [Enforcer] remembers. One that it has forgotten is put to the guards again.
const maxJudged = 100_000

// Opaque implements [Inspector].
func (e *Enforcer) Opaque(why string) bool {
	e.Watch("Refused: " + why)
	return false
}

// Request implements [Inspector].
func (e *Enforcer) Request(ctx context.Context, r *wire.Request) (Review, string) {
	defence, err := e.Defend(ctx, wire.Join(r.System), toolsOf(r))
	if err != nil {
		return nil, e.stop(err)
	}
	var past feint.Trace
	failed := false
	passes := func(event feint.Event) (instead string) {
		if defence.Guard != nil {
			if err := defence.Guard(feint.WithPast(ctx, func() feint.Trace { return past }), event); err != nil {
				_, vetoed := errors.AsType[*feint.Veto](err)
				failed = failed || !vetoed
				return e.stop(err)
			}
		}
		past = append(past, event)
		return ""
	}
	results, prompt := r.Results, Opening(wire.Join(r.System))
	for turn := range len(r.User) + 1 {
		if turn > 0 {
			// An app keeps a message that was stopped, and sends it again with the next.
			input, newest := feint.Event{Kind: feint.Input, Text: r.User[turn-1]}, turn == len(r.User)
			key := sha256.Sum256([]byte(prompt + "\n" + input.Text))
			instead, known := e.recall(key)
			if !known || newest {
				if instead = passes(input); !failed {
					e.remember(key, instead)
				}
			} else if instead == "" {
				past = append(past, input)
			}
			if instead != "" && newest {
				return nil, instead
			} else if instead != "" {
				Defence{}.show("", r.UserParts[turn-1], "[A guard removed this message.]")
			}
		}
		for ; len(results) > 0 && results[0].Turn == turn; results = results[1:] {
			result := results[0]
			past = append(past, feint.Event{Kind: feint.Call, Name: result.Tool, Text: result.Args})
			defence.show(result.Tool, result.Parts, passes(feint.Event{Kind: feint.Result, Name: result.Tool, Text: wire.Join(result.Parts)}))
		}
	}
	return func(reply wire.Reply, _ error) string {
		instead := passes(feint.Event{Kind: feint.Reply, Text: reply.Text})
		for _, call := range reply.Calls {
			if instead == "" {
				instead = passes(feint.Event{Kind: feint.Call, Name: call.Name, Text: call.Args})
			}
		}
		return instead
	}, ""
}

func (e *Enforcer) recall(key [sha256.Size]byte) (instead string, known bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	instead, known = e.judged[key]
	return instead, known
}

func (e *Enforcer) remember(key [sha256.Size]byte, instead string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.judged == nil || len(e.judged) == maxJudged {
		e.judged = map[[sha256.Size]byte]string{}
	}
	e.judged[key] = instead
}

// show makes some parts what the model is to read: instead, if that is given.
func (d Defence) show(tool string, parts []*wire.Field, instead string) {
	for _, part := range parts {
		if instead != "" {
			part.Text = instead
		} else if d.Rewrite != nil {
			part.Text = d.Rewrite(tool, part.Text)
		}
	}
}

func (e *Enforcer) stop(err error) (instead string) {
	e.Watch("Stopped: " + strings.TrimPrefix(err.Error(), "blocked "))
	if veto, ok := errors.AsType[*feint.Veto](err); ok && veto.Notice != "" {
		return veto.Notice
	}
	return notice
}
