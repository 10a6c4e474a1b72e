package layout

import (
	"github.com/zclconf/go-cty/cty"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

const (
	// maxDepth is how many levels of blocks are described at most.
	maxDepth = 10
	// fieldWeight is about what a field's schema takes beside its name and description, in bytes.
	fieldWeight = 40
)

// Schemas describe a layout to the API server. They lack the …SecretRef, …Ref and …Selector fields.
type Schemas struct {
	Spec, Status extv1.JSONSchemaProps
	// Singletons are the paths of the objects that stand for a list of at most one item.
	Singletons []string
}

// Schemas describes as many levels as keep each schema within about a number of bytes. Deeper blocks take
// any content, which Decode then checks.
func (l *Layout) Schemas(budget int) Schemas {
	var weights [maxDepth]int
	l.root.weigh(weights[:])
	depth, total := 1, weights[0]
	for depth < maxDepth && total+weights[depth] <= budget {
		total += weights[depth]
		depth++
	}
	schemas := Schemas{Spec: l.root.describe(depth, true), Status: l.root.describe(depth, false)}
	for _, n := range l.root.children {
		if n.inSpec && n.Required && !n.IsSecret() && !n.referable && schemas.Spec.Properties[n.name].Type != "" {
			schemas.Spec.Required = append(schemas.Spec.Required, n.name)
		}
	}
	schemas.Singletons = l.root.singletons("", depth)
	return schemas
}

func (n *node) weigh(levels []int) {
	for _, child := range n.children {
		if levels[0] += fieldWeight + len(child.name) + len(child.Description); len(levels) > 1 {
			child.weigh(levels[1:])
		}
	}
}

func (n *node) singletons(prefix string, depth int) (paths []string) {
	for _, child := range n.children {
		if child.singleton {
			paths = append(paths, prefix+child.name)
		}
		if depth > 1 && len(child.children) > 0 {
			paths = append(paths, child.singletons(child.below(prefix), depth-1)...)
		}
	}
	return paths
}

func (n *node) describe(depth int, spec bool) extv1.JSONSchemaProps {
	if depth == 0 {
		return extv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
	}
	object := extv1.JSONSchemaProps{Type: "object", Properties: make(map[string]extv1.JSONSchemaProps, len(n.children))}
	for _, child := range n.children {
		if child.IsSecret() || spec && !child.inSpec {
			continue
		}
		var field extv1.JSONSchemaProps
		switch {
		case child.nesting == "":
			field = describeType(*child.Type)
		case child.nesting == tfschema.Map:
			field = mapOf(child.describe(depth-1, spec))
		case child.isList() && !child.singleton:
			field = listOf(child.describe(depth-1, spec))
		default:
			field = child.describe(depth-1, spec)
		}
		if field.Description = child.Description; child.Deprecated {
			field.Description = "(Deprecated) " + child.Description
		}
		object.Properties[child.name] = field
	}
	return object
}

func describeType(kind cty.Type) extv1.JSONSchemaProps {
	switch {
	case kind == cty.String:
		return extv1.JSONSchemaProps{Type: "string"}
	case kind == cty.Number:
		return extv1.JSONSchemaProps{Type: "number"}
	case kind == cty.Bool:
		return extv1.JSONSchemaProps{Type: "boolean"}
	case kind.IsMapType():
		return mapOf(describeType(kind.ElementType()))
	case kind.IsCollectionType():
		return listOf(describeType(kind.ElementType()))
	}
	return extv1.JSONSchemaProps{XPreserveUnknownFields: new(true)}
}

func listOf(item extv1.JSONSchemaProps) extv1.JSONSchemaProps {
	return extv1.JSONSchemaProps{Type: "array", Items: &extv1.JSONSchemaPropsOrArray{Schema: &item}}
}

func mapOf(entry extv1.JSONSchemaProps) extv1.JSONSchemaProps {
	return extv1.JSONSchemaProps{Type: "object", AdditionalProperties: &extv1.JSONSchemaPropsOrBool{Allows: true, Schema: &entry}}
}
