// Package example makes up a manifest for a kind of claim or composite resource, for its users to copy and edit.
//
// The values keep to the schema's types, enums, bounds, formats and patterns. CEL rules are not read, so the author of
// an XRD that has some should give its fields an example.
package example

import (
	"maps"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// The fields that the plane adds to those of an XRD. Only claims and XRs of scope LegacyCluster have the legacy ones.
var (
	machinery       = map[string][]string{"spec": {"crossplane"}, "status": {"conditions", "lastHandledReconcileAt", "observedGeneration"}}
	legacyMachinery = map[string][]string{
		"spec": {
			"claimRef", "resourceRef", "resourceRefs", "compositeDeletePolicy", "publishConnectionDetailsTo", "writeConnectionSecretToRef",
			"compositionRef", "compositionSelector", "compositionRevisionRef", "compositionRevisionSelector", "compositionUpdatePolicy",
		},
		"status": {"connectionDetails", "claimConditionTypes"},
	}
)

// IsMachinery reports whether the plane adds a field of this name to the "spec" or "status" of any kind of claim or XR.
func IsMachinery(section, field string) bool {
	return slices.Contains(machinery[section], field) || slices.Contains(legacyMachinery[section], field)
}

// OwnFields returns the "spec" or "status" of a served kind's schema, with only the fields that its XRD gave it.
func OwnFields(served *extv1.JSONSchemaProps, section string) extv1.JSONSchemaProps {
	_, legacy := served.Properties["status"].Properties["claimConditionTypes"]
	own := served.Properties[section]
	own.Type, own.Properties = "object", maps.Clone(own.Properties)
	maps.DeleteFunc(own.Properties, func(name string, _ extv1.JSONSchemaProps) bool {
		return slices.Contains(machinery[section], name) || legacy && IsMachinery(section, name)
	})
	return own
}

// Manifest returns YAML for a kind, given the whole schema that it is served with.
func Manifest(kind schema.GroupVersionKind, namespaced bool, served *extv1.JSONSchemaProps) ([]byte, error) {
	metadata := map[string]string{"name": text(served.Properties["metadata"].Properties["name"], 0)}
	if namespaced {
		metadata["namespace"] = "default"
	}
	return yaml.Marshal(map[string]any{
		"apiVersion": kind.GroupVersion().String(), "kind": kind.Kind, "metadata": metadata, "spec": Value(OwnFields(served, "spec")),
	})
}
