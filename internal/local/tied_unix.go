//go:build unix

package local

import (
	"os"
	"os/exec"
	"syscall"
)

// watchdog runs a program until the pipe on descriptor 3 closes, which the kernel
// sees to however feint dies. The program has a second to collect its own
// children, and then its whole process group is killed.
const watchdog = `"$@" 3<&- & pid=$!; (read _ <&3; kill $pid; sleep 1; kill -KILL 0) & wait $pid; kill -KILL 0`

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
