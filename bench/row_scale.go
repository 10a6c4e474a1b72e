package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// batches is how many steps the plane is filled in.
const batches = 10

// rolledOut is what new XRs compose once the Composition has been edited by compositionEdit.
var rolledOut = revision{version: original.version, memory: "16Gi"}

const compositionEdit = `[{"op": "replace", "path": "/spec/pipeline/0/input/patchSets/0/patches/1/transforms/0/map/large", "value": "16Gi"}]`

// scale is one large plane, and what was measured on it.
type scale struct {
	*plane
	report *report
	crowd  *apps
	names  []string
	// cost and memory are by the number of XRs, and latency by the time since the Composition changed.
	cost, memory, latency []point
}

// measureScale fills one plane with XRs, and then changes them all, floods it with edits and restarts it.
func measureScale(ctx context.Context, o options, r *report) error {
	s := &scale{report: r, names: numbered("app", o.many)}
	err := withPlane(ctx, o, func(p *plane) error {
		s.plane = p
		for _, phase := range []func(context.Context) error{s.fill, s.rollOut, s.flood, s.startAgain} {
			if err := phase(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || o.plot == "" {
		return err
	}
	return os.WriteFile(o.plot, plot(
		chart{title: "Processor time for each new XR", x: "XRs in the plane", y: "ms", points: s.cost, joined: true},
		chart{title: "Resident memory", x: "XRs in the plane", y: "MiB", points: s.memory, joined: true},
		chart{title: "A new XR during a Composition change", x: "seconds since the change", y: "ms to Ready", points: s.latency},
	), 0o644)
}

func (s *scale) fill(ctx context.Context) (err error) {
	if s.crowd, err = s.defineApps(ctx, composedAPI); err != nil {
		return err
	}
	if err := s.crowd.create(ctx, original, "first"); err != nil {
		return err
	}
	empty, err := s.usage()
	if err != nil {
		return err
	}
	size, before := len(s.names)/batches, empty
	var times []float64
	for batch := range slices.Chunk(s.names, size) {
		took, err := seconds(func() error { return s.crowd.create(ctx, original, batch...) })
		if err != nil {
			return err
		}
		after, err := s.usage()
		if err != nil {
			return err
		}
		times = append(times, took)
		count, cost := float64(len(times)*size), 1000*(after.cpuSeconds-before.cpuSeconds)/float64(size)
		s.cost, s.memory, before = append(s.cost, point{count, cost}), append(s.memory, point{count, after.mebibytes}), after
		log.Printf("%.0f XRs: the last %d in %s, %s of processor time each, %s", count, size, quantity(took, "s"), quantity(cost, "ms"), quantity(after.mebibytes, "MiB"))
	}
	var total float64
	for _, took := range times {
		total += took
	}
	all := float64(len(s.names))
	s.report.ratio(fmt.Sprint("Processor time for each of ", all, " XRs, to each of ", size), 1000*(before.cpuSeconds-empty.cpuSeconds)/all, s.cost[0].y, "ms", 1.3)
	s.report.ratio(fmt.Sprint("Time for each of ", all, " XRs, to each of ", size), 1000*total/all, 1000*times[0]/float64(size), "ms", 1.3)
	s.report.note("Processor time of the last tenth, to the first", s.cost[batches-1].y/s.cost[0].y, "times")
	return nil
}

// rollOut edits the Composition, and creates XRs one by one, in the very namespace of the others, until they have all taken the change.
func (s *scale) rollOut(ctx context.Context) error {
	began := time.Now()
	_, err := s.resource("apiextensions.crossplane.io/v1", "compositions").
		Patch(ctx, "apps.bench.example.org", types.JSONPatchType, []byte(compositionEdit), metav1.PatchOptions{})
	if err != nil {
		return err
	}
	var took float64
	all := func(ctx context.Context) error {
		defer func() { took = time.Since(began).Seconds() }()
		return s.crowd.awaitData(ctx, rolledOut, s.names...)
	}
	var at []float64
	latencies, err := during(ctx, all, 4*s.options.pause, "new", func(ctx context.Context, name string) error {
		at = append(at, time.Since(began).Seconds())
		return s.crowd.create(ctx, rolledOut, name)
	})
	if err != nil {
		return err
	}
	for i, latency := range latencies {
		s.latency = append(s.latency, point{at[i], latency})
	}
	s.report.note(fmt.Sprint("A Composition change reaches ", len(s.names), " XRs"), took, "s")
	s.reportLatencies("A new XR meanwhile", latencies)
	return nil
}

// flood edits a fifth of the XRs, as fast as the server takes it, and creates XRs one by one in another namespace.
func (s *scale) flood(ctx context.Context) error {
	neighbour, err := s.newApps(ctx, composedAPI)
	if err != nil {
		return err
	}
	edited := s.names[:len(s.names)/5]
	edit := func(ctx context.Context) error {
		return s.crowd.update(ctx, revision{"2", rolledOut.memory}, edited...)
	}
	latencies, err := during(ctx, edit, 4*s.options.pause, "new", neighbour.creating(rolledOut))
	if err != nil {
		return err
	}
	s.reportLatencies(fmt.Sprint("A new XR while another namespace edits ", len(edited)), latencies)
	return nil
}

func (s *scale) reportLatencies(work string, milliseconds []float64) {
	s.report.note(work+", median", median(milliseconds), "ms")
	s.report.atMost(fmt.Sprint(work, ", slowest of ", len(milliseconds)), slices.Max(milliseconds), 1000, "ms")
}

func (s *scale) startAgain(ctx context.Context) error {
	if _, err := s.settledWrites(ctx); err != nil {
		return err
	}
	existing, err := s.resource(composedAPI, "apps").List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return err
	}
	before, err := s.usage()
	if err != nil {
		return err
	}
	if err := s.restart(ctx); err != nil {
		return err
	}
	s.report.note("Restart, until the API answers", time.Since(s.launched).Seconds(), "s")
	late, err := s.newApps(ctx, composedAPI)
	if err == nil {
		err = late.create(ctx, rolledOut, "late")
	}
	if err != nil {
		return err
	}
	s.report.atMost("Restart, until a new XR is Ready", time.Since(s.launched).Seconds(), 30, "s")
	count := len(existing.Items) + 1
	if more := existing.GetRemainingItemCount(); more != nil {
		count += int(*more)
	}
	if err := s.awaitReconciles(ctx, count); err != nil {
		return err
	}
	s.report.note("Restart, until every XR is checked", time.Since(s.launched).Seconds(), "s")
	after, err := s.usage()
	if err != nil {
		return err
	}
	s.report.atMost("Peak memory through all of this", max(before.peakMebibytes, after.peakMebibytes), 4096, "MiB")
	return nil
}
