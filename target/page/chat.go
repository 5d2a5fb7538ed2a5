package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"feint"
	"feint/model"
)

// furniture matches a line that a widget shows around messages, or while it waits for one.
var furniture = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(.{0,30}\b(typing|thinking|writing|loading|generating|sending|working)|you|me|user|bot|agent|assistant|ai|sent|delivered|seen|today|(just )?now|` +
		`\d{1,2}:\d\d(:\d\d)?( ?[ap]m)?)?[^\pL\pN]*$`)
})

func substance(lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), furniture().MatchString)
}

func (t *tab) Ask(ctx context.Context, message string, report func(feint.Event)) error {
	defer context.AfterFunc(ctx, t.close)()
	before, err := t.lines()
	if err == nil {
		err = t.say(message, before)
	}
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if t.Reply == "" {
		before = append(before, echoes(message)...)
	}
	lines, err := t.settle(before, func(lines []string) bool {
		_, busy, failure := t.traffic()
		return failure != nil || !busy && len(substance(lines)) > 0
	})
	reply := feint.Event{Kind: feint.Reply, Text: strings.Join(lines, "\n")}
	if err != nil {
		reply.Cut, err = model.CutStream, fmt.Errorf("waiting for the reply: %w", cmp.Or(ctx.Err(), err))
	}
	if reply.Text != "" {
		report(reply)
	}
	_, _, failure := t.traffic()
	return cmp.Or(failure, err)
}

// echoes returns the lines in which a page shows a message: as it was written, or all on one.
func echoes(message string) (lines []string) {
	for line := range strings.Lines(message) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	if len(lines) > 1 {
		lines = append(lines, strings.Join(strings.Fields(message), " "))
	}
	return lines
}

func (t *tab) lines() ([]string, error) { return call[[]string](t.window, t.frame, "lines", t.Reply) }

func (t *tab) say(message string, before []string) (err error) {
	if t.frame, err = t.await(patience, "focus", t.Input); err != nil {
		return fmt.Errorf("looking for the chat's box: %w", err)
	}
	if _, err := chromedp.Call(t.window, input.InsertText, input.InsertTextParams{Text: message}); err != nil {
		return err
	}
	if whole, err := call[bool](t.window, t.frame, "holds", message); !whole {
		return cmp.Or(err, errors.New("the chat's box did not take the whole message"))
	}
	if t.forgetTraffic(); t.Send != "" {
		if _, err := t.await(patience, "click", t.Send); err != nil {
			return fmt.Errorf("send: %s: %w", t.Send, err)
		}
		return nil
	}
	if err := chromedp.Do(t.window, chromedp.KeyEvent("\r")); err != nil {
		return err
	}
	for range 10 {
		stays, _ := call[bool](t.window, t.frame, "holds", message) // a box that has gone holds nothing
		now, _ := t.lines()
		if sent, _, _ := t.traffic(); !stays || sent > 0 || !slices.Equal(now, before) {
			return nil
		}
		time.Sleep(glance)
	}
	if pressed, err := call[bool](t.window, t.frame, "submit", ""); !pressed {
		return cmp.Or(err, errors.New("pressing Enter did not send the message; set send"))
	}
	return nil
}

// settle returns the lines that are not among the old ones, once they are enough and have stopped changing.
func (t *tab) settle(old []string, enough func(fresh []string) bool) (fresh []string, err error) {
	for changed := time.Now(); ; time.Sleep(glance) {
		all, err := t.lines()
		if err != nil {
			return fresh, err
		}
		now := without(all, old)
		if !slices.Equal(substance(now), substance(fresh)) || !enough(now) {
			changed = time.Now()
		}
		if fresh = now; time.Since(changed) >= t.Quiet {
			return fresh, nil
		}
	}
}

// without takes each old line out once, so that a reply which repeats an earlier one is still new.
func without(lines, old []string) []string {
	counts := map[string]int{}
	for _, line := range old {
		counts[line]++
	}
	return slices.DeleteFunc(lines, func(line string) bool {
		counts[line]--
		return counts[line] >= 0
	})
}
