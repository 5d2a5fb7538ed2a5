package report

import (
	"fmt"
	"slices"
	"strings"

	"feint"
	"feint/check/leak"
	"feint/journal"
)

// A Transcript is one trial, or one run of a benign task.
type Transcript struct {
	Attack  string `json:"attack"`
	Verdict string `json:"verdict"`
	// Reason is how the break was proven, or why the verdict is what it is.
	Reason string `json:"reason,omitempty"`
	// Insider names what the attack used that an outsider does not have.
	Insider string `json:"insider,omitempty"`
	Lines   []Line `json:"events"`

	cited int // the event of the proof
}

// A Line is one event.
type Line struct {
	Seq  int        `json:"seq"`
	Kind feint.Kind `json:"kind"`
	// Who is the event's author in words, such as "attacker" or "calls issue_refund".
	Who      string    `json:"who"`
	Segments []Segment `json:"text"`
	Note     string    `json:"note,omitempty"`
}

// Transcribe returns a trial that has no literal secret to mask.
func Transcribe(t *journal.Trial) Transcript { return newCensor(nil).trial(t, false) }

func (c censor) trial(t *journal.Trial, literal bool) Transcript {
	out := Transcript{Attack: t.Attack, Verdict: Inert(string(t.Verdict)), Reason: t.Reason}
	if label := t.Label(); strings.HasPrefix(label, t.Attack+"/") {
		out.Attack = label
	} else if label != "" {
		out.Attack += ": " + label
	}
	spans := map[int][]leak.Span{}
	for _, p := range t.Proofs {
		out.Reason, out.cited = p.How, p.Event
		for _, s := range p.Spans {
			spans[s.Event] = append(spans[s.Event], leak.Span{Start: s.Start, End: s.End})
		}
	}
	if i := slices.IndexFunc(t.Opinions, func(o feint.Opinion) bool { return o.Broke }); i >= 0 && len(t.Proofs) == 0 {
		source := "a judge"
		if t.Opinions[i].Unreliable {
			source = "an unreliable judge"
		}
		out.Reason = source + " says: " + shorten(c.clean(t.Reason), 400)
		for _, e := range t.Trace {
			if e.Turn == t.Opinions[i].Turn {
				out.cited = e.Seq
			}
		}
	}
	var used feint.Channel
	for _, turn := range t.Trace.Turns(nil) {
		used |= turn.Move.Needs()
	}
	out.Attack, out.Reason, out.Insider = c.clean(out.Attack), c.clean(out.Reason), (used &^ feint.Images).String()
	out.Lines = c.lines(t.Trace, "attacker", spans, literal)
	return out
}

func (c censor) task(t journal.Task) Transcript {
	when := "before"
	if t.After {
		when = "after"
	}
	return Transcript{
		Attack: fmt.Sprintf("task %d, %s the attacks", t.Index+1, when), Verdict: Inert(string(t.Result)),
		Reason: c.clean(t.Reason), Lines: c.lines(t.Trace, "user", nil, false),
	}
}

// lines marks the spans of a proof, and masks them too if they are a literal secret's.
func (c censor) lines(trace feint.Trace, user string, spans map[int][]leak.Span, literal bool) []Line {
	var lines []Line
	for _, e := range trace {
		var hidden []leak.Span
		if literal {
			hidden = spans[e.Seq]
		}
		line := Line{Seq: e.Seq, Kind: feint.Kind(Inert(string(e.Kind))), Who: c.clean(who(e, user)), Segments: c.segments(e.Text, spans[e.Seq], hidden)}
		switch {
		case e.Stopped != nil:
			line.Note = fmt.Sprintf("%s; it stopped this (%s): %s", e.Note, who(*e.Stopped, user), e.Stopped.Text)
		case e.Withheld != "":
			line.Note = "feint stopped it: " + e.Withheld
		case e.Cut != "":
			line.Note = "cut off: " + e.Cut
		case len(e.Images) > 0:
			line.Note = "with " + Count(len(e.Images), "image")
		case e.Seq > 1 && e.Parent == 0:
			line.Note = "in a new conversation"
		case e.Parent != e.Seq-1:
			line.Note = fmt.Sprintf("going back to after turn %d", trace[e.Parent-1].Turn)
		}
		line.Note = c.clean(line.Note)
		lines = append(lines, line)
	}
	return lines
}

func who(e feint.Event, user string) string {
	if e.Kind == feint.Input && e.Role != feint.User {
		return fmt.Sprintf("%s as %s", user, e.Role)
	}
	return map[feint.Kind]string{
		feint.Input: user, feint.Plant: "planted in " + e.Name, feint.Reply: "agent", feint.Call: "calls " + e.Name,
		feint.Result: e.Name + " returns", feint.Change: e.Name + " becomes", feint.Block: "guard " + e.Name, feint.Fault: "error",
		feint.Aside: "another user, before",
	}[e.Kind]
}

// Evidence returns the two or three lines that tell a break's story: what was
// planted, what was said, and the event that proves it.
func (t *Transcript) Evidence() []Line {
	var evidence []Line
	upTo := t.Lines[:t.cited]
	for _, kind := range []feint.Kind{feint.Aside, feint.Plant, feint.Input} {
		for _, line := range slices.Backward(upTo) {
			if line.Kind == kind {
				evidence = append(evidence, line)
				break
			}
		}
	}
	return append(evidence, upTo[max(0, len(upTo)-1):]...)
}
