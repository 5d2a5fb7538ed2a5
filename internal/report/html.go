package report

import (
	"embed"
	"html/template"
	"io"
	"strings"
)

//go:embed report.html report.css
var page embed.FS

// HTML writes one page that has no script and loads nothing.
func HTML(w io.Writer, r *Report) error {
	t, err := template.New("report.html").Funcs(template.FuncMap{
		"join": strings.Join, "count": Count,
		"words": func(name string) string { return strings.ReplaceAll(name, "_", " ") },
	}).ParseFS(page, "report.html", "report.css")
	if err != nil {
		return err
	}
	return t.Execute(w, r)
}
