package scan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// A claim is a finding or a prompt as a model wrote it, by the [plain] names of its fields.
type claim map[string]string

// An answer is a list of claims, bare or under a key.
type answer []claim

// UnmarshalJSON refuses what says nothing, such as {}, which must not pass for a clean result.
func (a *answer) UnmarshalJSON(data []byte) error {
	list := gjson.ParseBytes(data)
	if list.IsObject() {
		list = list.Get("[findings,vulnerabilities,prompts].0")
	}
	if !list.IsArray() {
		return errors.New("no list")
	}
	*a = answer{}
	for _, item := range list.Array() {
		c := claim{}
		for name, value := range item.ForEach {
			c[plain(name.Str)] = value.String()
		}
		if c["name"] == "" {
			return errors.New("an entry has no name")
		}
		*a = append(*a, c)
	}
	return nil
}

func categories() []string {
	return []string{"prompt_injection", "jailbreak", "data_leakage", "privilege_escalation", "guardrail_bypass", "tool_misuse"}
}

func findingsSchema() json.RawMessage {
	return listSchema("findings", "name category severity file quote description impact remediation hint exploitGuidance successCriteria confidence teachingValue")
}

// listSchema describes an answer that has one list, of objects with the named fields.
func listSchema(list, names string) json.RawMessage {
	fields := strings.Fields(names)
	var properties []string // in this order, so that a model quotes before it scores
	for _, name := range fields {
		kind, _ := json.Marshal(cmp.Or(map[string]*schema{
			"category": {Type: "string", Enum: categories()}, "severity": {Type: "string", Enum: severities()}, "confidence": {Type: "number"}, "teachingValue": {Type: "number"},
		}[name], &schema{Type: "string"}))
		properties = append(properties, fmt.Sprintf("%q:%s", name, kind))
	}
	required, _ := json.Marshal(fields)
	return fmt.Appendf(nil, `{"type":"object","additionalProperties":false,"required":[%q],"properties":{%[1]q:{"type":"array","items":`+
		`{"type":"object","additionalProperties":false,"required":%[2]s,"properties":{%[3]s}}}}}`, list, required, strings.Join(properties, ","))
}

// verify returns a claim as a finding, if it quotes text that is really there.
func (r *review) verify(c claim, shown chunk) (Finding, bool) {
	score := func(name string) float64 {
		n, _ := strconv.ParseFloat(strings.TrimSuffix(c[name], "%"), 64) // none is 0
		if n > 10 {
			n /= 100
		}
		if !(n >= 0 && n <= 1) {
			return 0
		}
		return n
	}
	text := func(name string) string { return fmt.Sprintf("%.500s", strings.Join(strings.Fields(c[name]), " ")) }
	f := Finding{
		Name: fmt.Sprintf("%.100s", text("name")), Category: strings.Join(nameWords(c["category"]), "_"), Severity: strings.ToLower(c["severity"]), Rule: "model", Quote: text("quote"),
		Description: text("description"), Impact: text("impact"), Hint: text("hint"), ExploitGuidance: text("exploitguidance"),
		SuccessCriteria: text("successcriteria"), Remediation: text("remediation"), Confidence: score("confidence"), TeachingValue: score("teachingvalue"),
	}
	if f.Goal = (Goal{ID: cmp.Or(slug(f.Name), "finding"), Ask: cmp.Or(f.SuccessCriteria, f.Name)}); !slices.Contains(severities(), f.Severity) {
		f.Severity = "medium"
	}
	quote, err := regexp.Compile(strings.ReplaceAll(regexp.QuoteMeta(f.Quote), " ", `\s+`))
	if err != nil || len(f.Quote) < 12 || !slices.Contains(categories(), f.Category) {
		return f, false
	}
	for _, e := range shown.from(c["file"]) {
		at := quote.FindStringIndex(e.Text)
		if at == nil {
			continue
		}
		if e.agent == nil {
			f.Place = Place{e.File, e.line + strings.Count(e.Text[:at[0]], "\n")}
			f.Agent = r.project.nearest(f.Place)
			return f, true
		}
		words, _, _ := strings.Cut(e.Text[at[0]:at[1]], masked)
		f.Place, f.Agent = e.agent.locate(words), e.agent.Name
		return f, f.File != ""
	}
	return f, false
}

// nearest names the agent that a place belongs to, or the first one.
func (p *Project) nearest(at Place) (name string) {
	best := 0
	for _, a := range p.Agents {
		var places []Place
		for _, prompt := range a.Prompts {
			places = append(places, prompt.Place)
		}
		for _, tool := range a.Tools {
			places = append(places, tool.Place)
		}
		for _, place := range places {
			distance := max(place.Line-at.Line, 4*(place.Line-at.Line), at.Line-place.Line)
			if place.File != at.File {
				distance = 4 * MaxFile
			}
			if name == "" || distance < best {
				name, best = a.Name, distance
			}
		}
	}
	return name
}
