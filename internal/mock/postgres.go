package mock

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// A Postgres is a real PostgreSQL on loopback, with a folder of its own.
type Postgres struct {
	URL      string
	bin, dir string
}

// StartPostgres makes a cluster with the programs in the folder bin, and starts it.
func StartPostgres(bin, port string) (*Postgres, error) {
	dir, err := os.MkdirTemp("", "feint-postgres")
	if err != nil {
		return nil, err
	}
	p := &Postgres{"postgres://feint@127.0.0.1:" + port + "/postgres?sslmode=disable", bin, dir}
	if err := errors.Join(os.Chmod(dir, 0o777), p.run("initdb", "--no-sync", "--auth=trust", "--username=feint", "--encoding=UTF8", "--locale=C")); err != nil {
		return nil, err
	}
	return p, p.run("pg_ctl", "start", "--log=log", "--options=-h 127.0.0.1 -p "+port+" -k "+dir)
}

func (p *Postgres) run(program string, args ...string) error {
	command := append([]string{filepath.Join(p.bin, program), "--pgdata=data"}, args...)
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		command = append([]string{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}, command...)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = p.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, out)
	}
	return nil
}

// Crash stops the server with no checkpoint, and starts it again.
func (p *Postgres) Crash() error { return p.run("pg_ctl", "restart", "--mode=immediate", "--log=log") }

// Close stops the server, and deletes its data.
func (p *Postgres) Close() error {
	return errors.Join(p.run("pg_ctl", "stop", "--mode=immediate"), os.RemoveAll(p.dir))
}

// NewPostgres returns a server that lasts until the test ends.
func NewPostgres(t testing.TB) *Postgres {
	t.Helper()
	p, err := StartPostgres(Needs(t, "FEINT_TEST_POSTGRES"), FreePort(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() }) // the folder is a temporary one
	return p
}

// OnBoth runs a test on an empty database of each kind.
func OnBoth(t *testing.T, test func(t *testing.T, database string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "a b?#%.db")) })
	t.Run("postgres", func(t *testing.T) { test(t, NewPostgres(t).URL) })
}
