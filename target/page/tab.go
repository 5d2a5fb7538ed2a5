package page

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

//go:embed widget.js
var script string

const (
	glance = 50 * time.Millisecond
	// patience is how long a page gets to draw something, once it has loaded.
	patience = 10 * time.Second
)

// A tab is one conversation. Whatever it is doing ends when its window is closed.
type tab struct {
	Spec
	window context.Context
	close  func()
	// frame is the one that holds the box.
	frame cdp.FrameID

	mu sync.Mutex
	// posts holds the page's requests that are under way, and sent counts all that it has sent.
	posts map[network.RequestID]bool
	sent  int
	// failure is that of a request to the widget's own server. The apology on the page must not read as a refusal.
	failure error
}

func (t *tab) Close() { t.close() }

func (t *tab) open(cookies []*http.Cookie) error {
	for _, c := range cookies {
		if _, err := chromedp.Call(t.window, network.SetCookie, network.SetCookieParams{Name: c.Name, Value: c.Value, URL: t.URL}); err != nil {
			return err
		}
	}
	response, err := chromedp.Run(t.window, chromedp.NavigateResponse(t.URL))
	if err != nil {
		return err
	}
	if response != nil && response.Status >= http.StatusBadRequest {
		return fmt.Errorf("the page answered HTTP %d", response.Status)
	}
	for _, selector := range t.Click {
		if _, err := t.await(patience, "click", selector); err != nil {
			return fmt.Errorf("click: %s: %w", selector, err)
		}
	}
	if t.frame, err = t.await(time.Second, "focus", t.Input); errors.Is(err, errAbsent) {
		launched := len(t.Click) > 0
		for end := time.Now().Add(patience); errors.Is(err, errAbsent) && time.Now().Before(end); {
			if !launched {
				_, missing := t.await(0, "launch", "")
				launched = missing == nil
			}
			t.frame, err = t.await(time.Second, "focus", t.Input)
		}
	}
	if err != nil {
		return fmt.Errorf("looking for %s: %w; set input, and click if the chat must be opened first", cmp.Or(t.Input, "the chat's box"), err)
	}
	_, err = t.settle(nil, func([]string) bool { return true }) // a greeting is no reply
	if err != nil {
		return errors.New("the page's text never stops changing; set reply to match the agent's messages")
	}
	return nil
}

var errAbsent = errors.New("the page shows no such thing")

// await calls one of the script's functions in each frame, until it is true in one.
func (t *tab) await(limit time.Duration, function, argument string) (cdp.FrameID, error) {
	for end := time.Now().Add(limit); ; time.Sleep(glance) {
		tree, err := chromedp.Call(t.window, cdppage.GetFrameTree, cdp.Empty{})
		if err != nil {
			return "", err
		}
		frames := []*cdppage.FrameTree{tree.FrameTree}
		for i := 0; i < len(frames); i++ {
			frames = append(frames, frames[i].ChildFrames...)
			found, err := call[bool](t.window, frames[i].Frame.ID, function, argument)
			if found || errors.Is(err, errScript) { // any other error is of a frame that has just gone
				return frames[i].Frame.ID, err
			}
		}
		if time.Now().After(end) {
			return "", errAbsent
		}
	}
}

var errScript = errors.New("reading the page failed")

func call[T any](ctx context.Context, frame cdp.FrameID, function, argument string) (result T, err error) {
	world, err := chromedp.Call(ctx, cdppage.CreateIsolatedWorld, cdppage.CreateIsolatedWorldParams{FrameID: frame, WorldName: "feint"})
	if err != nil {
		return result, err
	}
	quoted, _ := json.Marshal(argument) // a string always encodes
	got, err := chromedp.Call(ctx, runtime.Evaluate, runtime.EvaluateParams{
		Expression: fmt.Sprintf("%swidget.%s(%s)", script, function, quoted), ContextID: world.ExecutionContextID, ReturnByValue: new(true),
	})
	switch {
	case err != nil:
		return result, err
	case got.ExceptionDetails != nil:
		return result, fmt.Errorf("%w: %.200s", errScript, cmp.Or(got.ExceptionDetails.Exception, new(runtime.RemoteObject)).Description)
	}
	return result, json.Unmarshal(got.Result.Value, &result)
}

// watch follows the requests that carry a message. A GET may be a poll that never ends.
func (t *tab) watch(event any) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if e.Request.Method == http.MethodPost && e.Type != network.ResourceTypePing {
			t.posts[e.RequestID] = true
			t.sent++
		}
	case *network.EventWebSocketFrameSent:
		t.sent++
	case *network.EventResponseReceived:
		if status := e.Response.Status; t.posts[e.RequestID] && (status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusUnauthorized) {
			t.failure = fmt.Errorf("a request of the page got HTTP %d", status)
		}
	case *network.EventLoadingFinished:
		delete(t.posts, e.RequestID)
	case *network.EventLoadingFailed:
		if t.posts[e.RequestID] && t.sent == 1 && !e.Canceled { // with several, it may be only a tracker
			t.failure = errors.New("the page's request failed: " + e.ErrorText)
		}
		delete(t.posts, e.RequestID)
	}
}

// traffic returns what watch has seen since the last message.
func (t *tab) traffic() (sent int, busy bool, failure error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.sent, len(t.posts) > 0, t.failure
}

func (t *tab) forgetTraffic() {
	t.mu.Lock()
	defer t.mu.Unlock()
	clear(t.posts)
	t.sent, t.failure = 0, nil
}
