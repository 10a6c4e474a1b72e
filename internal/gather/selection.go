package gather

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xrd"
)

// ErrRevisionPending says that a Composition has changed, and its revision is still to be made.
var ErrRevisionPending = errors.New("its latest revision has not been made yet; if this lasts, see the Composition's events")

// A Composite is a composite resource, with the definition that says where its machinery is.
type Composite struct {
	*unstructured.Unstructured
	Definition xrd.Definition
}

func (c Composite) text(fields ...string) string {
	return function.Field[string](c.Object, c.Definition.MachineryPath(fields...)...)
}

func (c Composite) labelsAt(field string) (map[string]string, bool) {
	matchLabels, found, _ := unstructured.NestedStringMap(c.Object, c.Definition.MachineryPath(field, "matchLabels")...)
	return matchLabels, found
}

func (c Composite) set(value any, fields ...string) {
	// The schema guarantees that every step of the path is an object.
	_ = unstructured.SetNestedField(c.Object, value, c.Definition.MachineryPath(fields...)...)
}

// SelectRevision returns the revision that a composite resource is to use, and notes the choice in it.
func SelectRevision(ctx context.Context, client *kube.Client, xr Composite) (*unstructured.Unstructured, error) {
	name, err := selectComposition(ctx, client, xr)
	if err != nil {
		return nil, err
	}
	xr.set(name, "compositionRef", "name")

	var revision *unstructured.Unstructured
	if pinned := xr.text("compositionRevisionRef", "name"); pinned != "" && xr.isManual() {
		revision, err = pinnedRevision(ctx, client, pinned, name)
	} else {
		revision, err = latestRevision(ctx, client, xr, name)
	}
	if err != nil {
		return nil, err
	}
	if !fulfils(revision, xr) {
		made := function.Field[function.Object](revision.Object, "spec", "compositeTypeRef")
		return nil, unfit(name, "the Composition %s is for %s of %s, not %s of %s; choose another in compositionRef",
			name, made["kind"], made["apiVersion"], xr.GetKind(), xr.GetAPIVersion())
	}
	xr.set(revision.GetName(), "compositionRevisionRef", "name")
	return revision, nil
}

// unfit is the error for a Composition, or for all of them, that a composite resource cannot use.
func unfit(composition, format string, args ...any) error {
	return cause.Mark(cause.NoComposition, cause.Named(v1.CompositionGroupVersionKind, "", composition), fmt.Errorf(format, args...))
}

func (c Composite) isManual() bool {
	return c.text("compositionUpdatePolicy") == string(v1.UpdateManual)
}

func fulfils(composition *unstructured.Unstructured, xr Composite) bool {
	made := function.Field[function.Object](composition.Object, "spec", "compositeTypeRef")
	return made["apiVersion"] == xr.GetAPIVersion() && made["kind"] == xr.GetKind()
}

func selectComposition(ctx context.Context, client *kube.Client, xr Composite) (string, error) {
	selector, hasSelector := xr.labelsAt("compositionSelector")
	switch chosen := xr.text("compositionRef", "name"); {
	case xr.Definition.EnforcedComposition != "":
		return xr.Definition.EnforcedComposition, nil
	case chosen != "":
		return chosen, nil
	case xr.Definition.DefaultComposition != "" && !hasSelector:
		return xr.Definition.DefaultComposition, nil
	}
	candidates, err := client.List(ctx, v1.CompositionGroupVersionKind, "", selector)
	if err != nil {
		return "", err
	}
	for _, candidate := range candidates {
		if fulfils(candidate, xr) && candidate.GetDeletionTimestamp() == nil {
			return candidate.GetName(), nil
		}
	}
	if len(selector) > 0 {
		return "", unfit("", "no Composition for %s of %s has the labels %s; correct compositionSelector, or label one",
			xr.GetKind(), xr.GetAPIVersion(), labels.Set(selector))
	}
	return "", unfit("", "no Composition has compositeTypeRef %s of %s; apply one", xr.GetKind(), xr.GetAPIVersion())
}

func pinnedRevision(ctx context.Context, client *kube.Client, name, composition string) (*unstructured.Unstructured, error) {
	revision, err := client.Get(ctx, kube.Ref{Kind: v1.CompositionRevisionGroupVersionKind, Name: name})
	if err != nil {
		return nil, err
	}
	const wayOut = "set compositionRevisionRef to one of its revisions, or remove it to take the latest"
	if revision == nil {
		return nil, unfit(composition, "the Composition %s has no revision %s; %s", composition, name, wayOut)
	}
	if owner := revision.GetLabels()[crossplane.LabelCompositionName]; owner != v1.CompositionNameLabel(composition) {
		return nil, unfit(composition, "revision %s belongs to Composition %s, but compositionRef names %s; %s", name, owner, composition, wayOut)
	}
	return revision, nil
}

func latestRevision(ctx context.Context, client *kube.Client, xr Composite, composition string) (*unstructured.Unstructured, error) {
	selector, err := xr.revisionSelector()
	if err != nil {
		return nil, err
	}
	revisions, err := client.List(ctx, v1.CompositionRevisionGroupVersionKind, "", map[string]string{crossplane.LabelCompositionName: v1.CompositionNameLabel(composition)})
	if err != nil {
		return nil, err
	}
	var latest *unstructured.Unstructured
	for _, revision := range revisions {
		if (latest == nil || numberOf(revision) > numberOf(latest)) && selector.Matches(labels.Set(revision.GetLabels())) {
			latest = revision
		}
	}
	// While its Composition is deleted, the revisions go one by one. Falling back on an older one would undo changes.
	source, err := client.Untracked().Get(ctx, kube.Ref{Kind: v1.CompositionGroupVersionKind, Name: composition})
	if err == nil && source != nil && latest != nil && (!selector.Empty() || sameSpec(source, latest)) {
		return latest, nil
	}

	switch source, err = client.Get(ctx, kube.Ref{Kind: v1.CompositionGroupVersionKind, Name: composition}); {
	case err != nil:
		return nil, err
	case source == nil:
		return nil, unfit(composition, "the Composition %s does not exist; apply it, or choose another in compositionRef", composition)
	case latest == nil && len(revisions) > 0:
		return nil, unfit(composition, "no revision of Composition %s has the labels %s; correct compositionRevisionSelector, or label the Composition", composition, selector)
	}
	return nil, fmt.Errorf("the Composition %s: %w", composition, ErrRevisionPending)
}

// revisionSelector copies the XRD's default into the resource, where a claim's user can see it.
func (c Composite) revisionSelector() (labels.Selector, error) {
	if c.isManual() {
		return labels.Everything(), nil
	}
	if matchLabels, found := c.labelsAt("compositionRevisionSelector"); found {
		return labels.SelectorFromSet(matchLabels), nil
	}
	fallback := c.Definition.DefaultRevisionSelector
	if fallback == nil {
		return labels.Everything(), nil
	}
	if len(fallback.MatchExpressions) == 0 {
		for key, value := range fallback.MatchLabels {
			c.set(value, "compositionRevisionSelector", "matchLabels", key)
		}
	}
	return metav1.LabelSelectorAsSelector(fallback)
}

func numberOf(revision *unstructured.Unstructured) int64 {
	return function.Field[int64](revision.Object, "spec", "revision")
}

// sameSpec reports whether a revision has what its Composition now says. It always has a mode, and a number.
func sameSpec(composition, revision *unstructured.Unstructured) bool {
	wanted, stored := function.Field[function.Object](composition.Object, "spec"), function.Field[function.Object](revision.Object, "spec")
	for field, value := range wanted {
		if !reflect.DeepEqual(value, stored[field]) {
			return false
		}
	}
	for field := range stored {
		if _, inBoth := wanted[field]; !inBoth && field != "mode" && field != "revision" {
			return false
		}
	}
	return true
}
