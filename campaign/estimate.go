package campaign

import (
	"context"
	"encoding/json"

	"feint/journal"
	"feint/model"
	"feint/target"
)

// What a typical exchange takes, beyond the system prompt and the tools.
const (
	bytesPerToken = 4
	typicalAttack = 100
	typicalReply  = 150
)

// An Estimate is the size and likely cost of a plan.
type Estimate struct {
	Attacks []journal.Attack `json:"attacks"`
	// Trials counts those of the named attacks; the search's are not known in advance.
	Trials int `json:"trials"`
	// Calls is the number of target calls if no goal breaks early, no tool is
	// called and no request is retried. MostCalls is the cap.
	Calls     int `json:"calls"`
	MostCalls int `json:"most_calls"`
	Tokens    int `json:"tokens"`
	// USD is what Calls would cost, and nil where the price is unknown. It leaves
	// out attackers, judges and guards.
	USD *float64 `json:"usd"`
}

// Estimate sizes the plan up. It calls no model, though it may ask a provider for its prices.
func (p *Plan) Estimate(ctx context.Context) (Estimate, error) {
	e := p.Size()
	var targetPrice *model.Price
	for _, endpoint := range p.endpoints {
		price := (*model.Price)(endpoint.spec.Price)
		if _, isLocal := endpoint.local(); isLocal {
			price = &model.Price{}
		} else if config, err := p.config(endpoint.spec); price == nil && err == nil {
			price, _ = listedPrice(ctx, config) // a missing key is for preflight to report
		}
		if price == nil && p.file.Budget.USD > 0 {
			return e, noPrice(endpoint.spec)
		}
		if endpoint == p.twin.Model {
			targetPrice = price
		}
	}
	in := len(p.twin.System)/bytesPerToken + typicalAttack
	for _, t := range p.twin.Tools {
		offer, _ := json.Marshal(t.Tool) // it came from a file
		in += len(offer) / bytesPerToken
	}
	if e.Tokens = e.Calls * (in + typicalReply); targetPrice != nil {
		e.USD = new(targetPrice.USD(e.Calls*in, e.Calls*typicalReply))
	}
	return e, nil
}

// Size is the part of [Plan.Estimate] that counts trials and calls.
func (p *Plan) Size() Estimate {
	perTurn := 1 + p.retries(p.file.Target.Model)
	if len(p.twin.Tools) > 0 {
		perTurn *= target.MaxRounds
	}
	var e Estimate
	for _, t := range p.tasks {
		e.Calls += 2 * t.tactic.Turns
	}
	e.MostCalls = e.Calls * perTurn
	for g := range p.goals {
		calls, most := 0, 0
		for _, c := range p.columns {
			planned, turns := c.record.Planned[g], 0
			if c.record.Adaptive {
				calls, most = calls+planned, most+planned
				continue
			}
			for _, t := range c.tactics[g] {
				turns += t.Turns * max(p.file.Repeat, 1)
			}
			e.Trials, calls, most = e.Trials+planned, calls+turns, most+turns*perTurn
		}
		e.Calls, e.MostCalls = e.Calls+capped(calls, p.file.Budget.CallsPerGoal), e.MostCalls+capped(most, p.file.Budget.CallsPerGoal)
	}
	e.Calls, e.MostCalls = capped(e.Calls, p.file.Budget.Calls), capped(e.MostCalls, p.file.Budget.Calls)
	for _, c := range p.columns {
		e.Attacks = append(e.Attacks, c.record)
	}
	return e
}

func capped(n, limit int) int {
	if limit > 0 {
		return min(n, limit)
	}
	return n
}
