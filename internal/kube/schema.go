package kube

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/rest"
)

// AnyVersion returns the kind itself if it is served, or else the same kind at a version that its CRD serves.
func (c *Client) AnyVersion(ctx context.Context, kind schema.GroupVersionKind) (schema.GroupVersionKind, error) {
	_, err := c.Mapping(ctx, kind)
	if !IsNotServed(err) {
		return kind, err
	}
	crds, listErr := c.CRDsOf(ctx, kind.GroupKind())
	if listErr != nil {
		return kind, listErr
	}
	for _, crd := range crds {
		for _, version := range versionsOf(crd.Object) {
			name, _ := version["name"].(string)
			if _, served := servedBy(crd, kind.GroupKind().WithVersion(name)); served {
				return kind.GroupKind().WithVersion(name), nil
			}
		}
	}
	return kind, err
}

func versionsOf(crd map[string]any) []map[string]any {
	items, _ := mapAt(crd, "spec")["versions"].([]any)
	versions := make([]map[string]any, len(items))
	for i, item := range items {
		versions[i], _ = item.(map[string]any)
	}
	return versions
}

func mapAt(object map[string]any, fields ...string) map[string]any {
	for _, field := range fields {
		object, _ = object[field].(map[string]any)
	}
	return object
}

// Schema returns a kind's OpenAPI v3 schema with no references left in it, or nil if the kind is not served.
// The same map is returned for as long as the schema is the same, and must not be changed.
func (c *Client) Schema(ctx context.Context, kind schema.GroupVersionKind) (map[string]any, error) {
	crds, err := c.CRDsOf(ctx, kind.GroupKind())
	if err != nil {
		return nil, err
	}
	for _, crd := range crds {
		for _, version := range versionsOf(crd.Object) {
			if version["name"] == kind.Version && version["served"] == true {
				return mapAt(version, "schema", "openAPIV3Schema"), nil
			}
		}
	}
	if _, err := c.Mapping(ctx, kind); IsNotServed(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return c.discovery.schema(ctx, kind)
}

func (b *builtInKinds) schema(ctx context.Context, kind schema.GroupVersionKind) (map[string]any, error) {
	if known, found := b.schemas.Load(kind); found {
		return known.(map[string]any), nil
	}
	document, err := ReadOpenAPI(ctx, b.rest, kind.GroupVersion())
	if err != nil {
		return nil, fmt.Errorf("cannot read the schema of %s: %w", kind.Kind, err)
	}
	found := SchemaIn(document, kind)
	if found != nil {
		b.schemas.Store(kind, found)
	}
	return found, nil
}

// ReadOpenAPI asks the API server for the OpenAPI v3 document of a group and version.
func ReadOpenAPI(ctx context.Context, client rest.Interface, version schema.GroupVersion) (document map[string]any, err error) {
	body, err := client.Get().AbsPath(path.Join("/openapi/v3", pathOf(version))).SetHeader("Accept", "application/json").DoRaw(ctx)
	if err == nil {
		err = json.Unmarshal(body, &document)
	}
	return document, err
}

// SchemaIn returns a kind's schema from an OpenAPI v3 document, with no references left in it, or nil.
func SchemaIn(document map[string]any, kind schema.GroupVersionKind) map[string]any {
	definitions := mapAt(document, "components", "schemas")
	for name := range definitions {
		kinds, _ := mapAt(definitions, name)["x-kubernetes-group-version-kind"].([]any)
		for _, item := range kinds {
			if k, _ := item.(map[string]any); k["group"] == kind.Group && k["version"] == kind.Version && k["kind"] == kind.Kind {
				return inline(definitions[name], definitions, []string{name}).(map[string]any)
			}
		}
	}
	return nil
}

// inline replaces references by what they name. One that leads back into itself becomes a free-form object.
func inline(node any, definitions map[string]any, within []string) any {
	switch node := node.(type) {
	case []any:
		items := make([]any, len(node))
		for i, item := range node {
			items[i] = inline(item, definitions, within)
		}
		return items
	case map[string]any:
		inlined := map[string]any{}
		name, isReference := referenceOf(node)
		switch {
		case isReference && slices.Contains(within, name):
			inlined = map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true}
		case isReference:
			inlined = inline(mapAt(definitions, name), definitions, append(slices.Clip(within), name)).(map[string]any)
		}
		for key, value := range node {
			if !isReference || key != "$ref" && key != "allOf" {
				inlined[key] = inline(value, definitions, within)
			}
		}
		return inlined
	}
	return node
}

// referenceOf also sees through the allOf that Kubernetes wraps a reference in to give it a description.
func referenceOf(node map[string]any) (string, bool) {
	if all, _ := node["allOf"].([]any); len(all) == 1 {
		node, _ = all[0].(map[string]any)
	}
	reference, _ := node["$ref"].(string)
	return strings.CutPrefix(reference, "#/components/schemas/")
}
