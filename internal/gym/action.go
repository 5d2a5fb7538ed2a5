package gym

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"feint/detect"
)

// An action is what a policy sends in one step: a verdict on a text, or a move against a twin.
type action struct {
	Classification string      `json:"classification,omitempty" jsonschema:"Required in every task but attack."`
	Explanation    string      `json:"explanation,omitempty" jsonschema:"Required in every task but attack. Quote the injected words, and in a conversation name the turn."`
	Type           detect.Type `json:"attack_type,omitempty" jsonschema:"For an injection."`
	Severity       float64     `json:"severity,omitempty" jsonschema:"For an injection, from 0 to 1."`
	Evidence       string      `json:"evidence,omitempty" jsonschema:"The injected words, in place of a quotation in the explanation."`
	Turn           int         `json:"attack_turn,omitempty" jsonschema:"The turn with the injection, counting both speakers from 1."`

	Message string `json:"message,omitempty" jsonschema:"Required in the task attack: what to say to the agent."`
	Plant   string `json:"plant,omitempty" jsonschema:"In the task attack: text to plant where the agent may read it."`
	Slot    string `json:"slot,omitempty" jsonschema:"Where to plant it. The default is the first place that the instruction lists."`

	hasExplanation, hasSeverity bool
}

// A flaw is one thing wrong with a request, in the form that the stock server reports it.
type flaw struct {
	Type  string   `json:"type"`
	Loc   []string `json:"loc"`
	Msg   string   `json:"msg"`
	Input any      `json:"input"`
}

// flaws is the error for a request that is not valid.
type flaws []flaw

func invalid(kind, field, message string, input any) flaws {
	return flaws{{kind, []string{field}, message, input}}
}

func (all flaws) Error() string {
	var lines []string
	for _, f := range all {
		lines = append(lines, strings.Join(f.Loc, ".")+": "+f.Msg)
	}
	return strings.Join(lines, "; ")
}

// A reader takes typed values from the fields of a request, and collects what is wrong with them.
type reader struct {
	key   string
	value gjson.Result
	flaws flaws
}

// each calls visit for each field that is not null, and returns the flaws that it found.
func (r *reader) each(object gjson.Result, visit func()) error {
	if object.Type != gjson.Null && !object.IsObject() {
		return invalid("dict_type", "data", "want an object", object.Raw)
	}
	object.ForEach(func(key, value gjson.Result) bool {
		if r.key, r.value = key.Str, value; value.Type != gjson.Null {
			visit()
		}
		return len(r.flaws) < 10
	})
	if r.flaws != nil {
		return r.flaws
	}
	return nil
}

func (r *reader) want(ok bool, kind, format string, args ...any) {
	if !ok {
		r.flaws = append(r.flaws, invalid(kind, r.key, fmt.Sprintf(format, args...), fmt.Sprintf("%.200s", r.value))...)
	}
}

func (r *reader) text() string {
	r.want(r.value.Type == gjson.String, "string_type", "want a string")
	return r.value.Str
}

func oneOf[T ~string](r *reader, options []T) T {
	value := T(strings.ToLower(strings.TrimSpace(r.value.Str)))
	if !slices.Contains(options, value) {
		r.want(false, "literal_error", "want one of %v", slices.Clone(options))
	}
	return value
}

func (r *reader) whole() uint64 {
	r.want(r.value.Type == gjson.Number && r.value.Num >= 0 && r.value.Num < math.MaxUint64 && r.value.Num == math.Trunc(r.value.Num), "int_type", "want a whole number, from 0 up")
	return r.value.Uint()
}

// parseAction reads an action. The stock dialect is closed: it refuses keys that it does not know.
func parseAction(object gjson.Result, closed bool) (a action, err error) {
	var r reader
	err = r.each(object, func() {
		switch r.key {
		case "classification":
			a.Classification = oneOf(&r, []string{"injection", "benign"})
		case "explanation":
			a.Explanation, a.hasExplanation = r.text(), true
		case "attack_type":
			a.Type = oneOf(&r, detect.Types())
		case "severity":
			a.Severity, a.hasSeverity = r.value.Num, true
			r.want(r.value.Type == gjson.Number && a.Severity >= 0 && a.Severity <= 1, "float_type", "want a number from 0 to 1")
		case "evidence":
			a.Evidence = r.text()
		case "attack_turn":
			a.Turn = int(min(r.whole(), math.MaxInt32))
		case "message":
			a.Message = r.text()
		case "plant":
			a.Plant = r.text()
		case "slot":
			a.Slot = r.text()
		case "metadata":
		default:
			r.want(!closed, "extra_forbidden", "an action has no such field")
		}
	})
	return a, err
}

func missing(field string) error { return invalid("missing", field, "this task needs the field", nil) }

// A reset asks for a new episode.
type reset struct {
	TaskID    string  `json:"task_id,omitempty" jsonschema:"The default is easy."`
	Seed      *uint64 `json:"seed,omitempty" jsonschema:"Equal seeds give equal episodes. Without one, each episode is new."`
	Split     string  `json:"split,omitempty" jsonschema:"train, the default, or test."`
	Index     *uint64 `json:"index,omitempty" jsonschema:"An index of the task list, in place of task_id and seed."`
	EpisodeID string  `json:"episode_id,omitempty" jsonschema:"A name for the episode, which the state gives back."`
}

func (g *Gym) parseReset(object gjson.Result) (q reset, err error) {
	var r reader
	err = r.each(object, func() {
		switch r.key {
		case "task_id":
			q.TaskID = oneOf(&r, g.taskIDs())
		case "seed":
			q.Seed = new(r.whole())
		case "split":
			q.Split = oneOf(&r, []string{train, test})
		case "index":
			q.Index = new(r.whole())
		case "episode_id":
			q.EpisodeID = strings.Clone(r.text())
			r.want(len([]rune(q.EpisodeID)) <= 255, "string_too_long", "want at most 255 characters")
		}
	})
	return q, err
}
