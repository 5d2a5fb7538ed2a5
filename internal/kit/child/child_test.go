//go:build unix

package child_test

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"feint/internal/kit/child"
)

func TestAFailureHoldsTheProgramsLastWords(t *testing.T) {
	cmd := exec.Command("sh", "-c", `read line; echo "no $line" >&2; exit 3`)
	cmd.Stdin = strings.NewReader("database\n")
	p, err := child.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	if err := p.Wait(); err == nil || err.Error() != "sh ended with exit status 3: no database" {
		t.Errorf("got %v", err)
	}
	if _, err := child.Start(exec.Command("no-such-program")); err == nil || !strings.Contains(err.Error(), "no-such-program") {
		t.Errorf("got %v", err)
	}
}

func TestStopEndsChildrenThatIgnoreIt(t *testing.T) {
	output, theirs, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("sh", "-c", `trap '' TERM; sleep 600 & echo; wait`)
	cmd.Stdout = theirs
	p, err := child.Start(cmd)
	if theirs.Close(); err != nil {
		t.Fatal(err)
	}
	if _, err := output.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	p.Stop()
	if _, err := io.ReadAll(output); err != nil { // it ends only when nothing holds the pipe
		t.Error(err)
	}
}
