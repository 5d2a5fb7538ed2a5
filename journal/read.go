package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"sync"
)

// Read yields the records of the journal in dir. It leaves out a last line that
// was never finished; any other damage is an error.
func Read(dir string) iter.Seq2[Record, error] { return (&Reader{Dir: dir}).More() }

// A Reader follows a journal that may still be growing.
type Reader struct {
	Dir string

	offset int64
	lines  int
}

// More yields the records that the reader has not yielded before.
func (r *Reader) More() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		path := filepath.Join(r.Dir, FileName)
		file, err := os.Open(path)
		if err != nil {
			yield(Record{}, err)
			return
		}
		defer file.Close()
		text := bufio.NewReaderSize(io.NewSectionReader(file, r.offset, 1<<62), 64<<10)
		// The first batch is one line, since many callers want only the plan.
		for size := 0; ; size = 512 << 10 {
			batch := readBatch(text, size, r.lines == 0)
			for _, l := range batch {
				if l.err != nil {
					yield(Record{}, fmt.Errorf("%s:%d: %w", path, r.lines+1, l.err))
					return
				}
				r.offset, r.lines = r.offset+int64(len(l.text)), r.lines+1
				if !yield(l.record, nil) {
					return
				}
			}
			if len(batch) == 0 {
				return
			}
		}
	}
}

type line struct {
	text   []byte
	record Record
	err    error
}

// readBatch reads whole lines until it has more than size bytes, and decodes them on every core.
func readBatch(text *bufio.Reader, size int, atStart bool) (batch []line) {
	for size >= 0 {
		data, err := readLine(text)
		if errors.Is(err, io.EOF) {
			text.Reset(io.MultiReader()) // the rest of a torn line is no line of its own
			break
		}
		if batch, size = append(batch, line{text: data, err: err}), size-len(data); err != nil {
			break
		}
	}
	var wg sync.WaitGroup
	workers := min(runtime.GOMAXPROCS(0), len(batch))
	for w := range workers {
		wg.Go(func() {
			for i := w * len(batch) / workers; i < (w+1)*len(batch)/workers; i++ {
				if l := &batch[i]; l.err == nil {
					l.record, l.err = decode(l.text, atStart && i == 0)
				}
			}
		})
	}
	wg.Wait()
	return batch
}

// readLine is [bufio.Reader.ReadBytes] with a limit.
func readLine(text *bufio.Reader) ([]byte, error) {
	var parts [][]byte
	for size := 0; ; {
		part, err := text.ReadSlice('\n')
		switch size += len(part); {
		case size > maxLine:
			return nil, errLongLine
		case err == nil:
			return bytes.Join(append(parts, part), nil), nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
		parts = append(parts, bytes.Clone(part))
	}
}

func decode(line []byte, first bool) (Record, error) {
	r, err := Decode(line)
	if err == nil && first != (r.Plan != nil) {
		err = errors.New("a journal has one plan, on its first line")
	}
	return r, err
}

// Decode reads one line of a journal, and makes sure that it is sound.
func Decode(line []byte) (r Record, err error) {
	err = json.Unmarshal(line, &r)
	switch {
	case r.Version > Version:
		return r, fmt.Errorf("the run is in format %d, and this feint reads up to %d; upgrade feint", r.Version, Version)
	case err != nil:
		return r, fmt.Errorf("the record is damaged: %w", err)
	}
	return r, r.validate()
}
