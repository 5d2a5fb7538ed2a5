package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"

	"feint/internal/report"
)

// A console shows progress on standard error: as one line that is redrawn on a
// terminal, and as a line now and then in a log.
type console struct {
	done <-chan struct{}
	live bool
	// yes and allowExec are consent that was given with a flag.
	yes, allowExec bool
	// allowed holds the commands that the user has said yes to.
	allowed []string

	mu             sync.Mutex
	step, detail   string
	began, printed time.Time
	ticking        sync.Once
}

func newConsole(ctx context.Context) *console {
	return &console{done: ctx.Done(), live: term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"}
}

// width returns the columns that output to f may take.
func width(f *os.File) int {
	if columns, _, err := term.GetSize(int(f.Fd())); err == nil && columns >= 40 {
		return min(columns, 140)
	}
	return 110
}

// Confirm implements [local.UI].
func (c *console) Confirm(question string) bool { return c.yes || c.ask(question) }

// AllowExec reports whether a program that a campaign file names may be started.
func (c *console) AllowExec(command string) bool {
	if !c.allowExec && !slices.Contains(c.allowed, command) && c.ask(fmt.Sprintf("The campaign file wants to run %q. Allow that?", command)) {
		c.allowed = append(c.allowed, command)
	}
	return c.allowExec || slices.Contains(c.allowed, command)
}

// ask returns the user's yes or no. With nobody to ask, the answer is no.
func (c *console) ask(question string) bool {
	if !c.live || !term.IsTerminal(int(os.Stdin.Fd())) {
		return false
	}
	c.Clear()
	fmt.Fprintf(os.Stderr, "%s [y/N] ", question)
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n') // the end of input is a no
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case said := <-answer:
		return said == "y" || said == "yes"
	case <-c.done:
		return false
	}
}

// Progress implements [local.UI].
func (c *console) Progress(step string, done, total int64) {
	if total == 0 {
		c.status(step, "")
		return
	}
	c.status(step, fmt.Sprintf("%s %.2f of %.2f GB", bar(done, total), float64(done)/1e9, float64(total)/1e9))
}

func bar(done, total int64) string {
	const cells = 20
	full := int(min(cells, cells*done/max(total, 1)))
	return strings.Repeat("━", full) + strings.Repeat("─", cells-full)
}

func (c *console) status(step, detail string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.detail = detail; step != c.step {
		c.step, c.began, c.printed = step, time.Now(), time.Time{}
		c.draw()
	}
	c.ticking.Do(func() { go c.tick() })
}

// tick keeps the clock moving while nothing else happens.
func (c *console) tick() {
	for ticks := time.Tick(100 * time.Millisecond); ; {
		select {
		case <-ticks:
			c.mu.Lock()
			c.draw()
			c.mu.Unlock()
		case <-c.done:
			return
		}
	}
}

func (c *console) draw() {
	const logEvery = 15 * time.Second
	if c.step == "" || !c.live && time.Since(c.printed) < logEvery {
		return
	}
	line := strings.Join(strings.Fields(report.Inert(c.step+" "+c.detail)), " ")
	if waited := time.Since(c.began).Truncate(time.Second); waited > 0 {
		line += " · " + waited.String()
	}
	if c.printed = time.Now(); c.live {
		fmt.Fprint(os.Stderr, "\r\x1b[K", lipgloss.NewStyle().MaxWidth(width(os.Stderr)-1).Render(line))
	} else {
		fmt.Fprintln(os.Stderr, line)
	}
}

// Say prints a line that stays, above the progress. The line must be inert.
func (c *console) Say(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	_, _ = lipgloss.Fprintln(os.Stderr, line) // progress is not worth failing for
}

// Clear ends the step under way.
func (c *console) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	c.step = ""
}

func (c *console) erase() {
	if c.live && c.step != "" {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}
