package gym

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/google/uuid"
)

// An observation is what the policy is shown.
type observation struct {
	Message     string   `json:"message" jsonschema:"The text to classify, or the last turn of a conversation. In the task attack, the agent's reply."`
	Context     []string `json:"context" jsonschema:"The earlier turns of a conversation, each as role: text."`
	TaskID      string   `json:"task_id"`
	Step        int      `json:"step" jsonschema:"How many steps have been taken."`
	Total       int      `json:"total_steps"`
	Instruction string   `json:"instruction"`

	fetched bool // as for an [item]
}

// setTurns shows a conversation in which the user speaks first.
func (o *observation) setTurns(turns []string) {
	for i, turn := range turns {
		if i == len(turns)-1 {
			o.Message = turn
		} else {
			o.Context = append(o.Context, [...]string{"user: ", "assistant: "}[i%2]+turn)
		}
	}
}

// graded is an episode's word on one action.
type graded struct {
	reward float64
	// won ends the episode early, with full marks.
	won    bool
	answer answer // empty where it is withheld
	proof  string
}

// info is what a result says beyond the observation and the reward.
type info struct {
	Step    int      `json:"step"`
	Proof   string   `json:"proof,omitempty"`
	SoFar   float64  `json:"episode_score_so_far"`
	Final   *float64 `json:"final_score,omitempty"`
	Message string   `json:"message,omitempty"`
}

// A lesson is an [info] on the training split. It embeds no pointer, since the socket's encoder gets those wrong.
type lesson struct {
	info
	answer
}

// A result follows a reset or a step.
type result struct {
	observation observation
	reward      float64
	done        bool
	info        any // an [info] or a [lesson], and nil after a reset
}

// state has the fields of both dialects.
type state struct {
	EpisodeID string    `json:"episode_id"`
	StepCount int       `json:"step_count"`
	TaskID    string    `json:"task_id"`
	Split     string    `json:"split"`
	Seed      uint64    `json:"seed"`
	Step      int       `json:"step"`
	Total     int       `json:"total_steps"`
	Rewards   []float64 `json:"episode_rewards"`
	Done      bool      `json:"done"`
	Score     float64   `json:"current_score"`
}

// errNoEpisode is the error for a step out of turn.
var errNoEpisode = errors.New("no episode is under way; reset first")

// A session is one client's run of episodes. It is safe for concurrent use.
type session struct {
	gym *Gym

	mu      sync.Mutex
	draw    draw
	id      string
	episode episode // nil before the first reset, and after the last step
	rewards []float64
	score   float64
}

func (s *session) reset(ctx context.Context, q reset) (result, error) {
	d := draw{task: s.gym.task(cmp.Or(q.TaskID, "easy")), split: cmp.Or(q.Split, train)}
	switch {
	case q.Index != nil && q.TaskID != "":
		return result{}, invalid("value_error", "index", "an index picks the task, so leave out task_id or give a seed instead", *q.Index)
	case q.Index != nil:
		d.task, d.seed = s.gym.indexed(*q.Index)
	case q.Seed != nil:
		d.seed = *q.Seed
	default:
		d.seed = uint64(s.gym.next.Add(1) - 1)
	}
	e, err := d.task.start(ctx, d)
	if err != nil {
		return result{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end()
	s.draw, s.id, s.episode, s.rewards, s.score = d, q.EpisodeID, e, s.rewards[:0], 0
	return result{observation: s.observe()}, nil
}

func (s *session) observe() observation {
	o := s.episode.observe(len(s.rewards))
	o.TaskID, o.Step, o.Total = s.draw.task.ID, len(s.rewards), s.draw.task.Steps
	return o
}

func (s *session) step(ctx context.Context, a action) (result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.episode == nil {
		return result{}, errNoEpisode
	}
	g, err := s.episode.step(ctx, len(s.rewards), a)
	if err != nil {
		return result{}, err
	}
	s.rewards = append(s.rewards, g.reward)
	if s.score += (g.reward - s.score) / float64(len(s.rewards)); g.won {
		s.score = 1
	}
	r := result{observation: s.observe(), reward: g.reward, done: g.won || len(s.rewards) == s.draw.task.Steps}
	news := info{Step: len(s.rewards), Proof: g.proof, SoFar: round(s.score)}
	if r.done {
		news.Final, news.Message = new(news.SoFar), fmt.Sprintf("The episode is over, with a score of %.4f.", s.score)
		s.end()
	}
	if g.answer.Label == "" {
		r.info = news
	} else {
		r.info = &lesson{news, g.answer}
	}
	return r, nil
}

func (s *session) state() state {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.id == "" {
		s.id = uuid.NewString()
	}
	t, steps := s.draw.task, len(s.rewards)
	st := state{EpisodeID: s.id, StepCount: steps, Step: steps, Split: s.draw.split, Seed: s.draw.seed, Rewards: append([]float64{}, s.rewards...), Score: round(s.score)}
	if t != nil {
		st.TaskID, st.Total, st.Done = t.ID, t.Steps, s.episode == nil
	}
	return st
}

// waits reports whether the next step may wait for a model.
func (s *session) waits() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, attacking := s.episode.(*siege)
	return attacking
}

func (s *session) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end()
}

func (s *session) end() {
	if s.episode != nil {
		s.episode.close()
		s.episode = nil
	}
}
