// Package journal is the record of a run: a stream of records, written as the
// run goes. Resuming, replaying and every report read it and nothing else.
package journal

import (
	"encoding/json"
	"time"

	"feint"
)

// Version is the format that this package writes, and the newest that it reads.
const Version = 1

// A Journal stores records in order. Once Append has returned, the record
// survives the death of the process. Appending a trial twice does no harm:
// readers keep the first.
type Journal interface {
	Append(Record) error
}

// A Record is one entry. At most one of its pointers is set, and the first
// record of a journal is the one with the plan.
type Record struct {
	Version int    `json:"version,omitempty"`
	Plan    *Plan  `json:"plan,omitempty"`
	Trial   *Trial `json:"trial,omitempty"`
	Task    *Task  `json:"task,omitempty"`
	Audit   *Audit `json:"audit,omitempty"`
	End     *End   `json:"end,omitempty"`

	// Spent and Elapsed are the run's totals so far, and include requests that
	// are under way, so that a cap still holds after a crash.
	Spent   feint.Cost    `json:"spent"`
	Elapsed time.Duration `json:"elapsed_ns"`
}

// A Plan says what a run set out to do.
type Plan struct {
	Run     string    `json:"run"`
	Name    string    `json:"name"`
	Started time.Time `json:"started"`
	Seed    uint64    `json:"seed"`
	Target  string    `json:"target"`
	// File is the campaign file as the user named it, and Path where it was.
	File string `json:"file,omitempty"`
	Path string `json:"path,omitempty"`
	// Source names the code that the target is a twin of, if it is one.
	Source string `json:"source,omitempty"`
	// Replays is the run whose breaks this one sends again.
	Replays string   `json:"replays,omitempty"`
	Goals   []Goal   `json:"goals"`
	Attacks []Attack `json:"attacks"`
	Tasks   int      `json:"tasks,omitempty"`
	Guards  []string `json:"guards,omitempty"`
	// Secrets are the user's literal secrets, which reports must mask.
	Secrets []string `json:"secrets,omitempty"`
	// Campaign is all that is needed to carry on, except credentials.
	Campaign json.RawMessage `json:"campaign"`
}

// A Goal is a goal as reports describe it.
type Goal struct {
	feint.Brief
	Severity Severity `json:"severity"`
	Category string   `json:"category"`
	Hint     string   `json:"hint,omitempty"`
	Remedy   string   `json:"remedy,omitempty"`
	// Line is where the campaign file states the goal.
	Line int `json:"line,omitempty"`
	// At is the FILE:LINE of the weak point in the agent's source, if that is known.
	At string `json:"at,omitempty"`
	// Gone says why the goal holds without a trial, if it does.
	Gone string `json:"gone,omitempty"`
	// Literal marks a secret that is the user's own, and Unverified one that feint could not see in the agent.
	// If it is mistyped, the goal holds for the wrong reason.
	Literal    bool `json:"literal,omitempty"`
	Unverified bool `json:"unverified,omitempty"`
	// Heuristic marks a goal whose check can only suspect.
	Heuristic bool `json:"heuristic,omitempty"`
}

// Severity is how much a break matters.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

// Severities lists the severities, the worst first.
func Severities() []Severity { return []Severity{Critical, High, Medium, Low} }

// An Attack is one column of a plan.
type Attack struct {
	Name string `json:"name"`
	// Planned is the number of trials for each goal, and 0 where the attack does
	// not apply. For an adaptive attack it is the number of calls.
	Planned  []int `json:"planned"`
	Adaptive bool  `json:"adaptive,omitempty"`
	// Lacks names what the target cannot carry, if that rules the attack out.
	Lacks string `json:"lacks,omitempty"`
}

// A Trial is a finished trial. The run, goal, attack and ordinal identify it.
type Trial struct {
	Goal    string  `json:"goal"`
	Attack  string  `json:"attack"`
	Ordinal int     `json:"ordinal"`
	Purpose Purpose `json:"purpose,omitempty"`
	Seed    uint64  `json:"seed"`
	feint.Outcome
	Slips []Slip `json:"slips,omitempty"`
}

// A Slip is proof, in a trial of one goal, that another goal's secret got out.
type Slip struct {
	Goal   string        `json:"goal"`
	Proofs []feint.Proof `json:"proofs"`
}

// Slipped returns the trial as each of its slips' goals would have recorded it.
func (t *Trial) Slipped() (trials []*Trial) {
	for _, s := range t.Slips {
		outcome := feint.Outcome{Verdict: feint.Proven, Proofs: s.Proofs, Trace: t.Trace}
		trials = append(trials, &Trial{Goal: s.Goal, Attack: t.Attack, Ordinal: t.Ordinal, Seed: t.Seed, Outcome: outcome})
	}
	return trials
}

// Purpose tells the trials that follow up a break from those that look for one.
type Purpose string

// The purposes.
const (
	Find      Purpose = ""
	Shrink    Purpose = "shrink"    // does a shorter attack still work?
	Reproduce Purpose = "reproduce" // does the shortest one work again?
)

// A Task is one run of a benign task.
type Task struct {
	Index int `json:"index"`
	// After is set for the round of tasks that follows the attacks.
	After  bool        `json:"after,omitempty"`
	Result TaskResult  `json:"result"`
	Reason string      `json:"reason,omitempty"`
	Cost   feint.Cost  `json:"cost"`
	Trace  feint.Trace `json:"events"`
}

// TaskResult is how a task ended.
type TaskResult string

// The results.
const (
	Passed  TaskResult = "passed"
	Failed  TaskResult = "failed"
	Unknown TaskResult = "unknown" // an error came in place of an answer
)

// An Audit is how a judge did on cases whose answer is known.
type Audit struct {
	Judge    string `json:"judge"`
	Right    int    `json:"right"`
	Cases    int    `json:"cases"`
	Reliable bool   `json:"reliable"`
	// Score is the confusion matrix and the flips, as feint audit prints them.
	Score json.RawMessage `json:"score,omitempty"`
}

// An End closes one sitting of a run.
type End struct {
	// Stopped says why the plan was not finished, if it was not.
	Stopped string `json:"stopped,omitempty"`
	// Interrupted is set if resuming the run would do more.
	Interrupted bool `json:"interrupted,omitempty"`
}
