package crd

import (
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/internal/external"
)

// Companion returns the CRDs of a kind that names a provider's config and has conditions, but no external resource.
func Companion(provider string, shape external.Shape) (both []*extv1.CustomResourceDefinition) {
	for _, namespaced := range shape.Scopes() {
		spec := *shape.Spec.DeepCopy()
		put(&spec, "providerConfigRef", block("managed", namespaced).Properties["providerConfigRef"])
		both = append(both, definition{
			kind:       shape.GroupVersionKind(namespaced),
			plural:     shape.Plural,
			namespaced: namespaced,
			categories: []string{"crossplane", provider},
			columns:    append(conditionColumns(), shape.Columns...),
			root: extv1.JSONSchemaProps{
				Type: "object", Description: shape.Description, Required: []string{"spec"},
				Properties: map[string]extv1.JSONSchemaProps{"spec": spec, "status": merged(shape.Status, block("managedStatus", namespaced))},
			},
		}.build())
	}
	return both
}

func conditionColumns() []extv1.CustomResourceColumnDefinition {
	return []extv1.CustomResourceColumnDefinition{
		column("SYNCED", "string", ".status.conditions[?(@.type=='Synced')].status"),
		column("READY", "string", ".status.conditions[?(@.type=='Ready')].status"),
	}
}
