package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

type labels = map[string]string

// count adds up those series of one of the plane's counters whose labels are wanted.
func (c *client) count(ctx context.Context, counter string, wanted func(labels) bool) (total float64, err error) {
	text, err := c.rest.Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").DoRaw(ctx)
	if err != nil {
		return 0, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(text))
	if err != nil {
		return 0, err
	}
	if families[counter] == nil {
		return 0, fmt.Errorf("/metrics has no %s", counter)
	}
	for _, series := range families[counter].GetMetric() {
		all := labels{}
		for _, label := range series.GetLabel() {
			all[label.GetName()] = label.GetValue()
		}
		if wanted(all) {
			total += series.GetCounter().GetValue()
		}
	}
	return total, nil
}

// processorSeconds is what the API server's process and the driver have used so far.
func (c *client) processorSeconds(ctx context.Context) (float64, error) {
	server, err := c.count(ctx, "process_cpu_seconds_total", func(labels) bool { return true })
	var own syscall.Rusage
	err = errors.Join(err, syscall.Getrusage(syscall.RUSAGE_SELF, &own))
	return server + time.Duration(own.Utime.Nano()+own.Stime.Nano()).Seconds(), err
}

// writes counts the write requests of all clients since the plane started, refused ones included, but no dry runs.
func (c *client) writes(ctx context.Context) (float64, error) {
	return c.count(ctx, "apiserver_request_total", func(l labels) bool {
		return l["dry_run"] == "" && !slices.Contains([]string{"GET", "LIST", "WATCH", "HEAD"}, l["verb"])
	})
}

// settledWrites is writes, once a second has passed without one.
func (c *client) settledWrites(ctx context.Context) (float64, error) {
	for last := -1.0; ; {
		count, err := c.writes(ctx)
		if err != nil || count == last {
			return count, err
		}
		if err := sleep(ctx, time.Second); err != nil {
			return 0, fmt.Errorf("the writes never stopped: %w", err)
		}
		last = count
	}
}

// writesOf counts the writes from the start of some work until they have stopped after it.
func (c *client) writesOf(ctx context.Context, work func() error) (float64, error) {
	before, err := c.settledWrites(ctx)
	if err == nil {
		err = work()
	}
	if err != nil {
		return 0, err
	}
	after, err := c.settledWrites(ctx)
	return after - before, err
}

// awaitReconciles returns once the plane has reconciled as many XRs since it started.
func (c *client) awaitReconciles(ctx context.Context, xrs int) error {
	for {
		done, err := c.count(ctx, "monoplane_reconcile_total", func(l labels) bool {
			return strings.HasPrefix(l["controller"], "composite/") && l["result"] == "success"
		})
		if err != nil || done >= float64(xrs) {
			return err
		}
		if err := sleep(ctx, time.Second); err != nil {
			return fmt.Errorf("only %.0f of %d XRs were reconciled: %w", done, xrs, err)
		}
	}
}
