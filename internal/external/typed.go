package external

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/util/json"
)

// Fields is a part of a Kubernetes object, as unstructured content.
type Fields map[string]any

// Decode fills a struct from the fields, by its JSON tags.
func (f Fields) Decode(into any) error { return convert(f, into) }

func convert(from, into any) error {
	data, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// Typed lets a handler work with its own connection and structs. C must be what Provider.Connect returns.
func Typed[C Connection, P, O any](handler Handler[C, P, O]) Handler[Connection, Fields, Fields] {
	return typed[C, P, O]{handler}
}

type typed[C Connection, P, O any] struct{ handler Handler[C, P, O] }

func (t typed[C, P, O]) Identity(resource Resource[Fields]) (string, error) {
	decoded, err := decodeResource[P](resource)
	if err != nil {
		return "", err
	}
	return t.handler.Identity(decoded)
}

func (t typed[C, P, O]) Observe(ctx context.Context, connection Connection, resource Resource[Fields]) (Observation[Fields, Fields], error) {
	var none Observation[Fields, Fields]
	decoded, err := decodeResource[P](resource)
	if err != nil {
		return none, err
	}
	found, err := t.handler.Observe(ctx, connection.(C), decoded)
	if err != nil || !found.Exists {
		return none, err
	}
	observation := Observation[Fields, Fields]{
		Exists:            true,
		Changes:           found.Changes,
		DetailsUnknown:    found.DetailsUnknown,
		Conditions:        found.Conditions,
		ExternalName:      found.ExternalName,
		NotReady:          found.NotReady,
		ConnectionDetails: found.ConnectionDetails,
		Private:           found.Private,
		RenewIn:           found.RenewIn,
		PartOf:            found.PartOf,
		Adoptable:         found.Adoptable,
	}
	if err := convert(found.AtProvider, (*map[string]any)(&observation.AtProvider)); err != nil {
		return none, fmt.Errorf("cannot encode status.atProvider: %w", err)
	}
	if found.LateInit != nil {
		observation.LateInit = &Fields{}
		if err := convert(found.LateInit, (*map[string]any)(observation.LateInit)); err != nil {
			return none, fmt.Errorf("cannot encode the values for spec.forProvider: %w", err)
		}
	}
	return observation, nil
}

func (t typed[C, P, O]) Create(ctx context.Context, connection Connection, resource Resource[Fields]) (Result, error) {
	decoded, err := decodeResource[P](resource)
	if err != nil {
		return Result{}, NothingCreated(err)
	}
	return t.handler.Create(ctx, connection.(C), decoded)
}

func (t typed[C, P, O]) Update(ctx context.Context, connection Connection, resource Resource[Fields], changes Diff) (Result, error) {
	decoded, err := decodeResource[P](resource)
	if err != nil {
		return Result{}, err
	}
	return t.handler.Update(ctx, connection.(C), decoded, changes)
}

func (t typed[C, P, O]) Delete(ctx context.Context, connection Connection, resource Resource[Fields]) error {
	decoded, err := decodeResource[P](resource)
	if err != nil {
		return err
	}
	return t.handler.Delete(ctx, connection.(C), decoded)
}

func decodeResource[P any](resource Resource[Fields]) (Resource[P], error) {
	decoded := Resource[P]{
		Namespace:    resource.Namespace,
		Name:         resource.Name,
		ConfigName:   resource.ConfigName,
		ExternalName: resource.ExternalName,
		Latest:       resource.Latest,
		ReadOnly:     resource.ReadOnly,
		Imported:     resource.Imported,
		Secrets:      resource.Secrets,
		Private:      resource.Private,
		Deleting:     resource.Deleting,
	}
	if err := resource.Parameters.Decode(&decoded.Parameters); err != nil {
		return decoded, fmt.Errorf("cannot read spec.forProvider: %w", err)
	}
	if resource.Applied != nil {
		decoded.Applied = new(P)
		if err := resource.Applied.Decode(decoded.Applied); err != nil {
			return decoded, fmt.Errorf("cannot read the parameters last applied: %w", err)
		}
	}
	return decoded, nil
}
