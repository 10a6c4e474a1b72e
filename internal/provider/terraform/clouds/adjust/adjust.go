// Package adjust holds the edits to a kind that more than one cloud's dialect makes.
package adjust

import (
	"context"
	"fmt"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// Prepare adds a step to those that edit the kind's arguments.
func Prepare(kind *dialect.Kind, step func(call dialect.Call, arguments tfschema.Values) error) {
	earlier := kind.Prepare
	kind.Prepare = func(ctx context.Context, call dialect.Call, arguments tfschema.Values) error {
		if earlier != nil {
			if err := earlier(ctx, call, arguments); err != nil {
				return err
			}
		}
		return step(call, arguments)
	}
}

// Generate adds the field that asks for a sensitive argument to be made up.
func Generate(kind *dialect.Kind, argument, field string) {
	kind.Generate[argument] = field
	kind.Extra[field] = extv1.JSONSchemaProps{
		Type:        "boolean",
		Description: "If the Secret or key named for " + argument + " is missing, fill it with a random value.",
	}
}

// HostFiles refuses a namespaced object the arguments with which the provider would read a file of the control plane's,
// or write one.
func HostFiles(kind *dialect.Kind, arguments ...string) {
	arguments = slices.DeleteFunc(slices.Clone(arguments), func(name string) bool { return kind.Schema.Field(name) == nil })
	if len(arguments) == 0 {
		return
	}
	Prepare(kind, func(call dialect.Call, given tfschema.Values) error {
		for _, name := range arguments {
			if call.Namespace != "" && Text(given, name) != "" {
				return fmt.Errorf("the argument %s names a file of the control plane's, which a namespaced resource may not use: "+
					"give the content in another field, or use the cluster-scoped kind", name)
			}
		}
		return nil
	})
}

// Text returns the scalar that the steps lead to, or "" if there is none.
func Text(values tfschema.Values, steps ...any) string {
	if value := tfschema.Path(steps).In(values); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}
