package main

import (
	"context"
	"fmt"
	"log"
)

// lifeCycle holds the times of one kind of XR, one of each for each round.
type lifeCycle struct {
	single                 []float64
	create, update, remove times
}

// times are in seconds. Processor time is the API server's process and the driver together.
type times struct{ elapsed, processor []float64 }

// measureCompose sets the life cycle of XRs against its floor. The floor goes first on each plane, while no controller
// watches ConfigMaps yet.
func measureCompose(ctx context.Context, o options, r *report) error {
	var floor, composed lifeCycle
	round := func(c *client) error {
		if err := floor.measure(ctx, o, c, floorAPI); err != nil {
			return fmt.Errorf("the floor: %w", err)
		}
		return composed.measure(ctx, o, c, composedAPI)
	}
	for range o.rounds {
		if err := withClient(ctx, o, round); err != nil {
			return err
		}
	}
	compare := func(verb string, composed, floor times) {
		r.ratio(fmt.Sprint(verb, " ", o.xrs, " XRs, to the floor"), median(composed.elapsed), median(floor.elapsed), "s", 1.5)
		if o.kubeconfig == "" {
			r.note("  in processor time, the driver's included", median(composed.processor)/median(floor.processor), "times")
		}
	}
	compare("Create", composed.create, floor.create)
	compare("Update", composed.update, floor.update)
	compare("Delete", composed.remove, floor.remove)
	r.ratio("One XR to Ready, to the floor", median(composed.single), median(floor.single), "ms", 2)
	return nil
}

// withClient calls use with a client of the control plane that the options name, or else of a new one.
func withClient(ctx context.Context, o options, use func(*client) error) error {
	if o.kubeconfig == "" {
		return withPlane(ctx, o, func(p *plane) error { return use(p.client) })
	}
	c, err := connect(ctx, o.kubeconfig)
	if err != nil {
		return err
	}
	defer c.close()
	return use(c)
}

func (l *lifeCycle) measure(ctx context.Context, o options, c *client, apiVersion string) error {
	a, err := c.defineApps(ctx, apiVersion)
	if err != nil {
		return err
	}
	defer a.close()
	// The first XR of a kind waits for the kind's storage and caches.
	if err := a.create(ctx, original, "first"); err != nil {
		return err
	}
	singles, all := numbered("single", o.samples), numbered("app", o.xrs)
	latencies, err := oneByOne(ctx, singles, o.pause, a.creating(original))
	if err != nil {
		return err
	}
	l.single = append(l.single, latencies...)
	log.Printf("%s: one in %s", apiVersion, quantity(median(latencies), "ms"))
	if err := a.remove(ctx, append(singles, "first")...); err != nil {
		return err
	}

	for _, phase := range []struct {
		name  string
		times *times
		run   func() error
	}{
		{"create", &l.create, func() error { return a.create(ctx, original, all...) }},
		{"update", &l.update, func() error { return a.update(ctx, revision{"2", original.memory}, all...) }},
		{"delete", &l.remove, func() error { return a.remove(ctx, all...) }},
	} {
		// The work that trails one phase is not to be timed with the next.
		if err := sleep(ctx, 4*o.pause); err != nil {
			return err
		}
		before, err := c.processorSeconds(ctx)
		if err != nil {
			return err
		}
		took, err := seconds(phase.run)
		if err != nil {
			return fmt.Errorf("%s: %w", phase.name, err)
		}
		after, err := c.processorSeconds(ctx)
		if err != nil {
			return err
		}
		log.Printf("%s: %s in %s, and %s of processor time", apiVersion, phase.name, quantity(took, "s"), quantity(after-before, "s"))
		phase.times.elapsed, phase.times.processor = append(phase.times.elapsed, took), append(phase.times.processor, after-before)
	}
	return nil
}
