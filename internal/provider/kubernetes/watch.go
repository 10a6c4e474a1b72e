package kubernetes

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"

	"github.com/monoplane/monoplane/internal/provider/cluster"
)

// watchLife bounds a watch, so that one that no Object wants any longer comes to an end.
const watchLife = 30 * time.Minute

// watches passes on the identities of the objects that changed, in any cluster.
type watches struct{ changes chan string }

func (w *watches) run(ctx context.Context, changed func(identity string)) error {
	for {
		select {
		case identity := <-w.changes:
			changed(identity)
		case <-ctx.Done():
			return nil
		}
	}
}

// A connection is a cluster, and the watches on it.
type connection struct {
	*cluster.Cluster
	changes chan<- string
	open    context.Context
	close   context.CancelFunc
	// watched holds identities.
	watched sync.Map
}

func (w *watches) on(reached *cluster.Cluster) *connection {
	c := &connection{Cluster: reached, changes: w.changes}
	c.open, c.close = context.WithCancel(context.Background())
	return c
}

func (c *connection) Close() { c.close() }

// watch reports the next change to an object. The look that follows starts the next watch.
func (c *connection) watch(client dynamic.ResourceInterface, identity string, seen *unstructured.Unstructured) {
	if _, running := c.watched.LoadOrStore(identity, true); running {
		return
	}
	go func() {
		ctx, cancel := context.WithTimeout(c.open, watchLife)
		defer cancel()
		changed := awaitChange(ctx, client, seen) || ctx.Err() != nil
		if c.watched.Delete(identity); changed {
			select {
			case c.changes <- identity:
			case <-c.open.Done():
			}
		}
	}()
}

// awaitChange starts from the present state, since the version last seen may be too old to watch from.
// If the watch fails, the next poll finds the change.
func awaitChange(ctx context.Context, client dynamic.ResourceInterface, seen *unstructured.Unstructured) bool {
	options := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector(metav1.ObjectNameField, seen.GetName()).String()}
	present, err := client.List(ctx, options)
	if err != nil || len(present.Items) != 1 || present.Items[0].GetResourceVersion() != seen.GetResourceVersion() {
		return err == nil
	}
	options.ResourceVersion = present.GetResourceVersion()
	events, err := client.Watch(ctx, options)
	if err != nil {
		return false
	}
	defer events.Stop()
	event, open := <-events.ResultChan()
	return open && event.Type != watch.Error
}
