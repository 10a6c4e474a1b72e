package crd

import (
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/managed/conversion"
)

// addVersions serves a kind's other versions beside the stored one.
func addVersions(definition *extv1.CustomResourceDefinition, shape external.Shape, namespaced bool) {
	for _, other := range shape.Also {
		if other.Namespaced != namespaced {
			continue
		}
		version := *definition.Spec.Versions[0].DeepCopy()
		version.Name, version.Storage = other.Name, false
		if other.Lists && len(shape.Singletons) > 0 {
			asLists(version.Schema.OpenAPIV3Schema, shape.Singletons)
			definition.Spec.Conversion = conversion.Webhook(definition.Name)
		}
		definition.Spec.Versions = append(definition.Spec.Versions, version)
	}
}

func asLists(root *extv1.JSONSchemaProps, singletons []string) {
	for _, part := range []string{"spec.forProvider.", "spec.initProvider.", "status.atProvider."} {
		for _, path := range singletons {
			edit(root, part+path, func(parent *extv1.JSONSchemaProps, name string) {
				if item, found := parent.Properties[name]; found {
					list := listOf(item)
					list.MaxItems = new(int64(1))
					parent.Properties[name] = list
				}
			})
		}
	}
}

// KeepRetired adds to a CRD the fields of the installed one that it lacks, because the provider has changed
// version. Otherwise the API server would drop them from stored objects, and nobody would be told. The provider
// then refuses them by name.
func KeepRetired(next, installed *extv1.CustomResourceDefinition) {
	for _, version := range next.Spec.Versions {
		at := slices.IndexFunc(installed.Spec.Versions, func(old extv1.CustomResourceDefinitionVersion) bool { return old.Name == version.Name })
		if at < 0 || installed.Spec.Versions[at].Schema == nil || installed.Spec.Versions[at].Schema.OpenAPIV3Schema == nil {
			continue
		}
		if spec, found := version.Schema.OpenAPIV3Schema.Properties["spec"]; found {
			version.Schema.OpenAPIV3Schema.Properties["spec"] = keep(spec, installed.Spec.Versions[at].Schema.OpenAPIV3Schema.Properties["spec"])
		}
	}
}

func keep(next, installed extv1.JSONSchemaProps) extv1.JSONSchemaProps {
	switch {
	case next.XPreserveUnknownFields != nil:
	case next.Type == "array" && installed.Type == "object", next.Type == "object" && installed.Type == "array", installed.XPreserveUnknownFields != nil:
		return *installed.DeepCopy() // Stored content has that shape.
	case next.Items != nil && installed.Items != nil && installed.Items.Schema != nil:
		*next.Items.Schema = keep(*next.Items.Schema, *installed.Items.Schema)
	case next.AdditionalProperties != nil:
		if entries := installed.AdditionalProperties; entries != nil && entries.Schema != nil && next.AdditionalProperties.Schema != nil {
			*next.AdditionalProperties.Schema = keep(*next.AdditionalProperties.Schema, *entries.Schema)
		}
	case next.Type == "object":
		for name, old := range installed.Properties {
			field, found := next.Properties[name]
			if found {
				field = keep(field, old)
			} else {
				field = described(*old.DeepCopy(), "The installed version of the provider has no such field.")
				dropDefaults(&field)
			}
			put(&next, name, field)
		}
	}
	return next
}
