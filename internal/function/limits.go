package function

import (
	"context"
	"fmt"
	"time"
)

const (
	timeLimit = 10 * time.Second

	// HeavyBytes is how much a run may make before it has to call Heavy.
	HeavyBytes = 8 << 20
	heavyRuns  = 2
)

var (
	errTime = fmt.Errorf("it ran for longer than the limit of %s", timeLimit)
	// heavyTurns has an element for each heavy run in the process. It makes the limits of one run a limit of all.
	heavyTurns = make(chan struct{}, heavyRuns)
)

// WithTimeLimit ends a context when a built-in function has run for too long. Its context.Cause then says so.
func WithTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeLimit, errTime)
}

type turnKey struct{}

// WithTurn prepares the context of one run for Heavy. Call done when the run ends.
func WithTurn(ctx context.Context) (_ context.Context, done func()) {
	taken := new(bool)
	return context.WithValue(ctx, turnKey{}, taken), func() {
		if *taken {
			<-heavyTurns
		}
	}
}

// Heavy waits until the run may use a lot of memory, or else until its context ends. Other runs never wait.
func Heavy(ctx context.Context) {
	if taken, prepared := ctx.Value(turnKey{}).(*bool); prepared && !*taken {
		select {
		case heavyTurns <- struct{}{}:
			*taken = true
		case <-ctx.Done():
		}
	}
}
