package etcd

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/monoplane/monoplane/internal/datadir"
)

// Metrics returns the figures by which Room decides, so that an alert can come before a refusal.
func (s *Server) Metrics() prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, bytes func() int64) {
		registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(bytes()) }))
	}
	gauge("monoplane_database_used_bytes", "Size of the objects and their history.", s.etcd.Server.Backend().SizeInUse)
	gauge("monoplane_database_limit_bytes", "Size at which nothing more can be created.", func() int64 { return s.options.Limit })
	gauge("monoplane_disk_free_bytes", "Free room on the disk that holds the database.", func() int64 { return datadir.FreeBytes(s.folder) })
	return registry
}
