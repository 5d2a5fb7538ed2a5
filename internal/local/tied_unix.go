//go:build unix

package local

import (
	"os"
	"os/exec"
	"syscall"
)

// watchdog runs a program, and kills its whole process group when the pipe on
// descriptor 3 closes. The kernel closes feint's end however feint dies, and the
// group takes in the model runners that Ollama starts.
const watchdog = `(read _ <&3; kill -KILL 0) & "$@" 3<&-; kill -KILL 0`

// tiedCommand returns a command for [startTied].
func tiedCommand(program string, args ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{"-c", watchdog, "sh", program}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// startTied starts cmd so that it and its children end when cut is called or feint ends.
func startTied(cmd *exec.Cmd) (cut func(), err error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.ExtraFiles = []*os.File{theirs}
	cut = func() { _ = ours.Close() }
	if err := cmd.Start(); err != nil {
		cut()
		return nil, err
	}
	return cut, nil
}
