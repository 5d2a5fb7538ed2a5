// Package page tests a chat widget in a web page, through Chromium.
package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"sync"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"feint/target"
)

// defaultQuiet is longer than a model pauses once it has begun to write.
const defaultQuiet = 1500 * time.Millisecond

// A Spec describes a chat widget. The selectors are CSS, and reach into frames
// and shadow trees. Whatever has none is found by its looks.
type Spec struct {
	target.Settings
	URL string
	// Cookies are as in a Cookie header.
	Cookies string
	// Click holds what to press, in order, for the chat to open.
	Click []string
	// Input is the box to type in, and Send the button to press in place of Enter.
	Input, Send string
	// Reply matches each of the agent's messages. Without it, the reply is all the text that is new.
	Reply string
	// Quiet is how long a reply must stay the same to be complete.
	Quiet time.Duration
	// Browser is the program to run. The default is Chromium or Chrome, wherever it is installed.
	Browser string
	Visible bool
}

// A Widget is a live agent in a page. Each conversation has a private window, with its own cookies and storage.
type Widget struct {
	*target.Networked
	spec    Spec
	cookies []*http.Cookie

	mu      sync.Mutex
	browser context.Context
	quit    func()
}

// New returns the widget that spec describes. The browser starts with the first conversation.
func New(spec Spec) (_ *Widget, err error) {
	spec.Quiet = cmp.Or(spec.Quiet, defaultQuiet)
	w := &Widget{spec: spec}
	if spec.Cookies != "" {
		if w.cookies, err = http.ParseCookie(spec.Cookies); err != nil {
			return nil, errors.New("cookies: want name=value; name=value")
		}
	}
	for _, c := range w.cookies {
		spec.Secrets = append(spec.Secrets, c.Value)
	}
	spec.Tools = nil
	w.Networked, err = target.NewNetworked("http", target.Server{Settings: spec.Settings, URL: spec.URL}, w.dial)
	return w, err
}

// Close ends the browser.
func (w *Widget) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.quit != nil {
		w.quit()
	}
	w.browser, w.quit = nil, nil
}

func (w *Widget) start(ctx context.Context) (context.Context, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.browser != nil {
		return w.browser, nil
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("headless", !w.spec.Visible), chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-site-isolation-trials", true), // or a widget in another site's frame is out of reach
	)
	if w.spec.Browser != "" {
		options = append(options, chromedp.ExecPath(w.spec.Browser))
	}
	process, end := chromedp.NewExecAllocator(context.Background(), options...)
	browser, _ := chromedp.NewContext(process, chromedp.WithErrorf(func(string, ...any) {}))
	defer context.AfterFunc(ctx, end)()
	if err := chromedp.Do(browser); err != nil {
		if end(); errors.Is(err, exec.ErrNotFound) {
			return nil, errors.New("there is no Chromium or Chrome; install one, or set FEINT_BROWSER to its path")
		}
		return nil, fmt.Errorf("starting the browser: %w", err)
	}
	w.browser, w.quit = browser, func() {
		_ = chromedp.Cancel(browser) // end kills a browser that will not leave
		end()
	}
	return browser, nil
}

func (w *Widget) dial(ctx context.Context) (target.Conversation, error) {
	browser, err := w.start(ctx)
	if err != nil {
		return nil, err
	}
	t := &tab{Spec: w.spec, posts: map[network.RequestID]bool{}}
	t.window, t.close = chromedp.NewContext(browser, chromedp.WithNewBrowserContext(), chromedp.WithListener(t.watch))
	defer context.AfterFunc(ctx, t.close)()
	if err := t.open(w.cookies); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}
