package packagerevision

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/holdings"
	"github.com/monoplane/monoplane/internal/kube"
)

type identity struct {
	kind schema.GroupKind
	name string
}

// identityOf takes a definition and its CRD for one thing.
func identityOf(object *unstructured.Unstructured) identity {
	if holdings.Is(object, mrdKind) {
		return identity{kube.CRDKind.GroupKind(), object.GetName()}
	}
	return identity{object.GroupVersionKind().GroupKind(), object.GetName()}
}

// retire deletes what earlier revisions brought and this one lacks, but keeps what is in use until it no longer is.
func (w *work) retire(ctx context.Context, wanted []*unstructured.Unstructured) error {
	held, err := holdings.Of(ctx, w.Client, w.parent.GetKind(), w.parent)
	if err != nil {
		return err
	}
	current := map[identity]bool{}
	for _, object := range wanted {
		current[identityOf(object)] = true
	}
	var unused, kept []*unstructured.Unstructured
	for _, object := range slices.DeleteFunc(held, func(object *unstructured.Unstructured) bool { return current[identityOf(object)] }) {
		switch inUse, err := holdings.InUse(ctx, w.Client, object); {
		case err != nil:
			return err
		case !inUse:
			unused = append(unused, object)
		case !isDefined(object):
			// With no controller, it is free for a package that it has moved to.
			if _, err := holdings.SetOwners(ctx, w.Client, object, holdings.Reference(w.Stored()), holdings.Reference(w.parent)); err != nil {
				return err
			}
			kept = append(kept, object)
		}
	}
	if len(kept) > 0 {
		w.note = fmt.Sprintf("Kept while in use, though no longer in the package: %s", kube.NameSome(kept))
		w.Warn("KeptInUse", w.note)
	}
	_, err = holdings.Remove(ctx, w.Client, unused)
	return err
}

func isDefined(object *unstructured.Unstructured) bool {
	controller := metav1.GetControllerOf(object)
	return controller != nil && controller.Kind == mrdKind.Kind
}

// release gives up control of the revision's objects, which stay.
func (w *work) release(ctx context.Context) error {
	held, err := holdings.Of(ctx, w.Client, w.parent.GetKind(), w.Stored())
	for _, object := range held {
		if !metav1.IsControlledBy(object, w.Stored()) {
			continue
		}
		if _, err := holdings.SetOwners(ctx, w.Client, object, holdings.Reference(w.Stored()), holdings.Reference(w.parent)); err != nil {
			return err
		}
	}
	return err
}
