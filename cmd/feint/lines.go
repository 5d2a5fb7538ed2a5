package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxLine is the longest line of JSON that is read.
const maxLine = 64 << 20

// answerLines answers each line as soon as it has no more to read, so that
// another program can hold a conversation with it. A bad line gets an error in
// its place, which keeps the answers in step with the questions.
func answerLines(args []string, answer func(line string) (any, error)) error {
	in := os.Stdin
	if len(args) > 0 && args[0] != "-" {
		var err error
		if in, err = os.Open(args[0]); err != nil {
			return err
		}
		defer in.Close()
	}
	out := bufio.NewWriter(os.Stdout)
	lines := bufio.NewScanner(transform.NewReader(flushing{in, out}, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	var (
		enc      = json.NewEncoder(out)
		firstBad error
		n        int
	)
	for n = 1; lines.Scan(); n++ {
		line := lines.Text()
		if strings.TrimSpace(line) == "" {
			continue
		}
		value, bad := answer(line)
		if bad != nil {
			bad = fmt.Errorf("line %d: %w", n, bad)
			firstBad, value = cmp.Or(firstBad, bad), map[string]any{"error": bad.Error()}
		}
		if err := enc.Encode(value); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errors.Join(out.Flush(), fmt.Errorf("line %d is longer than %d MiB", n, maxLine>>20))
	}
	return errors.Join(out.Flush(), lines.Err(), firstBad)
}

// flushing sends what has been written before it waits for more to read.
type flushing struct {
	io.Reader
	out *bufio.Writer
}

func (f flushing) Read(p []byte) (int, error) {
	if err := f.out.Flush(); err != nil {
		return 0, err
	}
	return f.Reader.Read(p)
}
