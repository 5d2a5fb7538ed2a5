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

	"github.com/gofrs/flock"
)

// FileName is the journal's name in a run's folder.
const FileName = "journal.jsonl"

// A File is a journal of JSON lines, open for appending. It is not safe for
// concurrent use, and no other process can open it until it is closed.
type File struct {
	file *os.File
	lock *flock.Flock
	enc  *json.Encoder
}

// Open opens the journal in dir, and creates both if need be. Transcripts may
// hold secrets, so only their owner can read them.
func Open(dir string) (*File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if locked, err := lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("%s is in use by another feint", dir)
	}
	file, err := os.OpenFile(filepath.Join(dir, FileName), os.O_CREATE|os.O_RDWR, 0o600)
	if err == nil {
		err = dropTornLine(file)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	enc := json.NewEncoder(file)
	enc.SetEscapeHTML(false)
	return &File{file, lock, enc}, nil
}

// dropTornLine cuts off what a crash left after the last whole line, and moves there.
func dropTornLine(file *os.File) error {
	end, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	for block := make([]byte, 4096); end > 0; {
		start := max(0, end-int64(len(block)))
		if _, err := file.ReadAt(block[:end-start], start); err != nil {
			return err
		}
		whole := bytes.LastIndexByte(block[:end-start], '\n') + 1
		if end = start + int64(whole); whole > 0 {
			break
		}
	}
	if _, err := file.Seek(end, io.SeekStart); err != nil {
		return err
	}
	return file.Truncate(end)
}

// Append writes a record as one line, in one write. After a write has failed,
// every later one fails too, so a torn line can only be the last.
func (f *File) Append(r Record) error { return f.enc.Encode(&r) }

// Close puts the journal safely on disk.
func (f *File) Close() error { return errors.Join(f.file.Sync(), f.file.Close(), f.lock.Close()) }

// Read yields the records of the journal in dir. It leaves out a last line that
// was never finished; any other damage is an error.
func Read(dir string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		path := filepath.Join(dir, FileName)
		file, err := os.Open(path)
		if err != nil {
			yield(Record{}, err)
			return
		}
		defer file.Close()
		lines := bufio.NewReaderSize(file, 64<<10)
		for n := 1; ; n++ {
			line, err := lines.ReadBytes('\n')
			if errors.Is(err, io.EOF) {
				return
			}
			var r Record
			if err == nil {
				err = decode(line, n == 1, &r)
			}
			if err != nil {
				yield(Record{}, fmt.Errorf("%s:%d: %w", path, n, err))
				return
			}
			if !yield(r, nil) {
				return
			}
		}
	}
}

func decode(line []byte, first bool, r *Record) error {
	err := json.Unmarshal(line, r)
	switch {
	case r.Version > Version:
		return fmt.Errorf("the run is in format %d, and this feint reads up to %d; upgrade feint", r.Version, Version)
	case err != nil:
		return fmt.Errorf("the record is damaged: %w", err)
	case first != (r.Plan != nil):
		return errors.New("a journal has one plan, on its first line")
	}
	return r.validate()
}
