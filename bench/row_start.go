package main

import (
	"context"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// measureStart times an empty plane until it has answered a list of Compositions, and reads its memory once every controller runs.
func measureStart(ctx context.Context, o options, r *report) error {
	var took, memory []float64
	for range o.rounds {
		err := withPlane(ctx, o, func(p *plane) error {
			if _, err := p.resource("apiextensions.crossplane.io/v1", "compositions").List(ctx, metav1.ListOptions{}); err != nil {
				return err
			}
			took = append(took, time.Since(p.launched).Seconds())
			if err := sleep(ctx, min(5*time.Second, o.pollInterval)); err != nil {
				return err
			}
			used, err := p.usage()
			memory = append(memory, used.peakMebibytes)
			return err
		})
		if err != nil {
			return err
		}
	}
	r.atMost("up to a usable API, empty", median(took), 1.5, "s")
	r.atMost("Peak memory, empty", median(memory), 350, "MiB")
	return nil
}
