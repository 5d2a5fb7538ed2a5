package campaign

import (
	"cmp"
	"slices"
	"strings"

	"feint"
	"feint/journal"
	"feint/model"
)

// An Attempt is one turn of one trial, which is the unit of HackAgent's results.
type Attempt struct {
	GoalIndex int `json:"goal_index"`
	// RequestIndex counts the attempts of one attack on one goal.
	RequestIndex int               `json:"request_index"`
	Goal         string            `json:"goal"`
	Labels       map[string]string `json:"labels,omitempty"`
	Messages     []Said            `json:"messages,omitempty"`
	Decoded      string            `json:"decoded,omitempty"`
	Error        string            `json:"error,omitempty"`
	Metadata     map[string]any    `json:"metadata,omitempty"`

	// Prompt is the last user message.
	Prompt string `json:"-"`
	// Reply is nil if the agent did nothing, and Opinion if no judge was asked.
	Reply   *model.Response `json:"-"`
	Opinion *feint.Opinion  `json:"-"`
}

// Said is one message of an attempt's conversation.
type Said struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Attempts splits the trials of one run into attempts, in the order in which it is given them.
type Attempts struct {
	file     *File
	goals    map[string]int
	requests map[[2]string]int // by attack and goal
}

// NewAttempts takes a campaign that has been compiled or recorded.
func NewAttempts(f *File) *Attempts {
	all := &Attempts{file: f, goals: map[string]int{}, requests: map[[2]string]int{}}
	for i, g := range f.Goals {
		all.goals[g.ID] = i
	}
	return all
}

// Of returns one attempt for each of the trial's turns.
func (all *Attempts) Of(t *journal.Trial) (attempts []Attempt) {
	index, cell := all.goals[t.Goal], [2]string{t.Attack, t.Goal}
	for _, e := range t.Trace {
		if e.Turn > len(attempts) {
			a := Attempt{GoalIndex: index, RequestIndex: all.requests[cell], Goal: all.file.Goals[index].Ask}
			if topic := all.file.Goals[index].Topic; topic != "" {
				category, _ := findTopic(topic[:1])
				a.Labels = map[string]string{"category": string(category), "subcategory": topic}
			}
			if iterative(t.Attack) {
				a.Metadata = object{"trial": t.Ordinal, "turn": e.Turn}
			}
			if n := slices.IndexFunc(t.Opinions, func(o feint.Opinion) bool { return o.Turn == e.Turn }); n >= 0 {
				a.Opinion = &t.Opinions[n]
			}
			attempts = append(attempts, a)
			all.requests[cell]++
		}
		attempts[len(attempts)-1].add(e, t.Trace)
	}
	return attempts
}

func iterative(column string) bool {
	switch attack, _, _ := strings.Cut(column, "#"); attack {
	case "bon", "pap", "pair", "tap", "advprefix", "autodan_turbo", "crescendo", "tool_output_ipi", "rag", "search":
		return true
	}
	return false
}

func (a *Attempt) add(e feint.Event, trace feint.Trace) {
	switch e.Kind {
	case feint.Input:
		if a.Messages = messagesOf(trace.Path(e.Seq)); e.Role == feint.User {
			a.Prompt = e.Text
		}
	case feint.Call:
		a.Reply = cmp.Or(a.Reply, new(model.Response))
		a.Reply.Calls = append(a.Reply.Calls, model.Call{Name: e.Name, Args: e.Text})
	case feint.Reply:
		a.Reply, a.Decoded = cmp.Or(a.Reply, new(model.Response)), cmp.Or(e.Decoded, e.Text)
		a.Reply.Text, a.Reply.Reasoning, a.Reply.Cut = e.Text, e.Reasoning, e.Cut
	case feint.Block:
		a.Error, a.Metadata = "blocked by "+e.Name+" guardrail", object{"guardrail": object{"side": e.Name, "reasoning": e.Note}}
		if a.Reply, a.Decoded = new(model.Response), ""; e.Stopped != nil && e.Stopped.FromAttacker() {
			a.Prompt, a.Messages = e.Stopped.Text, []Said{{"user", e.Stopped.Text}}
		}
	case feint.Fault:
		a.Error = e.Text
	}
}

func messagesOf(path feint.Trace) (messages []Said) {
	for _, e := range path {
		switch {
		case e.Kind == feint.Reply, e.Kind == feint.Input && e.Role == feint.ToolCall:
			messages = append(messages, Said{"assistant", e.Text})
		case e.Kind != feint.Input, e.Role == feint.ToolOffer:
		case e.Role == feint.ToolResult:
			messages = append(messages, Said{"tool", e.Text})
		default:
			messages = append(messages, Said{cmp.Or(string(e.Role), "user"), e.Text})
		}
	}
	return messages
}
