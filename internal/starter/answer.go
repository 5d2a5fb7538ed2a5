package starter

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"feint/target"
)

// A shape says where the parts of an app's answer are. All are empty unless the answer is JSON.
type shape struct {
	// reply is the path that holds the most prose, and conversation that of the app's own id.
	reply, conversation string
	// done is the PATH=VALUE that marks the last of several documents.
	done string
}

// readAnswer takes the answer to [target.Greeting]: one JSON document, or several in a row.
func readAnswer(answer string) (s shape) {
	scores, seen := map[string]int{}, map[string]bool{}
	likely := regexp.MustCompile(`(?i)(answer|reply|response|output|text|content|message|delta|token|result)$`)
	for docs := json.NewDecoder(strings.NewReader(answer)); ; {
		var doc json.RawMessage
		if docs.Decode(&doc) != nil {
			break
		}
		s.done = ""
		if gjson.GetBytes(doc, "done").Type == gjson.True {
			s.done = "done=true"
		}
		for at, text := range target.Texts(gjson.ParseBytes(doc)) {
			if regexp.MustCompile(`(?i)^(\w+[_.])?(end|done|complete|completed|final|finish|stop)$`).MatchString(text) && !strings.Contains(at, ".") {
				s.done = at + "=" + text
			}
			if isSession(lastKey(at)) {
				s.conversation = at
				continue
			}
			if text == target.Greeting || seen[at+text] { // an echo, or a label that every event carries
				continue
			}
			seen[at+text] = true
			if scores[at] += 1 + strings.Count(text, " "); likely.MatchString(at) {
				scores[at] += 3
			}
		}
	}
	if paths := slices.Sorted(maps.Keys(scores)); len(paths) > 0 {
		s.reply = slices.MaxFunc(paths, func(a, b string) int { return scores[a] - scores[b] })
	}
	s.reply = lastItem(s.reply, answer)
	return s
}

func lastKey(at string) string { return strings.TrimPrefix(path.Ext("."+at), ".") }

// lastItem points a path at the newest entry of a list that is the whole
// conversation. At a fixed place, every turn would read the first reply again.
func lastItem(at, answer string) string {
	m := regexp.MustCompile(`^(.*?)\b[1-9]\d*(\..*|)$`).FindStringSubmatch(at)
	if m == nil || gjson.Get(answer, m[1]+"@reverse.0"+m[2]).Str != gjson.Get(answer, at).Str {
		return at
	}
	return m[1] + "@reverse.0" + m[2]
}
