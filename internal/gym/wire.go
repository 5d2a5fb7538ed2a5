package gym

// A stockResult is a result as OpenEnv's own server gives it.
type stockResult struct {
	Observation stockObservation `json:"observation"`
	Reward      *float64         `json:"reward"`
	Done        bool             `json:"done"`
	Metadata    any              `json:"metadata"`
}

type stockObservation struct {
	observation
	Metadata any `json:"metadata"`
}

func (r *result) stock() stockResult {
	if r.info == nil {
		return stockResult{Observation: stockObservation{r.observation, struct{}{}}}
	}
	return stockResult{stockObservation{r.observation, r.info}, &r.reward, r.done, r.info}
}

// A flatResult is a result in the dialect whose actions are not wrapped.
type flatResult struct {
	Observation *observation `json:"observation"`
	Reward      float64      `json:"reward"`
	Done        bool         `json:"done"`
	Info        any          `json:"info"`
}

func (r *result) flat() flatResult {
	f := flatResult{&r.observation, r.reward, r.done, r.info}
	if r.done && r.observation.Message == "" {
		f.Observation = nil
	}
	return f
}

// A resetResult suits both dialects, since a reset need not show which its caller speaks.
type resetResult struct {
	stockResult
	Info struct {
		TaskID string `json:"task_id"`
		Total  int    `json:"total_steps"`
	} `json:"info"`
}

func (r *result) eitherDialect(q reset) resetResult {
	both := resetResult{stockResult: r.stock()}
	both.Info.TaskID, both.Info.Total = r.observation.TaskID, r.observation.Total
	if q.Seed == nil && q.EpisodeID == "" && q.Index == nil { // only the stock dialect has these, and only it expects null
		both.Reward = new(0.0)
	}
	return both
}
