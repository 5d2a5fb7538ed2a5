package report

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
)

// FileName is the name of the HTML report in a run's folder.
const FileName = "report.html"

// Save writes a report to a file, and leaves the file alone if it cannot be drawn.
func Save(path string, r *Report, write func(io.Writer, *Report) error) error {
	var b bytes.Buffer
	if err := write(&b, r); err != nil {
		return err
	}
	return os.WriteFile(path, b.Bytes(), 0o600)
}

// Text returns the result of the given run as the message of a failed test.
func (r *Report) Text(run string) string {
	const width = 110 // leaves room for what a test runner puts before each line
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n\n", r.Name, r.Tally())
	_ = Terminal(&b, r, width) // a builder takes everything
	fmt.Fprintf(&b, "\nFor every transcript: feint report %s -o report.html", run)
	return b.String()
}
