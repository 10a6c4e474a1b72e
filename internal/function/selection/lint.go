package selection

import (
	"fmt"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/openapi"
)

// Lint warns of the paths in a list of sources that the composite resource, or the selected kind, does not have.
// The noun is what messages call an entry of the list.
func Lint(noun string, sources []Named, composite function.SchemaSelector, schemas function.Schemas) []string {
	var warnings []string
	note := func(entry int, field, problem string) {
		if problem != "" {
			warnings = append(warnings, fmt.Sprintf("%s %d, %s: %s", noun, entry, field, problem))
		}
	}
	schema := openapi.Resource(schemas(composite))
	for i, named := range sources {
		source := named.Source
		for _, label := range source.labels {
			note(i, fmt.Sprintf("label %q, valueFromFieldPath", label.key), schema.CheckPath(composite.Kind, label.path))
		}
		selected := openapi.Resource(schemas(function.SchemaSelector{APIVersion: source.scope.APIVersion, Kind: source.scope.Kind}))
		note(i, "selector.sortByFieldPath", selected.CheckPath(source.scope.Kind, source.sortBy))
	}
	return warnings
}
