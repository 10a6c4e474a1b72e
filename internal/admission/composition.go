package admission

import (
	"context"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/compose"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/function/builtin"
	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xrd"
)

// warningBytes keeps all warnings under the 4 KiB beyond which the API server cuts them short and drops the rest unannounced.
const warningBytes = 3900

// Compositions refuses a Composition that cannot work, and warns of what looks mistaken in one.
type Compositions struct {
	Client    *kube.Client
	Functions gather.Functions
}

// Concerns implements Reviewer.
func (Compositions) Concerns(kind schema.GroupKind, operation admissionv1.Operation, _ map[string]string) bool {
	return kind == v1.CompositionGroupVersionKind.GroupKind() && operation != admissionv1.Delete
}

// Review implements Reviewer.
func (c Compositions) Review(ctx context.Context, request Request) ([]string, error) {
	// A schema may have changed under a stored Composition, whose labels and finalizers must stay editable.
	if request.keepsSpec() {
		return nil, nil
	}
	composition, err := kube.Decode[v1.Composition](request.Object)
	if err != nil {
		return nil, err
	}
	sources := appliedSchemas{gather.Sources{Client: c.Client, Functions: c.Functions}, composition.Spec.CompositeTypeRef}
	var warnings []string
	var problems field.ErrorList
	for _, finding := range compose.Lint(ctx, &composition.Spec, sources, builtin.Names()) {
		if finding.Fatal {
			problems = append(problems, field.Invalid(field.NewPath(finding.Field), field.OmitValueType{}, finding.Message))
		} else {
			warnings = append(warnings, fmt.Sprintf("Composition %s: %s", composition.Name, finding.Message))
		}
	}
	if len(problems) > 0 {
		return fewEnough(warnings), apierrors.NewInvalid(request.Kind.GroupKind(), composition.Name, problems)
	}
	return fewEnough(warnings), nil
}

func fewEnough(warnings []string) []string {
	size := 0
	for i, warning := range warnings {
		if size += len(warning); size > warningBytes && i > 0 {
			return append(warnings[:i], fmt.Sprintf("and %d more warnings like these", len(warnings)-i))
		}
	}
	return warnings
}

// appliedSchemas takes the schema of a composite resource from its XRD as stored. An XRD and its Composition are
// usually applied together, and the CRD follows the XRD only a moment later.
type appliedSchemas struct {
	gather.Sources
	composite v1.TypeReference
}

func (s appliedSchemas) Schema(ctx context.Context, selector function.SchemaSelector) (function.Object, error) {
	kind := schema.FromAPIVersionAndKind(selector.APIVersion, selector.Kind)
	object, err := s.definition(ctx, kind.GroupKind())
	if err != nil {
		return nil, err
	}
	if object == nil {
		return s.Sources.Schema(ctx, selector)
	}
	x, err := xrd.Decode(object)
	if err != nil {
		return nil, err
	}
	crds, err := xrd.CRDs(x)
	if err != nil {
		return nil, err
	}
	for _, version := range crds[0].Spec.Versions {
		if version.Name == kind.Version {
			return runtime.DefaultUnstructuredConverter.ToUnstructured(version.Schema.OpenAPIV3Schema)
		}
	}
	return nil, nil
}

// definition returns the XRD of a kind, or nil.
func (s appliedSchemas) definition(ctx context.Context, kind schema.GroupKind) (*unstructured.Unstructured, error) {
	defines := func(x *unstructured.Unstructured) bool {
		return function.Field[string](x.Object, "spec", "group") == kind.Group && function.Field[string](x.Object, "spec", "names", "kind") == kind.Kind
	}
	all, err := s.Client.List(ctx, v1.CompositeResourceDefinitionGroupVersionKind, "", nil)
	if i := slices.IndexFunc(all, defines); i >= 0 {
		return s.Client.GetLive(ctx, kube.Ref{Kind: v1.CompositeResourceDefinitionGroupVersionKind, Name: all[i].GetName()})
	}
	if err != nil || kind != schema.FromAPIVersionAndKind(s.composite.APIVersion, s.composite.Kind).GroupKind() {
		return nil, err
	}
	all, err = s.Client.ListLive(ctx, v1.CompositeResourceDefinitionGroupVersionKind, "", 0)
	if i := slices.IndexFunc(all, defines); i >= 0 {
		return all[i], nil
	}
	return nil, err
}
