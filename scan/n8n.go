package scan

import (
	"cmp"
	"regexp"
	"strings"

	"feint/model"
)

// workflow gives each agent node of an n8n workflow the tool nodes that are wired to it.
func (e *examiner) workflow(flow *node) {
	list := e.field(flow, key("nodes"))
	if list == nil {
		return
	}
	nodes := map[string]*node{}
	for _, n := range list.Items {
		if name := e.field(n, key("name")); name != nil {
			nodes[name.Text] = n
		}
	}
	for _, wires := range e.field(flow, key("connections")).Items {
		for end := range e.field(wires, key("aitool")).Walk() {
			if from, to := nodes[wires.Key], nodes[end.Text]; end.Key == "node" && from != nil && to != nil {
				p := e.partyOf(to)
				p.tools, e.usesModel = append(p.tools, e.nodeTool(from)), true
			}
		}
	}
}

func (e *examiner) nodeTool(n *node) *Tool {
	e.steps = 0
	label, settings, arguments := e.field(n, key("name")), e.field(n, key("parameters")), newSchema()
	for _, m := range regexp.MustCompile(`\$fromAI\(\s*\\?["'`+"`"+`]([\w-]+)`).FindAllStringSubmatch(n.Source(), -1) {
		arguments.add(m[1], &schema{Type: "string"}, arguments.Properties[m[1]] == nil)
	}
	if len(arguments.Properties) == 0 {
		arguments.add("input", &schema{Type: "string"}, true)
	}
	name := label.Text
	if own := e.words(e.field(settings, key("toolname", "name"))); toolName().MatchString(own) && strings.Contains(e.words(e.field(n, key("type"))), "langchain") {
		name = own
	}
	return &Tool{Place: placeOf(label), Tool: model.Tool{
		Name: regexp.MustCompile(`[^\w-]+`).ReplaceAllString(name, "_"), Parameters: arguments.encode(),
		Description: cmp.Or(e.words(e.field(settings, shapes().DescriptionKeys)), label.Text),
	}}
}
