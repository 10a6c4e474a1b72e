package terraform

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/driver"
	"github.com/monoplane/monoplane/internal/provider/terraform/layout"
	"github.com/monoplane/monoplane/internal/provider/terraform/names"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// A Kind is one of a release's kinds, as far as it is known without loading its schema.
type Kind struct {
	// Shape has its names, versions and description.
	external.Shape
	// Type is the resource type or data source behind it. Its name is empty for a kind that a dialect adds.
	Type tfschema.Type
}

// CRDNames returns the name of the cluster-scoped CRD and, if there is one, that of the namespaced CRD.
func (k Kind) CRDNames() []string {
	var all []string
	for _, namespaced := range k.Scopes() {
		all = append(all, k.Plural+"."+k.GroupVersionKind(namespaced).Group)
	}
	return all
}

func (r *Release) list() []Kind {
	var kinds []Kind
	var reserved []external.Shape
	for _, written := range r.program.Dialect.Kinds() {
		kinds, reserved = append(kinds, Kind{Shape: written.Shape}), append(reserved, written.Shape)
	}
	summaries := r.program.Schema.Types
	types := make([]tfschema.Type, len(summaries))
	for i, summary := range summaries {
		types[i] = summary.Type
	}
	for i, shape := range names.Assign(r.Name(), r.cloud, types, reserved) {
		stock := "Manages the Terraform resource " + types[i].Name + "."
		if types[i].Data {
			stock = "Reads the Terraform data source " + types[i].Name + "."
		}
		shape.Description, shape.ClusterOnly = cmp.Or(summaries[i].Description, stock), r.provider.Config.ClusterOnly
		kinds = append(kinds, Kind{shape, types[i]})
	}
	slices.SortFunc(kinds, func(a, b Kind) int { return cmp.Or(strings.Compare(a.Group, b.Group), strings.Compare(a.Kind, b.Kind)) })
	return kinds
}

// Kinds returns every kind, active or not, sorted by group and kind. The list must not be changed.
func (r *Release) Kinds() []Kind { return r.kinds }

// Find returns the kind of a name, in either scope's group.
func (r *Release) Find(name schema.GroupKind) (Kind, bool) {
	for _, kind := range r.kinds {
		if kind.Kind == name.Kind && slices.ContainsFunc(kind.Scopes(), func(namespaced bool) bool { return kind.GroupVersionKind(namespaced).Group == name.Group }) {
			return kind, true
		}
	}
	return Kind{}, false
}

// Example returns a manifest with the required fields, namespaced where the kind can be.
func (r *Release) Example(kind Kind) (*unstructured.Unstructured, error) {
	built, err := r.build(kind)
	if err != nil {
		return nil, err
	}
	secret, parameters := map[string]any{"name": "example", "key": "example"}, map[string]any{}
	example := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"forProvider": parameters}}}
	example.SetGroupVersionKind(kind.GroupVersionKind(!kind.ClusterOnly))
	example.SetName("example")
	if kind.ClusterOnly {
		secret["namespace"] = "default"
	} else {
		example.SetNamespace("default")
	}
	forProvider := built.Spec.Properties["forProvider"]
	for _, field := range slices.Concat(forProvider.Required, built.AlwaysRequired) {
		parameters[field] = layout.ExampleOf(forProvider.Properties[field])
	}
	if handler, ok := built.Handler.(*driver.Handler); ok {
		maps.Copy(parameters, handler.Layout.Example(secret))
	}
	return example, nil
}

// Describe returns a kind with its schemas and handler, or nil if the release lacks it. It activates nothing.
func (r *Release) Describe(name schema.GroupKind) (*external.Kind, error) {
	kind, found := r.Find(name)
	if !found {
		return nil, nil
	}
	built, err := r.build(kind)
	return &built, err
}
