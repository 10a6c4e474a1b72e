package kube

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
)

// A Mapping says where a kind is served.
type Mapping struct {
	Resource   schema.GroupVersionResource
	Namespaced bool
	crd        string
}

// NotServedError is the answer for a kind that the API server does not have. A tracked read that ends in it is
// woken when a CRD brings the kind.
type NotServedError struct{ Kind schema.GroupVersionKind }

func (e *NotServedError) Error() string {
	return fmt.Sprintf("kind %s of %s is not served", e.Kind.Kind, e.Kind.GroupVersion())
}

// IsNotServed reports whether an error is, or wraps, a NotServedError.
func IsNotServed(err error) bool {
	var notServed *NotServedError
	return errors.As(err, &notServed)
}

var byGroupKind = &Index{Values: func(crd *unstructured.Unstructured) []string {
	group, _, _ := unstructured.NestedString(crd.Object, "spec", "group")
	kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
	return []string{schema.GroupKind{Group: group, Kind: kind}.String()}
}}

// Mapping looks a kind up.
func (c *Client) Mapping(ctx context.Context, kind schema.GroupVersionKind) (Mapping, error) {
	if kind == CRDKind {
		return Mapping{Resource: CRDKind.GroupVersion().WithResource("customresourcedefinitions")}, nil
	}
	if store := c.existingStore(kind); store != nil {
		return store.mapping, nil
	}
	crds, err := c.CRDsOf(ctx, kind.GroupKind())
	if err != nil {
		return Mapping{}, err
	}
	for _, crd := range crds {
		if mapping, served := servedBy(crd, kind); served {
			return mapping, nil
		}
	}
	if len(crds) > 0 || kind.Version == "" {
		return Mapping{}, &NotServedError{Kind: kind}
	}
	return c.discovery.mapping(ctx, kind)
}

// CRDsOf returns the CRDs that declare a kind: one, unless names clash, or none for a built-in or unknown kind.
func (c *Client) CRDsOf(ctx context.Context, kind schema.GroupKind) ([]*unstructured.Unstructured, error) {
	return c.ListByIndex(ctx, CRDKind, byGroupKind, kind.String())
}

// servedBy returns the mapping that a CRD, which may be nil, gives a kind.
func servedBy(crd *unstructured.Unstructured, kind schema.GroupVersionKind) (Mapping, bool) {
	if crd == nil || !crossplane.ConditionOf(crd.Object, "Established").IsTrue() {
		return Mapping{}, false
	}
	spec, _ := crd.Object["spec"].(map[string]any)
	plural, _, _ := unstructured.NestedString(spec, "names", "plural")
	for _, version := range versionsOf(crd.Object) {
		if version["name"] == kind.Version && version["served"] == true {
			return Mapping{Resource: kind.GroupVersion().WithResource(plural), Namespaced: spec["scope"] == "Namespaced", crd: crd.GetName()}, true
		}
	}
	return Mapping{}, false
}
