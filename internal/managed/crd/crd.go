// Package crd derives the served API from what a provider describes: Managed gives a kind and its
// namespaced twin, Configs the kinds that configure the provider, and All both.
package crd

import (
	"cmp"
	"slices"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/external"
)

// The kinds that every provider has beside its managed resources.
const (
	KindConfig        = "ProviderConfig"
	KindClusterConfig = "ClusterProviderConfig"
	KindUsage         = "ProviderConfigUsage"
)

// All returns every CRD of a provider.
func All(provider *external.Provider) []*extv1.CustomResourceDefinition {
	all := Configs(provider)
	for _, kind := range provider.Kinds {
		all = append(all, Managed(provider.Name, kind)...)
	}
	for _, shape := range provider.Companions {
		all = append(all, Companion(provider.Name, shape)...)
	}
	return all
}

// Managed returns the CRDs of a kind and of its namespaced twin.
func Managed(provider string, kind external.Kind) []*extv1.CustomResourceDefinition {
	columns := slices.Concat(conditionColumns(), []extv1.CustomResourceColumnDefinition{
		column("EXTERNAL-NAME", "string", `.metadata.annotations.crossplane\.io/external-name`),
	}, kind.Columns)
	var both []*extv1.CustomResourceDefinition
	for _, namespaced := range kind.Scopes() {
		built := definition{
			kind:       kind.GroupVersionKind(namespaced),
			plural:     kind.Plural,
			namespaced: namespaced,
			categories: []string{"crossplane", "managed", provider},
			columns:    columns,
			root:       managedSchema(kind, namespaced),
		}.build()
		names := &built.Spec.Names
		names.Singular, names.ListKind = cmp.Or(kind.Singular, names.Singular), cmp.Or(kind.ListKind, names.ListKind)
		addVersions(built, kind.Shape, namespaced)
		both = append(both, built)
	}
	return both
}

// Configs returns the CRDs of a provider's configs and of their usages, for both scopes.
func Configs(provider *external.Provider) []*extv1.CustomResourceDefinition {
	if provider.Config.None {
		return nil
	}
	cluster, twin := provider.Config.GroupVersionKind(false).GroupVersion(), provider.Config.GroupVersionKind(true).GroupVersion()
	categories := []string{"crossplane", "provider", provider.Name}
	config := func(kind schema.GroupVersionKind, namespaced bool) *extv1.CustomResourceDefinition {
		return definition{
			kind:       kind,
			plural:     strings.ToLower(kind.Kind) + "s",
			namespaced: namespaced,
			categories: categories,
			columns:    append(slices.Clone(provider.Config.Columns), column("USERS", "integer", ".status.users")),
			root:       configSchema(provider.Config, namespaced),
		}.build()
	}
	usage := func(version schema.GroupVersion, namespaced bool) *extv1.CustomResourceDefinition {
		return definition{
			kind:       version.WithKind(KindUsage),
			plural:     strings.ToLower(KindUsage) + "s",
			namespaced: namespaced,
			categories: categories,
			columns: []extv1.CustomResourceColumnDefinition{
				column("CONFIG-NAME", "string", ".providerConfigRef.name"),
				column("RESOURCE-KIND", "string", ".resourceRef.kind"),
				column("RESOURCE-NAME", "string", ".resourceRef.name"),
			},
			root: block("usage", namespaced),
		}.build()
	}
	if provider.Config.ClusterOnly {
		return []*extv1.CustomResourceDefinition{config(cluster.WithKind(KindConfig), false), usage(cluster, false)}
	}
	return []*extv1.CustomResourceDefinition{
		config(cluster.WithKind(KindConfig), false),
		config(twin.WithKind(KindConfig), true),
		config(twin.WithKind(KindClusterConfig), false),
		usage(cluster, false),
		usage(twin, true),
	}
}

type definition struct {
	kind       schema.GroupVersionKind
	plural     string
	namespaced bool
	categories []string
	columns    []extv1.CustomResourceColumnDefinition
	root       extv1.JSONSchemaProps
}

func (d definition) build() *extv1.CustomResourceDefinition {
	put(&d.root, "apiVersion", extv1.JSONSchemaProps{Type: "string"})
	put(&d.root, "kind", extv1.JSONSchemaProps{Type: "string"})
	put(&d.root, "metadata", extv1.JSONSchemaProps{Type: "object"})
	version := extv1.CustomResourceDefinitionVersion{
		Name:                     d.kind.Version,
		Served:                   true,
		Storage:                  true,
		Schema:                   &extv1.CustomResourceValidation{OpenAPIV3Schema: &d.root},
		AdditionalPrinterColumns: append(slices.Clone(d.columns), column("AGE", "date", ".metadata.creationTimestamp")),
	}
	if _, ok := d.root.Properties["status"]; ok {
		version.Subresources = &extv1.CustomResourceSubresources{Status: &extv1.CustomResourceSubresourceStatus{}}
	}
	scope := extv1.ClusterScoped
	if d.namespaced {
		scope = extv1.NamespaceScoped
	}
	return &extv1.CustomResourceDefinition{
		TypeMeta:   metav1.TypeMeta{APIVersion: extv1.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"},
		ObjectMeta: metav1.ObjectMeta{Name: d.plural + "." + d.kind.Group},
		Spec: extv1.CustomResourceDefinitionSpec{
			Group: d.kind.Group,
			Scope: scope,
			Names: extv1.CustomResourceDefinitionNames{
				Kind:       d.kind.Kind,
				ListKind:   d.kind.Kind + "List",
				Plural:     d.plural,
				Singular:   strings.ToLower(d.kind.Kind),
				Categories: d.categories,
			},
			Versions: []extv1.CustomResourceDefinitionVersion{version},
		},
	}
}

func column(name, kind, path string) extv1.CustomResourceColumnDefinition {
	return extv1.CustomResourceColumnDefinition{Name: name, Type: kind, JSONPath: path}
}
