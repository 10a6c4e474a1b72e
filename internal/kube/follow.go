package kube

import (
	"context"
	"time"
)

// Follow calls work until the context ends: at once, whenever something that it read changes, and a pause after a failure.
// It is for a job that belongs to no one object.
func (c *Client) Follow(ctx context.Context, pause time.Duration, work func(*Client) error) {
	changed := make(chan struct{}, 1)
	tracker := c.NewTracker(func(Ref) {
		select {
		case changed <- struct{}{}:
		default:
		}
	})
	defer tracker.Stop()
	for ctx.Err() == nil {
		var retry <-chan time.Time
		if work(tracker.Begin()) != nil {
			retry = time.After(pause)
		}
		tracker.End()
		select {
		case <-changed:
		case <-retry:
		case <-ctx.Done():
		}
	}
}
