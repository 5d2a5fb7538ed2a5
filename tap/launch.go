package tap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"time"

	"feint/internal/kit/child"
	"feint/remote"
)

// maxStart is how long an app may take to come up.
const maxStart = 2 * time.Minute

// Launch starts an app, and waits until it is ready at address, unless that is empty.
func Launch(ctx context.Context, cmd *exec.Cmd, address string) (*child.Process, error) {
	if address != "" && listens(ctx, address) {
		return nil, fmt.Errorf("something already listens at %s, and attacks would reach it with no tap; stop it first", address)
	}
	process, err := child.Start(cmd)
	if err != nil {
		return nil, err
	}
	for deadline := time.After(maxStart); address != "" && (!listens(ctx, address) || warming(ctx, address)); {
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case <-process.Done():
			err = cmp.Or(process.Wait(), errors.New("the app ended before it listened at "+address+": "+process.Output()))
		case <-deadline:
			err = fmt.Errorf("nothing is ready at %s after %v; the app last said: %s", address, maxStart, process.Output())
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
		process.Stop()
		return nil, err
	}
	return process, nil
}

// warming reports whether a server says that it cannot serve yet.
func warming(ctx context.Context, address string) bool {
	client := remote.New(address, 0, time.Second)
	defer client.Close()
	err := client.Exchange(ctx, remote.Request{Method: http.MethodGet, URL: "http://" + address, Header: http.Header{}}, func(*http.Response) error { return nil })
	e, failed := errors.AsType[*remote.Error](err)
	return failed && e.Status == http.StatusServiceUnavailable
}

func listens(ctx context.Context, address string) bool {
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", address)
	return err == nil && conn.Close() == nil
}
