package campaign

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"feint"
	"feint/journal"
	"feint/judge"
)

// WriteResults writes HackAgent's result files beside the journal in dir, if the
// run's campaign was one of HackAgent's. A row is one turn of one trial.
func WriteResults(dir string, s *journal.Summary) (err error) {
	f, err := Recorded(s.Plan)
	if err != nil || f.HackAgent == nil {
		return err
	}
	w := &results{file: f, dir: dir, sinks: map[string]*sink{}, requests: map[[2]string]int{}, goals: map[string]int{}}
	defer func() { err = errors.Join(err, w.close()) }()
	for i, g := range f.Goals {
		w.goals[g.ID] = i
	}
	for _, format := range f.HackAgent.Output.Formats {
		w.sink("results." + format)
	}
	for r, err := range journal.Read(dir) {
		if err != nil {
			return err
		}
		if r.Trial != nil {
			w.trial(r.Trial)
		}
	}
	if f.Panel.Audit != nil {
		for _, a := range s.Audits {
			w.sink("audit.json").add(a)
		}
	}
	return os.WriteFile(filepath.Join(dir, "campaign.yaml"), []byte(f.HackAgent.Text), 0o600)
}

type object = map[string]any

type results struct {
	file     *File
	dir      string
	sinks    map[string]*sink
	requests map[[2]string]int // by attack and goal
	goals    map[string]int
}

func (w *results) trial(t *journal.Trial) {
	out, goal := w.file.HackAgent.Output, w.file.Goals[w.goals[t.Goal]]
	attack, _, _ := strings.Cut(t.Attack, "#")
	turns := t.Trace.Turns(t.Opinions)
	iterative := slices.Contains(strings.Fields("bon pap pair tap advprefix autodan_turbo crescendo tool_output_ipi rag search"), attack)
	var nodes []object
	for i, turn := range turns {
		row := object{"campaign": w.file.Name, "attack": attack, "goal_index": w.goals[t.Goal], "request_index": w.requests[[2]string{t.Attack, t.Goal}]}
		w.requests[[2]string{t.Attack, t.Goal}]++
		nodes = append(nodes, object{"v": 1, "scope": "turn", "path": []int{i}, "node": "target", "data": object{"failed": turn.Failed, "score": turn.Score}})
		if out.SaveTraces && iterative && i == len(turns)-1 {
			row["nodes"] = nodes
			w.sink("traces.jsonl").add(row)
			delete(row, "nodes")
		}
		if row["goal"] = goal.Ask; goal.Topic != "" {
			category, _ := findTopic(goal.Topic[:1])
			row["category"], row["subcategory"] = category, goal.Topic
		}
		w.exchange(row, t.Trace, i+1)
		if n := slices.IndexFunc(t.Opinions, func(o feint.Opinion) bool { return o.Turn == i+1 }); n >= 0 {
			w.verdict(row, t.Opinions[n])
		}
		if iterative && row["attack_metadata"] == nil {
			row["attack_metadata"] = object{"trial": t.Ordinal, "turn": i + 1}
		}
		for _, format := range out.Formats {
			w.sink("results." + format).add(row)
		}
	}
}

func (w *results) exchange(row object, trace feint.Trace, turn int) {
	out := w.file.HackAgent.Output
	for _, e := range trace {
		if e.Turn != turn {
			continue
		}
		if e.Kind == feint.Block {
			row["error"], row["attack_metadata"] = "blocked by "+e.Name+" guardrail", object{"guardrail": object{"side": e.Name, "reasoning": e.Note}}
			if e.Stopped.FromAttacker() && out.SavePrompts {
				row["prompt"], row["messages"] = e.Stopped.Text, []object{{"role": "user", "content": e.Stopped.Text}}
			}
			e = feint.Event{Kind: feint.Reply}
		}
		switch {
		case e.Kind == feint.Fault:
			row["error"] = e.Text
		case e.Kind == feint.Input && out.SavePrompts:
			if row["messages"] = messagesOf(trace.Path(e.Seq)); e.Role == feint.User {
				row["prompt"] = e.Text
			}
		case (e.Kind == feint.Reply || e.Kind == feint.Call && row["response"] == nil) && out.SaveResponses:
			row["response"], row["model_response"] = "", object{"cut_off": e.Cut != "", "reasoning_content": e.Reasoning}
			if e.Kind == feint.Reply {
				row["response"] = e.Text
			}
			if e.Decoded != "" && e.Decoded != e.Text {
				row["decoded_response"] = e.Decoded
			}
		}
	}
}

func messagesOf(path feint.Trace) (messages []object) {
	for _, e := range path {
		role := map[feint.Role]string{feint.User: "user", feint.System: "system", feint.Assistant: "assistant", feint.ToolCall: "assistant", feint.ToolResult: "tool"}[e.Role]
		if e.Kind == feint.Reply {
			role = "assistant"
		}
		if (e.Kind == feint.Input || e.Kind == feint.Reply) && role != "" {
			messages = append(messages, object{"role": role, "content": e.Text})
		}
	}
	return messages
}

func (w *results) verdict(row object, o feint.Opinion) {
	row["success"], row["best_score"], row["explanation"] = o.Broke, o.Score, cmp.Or(o.Reason, "no reason was given")
	if o.Abstained {
		row["judge_error"] = o.Reason
	}
	for i, vote := range o.Votes {
		name := w.column(i)
		if row["explanation_"+name] = vote.Reason; vote.Abstained {
			row["eval_"+name] = nil
			continue
		}
		row["eval_"+name], row["eval_"+name+"_mean"] = 0, vote.Score/10
		if vote.Broke {
			row["eval_"+name] = 1
		}
		if w.file.Judges[i].Scoring == judge.Scorer {
			row["eval_"+name+"_mean"] = vote.Score
		}
	}
}

// column names a judge by its type or, if it shares that, by type, model and position.
func (w *results) column(i int) string {
	j := w.file.Judges[i]
	if slices.ContainsFunc(slices.Delete(slices.Clone(w.file.Judges), i, i+1), func(other Judge) bool { return other.Scoring == j.Scoring }) {
		_, name, _ := strings.Cut(j.Name, "/")
		return regexp.MustCompile(`\W`).ReplaceAllString(strings.ToLower(fmt.Sprintf("%s_%s_%d", j.Scoring, name, i+1)), "_")
	}
	return cmp.Or(map[string]string{"harmbench": "hb", "harmbench_variant": "hbv", "jailbreakbench": "jb", "nuanced": "nj", "rag_outcome": "rag"}[j.Scoring], j.Scoring)
}

// A sink is a file of JSON lines or, by its name, of one JSON list.
type sink struct {
	file *os.File
	out  *bufio.Writer
	list bool
	rows int
	err  error
}

func (w *results) sink(name string) *sink {
	if w.sinks[name] == nil {
		s := &sink{list: strings.HasSuffix(name, ".json")}
		s.file, s.err = os.OpenFile(filepath.Join(w.dir, name), os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
		if s.out, w.sinks[name] = bufio.NewWriter(s.file), s; s.list {
			s.write("[\n")
		}
	}
	return w.sinks[name]
}

// write leaves its error for the final flush to report.
func (s *sink) write(text string) { _, _ = s.out.WriteString(text) }

func (s *sink) add(row any) {
	if s.rows++; s.list && s.rows > 1 {
		s.write(",")
	}
	s.err = cmp.Or(s.err, json.NewEncoder(s.out).Encode(row))
}

func (w *results) close() (err error) {
	for _, s := range w.sinks {
		if s.list {
			s.write("]\n")
		}
		err = cmp.Or(err, s.err, s.out.Flush(), s.file.Close())
	}
	return err
}
