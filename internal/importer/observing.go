package importer

import (
	"context"
	"fmt"
	"maps"
	"reflect"

	"github.com/monoplane/monoplane/internal/external"
)

// byObserving describes a resource by what its kind would fill into a spec.
type byObserving struct{ kind external.Kind }

func (byObserving) Locate(_ context.Context, _ external.Connection, asked request, _ *external.Saved) (external.Description, error) {
	return external.Description{ExternalName: asked.ExternalName, Parameters: asked.Parameters}, nil
}

func (b byObserving) Describe(ctx context.Context, connection external.Connection, asked request, _ *external.Saved) (found external.Description, err error) {
	if _, err := b.kind.Handler.Identity(asked); err != nil {
		return found, fmt.Errorf("%w; --set gives a field", err)
	}
	seen, err := b.kind.Handler.Observe(ctx, connection, asked)
	if err != nil {
		return found, err
	} else if !seen.Exists {
		return found, external.ErrNotFound
	}
	fields, parameters := b.kind.Spec.Properties["forProvider"].Properties, external.Fields{}
	if seen.LateInit != nil {
		parameters = unusual(*seen.LateInit, b.kind.Usual)
	}
	// A list is never filled into a spec, but the status may have it in the same form.
	for name, value := range seen.AtProvider {
		if items, _ := value.([]any); len(items) > 0 && fields[name].Items != nil && (fields[name].Items.Schema.Type == "string") == (reflect.TypeOf(items[0]).Kind() == reflect.String) {
			parameters[name] = value
		}
	}
	maps.Copy(parameters, asked.Parameters)
	return external.Description{ExternalName: asked.ExternalName, Parameters: parameters}, nil
}

func unusual(values, usual map[string]any) map[string]any {
	kept := map[string]any{}
	for name, value := range values {
		nested, isObject := value.(map[string]any)
		usualNested, _ := usual[name].(map[string]any)
		switch nested = unusual(nested, usualNested); {
		case isObject && len(nested) > 0:
			kept[name] = nested
		case !isObject && value != nil && fmt.Sprint(value) != fmt.Sprint(usual[name]):
			kept[name] = value
		}
	}
	return kept
}
