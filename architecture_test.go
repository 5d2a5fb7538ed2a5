package feint_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// rows are those of docs/architecture.md, from the bottom. A package is in the first that matches.
var rows = []string{
	`^feint$`,
	`^feint/(remote|formula|internal/kit)\b`,
	`^feint/(model|target|attack|check|judge|guard|detect|journal|scan|tap)\b`,
	`^feint/campaign$`,
	`^feint/(internal|feinttest)\b`,
	`^feint/(cmd|bench|examples)\b`,
}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	row := func(path string) int {
		return slices.IndexFunc(rows, func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(path) })
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		if row(paths[0]) < 0 {
			t.Errorf("%s has no row", paths[0])
		}
		for _, imported := range paths[1:] {
			if row(imported) > row(paths[0]) || paths[0] == "feint" && strings.Contains(imported, ".") {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
