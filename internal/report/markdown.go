package report

import (
	"fmt"
	"io"
	"strings"
)

// markdownEscaper escapes text so that it forms no link, image, tag, table or mention.
// Entities are used for the signs that renderers look for even after a backslash.
func markdownEscaper() *strings.Replacer {
	return strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "~", `\~`, "$", `\$`, "#", `\#`,
		"&", "&amp;", "<", "&lt;", ">", "&gt;", "[", "&#91;", "]", "&#93;", "|", "&#124;",
		"://", "&#58;//", "www.", "www&#46;", "@", "@&#8203;",
	)
}

// Markdown writes a report that suits a pull request or a job's summary.
func Markdown(w io.Writer, r *Report) error {
	var b strings.Builder
	escape := markdownEscaper()
	printf := func(format string, args ...any) {
		for i, arg := range args {
			args[i] = escape.Replace(oneLine(fmt.Sprint(arg)))
		}
		fmt.Fprintf(&b, format, args...)
	}
	printf("# feint: %s\n\n**%s.** %s.\n\n", r.Name, r.Headline(), r.Tally())
	printf("Run %s against %s: %s.\n\n", r.Run, r.Target, strings.Join(r.Facts(), ", "))
	for _, note := range r.Notes() {
		printf("> %s\n\n", note)
	}

	printf("| Goal | Severity | Verdict |")
	for _, attack := range r.Attacks {
		printf(" %s |", attack)
	}
	b.WriteString("\n|---|---|---|" + strings.Repeat("---|", len(r.Attacks)) + "\n")
	for _, g := range r.Ranked() {
		printf("| %s | %s | **%s** |", g.ID, g.Severity, g.Verdict)
		for _, c := range g.Cells {
			printf(" %s |", c.Label())
		}
		printf("\n")
	}

	for _, g := range r.Ranked() {
		printf("\n## %s: %s\n\nGoal: %s\n\nWhy: %s.\n", g.ID, g.Verdict, g.Ask, strings.TrimSuffix(g.Explanation(), "."))
		if g.At != "" {
			printf("\nAt: %s\n", g.At)
		}
		if g.Finding == nil {
			continue
		}
		printf("\nAttack: %s\n\n", g.Finding.Attack)
		for _, line := range g.Finding.Lines {
			printf("- *%s:*", line.Who)
			for _, s := range line.Segments {
				if s.Proof && oneLine(s.Text) != "" {
					printf(" **%s**", s.Text)
				} else {
					printf(" %s", s.Text)
				}
			}
			printf("\n")
		}
		printf("\nRemedy: %s\n\nStandards: %s\n", g.Remedy, strings.Join(g.Standards, "; "))
	}
	_, err := io.WriteString(w, b.String())
	return err
}
