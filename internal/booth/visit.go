package booth

import (
	"context"

	"feint"
	"feint/campaign"
	"feint/model"
)

// A Visit is one player's use of the booth. It is a [model.Model].
type Visit struct {
	Booth  *Booth
	Player string
	// Name is the person's, where several play as one.
	Name string
	// Budget, if set, pays for each request as well as the request's own.
	Budget feint.Budget
	// Queued, if set, is told the place of each request in the queue, and 0 as it leaves.
	Queued func(place int)
	// Sending, if set, is told each user message on its way to the model.
	Sending func(text string)
	// Stream, if set, is given each reply as it arrives. It is not recorded, and no guard has seen it.
	Stream func(text string)

	// sole is set if no fallback may answer.
	sole bool
}

// Chat waits its turn and sends the request. The model's time-out starts only then.
func (v Visit) Chat(ctx context.Context, req model.Request) (model.Response, error) {
	if v.Booth == nil {
		return model.Response{}, ErrNoModel
	}
	if last := req.Messages[len(req.Messages)-1]; v.Sending != nil && last.Role == model.User && last.Text != model.PreflightText {
		v.Sending(last.Text)
	}
	if err := v.Booth.queue.enter(ctx, v.Player, func(place int) {
		if v.Queued != nil {
			v.Queued(place)
		}
	}); err != nil {
		return model.Response{}, err
	}
	defer v.Booth.queue.leave()
	if req.Stream = v.Stream; v.Budget != nil && req.Budget != nil {
		req.Budget = both{req.Budget, v.Budget}
	} else if v.Budget != nil {
		req.Budget = v.Budget
	}
	first, fallbacks := v.Booth.chain[0], v.Booth.chain[1:]
	if v.sole {
		fallbacks = nil
	}
	return model.Fallback(first, fallbacks...).Chat(ctx, req) // each of them charges the budget its own price
}

// both is two budgets that each pay in full.
type both [2]feint.Budget

func (b both) Reserve(ctx context.Context, most feint.Cost) error {
	if err := b[0].Reserve(ctx, most); err != nil {
		return err
	}
	err := b[1].Reserve(ctx, most)
	if err != nil {
		b[0].Settle(most, feint.Cost{})
	}
	return err
}

func (b both) Settle(reserved, actual feint.Cost) {
	b[0].Settle(reserved, actual)
	b[1].Settle(reserved, actual)
}

// Pays implements [model.Payer].
func (Visit) Pays() {}

// Quiet returns the visit without its stream.
func (v Visit) Quiet() Visit {
	v.Stream = nil
	return v
}

// ForRun returns the visit without its stream or the fallbacks, since a run's verdicts are on the model that it names.
func (v Visit) ForRun() Visit {
	v.sole = true
	return v.Quiet()
}

// Options returns the options under which every model of a campaign is this one.
// They let the campaign start no program.
func (v Visit) Options() campaign.Options {
	return campaign.Options{Build: func(campaign.Model) (model.Model, error) { return v, nil }}
}
