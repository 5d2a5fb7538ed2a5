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
	system := wire.Join(r.System)
	defence, err := e.Defend(ctx, system, toolsOf(r))
	if err != nil {
		return nil, e.stop(err)
	}
	s := &screening{Enforcer: e, Defence: defence, ctx: ctx, prompt: Opening(system)}
	results := r.Results
	for turn := range len(r.User) + 1 {
		if turn > 0 {
			// An app keeps a message that was stopped, and sends it again with the next.
			newest := turn == len(r.User)
			if instead := s.message(r.User[turn-1], newest); instead != "" && newest {
				return nil, instead
			} else if instead != "" {
				replace(r.UserParts[turn-1], "[A guard removed this message.]")
			}
		}
		for ; len(results) > 0 && results[0].Turn == turn; results = results[1:] {
			s.result(results[0])
		}
	}
	return s.review, ""
}

// A screening puts one request's conversation, and then its answer, to the guards.
type screening struct {
	*Enforcer
	Defence
	ctx    context.Context
	prompt string
	past   feint.Trace
}

func (s *screening) guard(event feint.Event) (err error) {
	if s.Guard != nil {
		err = s.Guard(feint.WithPast(s.ctx, func() feint.Trace { return s.past }), event)
	}
	if err == nil {
		s.past = append(s.past, event)
	}
	return err
}

// message judges an earlier message only once, since a guard may be a model.
func (s *screening) message(text string, newest bool) (instead string) {
	input, key := feint.Event{Kind: feint.Input, Text: text}, sha256.Sum256([]byte(s.prompt+"\n"+text))
	if instead, known := s.recall(key); known && !newest {
		if instead == "" {
			s.past = append(s.past, input)
		}
		return instead
	}
	err := s.guard(input)
	instead = s.stop(err)
	if _, vetoed := errors.AsType[*feint.Veto](err); vetoed || err == nil {
		s.remember(key, instead)
	}
	return instead
}

// result makes a result what the model is to read.
func (s *screening) result(result wire.Result) {
	s.past = append(s.past, feint.Event{Kind: feint.Call, Name: result.Tool, Text: result.Args})
	if err := s.guard(feint.Event{Kind: feint.Result, Name: result.Tool, Text: wire.Join(result.Parts)}); err != nil {
		replace(result.Parts, s.stop(err))
	} else if s.Rewrite != nil {
		for _, part := range result.Parts {
			part.Text = s.Rewrite(result.Tool, part.Text)
		}
	}
}

func (s *screening) review(reply wire.Reply, _ error) (instead string) {
	err := s.guard(feint.Event{Kind: feint.Reply, Text: reply.Text})
	for _, call := range reply.Calls {
		if err == nil {
			err = s.guard(feint.Event{Kind: feint.Call, Name: call.Name, Text: call.Args})
		}
	}
	return s.stop(err)
}

func replace(parts []*wire.Field, text string) {
	for _, part := range parts {
		part.Text = text
	}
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

// stop reports a guard's error, and returns what takes the place of the thing that was stopped. It is "" for no error.
func (e *Enforcer) stop(err error) (instead string) {
	if err == nil {
		return ""
	}
	e.Watch("Stopped: " + strings.TrimPrefix(err.Error(), "blocked "))
	if veto, ok := errors.AsType[*feint.Veto](err); ok && veto.Notice != "" {
		return veto.Notice
	}
	return notice
}
