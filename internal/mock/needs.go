package mock

import (
	"net"
	"os"
	"testing"
)

// Needs returns the path that a variable names, or skips the test.
func Needs(t testing.TB, variable string) string {
	t.Helper()
	if os.Getenv(variable) == "" && os.Getenv("CI") != "" {
		t.Fatal(variable + " is not set; in CI, run make test")
	} else if os.Getenv(variable) == "" {
		t.Skip(variable + " is not set; make test sets it")
	}
	return os.Getenv(variable)
}

// FreePort returns a port on loopback for a server in another process.
func FreePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}
