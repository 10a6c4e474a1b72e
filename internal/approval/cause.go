package approval

import (
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
)

// An Input is one state of something that many resources are made from. The zero value stands for a user's own edit.
type Input struct {
	// Name is for people, as in "EnvironmentConfig regions".
	Name    string
	Version string
	// Reaches is the only kind that is made from it directly. It is empty if any composite resource may be.
	Reaches schema.GroupKind
}

// Unedited is the cause of a change to a managed resource whose spec is as it was last applied.
func Unedited(object *unstructured.Unstructured) Input {
	return Input{Name: "the provider's version, or a change outside", Reaches: object.GroupVersionKind().GroupKind()}
}

// unknown is the cause after a start, when it may be anything. Doubt counts as a shared input.
func unknown(object *unstructured.Unstructured) Input {
	return Input{Name: "an input that changed before the control plane started", Version: object.GroupVersionKind().GroupKind().String()}
}

// A Reading is what one run of a composite resource's pipeline went by.
type Reading struct {
	// Own stands for all that the resource's user can write.
	Own string
	// Shared is keyed by what was asked for, so that asking for something else is not a change to an input.
	Shared map[string]Input
	// Settled is set if the pipeline wants every child that there is.
	Settled bool
	// Lagging is set if a child has yet to act on an earlier change to it, which may call for a replacement.
	Lagging bool
}

// causes remembers what last changed for each composite resource. It is not stored, which would cost a write each.
type causes struct {
	mu      sync.Mutex
	history map[kube.Ref]history
}

type history struct {
	Reading
	uid   types.UID
	cause Input
}

// Attribute returns the shared input that a composite resource's changes are put down to.
func (g *Gate) Attribute(composite *unstructured.Unstructured, now Reading) Input {
	c, ref := &g.causes, kube.RefOf(composite).Unversioned()
	c.mu.Lock()
	defer c.mu.Unlock()
	last := c.history[ref]
	cause, changed := last.cause, changedInput(last.Shared, now.Shared)
	switch {
	case last.uid != composite.GetUID():
		cause = unknown(composite)
	case changed != Input{}:
		cause = changed
	case now.Own != last.Own && (last.Settled && !now.Lagging || cause == Input{}):
		// An edit does not take the blame for what was already wanted.
		cause = c.inherited(composite)
	}
	if c.history == nil {
		c.history = map[kube.Ref]history{}
	}
	c.history[ref] = history{Reading: now, uid: composite.GetUID(), cause: cause}
	return cause
}

func changedInput(before, after map[string]Input) Input {
	for _, key := range slices.Sorted(maps.Keys(after)) {
		if former, read := before[key]; read && former != after[key] {
			return after[key]
		}
	}
	return Input{}
}

// Inherited returns the cause of an edit to an object: that of its composite resource, if it has one.
func (g *Gate) Inherited(object *unstructured.Unstructured) Input {
	if g == nil {
		return Input{}
	}
	g.causes.mu.Lock()
	defer g.causes.mu.Unlock()
	return g.causes.inherited(object)
}

func (c *causes) inherited(object *unstructured.Unstructured) Input {
	owner := metav1.GetControllerOfNoCopy(object)
	if owner == nil || object.GetLabels()[crossplane.LabelComposite] == "" {
		return Input{}
	}
	for _, namespace := range []string{object.GetNamespace(), ""} {
		ref := kube.Ref{Kind: schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind), Namespace: namespace, Name: owner.Name}
		if parent := c.history[ref.Unversioned()]; parent.uid == owner.UID {
			return parent.cause
		}
	}
	return unknown(object)
}

// Gone forgets a composite resource.
func (g *Gate) Gone(ref kube.Ref) {
	if g != nil {
		g.causes.mu.Lock()
		defer g.causes.mu.Unlock()
		delete(g.causes.history, ref.Unversioned())
	}
}
