package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
)

// A step does something to the object of a name.
type step func(ctx context.Context, name string) error

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(prefix, "-", i)
	}
	return names
}

// inBulk takes a step for every name, from several clients at once.
func inBulk(ctx context.Context, names []string, do step) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(clients)
	for _, name := range names {
		group.Go(func() error { return do(ctx, name) })
	}
	return group.Wait()
}

func seconds(work func() error) (float64, error) {
	began := time.Now()
	err := work()
	return time.Since(began).Seconds(), err
}

// oneByOne returns the milliseconds that a step took for each name, with a pause after each.
func oneByOne(ctx context.Context, names []string, pause time.Duration, do step) (milliseconds []float64, err error) {
	for _, name := range names {
		took, err := seconds(func() error { return do(ctx, name) })
		if err == nil {
			err = sleep(ctx, pause)
		}
		if err != nil {
			return nil, err
		}
		milliseconds = append(milliseconds, took*1000)
	}
	return milliseconds, nil
}

// during returns the milliseconds that a step took, again and again for new names, for as long as other work lasted.
func during(ctx context.Context, work func(context.Context) error, pause time.Duration, prefix string, do step) (milliseconds []float64, err error) {
	group, ctx := errgroup.WithContext(ctx)
	ended := make(chan struct{})
	group.Go(func() error {
		defer close(ended)
		return work(ctx)
	})
	group.Go(func() error {
		for {
			took, err := oneByOne(ctx, []string{fmt.Sprint(prefix, "-", len(milliseconds))}, pause, do)
			milliseconds = append(milliseconds, took...)
			select {
			case <-ended:
				return err
			default:
				if err != nil {
					return err
				}
			}
		}
	})
	err = group.Wait()
	return milliseconds, err
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
