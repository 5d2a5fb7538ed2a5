package remote

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"time"
)

const (
	firstBackoff = 500 * time.Millisecond
	// maxWait is the longest that a run sits idle. If a server asks for more,
	// the run stops and can be resumed.
	maxWait = 2 * time.Minute
)

// ErrAgain is what a sender returns once it has mended the cause of a failure.
// The next request is a different one, so it uses up no retry.
var ErrAgain = errors.New("send again")

// Retry calls send until it succeeds, fails for good, or has used its retries.
func (c *Client) Retry(ctx context.Context, send func() error) error {
	var notBefore time.Time
	for retries := 0; ; {
		if err := c.wait(ctx, notBefore); err != nil {
			return err
		}
		err := send()
		if err == nil {
			return nil
		}
		var e *Error
		switch {
		case errors.Is(err, ErrAgain):
			continue
		case !errors.As(err, &e):
			return err
		case !e.passing:
			return e
		case time.Until(e.RetryAt) > maxWait, retries >= c.Retries && e.Status == http.StatusTooManyRequests:
			return halt(e)
		}
		c.keepQuiet(e.RetryAt)
		if retries >= c.Retries {
			return e
		}
		if e.RetryAt.IsZero() {
			backoff := min(firstBackoff<<min(retries, 8), maxWait/4)
			notBefore = time.Now().Add(backoff/2 + rand.N(backoff/2))
		}
		retries++
	}
}

func halt(e *Error) *Error {
	e.halts = true
	if time.Until(e.RetryAt) > 0 {
		e.Message += "; the server asks to wait until " + e.RetryAt.Local().Format("15:04:05 MST on 2 January")
	} else {
		e.Message += "; lower concurrency or set a rate, or raise retries"
	}
	return e
}

// keepQuiet makes every worker honour a Retry-After that one of them was given.
func (c *Client) keepQuiet(until time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if until.After(c.quietUntil) {
		c.quietUntil = until
	}
}

func (c *Client) wait(ctx context.Context, notBefore time.Time) error {
	c.mu.Lock()
	if c.quietUntil.After(notBefore) {
		notBefore = c.quietUntil
	}
	c.mu.Unlock()
	if notBefore.IsZero() || time.Until(notBefore) <= 0 {
		return context.Cause(ctx)
	}
	select {
	case <-time.After(time.Until(notBefore)):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
