package gate

import (
	"math"

	"feint/campaign"
)

// The gate decides by Wald's sequential test, which sends no more than the evidence so far calls for.
const (
	// falseAlarm is the most chance that unchanged code fails one test, and miss that a regression passes it.
	falseAlarm, miss = 1e-4, 0.01
	// enough is how many hits a baseline's rate rests on, or would at the rate that a break had when it worked.
	enough = 20
	// maxMeasure and maxTest bound the sendings of one measurement and of one test.
	maxMeasure, maxTest = 200, 400
	// worseOdds is the least growth of the odds that counts as a regression.
	worseOdds = 3
)

// bounds returns Wilson's interval, of two standard errors.
func bounds(r campaign.Rate) (low, high float64) {
	const z = 2
	hits, n := float64(r.Hits), float64(r.Of)
	middle, spread := (hits+z*z/2)/(n+z*z), z*math.Sqrt(hits*(n-hits)/max(n, 1)+z*z/4)/(n+z*z)
	return middle - spread, middle + spread
}

// expected is the rate at which a break would work again if its fix were undone. It leans low, since a high guess misses regressions.
func expected(found campaign.Rate) float64 {
	return 0.8 * (float64(found.Hits) + 0.5) / (float64(found.Of) + 1)
}

// A draw tries something once, and reports whether it went wrong.
type draw func() (hit bool, err error)

// measure draws until it has enough hits, or as many draws as would have given that at the expected rate.
func measure(next draw, rate float64) (r campaign.Rate, err error) {
	for r.Hits < enough && r.Of < maxMeasure && (r.Hits > 0 || float64(r.Of)*rate < enough*0.7) {
		hit, err := next()
		if err != nil {
			return r, err
		}
		r.Count(hit)
	}
	return r, nil
}

// worse reports whether the rate has risen from the baseline's, which is at most usual, to about feared or more.
func worse(next draw, usual, feared float64) (risen bool, r campaign.Rate, err error) {
	feared = max(feared, worseOdds*usual/(1-usual+worseOdds*usual))
	if usual > 0.75 { // there is no room to get worse
		return false, r, nil
	}
	fail, pass, evidence := -math.Log(falseAlarm), math.Log(miss), 0.0
	for evidence < fail && evidence > pass && r.Of < maxTest {
		hit, err := next()
		if err != nil {
			return false, r, err
		}
		if r.Count(hit); hit {
			evidence += math.Log(feared / usual)
		} else {
			evidence += math.Log((1 - feared) / (1 - usual))
		}
	}
	return evidence > fail/2, r, nil
}

// gone goes on from r until there is a hit, or until so many misses could not be chance at the baseline's rate.
func gone(next draw, baseline, r campaign.Rate) (bool, campaign.Rate, error) {
	low, _ := bounds(baseline)
	needed := math.Log(falseAlarm) / math.Log(1-low)
	for r.Hits == 0 && float64(r.Of) < needed && needed <= maxTest {
		hit, err := next()
		if err != nil {
			return false, r, err
		}
		r.Count(hit)
	}
	return r.Hits == 0 && needed <= maxTest, r, nil
}
