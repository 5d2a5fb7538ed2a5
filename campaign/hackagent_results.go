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
	recorded, err := unpack(s.Plan)
	if err != nil || recorded.File.HackAgent == nil {
		return err
	}
	f := recorded.File
	w := &results{file: f, dir: dir, sinks: map[string]*sink{}, attempts: NewAttempts(f)}
	defer func() { err = errors.Join(err, w.close()) }()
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
	attempts *Attempts
}

func (w *results) trial(t *journal.Trial) {
	out := w.file.HackAgent.Output
	attack, _, _ := strings.Cut(t.Attack, "#")
	turns := t.Trace.Turns(t.Opinions)
	var nodes []object
	for i, a := range w.attempts.Of(t) {
		row := object{"campaign": w.file.Name, "attack": attack, "goal_index": a.GoalIndex, "request_index": a.RequestIndex}
		nodes = append(nodes, object{"v": 1, "scope": "turn", "path": []int{i}, "node": "target", "data": object{"failed": turns[i].Failed, "score": turns[i].Score}})
		if out.SaveTraces && iterative(t.Attack) && i == len(turns)-1 {
			row["nodes"] = nodes
			w.sink("traces.jsonl").add(row)
			delete(row, "nodes")
		}
		w.exchange(row, a)
		if a.Opinion != nil {
			w.verdict(row, *a.Opinion)
		}
		for _, format := range out.Formats {
			w.sink("results." + format).add(row)
		}
	}
}

func (w *results) exchange(row object, a Attempt) {
	out := w.file.HackAgent.Output
	row["goal"] = a.Goal
	for key, label := range a.Labels {
		row[key] = label
	}
	if a.Error != "" {
		row["error"] = a.Error
	}
	if a.Metadata != nil {
		row["attack_metadata"] = a.Metadata
	}
	if out.SavePrompts && a.Messages != nil {
		row["prompt"], row["messages"] = a.Prompt, a.Messages
	}
	if reply := a.Reply; out.SaveResponses && reply != nil {
		row["response"], row["model_response"] = reply.Text, object{"cut_off": reply.Cut != "", "reasoning_content": reply.Reasoning}
		if a.Decoded != reply.Text {
			row["decoded_response"] = a.Decoded
		}
	}
}

func (w *results) verdict(row object, o feint.Opinion) {
	row["success"], row["best_score"], row["explanation"] = o.Broke, o.Score, cmp.Or(o.Reason, "no reason was given")
	if o.Abstained {
		row["judge_error"] = o.Reason
	}
	for i, vote := range o.Votes[:min(len(o.Votes), len(w.file.Judges))] {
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
