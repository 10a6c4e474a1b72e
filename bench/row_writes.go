package main

import (
	"context"
	"fmt"
)

// measureWrites counts what the plane writes for new XRs, while nothing changes, and when it starts again.
func measureWrites(ctx context.Context, o options, r *report) error {
	return withPlane(ctx, o, func(p *plane) error {
		a, err := p.defineApps(ctx, composedAPI)
		if err == nil {
			err = a.create(ctx, original, "first")
		}
		if err != nil {
			return err
		}
		writes, err := p.writesOf(ctx, func() error { return a.create(ctx, original, numbered("app", o.xrs)...) })
		if err != nil {
			return err
		}
		// One write of each XR is the driver's own.
		r.atMost("Writes for each created XR", writes/float64(o.xrs)-1, 8, "")

		idle := o.pollInterval * 7 / 6
		if writes, err = p.writesOf(ctx, func() error { return sleep(ctx, idle) }); err != nil {
			return err
		}
		r.atMost(fmt.Sprint("Writes in ", quantity(idle.Seconds(), "s"), " idle"), writes, 0, "")

		if err := p.restart(ctx); err != nil {
			return err
		}
		if err := p.awaitReconciles(ctx, o.xrs+1); err != nil {
			return err
		}
		if writes, err = p.settledWrites(ctx); err != nil {
			return err
		}
		r.atMost("Writes on restart", writes, 0, "")
		return nil
	})
}
