package terraformprovider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/kube"
)

// handOverRetry paces the looks at a rival that is gone, but whose last external changes are still running.
const handOverRetry = time.Second

// A conflictError says that something else serves a provider's kinds.
type conflictError struct{ error }

// claim lets one TerraformProvider of each type run, since the type names the kinds.
func (w *work) claim(ctx context.Context) error {
	name := w.object.Name
	if earlier := w.named(name); earlier != nil && earlier.uid != w.object.UID {
		w.Slowly(func() { w.forget(name) })
	}
	if w.provider = w.named(name); w.provider != nil {
		return nil
	}
	all, err := w.Client.List(ctx, v1alpha1.TerraformProviderGroupVersionKind, "", nil)
	if err != nil {
		return err
	}
	providerType := typeOf(w.Stored())
	rivals := slices.DeleteFunc(all, func(other *unstructured.Unstructured) bool { return typeOf(other) != providerType })
	first := slices.MinFunc(append(rivals, w.Stored()), bySeniority).GetName()

	w.mu.Lock()
	defer w.mu.Unlock()
	for _, running := range w.providers {
		if running.providerType == providerType {
			if first == name {
				w.After(handOverRetry)
			}
			first = running.name
		}
	}
	if first != name {
		return conflictError{fmt.Errorf("%s came first, and serves the kinds of provider %s: change the source or version there, and delete this one",
			refOf(first), providerType)}
	}
	w.provider = &provider{name: name, providerType: providerType, uid: w.object.UID}
	w.providers[name] = w.provider
	return nil
}

func typeOf(object *unstructured.Unstructured) string {
	source, _, _ := unstructured.NestedString(object.Object, "spec", "source")
	return strings.ToLower(source[strings.LastIndex(source, "/")+1:])
}

// bySeniority keeps the outcome the same over a restart: one that has been installed goes before an older one.
func bySeniority(a, b *unstructured.Unstructured) int {
	rank := func(object *unstructured.Unstructured) int {
		if version, _, _ := unstructured.NestedString(object.Object, "status", "version"); version != "" {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time), cmp.Compare(a.GetName(), b.GetName()))
}

// checkCustody refuses to run while something else has the provider's configs, or a kind that the provider had.
func (w *work) checkCustody(ctx context.Context, r *release) error {
	labelled, err := w.labelledCRDs(ctx)
	if i := slices.IndexFunc(labelled, custody.Taken); i >= 0 {
		return w.checkOwner(ctx, labelled[i])
	}
	return cmp.Or(err, w.checkOwners(ctx, r.configNames))
}

func (w *work) checkOwners(ctx context.Context, names []string) error {
	for _, name := range names {
		stored, err := w.Client.Get(ctx, kube.Ref{Kind: kube.CRDKind, Name: name})
		if err := cmp.Or(err, w.checkOwner(ctx, stored)); err != nil {
			return err
		}
	}
	return nil
}

// checkOwner refuses a CRD, which may be nil, that is not this provider's.
func (w *work) checkOwner(ctx context.Context, stored *unstructured.Unstructured) error {
	if stored == nil {
		return nil
	}
	ownerType := stored.GetLabels()[v1alpha1.LabelProviderType]
	switch owner := custody.Owner(stored); {
	case ownerType == w.provider.providerType && custody.Ours(stored):
		return nil
	case owner != nil || custody.Has(stored, custody.AnnotationYielded):
		return conflictError{fmt.Errorf(`%s belongs to a Provider that runs for real: delete this, or annotate that with %s: "true" to move its resources here`,
			kube.RefOf(stored), pkg.AnnotationBuiltIn)}
	case ownerType == w.provider.providerType:
		ownerType = ""
	}
	all, err := w.Client.List(ctx, v1alpha1.TerraformProviderGroupVersionKind, "", nil)
	if i := slices.IndexFunc(all, func(other *unstructured.Unstructured) bool { return typeOf(other) == ownerType }); i >= 0 {
		return conflictError{fmt.Errorf("%s came first, and serves %s: delete one of the two", kube.RefOf(all[i]), stored.GetName())}
	}
	return cmp.Or(err, error(conflictError{fmt.Errorf("%s exists, and is not this provider's: remove what installed it", kube.RefOf(stored))}))
}
