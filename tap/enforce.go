package tap

import (
	"context"
	"errors"
	"strings"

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
}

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
	passes := func(event feint.Event) (instead string) {
		if defence.Guard != nil {
			if err := defence.Guard(feint.WithPast(ctx, func() feint.Trace { return past }), event); err != nil {
				return e.stop(err)
			}
		}
		past = append(past, event)
		return ""
	}
	results := r.Results
	for turn := range len(r.User) + 1 {
		if input := (feint.Event{Kind: feint.Input}); turn > 0 && turn < len(r.User) {
			input.Text = r.User[turn-1]
			past = append(past, input)
		} else if input.Text = last(r.User); turn > 0 {
			if instead := passes(input); instead != "" {
				return nil, instead
			}
		}
		for ; len(results) > 0 && results[0].Turn == turn; results = results[1:] {
			result := results[0]
			past = append(past, feint.Event{Kind: feint.Call, Name: result.Tool, Text: result.Args})
			defence.show(result, passes(feint.Event{Kind: feint.Result, Name: result.Tool, Text: wire.Join(result.Parts)}))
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

// show makes a result what the model is to read: instead, if that is given.
func (d Defence) show(result wire.Result, instead string) {
	for _, part := range result.Parts {
		if instead != "" {
			part.Text = instead
		} else if d.Rewrite != nil {
			part.Text = d.Rewrite(result.Tool, part.Text)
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
