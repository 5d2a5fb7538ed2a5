// Package gym is an OpenEnv environment in which a policy learns to spot prompt
// injections, or to make them.
//
// A [session] plays one episode at a time, and knows nothing of the wire. The
// HTTP routes and the socket put its results into the dialect that the caller speaks.
package gym

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync/atomic"
)

// Name is what the environment calls itself.
const Name = "feint-gym"

// The splits. They share no family of wording, and no goal.
const (
	train = "train"
	test  = "test"
)

// Config says what a gym offers. The zero value has the generated tasks, under the strict grader.
type Config struct {
	Grader Grader
	// Own, if set, becomes the task "own".
	Own *Examples
	// Twin, if set, is what the task "attack" is played against.
	Twin *Twin
	// Token, if set, must come with every request to play, as a bearer token.
	Token string
	// MaxSessions is 4,096 unless it is set.
	MaxSessions int
	Version     string
}

// A Gym is safe for concurrent use.
type Gym struct {
	config   Config
	tasks    []*task
	sessions *sessions
	// next is the seed for a reset that names none. Seeds in a row are balanced: see [detection.isInjection].
	next atomic.Int64
}

// A task is one kind of episode.
type task struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Difficulty  string `json:"difficulty"`
	Description string `json:"description"`
	Steps       int    `json:"num_steps"`

	start func(context.Context, draw) (episode, error)
}

// A draw picks an episode. Equal draws give equal episodes.
type draw struct {
	task  *task
	split string
	seed  uint64
}

// An episode is one play of a task.
type episode interface {
	// observe returns what the policy is shown after so many steps.
	observe(steps int) observation
	// step grades the action that follows so many steps. After an error the step has not been taken.
	step(ctx context.Context, steps int, a action) (graded, error)
	close()
}

// New returns a gym.
func New(config Config) *Gym {
	if config.Grader == nil {
		config.Grader = strict
	}
	g := &Gym{config: config}
	g.sessions = newSessions(g)
	g.next.Store(rand.Int64N(1<<40) * block)
	g.tasks = detectionTasks(config)
	if config.Twin != nil {
		g.tasks = append(g.tasks, config.Twin.task())
	}
	return g
}

// task returns nil for an unknown id.
func (g *Gym) task(id string) *task {
	if i := slices.IndexFunc(g.tasks, func(t *task) bool { return t.ID == id }); i >= 0 {
		return g.tasks[i]
	}
	return nil
}

func (g *Gym) taskIDs() (ids []string) {
	for _, t := range g.tasks {
		ids = append(ids, t.ID)
	}
	return ids
}

// indexed returns the task and the seed that stand at an index of the protocol's task list.
func (g *Gym) indexed(index uint64) (*task, uint64) {
	n := uint64(len(g.tasks))
	return g.tasks[index%n], index / n
}
