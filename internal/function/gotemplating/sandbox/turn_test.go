package sandbox

import (
	"context"
	"errors"
	"strconv"
	"testing"
	"time"

	"github.com/monoplane/monoplane/internal/function"
)

func TestWaitingForATurnDoesNotCountAsTime(t *testing.T) {
	for range 2 {
		ctx, done := function.WithTurn(t.Context())
		defer done()
		function.Heavy(ctx)
	}
	parsed, err := Parse(`{{ $_ := repeat 9000000 "a" }}`, Options{Locate: strconv.Itoa})
	if err != nil {
		t.Fatal(err)
	}
	parsed.timeout = time.Second
	errCaller := errors.New("the caller gave up")
	ctx, cancel := context.WithTimeoutCause(t.Context(), 3*parsed.timeout/2, errCaller)
	defer cancel()
	ctx, done := function.WithTurn(ctx)
	defer done()
	if _, err := parsed.Execute(ctx, nil); !errors.Is(err, errCaller) {
		t.Errorf("got %v", err)
	}
}
