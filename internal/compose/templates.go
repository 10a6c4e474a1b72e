package compose

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/patchandtransform"
)

// A Template is one of the resources of a Composition of mode Resources.
type Template struct {
	// Name is the resource name of its child. Unnamed says that it follows from the template's position.
	Name    string
	Unnamed bool
	Kind    schema.GroupVersionKind
}

// Templates returns those of a Composition of mode Resources, in order.
func (p *Pipeline) Templates() []Template { return p.templates }

func templatesOf(spec function.Object) []Template {
	var templates []Template
	for i, item := range function.Field[[]any](spec, "resources") {
		template, _ := item.(function.Object)
		name := function.Field[string](template, "name")
		templates = append(templates, Template{
			Name: cmp.Or(name, patchandtransform.NameAt(i)), Unnamed: name == "",
			Kind: schema.FromAPIVersionAndKind(function.Field[string](template, "base", "apiVersion"), function.Field[string](template, "base", "kind")),
		})
	}
	return templates
}
