package starter

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v4"

	"feint/campaign"
	"feint/scan"
	"feint/tap"
	"feint/target"
)

//go:embed campaign.yaml.tmpl
var layout string

// A Draft is a campaign that is about to be written.
type Draft struct {
	Spec
	// App is a live app's section under its key, or nil for a twin.
	App map[string]any
	Tap *campaign.Tap
	// moved holds the credentials behind the variables in App.
	moved map[string]string

	Lead      string
	System    string
	Swaps     []scan.Secret
	Tools     []scan.TwinTool
	ToolsFile string
	Goals     []goal
	// Judged holds the goals that only a judge could decide.
	Judged []goal
	Source *campaign.Origin
	Tasks  []tap.Ask
}

// GoalIDs lists the draft's goals.
func (d *Draft) GoalIDs() (ids []string) {
	for _, g := range d.Goals {
		ids = append(ids, g.ID)
	}
	return ids
}

// Text returns the campaign file.
func (d *Draft) Text() (string, error) {
	if len(d.Tasks) == 0 {
		d.Tasks = []tap.Ask{{Text: target.Greeting}}
	}
	var b strings.Builder
	t, err := template.New("").Delims("<<", ">>").Funcs(template.FuncMap{"value": value, "list": list, "literal": block, "nested": nested, "hasPrefix": strings.HasPrefix}).Parse(layout)
	if err == nil {
		err = t.Execute(&b, d)
	}
	return b.String(), err
}

// value writes a YAML scalar, in quotes only where it needs them.
func value(text string) string {
	if regexp.MustCompile(`^[A-Za-z][\w./-]*([ :][\w./-]+)*$`).MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	if !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strconv.QuoteToASCII(text)
}

func list(texts []string) string {
	values := make([]string, len(texts))
	for i, text := range texts {
		values[i] = value(text)
	}
	return "[" + strings.Join(values, ", ") + "]"
}

// block writes text as an indented YAML block, where it can be one.
func block(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) && r != '\n' && r != '\t' }) {
		return value(text)
	}
	return "|-\n    " + strings.ReplaceAll(text, "\n", "\n    ")
}

// nested writes any value as YAML, indented by so many spaces.
func nested(indent int, v any) (string, error) {
	text, err := yaml.Dump(v, yaml.WithLineWidth(-1), yaml.WithIndent(2))
	margin := strings.Repeat(" ", indent)
	return margin + strings.ReplaceAll(strings.TrimSuffix(string(text), "\n"), "\n", "\n"+margin), err
}
