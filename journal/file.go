package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// FileName is the journal's name in a run's folder.
const FileName = "journal.jsonl"

const lockName = ".lock"

// maxLine is the longest record, which a reader has to hold whole.
const maxLine = 256 << 20

var errLongLine = fmt.Errorf("the record is larger than %d MiB", maxLine>>20)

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
	lock := flock.New(filepath.Join(dir, lockName))
	// [InUse] holds the lock for an instant.
	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%s is in use by another feint", dir)
	} else if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(filepath.Join(dir, FileName), os.O_CREATE|os.O_RDWR, 0o600)
	if err == nil {
		err = dropTornLine(file)
	}
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	enc := json.NewEncoder(lineWriter{file})
	enc.SetEscapeHTML(false)
	return &File{file, lock, enc}, nil
}

// A lineWriter refuses a line that could not be read back.
type lineWriter struct{ io.Writer }

func (w lineWriter) Write(line []byte) (int, error) {
	if len(line) > maxLine {
		return 0, errLongLine
	}
	return w.Writer.Write(line)
}

// InUse reports whether some process has the journal in dir open for writing.
func InUse(dir string) bool {
	lock := flock.New(filepath.Join(dir, lockName), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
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
