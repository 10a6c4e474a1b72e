package external

import (
	"cmp"
	"fmt"
	"io/fs"
	"strings"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

// A Shape is the part of a kind's API that is the provider's own, the same in both scopes.
type Shape struct {
	// Group is that of the cluster-scoped kind.
	Group, Version, Kind, Plural string
	Description                  string
	// Spec holds forProvider, or the fields of a ProviderConfig. Status holds atProvider.
	Spec, Status extv1.JSONSchemaProps
	// Columns are shown beside the usual ones.
	Columns []extv1.CustomResourceColumnDefinition

	// Singular and ListKind are set only where the usual ones would clash with another kind's names.
	Singular, ListKind string
	// ClusterOnly leaves out the namespaced twin, for what reaches into the host.
	ClusterOnly bool
	// TwinVersion is the version of the namespaced twin, if that is not Version.
	TwinVersion string
	// Also lists the versions that are served beside the stored one.
	Also []Version
	// Singletons are the paths, below forProvider and atProvider, of the objects that are lists of at
	// most one item in a version with Lists.
	Singletons []string
}

// A Version is one more version in which a kind is served.
type Version struct {
	Name       string
	Namespaced bool
	Lists      bool
}

// Scopes lists the values of "namespaced" for which the kind is served.
func (s Shape) Scopes() []bool {
	if s.ClusterOnly {
		return []bool{false}
	}
	return []bool{false, true}
}

// GroupKind names the cluster-scoped kind.
func (s Shape) GroupKind() schema.GroupKind { return schema.GroupKind{Group: s.Group, Kind: s.Kind} }

// GroupVersionKind names the cluster-scoped kind or its namespaced twin, whose group has "m"
// before the domain: postgresql.sql.m.crossplane.io.
func (s Shape) GroupVersionKind(namespaced bool) schema.GroupVersionKind {
	group, version := s.Group, s.Version
	if namespaced {
		version = cmp.Or(s.TwinVersion, version)
		labels := strings.Split(group, ".")
		domain := max(len(labels)-2, 0)
		group = strings.Join(append(labels[:domain:domain], "m", strings.Join(labels[domain:], ".")), ".")
	}
	return schema.GroupVersionKind{Group: group, Version: version, Kind: s.Kind}
}

// ReadShapes reads, by kind, every file that controller-gen wrote for one API group.
func ReadShapes(files fs.FS) (map[string]Shape, error) {
	shapes := map[string]Shape{}
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		var crd extv1.CustomResourceDefinition
		if err := yaml.Unmarshal(data, &crd); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if len(crd.Spec.Versions) != 1 || crd.Spec.Versions[0].Schema == nil || crd.Spec.Versions[0].Schema.OpenAPIV3Schema == nil {
			return fmt.Errorf("%s: want a CustomResourceDefinition with one version and its schema", path)
		}
		version := crd.Spec.Versions[0]
		root := version.Schema.OpenAPIV3Schema
		shapes[crd.Spec.Names.Kind] = Shape{
			Group:       crd.Spec.Group,
			Version:     version.Name,
			Kind:        crd.Spec.Names.Kind,
			Plural:      crd.Spec.Names.Plural,
			Description: root.Description,
			Spec:        root.Properties["spec"],
			Status:      root.Properties["status"],
			Columns:     version.AdditionalPrinterColumns,
		}
		return nil
	})
	return shapes, err
}
