// Package team is what a server with accounts does beyond its pages: sign-in, the models and
// limits that an admin sets, and the queue of campaigns and scans with the workers that play them.
package team

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"slices"
	"sync"
	"time"

	"feint/internal/booth"
	"feint/internal/event"
	"feint/internal/hosts"
	"feint/internal/store"
	"feint/remote"
)

// A Service is safe for concurrent use. Any number of them may share a PostgreSQL database.
type Service struct {
	Store  *store.Store
	Events *event.Host
	// Local starts local models.
	Local booth.Starter
	Log   *slog.Logger
	// URL is where people reach the server, if that is known.
	URL     string
	Metrics *Metrics

	mu     sync.Mutex
	booths map[string]*openBooth
	// leading counts the runs that this process leads for each team, up to fairShare.
	leading   map[string]int
	fairShare int
}

// Hosts returns the list that every outgoing connection is held to.
func (s *Service) Hosts() hosts.List { return hosts.List{Entries: s.Store.Hosts} }

// Testable returns the part of the list that campaigns and webhooks may reach. It leaves out the hosts that are
// there only for the server's own models or sign-in, where a campaign could otherwise pick a model that nobody added.
func (s *Service) Testable() hosts.List {
	return hosts.List{Entries: func(ctx context.Context) ([]store.Host, error) {
		all, err := s.Store.Hosts(ctx)
		return slices.DeleteFunc(all, func(h store.Host) bool { return !h.Testable }), err
	}}
}

// client is for webhooks and the OIDC provider.
func client(list hosts.List) *http.Client {
	r := remote.New("", 0, 0)
	r.Route(list.Dial)
	r.Transport.DisableKeepAlives = true
	return &http.Client{Transport: r.Transport, CheckRedirect: remote.StayPut, Timeout: 15 * time.Second}
}

// AllowHost adds to the list of hosts.
func (s *Service) AllowHost(ctx context.Context, typed string, testable bool) error {
	entry, err := s.Hosts().Entry(ctx, typed)
	if entry.Testable = testable; err != nil {
		return Invalid{err}
	}
	return s.Store.PutHost(ctx, entry)
}

// Invalid marks an error as the fault of the request, and fit to show to whoever made it.
type Invalid struct{ Err error }

func (e Invalid) Error() string { return e.Err.Error() }
func (e Invalid) Unwrap() error { return e.Err }

// Invalidf returns an [Invalid] error.
func Invalidf(format string, args ...any) error { return Invalid{fmt.Errorf(format, args...)} }

// Limits bind each person.
type Limits struct {
	// Calls and USD are for each UTC day.
	Calls int     `json:"calls"`
	USD   float64 `json:"usd"`
	// Requests is for each second, on each server.
	Requests float64 `json:"requests"`
	// Runs is how many may be unfinished at once.
	Runs int `json:"runs"`
}

const limitsSetting = "limits"

// Limits returns today's.
func (s *Service) Limits(ctx context.Context) (Limits, error) {
	limits := Limits{Calls: 100_000, USD: 20, Requests: 20, Runs: 20}
	err := s.Store.Setting(ctx, limitsSetting, &limits)
	return limits, err
}

// SetLimits changes them.
func (s *Service) SetLimits(ctx context.Context, l Limits) error {
	if positive := l.Calls > 0 && l.USD > 0 && l.Requests >= 1 && l.Runs > 0; !positive || math.IsInf(l.USD+l.Requests, 0) {
		return Invalid{errors.New("each limit must be a number above 0")}
	}
	return s.Store.Set(ctx, limitsSetting, l)
}

// Quota returns a person's for today.
func (l Limits) Quota(user string) store.Quota {
	now := time.Now()
	return store.Quota{Counter: "user " + user + " " + store.Day(now), Whose: "the daily limit", Calls: l.Calls, USD: l.USD, Expires: now.Add(48 * time.Hour)}
}
