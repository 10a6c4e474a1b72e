package inventory

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/web/feed"
)

// An Event is the digest of one. Its message is not masked yet.
type Event struct {
	// Name sorts the events of one object by when they were first recorded.
	Name    string       `json:"name"`
	About   cause.Object `json:"about"`
	UID     types.UID    `json:"-"`
	Warning bool         `json:"warning,omitempty"`
	Reason  string       `json:"reason"`
	Message string       `json:"message"`
	Count   int32        `json:"count"`
	// Last is in seconds since 1970.
	Last int64 `json:"last"`
}

// Events returns the feed of the events about a namespace's objects, or for none, about cluster-scoped objects.
// It starts at the first call, and is shared from then on.
func (inv *Inventory) Events(namespace string) *feed.Feed[Event] {
	namespace = cmp.Or(namespace, metav1.NamespaceDefault)
	inv.mu.Lock()
	defer inv.mu.Unlock()
	if inv.events[namespace] == nil {
		inv.events[namespace] = &feed.Feed[Event]{
			Resource: inv.objects.Resource(corev1.SchemeGroupVersion.WithResource("events")), Namespaces: []string{namespace},
			Digest: eventOf, Changed: func() { inv.notify(Events) },
		}
		go inv.events[namespace].Run(inv.lifetime)
	}
	return inv.events[namespace]
}

func eventOf(object *unstructured.Unstructured) Event {
	event, err := kube.Decode[corev1.Event](object)
	if err != nil {
		return Event{}
	}
	about, last, count := event.InvolvedObject, cmp.Or(event.LastTimestamp, event.CreationTimestamp).Time, max(event.Count, 1)
	if event.Series != nil {
		last, count = event.Series.LastObservedTime.Time, event.Series.Count
	}
	return Event{
		Name: event.Name, About: cause.Named(about.GroupVersionKind(), about.Namespace, about.Name), UID: about.UID,
		Warning: event.Type == corev1.EventTypeWarning, Reason: event.Reason, Message: event.Message, Count: count, Last: last.Unix(),
	}
}
