package kindlist

import (
	"fmt"

	"sigs.k8s.io/yaml"

	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/layout"
)

// BuiltIn is the Source of the providers whose kinds are always served.
type BuiltIn []*external.Provider

// Kinds implements Source.
func (b BuiltIn) Kinds() []Kind {
	var all []Kind
	for _, provider := range b {
		for _, kind := range provider.Kinds {
			described := Of(provider.Name, kind.Shape)
			described.Active = true
			all = append(all, described)
		}
	}
	return all
}

// Example implements Source.
func (b BuiltIn) Example(wanted Kind) (string, error) {
	for _, provider := range b {
		for _, kind := range provider.Kinds {
			if kind.GroupKind() == wanted.GroupKinds()[0] {
				return exampleOf(kind.Shape)
			}
		}
	}
	return "", fmt.Errorf("%s is not built in", wanted.Name)
}

func exampleOf(shape external.Shape) (string, error) {
	schema, parameters := shape.Spec.Properties["forProvider"], map[string]any{}
	for _, name := range schema.Required {
		if field := schema.Properties[name]; len(field.Enum) > 0 {
			parameters[name] = field.Enum[0]
		} else {
			parameters[name] = layout.ExampleOf(field)
		}
	}
	text, err := yaml.Marshal(map[string]any{
		"apiVersion": shape.GroupVersionKind(!shape.ClusterOnly).GroupVersion().String(), "kind": shape.Kind,
		"metadata": map[string]any{"name": "example"}, "spec": map[string]any{"forProvider": parameters},
	})
	return string(text), err
}
