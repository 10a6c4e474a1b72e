// Package xrd turns a CompositeResourceDefinition into what the rest of Monoplane needs of it:
// CRDs gives the CustomResourceDefinitions to serve, and Digest the few facts that controllers act on.
package xrd

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	v2 "github.com/monoplane/monoplane/api/apiextensions/v2"
)

// A Definition is what the controllers of composite resources and claims need to know of an XRD.
type Definition struct {
	// Name is the XRD's name.
	Name string
	// Composite and Claim are at the referenceable version. Claim is empty if none is offered.
	Composite, Claim schema.GroupVersionKind
	Scope            v1.Scope
	// ConnectionSecretKeys lets every key through if it is empty.
	ConnectionSecretKeys []string
	// DefaultComposition and EnforcedComposition are names, or empty.
	DefaultComposition, EnforcedComposition string
	DefaultRevisionSelector                 *metav1.LabelSelector
	DefaultUpdatePolicy                     v1.UpdatePolicy
	DefaultDeletePolicy                     v1.DeletePolicy
	// OwnObservedGeneration says that the XRD declares status.observedGeneration, which is then the Composition's to write.
	OwnObservedGeneration bool
}

// OffersClaim reports whether the XRD defines a kind of claim.
func (d Definition) OffersClaim() bool { return d.Claim.Kind != "" }

// MachineryPath returns the path in a composite resource to compositionRef, resourceRefs and their
// like, followed by fields.
func (d Definition) MachineryPath(fields ...string) []string {
	if d.Scope == v1.ScopeLegacyCluster {
		return append([]string{"spec"}, fields...)
	}
	return append([]string{"spec", "crossplane"}, fields...)
}

// Decode reads an XRD of either version, and fills in that version's defaults, which one that comes
// from a file still lacks.
func Decode(object *unstructured.Unstructured) (*v1.CompositeResourceDefinition, error) {
	x := &v1.CompositeResourceDefinition{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, x); err != nil {
		return nil, fmt.Errorf("XRD %s: %w", object.GetName(), err)
	}
	if x.Spec.Scope == "" {
		x.Spec.Scope = v1.ScopeLegacyCluster
		if object.GroupVersionKind() == v2.CompositeResourceDefinitionGroupVersionKind {
			x.Spec.Scope = v1.ScopeNamespaced
		}
	}
	if x.Spec.DefaultCompositionUpdatePolicy == "" {
		x.Spec.DefaultCompositionUpdatePolicy = v1.UpdateAutomatic
	}
	if x.Spec.DefaultCompositeDeletePolicy == "" {
		x.Spec.DefaultCompositeDeletePolicy = v1.DeleteBackground
	}
	return x, nil
}

// Digest returns the Definition of an XRD. It does not check the XRD: CRDs does.
func Digest(x *v1.CompositeResourceDefinition) Definition {
	spec := &x.Spec
	groupVersion := schema.GroupVersion{Group: spec.Group}
	for _, version := range spec.Versions {
		if version.Referenceable {
			groupVersion.Version = version.Name
		}
	}
	d := Definition{
		Name:                    x.Name,
		Composite:               groupVersion.WithKind(spec.Names.Kind),
		Scope:                   spec.Scope,
		ConnectionSecretKeys:    spec.ConnectionSecretKeys,
		DefaultRevisionSelector: spec.DefaultCompositionRevisionSelector,
		DefaultUpdatePolicy:     spec.DefaultCompositionUpdatePolicy,
		DefaultDeletePolicy:     spec.DefaultCompositeDeletePolicy,
	}
	schemas, _ := parseSchemas(x) // CRDs reports the problems.
	d.OwnObservedGeneration = declaresObservedGeneration(schemas)
	if spec.ClaimNames != nil {
		d.Claim = groupVersion.WithKind(spec.ClaimNames.Kind)
	}
	if spec.DefaultCompositionRef != nil {
		d.DefaultComposition = spec.DefaultCompositionRef.Name
	}
	if spec.EnforcedCompositionRef != nil {
		d.EnforcedComposition = spec.EnforcedCompositionRef.Name
	}
	return d
}
