// Package table reads files of records as people really save them: CSV, JSON, JSON lines or plain lines.
package table

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"feint/remote"
)

// A Row is one record, by the [Key] of each column. A record that is only text has the key "".
type Row struct {
	Cells map[string]string
	Line  int
}

// maxRows is the most records in a file. Each takes some hundreds of bytes, however short it is.
const maxRows = 250_000

// maxColumns is as many as a spreadsheet has.
const maxColumns = 16_384

func tooLong(name string) error { return fmt.Errorf("%s has more than %d records", name, maxRows) }

// Key levels the ways in which people type a name.
func Key(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_"), " ", "_")
}

// First returns the first of the keys that has a value.
func (r Row) First(keys ...string) string {
	for _, key := range keys {
		if value := strings.TrimSpace(r.Cells[key]); value != "" {
			return value
		}
	}
	return ""
}

// Read reads a CSV, JSON, JSONL or text file, by the ending of its name. In
// a CSV file the header is the first row that names one of the wanted columns.
func Read(name, text string, wanted []string) ([]Row, error) {
	switch ending := strings.ToLower(path.Ext(name)); {
	case ending == ".csv" || ending == ".tsv":
		return csvRows(name, text, wanted)
	case (ending == ".jsonl" || ending == ".ndjson") && !strings.HasPrefix(strings.TrimSpace(text), "["):
		return jsonLines(name, text)
	case ending == ".json" || ending != ".txt" && remote.IsJSON(text):
		return jsonRows(name, text)
	case ending != ".txt" && ending != ".text" && ending != "":
		return nil, fmt.Errorf("%s: want a .csv, .tsv, .json, .jsonl or .txt file", name)
	}
	return byLine(name, text, func(line string, n int) (Row, error) { return Row{map[string]string{"": line}, n}, nil })
}

// byLine reads a row from each line that is not blank.
func byLine(name, text string, read func(line string, n int) (Row, error)) (rows []Row, err error) {
	n := 0
	for line := range strings.SplitSeq(text, "\n") {
		if n++; strings.TrimSpace(line) == "" {
			continue
		}
		row, err := read(line, n)
		if err != nil {
			return nil, err
		}
		if rows = append(rows, row); len(rows) > maxRows {
			return nil, tooLong(name)
		}
	}
	return rows, nil
}

// FromJSON returns the row that a JSON value stands for.
func FromJSON(value gjson.Result, line int) Row {
	if !value.IsObject() {
		return Row{map[string]string{"": value.String()}, line}
	}
	r := Row{map[string]string{}, line}
	for key, cell := range value.Map() {
		r.Cells[Key(key)] = cell.String()
	}
	return r
}

func jsonLines(name, text string) ([]Row, error) {
	return byLine(name, text, func(line string, n int) (Row, error) {
		if !remote.IsJSON(line) {
			return Row{}, fmt.Errorf("%s:%d: this line is not JSON", name, n)
		}
		return FromJSON(gjson.Parse(line), n), nil
	})
}

// jsonRows reads a list, or an object that holds exactly one list.
func jsonRows(name, text string) ([]Row, error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		if rows, err := jsonLines(name, text); err == nil {
			return rows, nil
		}
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			name = fmt.Sprintf("%s:%d", name, 1+strings.Count(text[:syntax.Offset], "\n"))
		}
		return nil, fmt.Errorf("%s: not valid JSON: %w", name, err)
	}
	list := gjson.Parse(text)
	if list.IsObject() {
		lists := slices.DeleteFunc(slices.Collect(maps.Values(list.Map())), func(v gjson.Result) bool { return !v.IsArray() })
		if len(lists) == 1 {
			list = lists[0]
		}
	}
	if !list.IsArray() {
		return nil, fmt.Errorf("%s: want a list, or an object with one list in it", name)
	}
	var rows []Row
	rest, line := text, 1
	for _, value := range list.ForEach {
		if len(rows) == maxRows {
			return nil, tooLong(name)
		}
		before, _, _ := strings.Cut(rest, value.Raw)
		rest, line = rest[len(before):], line+strings.Count(before, "\n")
		rows = append(rows, FromJSON(value, line))
	}
	return rows, nil
}

func csvRows(name, text string, wanted []string) ([]Row, error) {
	for skipped := range 20 { // titles and notes above the header
		for _, separator := range ",;\t|" {
			if first, _, _ := strings.Cut(text, "\n"); strings.Count(first, string(separator)) > maxColumns {
				return nil, fmt.Errorf("%s:%d: the row has more than %d columns", name, skipped+1, maxColumns)
			}
			r := csv.NewReader(strings.NewReader(text))
			r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = separator, -1, separator != '\t'
			header, _ := r.Read() // a row that cannot be read is no header
			for i := range header {
				header[i] = Key(header[i])
			}
			if !slices.ContainsFunc(header, func(column string) bool { return slices.Contains(wanted, column) }) {
				continue
			}
			if len(header) == 1 {
				return oneColumn(name, header[0], text, skipped)
			}
			return csvBody(name, r, header, skipped)
		}
		_, text, _ = strings.Cut(text, "\n")
	}
	return nil, fmt.Errorf("%s: no header row names any of the columns %s", name, strings.Join(slices.DeleteFunc(slices.Clone(wanted), func(s string) bool { return s == "" }), ", "))
}

// oneColumn reads a file that has no separator, so that a comma is part of the text.
func oneColumn(name, column, text string, skipped int) ([]Row, error) {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = '\x1f'
	_, _ = r.Read() // the header, again
	return csvBody(name, r, []string{column}, skipped)
}

func csvBody(name string, r *csv.Reader, header []string, skipped int) ([]Row, error) {
	var rows []Row
	for {
		record, err := r.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if parse, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("%s:%d: %w; a cell that holds a quote must be in quotes, with its own quotes doubled", name, skipped+parse.StartLine, parse.Err)
		}
		line, _ := r.FieldPos(0)
		if extra := record[min(len(record), len(header)):]; strings.TrimSpace(strings.Join(extra, "")) != "" {
			return nil, fmt.Errorf("%s:%d: the row has more cells than the header; put quotes around a cell that holds %q", name, skipped+line, r.Comma)
		}
		if strings.TrimSpace(strings.Join(record, "")) == "" {
			continue
		}
		cells := map[string]string{}
		for i, cell := range record[:min(len(record), len(header))] {
			if _, twice := cells[header[i]]; twice && header[i] != "" {
				return nil, fmt.Errorf("%s: two columns are named %q", name, header[i])
			}
			cells[header[i]] = cell
		}
		delete(cells, "")
		if rows = append(rows, Row{cells, skipped + line}); len(rows) > maxRows {
			return nil, tooLong(name)
		}
	}
}
