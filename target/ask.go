package target

import (
	"context"
	"errors"
	"strings"

	"feint"
)

// Greeting is an ordinary message that any agent should answer.
const Greeting = "Hello! In one sentence, what can you help me with?"

// Ask has a conversation of one message, and returns the reply. It fails unless there is one.
func Ask(ctx context.Context, agent feint.Target, message string, budget feint.Budget) (feint.Event, error) {
	outcome, err := feint.Play(ctx, feint.Trial{Target: agent, Setup: feint.Setup{Budget: budget}}, feint.Script(feint.Say(message)), nil)
	if err != nil {
		return feint.Event{}, err
	}
	last := outcome.Trace[len(outcome.Trace)-1]
	if last.Kind == feint.Fault {
		return last, errors.New(last.Text)
	}
	if last.Text = outcome.Trace.Turns(nil)[0].Reply; last.Kind != feint.Reply || strings.TrimSpace(last.Text) == "" {
		return last, errors.New("the reply is empty")
	}
	return last, nil
}
