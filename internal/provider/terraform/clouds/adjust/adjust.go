// Package adjust holds the edits to a kind that more than one cloud's dialect makes.
package adjust

import (
	"fmt"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// Generate adds the field that asks for a sensitive argument to be made up.
func Generate(kind *dialect.Kind, argument, field string) {
	kind.Generate[argument] = field
	kind.Extra[field] = extv1.JSONSchemaProps{
		Type:        "boolean",
		Description: "If the Secret or key named for " + argument + " is missing, fill it with a random value.",
	}
}

// Text returns the scalar that the steps lead to, or "" if there is none.
func Text(values tfschema.Values, steps ...any) string {
	if value := tfschema.Path(steps).In(values); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}
