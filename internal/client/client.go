// Package client submits campaigns to a team server, and follows them.
package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"feint/internal/store"
	"feint/internal/team"
	"feint/journal"
	"feint/remote"
)

// outage is how long a run is followed while no server answers.
const outage = 5 * time.Minute

// A Client talks to one server, as one person.
type Client struct {
	base   string
	header http.Header
	remote *remote.Client
}

// New returns a client. It sends nothing.
func New(address, token string) (*Client, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("a server's address is like https://feint.example.com")
	}
	c := &Client{strings.TrimSuffix(address, "/"), http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}, remote.New(u.Host, 0, 0)}
	c.remote.Hide(token)
	return c, nil
}

// Page returns the address of a run's page.
func (c *Client) Page(run *store.Run) string { return c.base + "/runs/" + url.PathEscape(run.ID) }

func (c *Client) call(ctx context.Context, method, path string, body []byte, read func(io.Reader) error) error {
	return c.remote.Exchange(ctx, remote.Request{Method: method, URL: c.base + "/api/v1/runs" + path, Header: c.header, Body: body}, func(r *http.Response) error { return read(r.Body) })
}

func into(run *store.Run) func(io.Reader) error {
	return func(body io.Reader) error { return json.NewDecoder(body).Decode(run) }
}

// Submit queues a campaign. It is not tried again, which could queue it twice.
func (c *Client) Submit(ctx context.Context, sub team.Submission) (*store.Run, error) {
	body, err := json.Marshal(sub)
	if err != nil {
		return nil, err
	}
	run := new(store.Run)
	return run, c.call(ctx, http.MethodPost, "", body, into(run))
}

// Follow hands over each of a run's records once, until the run ends. If ctx ends first it cancels the run, and follows it a little longer.
func (c *Client) Follow(ctx context.Context, run *store.Run, each func(journal.Record) error) error {
	following, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	path := "/" + url.PathEscape(run.ID)
	defer context.AfterFunc(ctx, func() {
		time.AfterFunc(5*time.Second, stop)
		_ = c.call(following, http.MethodPost, path+"/cancel", nil, into(new(store.Run))) // the wait shows whether it worked
	})()
	var unkept error
	for read, heard := 0, time.Now(); ; time.Sleep(200 * time.Millisecond) {
		before := read
		err := c.call(following, http.MethodGet, path, nil, into(run))
		if err == nil && run.Records > read {
			err = c.call(following, http.MethodGet, fmt.Sprint(path, "/journal?after=", read), nil, records(func(r journal.Record) error {
				read, unkept = read+1, each(r)
				return unkept
			}))
		}
		if err == nil || read > before { // a long journal comes in pieces, as large as one answer may be
			heard = time.Now()
		}
		refused, _ := errors.AsType[*remote.Error](err)
		switch {
		case unkept != nil:
			return unkept
		case err == nil && run.Stage == store.Done && run.Error != "":
			return errors.New(run.Error)
		case err == nil && run.Stage == store.Done && read >= run.Records:
			return nil
		case following.Err() != nil, time.Since(heard) > outage, refused != nil && refused.Status/100 == 4 && refused.Status != http.StatusTooManyRequests:
			return fmt.Errorf("the run at %s could not be followed to its end: %w", c.Page(run), err)
		}
	}
}

func records(each func(journal.Record) error) func(io.Reader) error {
	return func(body io.Reader) error {
		for lines := bufio.NewReader(body); ; {
			line, err := lines.ReadBytes('\n')
			if errors.Is(err, io.EOF) {
				return nil
			}
			var r journal.Record
			if err == nil {
				r, err = journal.Decode(line)
			}
			if err == nil {
				err = each(r)
			}
			if err != nil {
				return err
			}
		}
	}
}
