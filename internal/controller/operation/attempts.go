package operation

import (
	"context"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/internal/kube"
)

// attempts are those under way. Deleting an Operation ends its attempt.
type attempts struct {
	mu      sync.Mutex
	running map[types.UID]runningAttempt
}

type runningAttempt struct {
	operation kube.Ref
	cancel    context.CancelFunc
}

func (a *attempts) begin(ctx context.Context, operation *unstructured.Unstructured) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.running == nil {
		a.running = map[types.UID]runningAttempt{}
	}
	a.running[operation.GetUID()] = runningAttempt{kube.RefOf(operation), cancel}
	return ctx, func() {
		cancel()
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.running, operation.GetUID())
	}
}

func (a *attempts) cancelDeleted(before, after *unstructured.Unstructured) {
	if before == nil || after != nil && after.GetUID() == before.GetUID() && after.GetDeletionTimestamp() == nil {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if attempt, found := a.running[before.GetUID()]; found {
		attempt.cancel()
	}
}

func (a *attempts) names() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	var names []string
	for _, attempt := range a.running {
		names = append(names, "running "+attempt.operation.String())
	}
	slices.Sort(names)
	return names
}
