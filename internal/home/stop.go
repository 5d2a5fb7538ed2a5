package home

import (
	"context"
	"os"
	"path/filepath"
	"time"
)

// stopName is the file by which one process asks another to stop a run.
const stopName = ".stop"

// Stop asks the process that is playing the run in dir to interrupt it.
func Stop(dir string) error { return os.WriteFile(filepath.Join(dir, stopName), nil, 0o600) }

// Stoppable returns a context that ends when [Stop] is called for dir.
func Stoppable(ctx context.Context, dir string) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	asked := func() bool { return os.Remove(filepath.Join(dir, stopName)) == nil }
	asked() // a request that came too late for the last sitting is not for this one
	go func() {
		defer cancel()
		for ticks := time.Tick(200 * time.Millisecond); !asked(); {
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
	}()
	return ctx, cancel
}
