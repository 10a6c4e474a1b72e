package kinds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"

	"github.com/monoplane/monoplane/internal/admission"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/server/stock"
	"github.com/monoplane/monoplane/internal/xrd"
)

// A Problem is one reason why the API server would refuse an object.
type Problem struct {
	// Field is empty if the problem is with the whole object.
	Field string
	// Message starts with the field.
	Message string
	// CEL says that one of the schema's rules found it.
	CEL bool
}

// Check returns why an object could not be created, with unknown fields refused as kubectl refuses them.
// It does not change the object.
func (s *Set) Check(ctx context.Context, object *unstructured.Unstructured) (problems []Problem, known bool, err error) {
	kind := object.GroupVersionKind()
	namespaced, known, err := s.Namespaced(kind)
	if !known {
		return nil, false, err
	}
	object = asSent(object, namespaced)
	switch {
	case stock.Has(kind):
		problems = describe(stock.Check(ctx, object))
	case kind == kube.CRDKind:
		problems = checkCRD(ctx, object)
	default:
		problems, err = s.checkCustom(ctx, object)
	}
	if IsXRD(object) && len(problems) == 0 {
		problems = checkXRD(ctx, object)
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Message, b.Message) })
	return slices.Compact(problems), true, err
}

// asSent returns a copy with what kubectl and the API server fill in before they check it.
func asSent(object *unstructured.Unstructured, namespaced bool) *unstructured.Unstructured {
	object = object.DeepCopy()
	metadata, _ := object.Object["metadata"].(map[string]any)
	if metadata == nil {
		return object
	}
	if !namespaced {
		delete(metadata, "namespace")
	} else if metadata["namespace"] == nil || metadata["namespace"] == "" {
		metadata["namespace"] = metav1.NamespaceDefault
	}
	if prefix := object.GetGenerateName(); prefix != "" && object.GetName() == "" {
		object.SetName(fmt.Sprintf("%.58sxxxxx", prefix))
	}
	return object
}

func describe(unknown []string, invalid field.ErrorList) []Problem {
	var problems []Problem
	for _, path := range unknown {
		problems = append(problems, Problem{Field: path, Message: path + ": unknown field"})
	}
	for _, problem := range invalid {
		if problem.Field == "" || problem.Field == (*field.Path)(nil).String() {
			problems = append(problems, Problem{Message: problem.ErrorBody()})
		} else {
			problems = append(problems, Problem{Field: problem.Field, Message: problem.Error()})
		}
	}
	return problems
}

func checkCRD(ctx context.Context, object *unstructured.Unstructured) []Problem {
	crd := &extv1.CustomResourceDefinition{}
	unknown, invalid := stock.Decode(object.Object, crd)
	if len(invalid) > 0 {
		return describe(unknown, invalid)
	}
	crd.Status = extv1.CustomResourceDefinitionStatus{}
	return describe(unknown, admission.CRDProblems(ctx, crd))
}

func checkXRD(ctx context.Context, object *unstructured.Unstructured) []Problem {
	crds, _, err := crdsOf(object)
	var invalid field.ErrorList
	if all, ok := errors.AsType[utilerrors.Aggregate](err); ok {
		for _, one := range all.Errors() {
			if problem, ok := errors.AsType[*field.Error](one); ok {
				invalid = append(invalid, problem)
			}
		}
	} else if err != nil {
		return []Problem{{Message: err.Error()}}
	}
	for _, crd := range crds {
		invalid = append(invalid, admission.CRDProblems(ctx, crd)...)
	}
	return describe(nil, invalid)
}

func (s *Set) checkCustom(ctx context.Context, object *unstructured.Unstructured) ([]Problem, error) {
	kind := object.GroupVersionKind()
	found, err := s.custom(kind.GroupKind())
	if err != nil {
		return nil, err
	}
	served := found.versions[kind.Version]
	if served == nil {
		versions := strings.Join(slices.Sorted(maps.Keys(found.versions)), ", ")
		return []Problem{{Field: "apiVersion", Message: fmt.Sprintf("apiVersion: version %s is not served; use one of: %s", kind.Version, versions)}}, nil
	}
	rules, err := served.rules()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", found.crd.Name, err)
	}
	return rules.check(ctx, object), nil
}

// rules are how the API server checks one version of a custom kind, without and with its CEL rules.
type rules struct {
	shape      *xrd.Shape
	plain, all rest.RESTCreateStrategy
}

func newRules(crd *extv1.CustomResourceDefinition, declared extv1.CustomResourceDefinitionVersion, shape *xrd.Shape) (*rules, error) {
	var internal apiextensions.JSONSchemaProps
	if err := extv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(declared.Schema.OpenAPIV3Schema, &internal, nil); err != nil {
		return nil, err
	}
	validator, _, err := validation.NewSchemaValidator(&internal)
	if err != nil {
		return nil, err
	}
	kind := schema.GroupVersionKind{Group: crd.Spec.Group, Version: declared.Name, Kind: crd.Spec.Names.Kind}
	namespaced := crd.Spec.Scope == extv1.NamespaceScoped
	return &rules{
		shape: shape,
		plain: customresource.NewStrategy(nil, namespaced, kind, validator, nil, withoutCEL(shape), nil, nil, nil),
		all:   customresource.NewStrategy(nil, namespaced, kind, validator, nil, shape.Structural(), nil, nil, nil),
	}, nil
}

func (r *rules) check(ctx context.Context, object *unstructured.Unstructured) []Problem {
	unknown, invalid := stock.Decode(map[string]any{"metadata": object.Object["metadata"]}, &metav1.PartialObjectMetadata{})
	if len(invalid) > 0 {
		return describe(unknown, invalid)
	}
	unknown = append(unknown, r.shape.Conform(object.Object)...)
	problems := describe(unknown, r.plain.Validate(ctx, object))
	for _, problem := range describe(nil, r.all.Validate(ctx, object)) {
		// That the rules wait for the other problems to be put right is no problem of its own.
		if !slices.Contains(problems, problem) && !strings.Contains(problem.Message, "some validation rules were not checked") {
			problem.CEL = true
			problems = append(problems, problem)
		}
	}
	return problems
}

func withoutCEL(shape *xrd.Shape) *structural.Structural {
	stripped := shape.Structural().DeepCopy()
	visitor := structural.Visitor{Structural: func(node *structural.Structural) bool {
		node.XValidations = nil
		return true
	}}
	visitor.Visit(stripped)
	return stripped
}
