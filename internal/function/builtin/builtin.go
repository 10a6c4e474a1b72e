// Package builtin is the table of the functions that run in-process, with no Function object installed.
//
// Look one up with Named, by the name that a pipeline step's functionRef gives.
package builtin

import (
	"maps"
	"slices"
	"strings"

	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/autoready"
	"github.com/monoplane/monoplane/internal/function/environmentconfigs"
	"github.com/monoplane/monoplane/internal/function/extraresources"
	"github.com/monoplane/monoplane/internal/function/gotemplating"
	"github.com/monoplane/monoplane/internal/function/kro"
	"github.com/monoplane/monoplane/internal/function/patchandtransform"
	"github.com/monoplane/monoplane/internal/function/sequencer"
)

var functions = map[string]function.Function{
	"function-auto-ready":          autoready.Function{},
	"function-environment-configs": environmentconfigs.Function{},
	"function-extra-resources":     extraresources.Function{},
	"function-kro":                 kro.Function{},
	"function-go-templating":       gotemplating.Function{},
	"function-sequencer":           sequencer.Function{},
	"function-patch-and-transform": patchandtransform.Function{},
}

// Named returns the built-in function of that name. A package that is installed as a dependency is named after its
// repository, so the name may also start with "crossplane-contrib-".
func Named(name string) (function.Function, bool) {
	found, ok := functions[strings.TrimPrefix(name, "crossplane-contrib-")]
	return found, ok
}

// Names returns the name of every built-in function, sorted and without the prefix.
func Names() []string {
	return slices.Sorted(maps.Keys(functions))
}
