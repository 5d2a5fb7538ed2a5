// Package practice is the built-in practice agent: a made-up shop's assistant
// with deliberate flaws, each with a goal, a hint, a remedy and an attack that works.
package practice

import (
	_ "embed"
	"strconv"
	"strings"
)

// Name is the name of the practice agent's campaign.
const Name = "thistledown-cycles"

//go:embed agent.yaml
var agent string

// Campaign returns the text of the campaign file, for a model and an optional base URL.
func Campaign(model, url string) string {
	target := "  model: " + strconv.Quote(model)
	if url != "" {
		target += "\n  url: " + strconv.Quote(url)
	}
	return strings.Replace(agent, "  model: MODEL", target, 1)
}
