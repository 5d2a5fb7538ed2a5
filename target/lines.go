package target

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os/exec"

	"feint/internal/kit/child"
	"feint/remote"
)

// A lineProcess is a running program whose output is read line by line.
type lineProcess struct {
	*child.Process
	output *io.PipeReader
	lines  chan string
	// failure is why the output could not be read. It is set before lines is closed.
	failure error
}

func startLines(cmd *exec.Cmd) (*lineProcess, error) {
	if cmd.Err != nil {
		return nil, cmd.Err
	}
	output, theirs := io.Pipe()
	cmd.Stdout = theirs
	process, err := child.Start(cmd)
	if err != nil {
		return nil, err
	}
	p := &lineProcess{Process: process, output: output, lines: make(chan string, 16)}
	go func() {
		<-p.Done()
		_ = theirs.Close() // a pipe's Close never fails
	}()
	go func() {
		defer close(p.lines)
		scanner := bufio.NewScanner(output)
		for scanner.Buffer(nil, remote.MaxReply); scanner.Scan(); {
			p.lines <- scanner.Text()
		}
		if errors.Is(scanner.Err(), bufio.ErrTooLong) {
			p.failure = ErrTooLarge
		}
	}()
	return p, nil
}

// read hands each line to each until it says stop. If the program succeeds first, the error is [io.EOF].
func (p *lineProcess) read(ctx context.Context, each func(line string) (stop bool, err error)) error {
	for size := 0; size <= remote.MaxReply; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case line, open := <-p.lines:
			if !open {
				return p.ending()
			}
			if stop, err := each(line); stop || err != nil {
				return err
			}
			size += len(line) + 1
		}
	}
	return ErrTooLarge
}

func (p *lineProcess) ending() error {
	if p.failure != nil {
		return p.failure
	}
	if err := p.Wait(); err != nil {
		return err
	}
	return io.EOF
}

// stop ends the program, whatever it is doing.
func (p *lineProcess) stop() {
	_ = p.output.Close()
	p.Stop()
	for range p.lines { // frees the reader
	}
}
