//go:build unix

package child

import (
	"os"
	"os/exec"
	"syscall"
)

// watchdog becomes the program, and leaves a shell behind that waits for the pipe
// on descriptor 3 to close, which the kernel sees to however feint dies. The
// process group then has a second to end before it is killed.
const watchdog = `( (trap '' TERM; read _ <&3; kill 0; sleep 1; kill -KILL 0) </dev/null >/dev/null 2>&1 & ); exec "$@" 3<&-`

// startTied starts cmd so that it and its children end when cut is called or feint ends.
func startTied(cmd *exec.Cmd) (cut func(), err error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", watchdog, "sh", cmd.Path}, cmd.Args[1:]...)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{theirs}, &syscall.SysProcAttr{Setpgid: true}
	cut = func() { _ = ours.Close() }
	if err := cmd.Start(); err != nil {
		cut()
		return nil, err
	}
	return cut, nil
}
