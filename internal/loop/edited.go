package loop

import (
	"context"

	"github.com/monoplane/monoplane/internal/kube"
)

// UnlessEdited runs a wait that would be in vain if the object changed, such as one for a rate limit. If the object
// does change, the wait's context ends and the error is ErrStale, so the edit need not wait too.
func (p *Pass) UnlessEdited(ctx context.Context, wait func(context.Context) error) error {
	waiting, edited := context.WithCancel(ctx)
	defer edited()
	tracker := p.Client.NewTracker(func(kube.Ref) { edited() })
	defer tracker.Stop()
	if p.overtaken(ctx, tracker.Begin()) {
		edited()
	}
	tracker.End()

	err := wait(waiting)
	if err != nil && waiting.Err() != nil && ctx.Err() == nil {
		return ErrStale
	}
	return err
}

// overtaken reports whether someone else has changed the object during the pass.
func (p *Pass) overtaken(ctx context.Context, client *kube.Client) bool {
	current, _ := client.Get(ctx, p.Ref()) // In doubt, the next pass only comes later.
	return current != nil && current.GetResourceVersion() != p.stored.GetResourceVersion()
}
