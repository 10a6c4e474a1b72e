package function

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
)

func TestOnlyAFewRunsAreHeavyAtOnce(t *testing.T) {
	var ends []func()
	for range heavyRuns {
		ctx, done := WithTurn(t.Context())
		Heavy(ctx)
		Heavy(ctx)
		ends = append(ends, done)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	late, done := WithTurn(ended)
	Heavy(late)
	done()
	if len(heavyTurns) != heavyRuns {
		t.Fatalf("%d turns are taken after a run gave up waiting, want %d", len(heavyTurns), heavyRuns)
	}
	for _, done := range ends {
		done()
	}
	if len(heavyTurns) != 0 {
		t.Errorf("%d turns were not given back", len(heavyTurns))
	}
}

func TestTheTimeLimitSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := WithTimeLimit(t.Context())
		defer cancel()
		<-ctx.Done()
		if !errors.Is(context.Cause(ctx), errTime) {
			t.Error(context.Cause(ctx))
		}
	})
}
