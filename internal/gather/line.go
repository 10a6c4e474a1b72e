package gather

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

// The categories of the kinds that an XRD defines.
const (
	categoryComposite = "composite"
	categoryClaim     = "claim"
)

// categoryOf is empty for a kind that is neither a composite resource nor a claim.
func categoryOf(ctx context.Context, client *kube.Client, kind schema.GroupKind) (string, error) {
	if !strings.Contains(kind.Group, ".") {
		return "", nil // No CRD can have such a group.
	}
	crds, err := client.CRDsOf(ctx, kind)
	for _, crd := range crds {
		for _, category := range function.Field[[]any](crd.Object, "spec", "names", "categories") {
			if category == categoryComposite || category == categoryClaim {
				return category.(string), nil
			}
		}
	}
	return "", err
}

// Nests reports whether a child of a kind is composed in its turn, as a composite resource or a claim is.
func Nests(ctx context.Context, client *kube.Client, kind schema.GroupKind) (bool, error) {
	category, err := categoryOf(ctx, client, kind)
	return category != "", err
}

// Ancestors returns the composite resources that one is nested in, outermost first, also by way of claims.
// It goes no further up than it takes to find that the nesting is too deep.
func Ancestors(ctx context.Context, client *kube.Client, object *unstructured.Unstructured) (line []compose.Level, err error) {
	for range 2 * compose.MaxLevels {
		var category string
		if object, category, err = above(ctx, client, object); object == nil {
			break
		}
		if category == categoryComposite {
			level := compose.Level{Composite: object}
			if level.Nested, err = countNested(ctx, client, object); err != nil {
				break
			}
			line = append(line, level)
		}
	}
	slices.Reverse(line)
	return line, err
}

// above returns the claim of an object or, if that is a composite resource, its controller.
func above(ctx context.Context, client *kube.Client, object *unstructured.Unstructured) (_ *unstructured.Unstructured, category string, err error) {
	claim := function.Field[function.Object](object.Object, "spec", "claimRef")
	ref, wanted := kube.Ref{Kind: kindIn(claim), Namespace: function.Field[string](claim, "namespace"), Name: function.Field[string](claim, "name")}, categoryClaim
	if owner := metav1.GetControllerOfNoCopy(object); owner != nil {
		ref, wanted = kube.Ref{Kind: schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind), Namespace: object.GetNamespace(), Name: owner.Name}, categoryComposite
	}
	if category, err = categoryOf(ctx, client, ref.Kind.GroupKind()); category != wanted {
		return nil, "", err
	}
	if object, err = find(ctx, client, ref); kube.IsNotServed(err) {
		return nil, "", nil
	}
	return object, category, err
}

func kindIn(reference function.Object) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(function.Field[string](reference, "apiVersion"), function.Field[string](reference, "kind"))
}

func countNested(ctx context.Context, client *kube.Client, composite *unstructured.Unstructured) (count int, err error) {
	byKind := map[schema.GroupKind]int{}
	for _, item := range compose.Machinery[[]any](composite, "resourceRefs") {
		entry, _ := item.(function.Object)
		byKind[kindIn(entry).GroupKind()]++
	}
	for kind, children := range byKind {
		if nests, err := Nests(ctx, client, kind); err != nil {
			return 0, err
		} else if nests {
			count += children
		}
	}
	return count, nil
}
