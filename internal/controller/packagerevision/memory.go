package packagerevision

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/controller/activation"
	"github.com/monoplane/monoplane/internal/holdings"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// A memory spares a revision the reading of its package, which for a large provider takes many seconds, each time that
// one of its objects reports. It has no object's content, which would be a third copy of every schema.
type memory struct {
	digest string
	meta   xpkg.Meta
	// established is nil until all objects have been applied.
	established *establishment
}

// An establishment is what was applied, and from what other than the package.
type establishment struct {
	settings, authority string
	refs                []kube.Ref
	seals               []string
}

// memories has one for each revision, which only that revision's pass touches.
type memories struct{ byRevision sync.Map }

func (m *memories) of(revision kube.Ref) *memory {
	known, _ := m.byRevision.LoadOrStore(revision, &memory{})
	return known.(*memory)
}

func (m *memories) forget(revision kube.Ref) { m.byRevision.Delete(revision) }

// sealOf changes with everything of an object but its status.
func sealOf(object *unstructured.Unstructured) string {
	seal := fmt.Sprintf("%s %d %t %q %q", object.GetUID(), object.GetGeneration(), object.GetDeletionTimestamp() != nil, object.GetLabels(), object.GetAnnotations())
	for _, owner := range object.GetOwnerReferences() {
		seal += fmt.Sprintf(" %s %t", owner.UID, owner.Controller != nil && *owner.Controller)
	}
	return seal
}

func (w *work) settings() string {
	return fmt.Sprintf("%s %s %q %q", w.revision.UID, w.parent.GetUID(), w.revision.Spec.CommonLabels, w.revision.Spec.CommonAnnotations)
}

func (w *work) remember(applied []*unstructured.Unstructured) {
	established := &establishment{settings: w.settings(), authority: w.caBundle}
	for _, object := range applied {
		established.refs, established.seals = append(established.refs, kube.RefOf(object)), append(established.seals, sealOf(object))
	}
	w.memory.established = established
}

// unchanged returns the revision's objects if applying them again would do nothing. Any trouble is left for that to report.
func (w *work) unchanged(ctx context.Context) (live []*unstructured.Unstructured, same bool) {
	established := w.memory.established
	if established == nil || established.settings != w.settings() {
		return nil, false
	}
	if established.authority != "" {
		if authority, _ := w.authority(ctx); authority != established.authority {
			return nil, false
		}
	}
	for i, ref := range established.refs {
		object, _ := w.Client.Get(ctx, ref)
		if object == nil || sealOf(object) != established.seals[i] {
			return nil, false
		}
		if holdings.Is(object, mrdKind) {
			if crd, err := w.claim(ctx, kube.Ref{Kind: kube.CRDKind, Name: ref.Name}); err != nil || crd != nil && !activation.IsActive(object) {
				return nil, false
			}
		}
		live = append(live, object)
	}
	return live, true
}
