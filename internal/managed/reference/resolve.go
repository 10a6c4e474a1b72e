// Package reference follows the …Ref and …Selector fields between managed resources: forwards to fill
// in a value, and backwards to find what must be deleted first. It writes nothing.
package reference

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
)

// Resolve returns a copy of an object's spec.forProvider, with the values of its references filled in,
// and the references that its selectors chose.
func Resolve(ctx context.Context, client *kube.Client, kind external.Kind, object *unstructured.Unstructured) (external.Fields, error) {
	parameters, _, _ := unstructured.NestedMap(object.Object, "spec", "forProvider")
	if parameters == nil {
		parameters = map[string]any{}
	}
	for _, reference := range kind.References {
		target := external.Shape{
			Group: reference.To.Group, Kind: reference.To.Kind,
			Version: cmp.Or(reference.ToVersion, kind.Version), TwinVersion: cmp.Or(reference.ToTwinVersion, kind.TwinVersion),
		}.GroupVersionKind(object.GetNamespace() != "")
		holders, local := holdersOf(parameters, reference)
		for _, holder := range holders {
			r := resolution{Reference: local, client: client, object: object, parameters: holder.Fields, prefix: holder.Prefix, target: target}
			if err := r.resolve(ctx); err != nil {
				return nil, err
			}
		}
	}
	if err := takeValues(ctx, client, object, parameters); err != nil {
		return nil, err
	}
	return parameters, nil
}

// A resolution is that of one reference, in the object that holds its field.
type resolution struct {
	external.Reference
	client     *kube.Client
	object     *unstructured.Unstructured
	parameters map[string]any
	prefix     string
	target     schema.GroupVersionKind
}

// unresolvedError is a failure that an Optional policy forgives.
type unresolvedError struct{ error }

func unresolved(reason cause.Reason, target kube.Ref, err error) error {
	return cause.Mark(reason, target.Object(), unresolvedError{err})
}

func missing(target kube.Ref) error {
	return unresolved(cause.ReferenceMissing, target, fmt.Errorf("%s does not exist: create it, or name another", target))
}

func notCreated(target kube.Ref) error {
	return unresolved(cause.ReferenceNotReady, target, fmt.Errorf("waiting for %s to be created", target))
}

func forgiven(err error, policy *resource.Policy) bool {
	return errors.As(err, new(unresolvedError)) && policy != nil && policy.Resolution == resource.ResolutionOptional
}

func always(policy *resource.Policy) bool {
	return policy != nil && policy.Resolve == resource.ResolveAlways
}

func (r resolution) resolve(ctx context.Context) error {
	refs, selector := refsIn(r.parameters, r.Reference), selectorIn(r.parameters, r.Reference)
	current := valuesIn(r.parameters, r.Reference)
	reselect := selector != nil && always(selector.Policy)
	if len(current) > 0 && !reselect && !slices.ContainsFunc(refs, func(ref resource.NamespacedReference) bool { return always(ref.Policy) }) {
		return nil
	}

	field, selected := r.RefField(), selector != nil && (len(refs) == 0 || reselect)
	if selected {
		field = r.SelectorField()
		var err error
		if refs, err = r.choose(ctx, *selector, refs); forgiven(err, selector.Policy) {
			return nil
		} else if err != nil {
			return fmt.Errorf("spec.forProvider.%s%s: %w", r.prefix, field, err)
		}
	}
	var values, names []any
	for _, ref := range refs {
		value, err := r.lookUp(ctx, ref, current)
		switch {
		case forgiven(err, ref.Policy) && len(current) > 0:
			return nil // What cannot be looked up for now is not thereby removed.
		case forgiven(err, ref.Policy):
			continue
		case err != nil:
			return fmt.Errorf("spec.forProvider.%s%s: %w", r.prefix, field, err)
		}
		values, names = append(values, value), append(names, map[string]any{"name": ref.Name})
	}
	if selected {
		if err := r.set(r.RefField(), names); err != nil {
			return err
		}
	}
	return r.set(r.Field, values)
}

func (r resolution) set(field string, items []any) error {
	switch {
	case len(items) == 0:
		return nil
	case r.List:
		return unstructured.SetNestedField(r.parameters, items, strings.Split(field, ".")...)
	}
	return unstructured.SetNestedField(r.parameters, items[0], strings.Split(field, ".")...)
}

// choose keeps to an earlier choice for as long as it matches.
func (r resolution) choose(ctx context.Context, selector resource.NamespacedSelector, earlier []resource.NamespacedReference) ([]resource.NamespacedReference, error) {
	if err := r.checkNamespace(selector.Namespace); err != nil {
		return nil, err
	}
	wanted := map[string]string{}
	if composite := r.object.GetLabels()[crossplane.LabelComposite]; selector.MatchControllerRef && composite != "" {
		wanted[crossplane.LabelComposite] = composite // Spares a look at every object of the kind.
	}
	maps.Copy(wanted, selector.MatchLabels)
	candidates, err := r.client.List(ctx, r.target, r.object.GetNamespace(), wanted)
	if err != nil {
		return nil, err
	}
	var chosen []resource.NamespacedReference
	for _, candidate := range candidates {
		ref := resource.NamespacedReference{Reference: resource.Reference{Name: candidate.GetName(), Policy: selector.Policy}}
		again := slices.ContainsFunc(earlier, func(old resource.NamespacedReference) bool { return old.Name == ref.Name })
		switch {
		case candidate.GetUID() == r.object.GetUID(), candidate.GetDeletionTimestamp() != nil && !again:
		case selector.MatchControllerRef && !sameController(candidate, r.object):
		case r.List:
			chosen = append(chosen, ref)
		case len(chosen) == 0 || again:
			chosen = []resource.NamespacedReference{ref}
		}
	}
	if len(chosen) == 0 {
		return nil, unresolved(cause.ReferenceMissing, kube.Ref{Kind: r.target}, fmt.Errorf("no %s matches (matchLabels {%s}, matchControllerRef %t): create one, or change the selector",
			r.target.Kind, labels.Set(selector.MatchLabels), selector.MatchControllerRef))
	}
	return chosen, nil
}

func sameController(a, b *unstructured.Unstructured) bool {
	left, right := metav1.GetControllerOfNoCopy(a), metav1.GetControllerOfNoCopy(b)
	return left != nil && right != nil && left.UID == right.UID
}

func (r resolution) checkNamespace(namespace string) error {
	if own := r.object.GetNamespace(); cmp.Or(namespace, own) != own {
		return fmt.Errorf("namespace is %q, and a reference cannot leave its own namespace %q: remove the field", namespace, own)
	}
	return nil
}

// lookUp waits for the target to exist outside, since its external name is set well before that.
func (r resolution) lookUp(ctx context.Context, ref resource.NamespacedReference, current []string) (string, error) {
	if err := r.checkNamespace(ref.Namespace); err != nil {
		return "", err
	}
	name := kube.Ref{Kind: r.target, Namespace: r.object.GetNamespace(), Name: ref.Name}
	target, err := r.client.Get(ctx, name)
	if err != nil {
		return "", err
	}
	if target == nil {
		return "", missing(name)
	}
	value := valueOf(target, r.Reference)
	if value == "" || !exists(target) && !slices.Contains(current, value) {
		return "", notCreated(name)
	}
	return value, nil
}

func exists(target *unstructured.Unstructured) bool {
	return crossplane.ConditionOf(target.Object, crossplane.TypeReady).IsTrue() || target.GetAnnotations()[resource.AnnotationCreateSucceeded] != ""
}
