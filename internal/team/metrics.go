package team

import (
	"context"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"feint/internal/store"
)

// Metrics are one process's, for Prometheus. They name no person, team or agent.
type Metrics struct {
	http.Handler
	requests     *prometheus.HistogramVec
	jobs, trials *prometheus.CounterVec
}

// NewMetrics returns metrics that start at 0.
func NewMetrics(db *store.Store) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	gauge := func(name, help string, read func(context.Context) (int, error)) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			n, err := read(context.Background())
			if err != nil {
				return math.NaN()
			}
			return float64(n)
		})
	}
	gauge("feint_jobs_waiting", "Jobs that are waiting for a worker.", db.Backlog)
	gauge("feint_workers", "Workers that are alive.", func(ctx context.Context) (int, error) {
		alive, err := db.Workers(ctx, silence)
		return len(alive), err
	})
	return &Metrics{
		Handler:  promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests: with.NewHistogramVec(prometheus.HistogramOpts{Name: "feint_request_seconds", Help: "The time to answer a request."}, []string{"route", "status"}),
		jobs:     with.NewCounterVec(prometheus.CounterOpts{Name: "feint_jobs_total", Help: "Jobs that this process has worked on."}, []string{"kind", "outcome"}),
		trials:   with.NewCounterVec(prometheus.CounterOpts{Name: "feint_trials_total", Help: "Trials that this process has recorded."}, []string{"verdict"}),
	}
}

// Request counts one that has been answered.
func (m *Metrics) Request(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Observe(took.Seconds())
}
