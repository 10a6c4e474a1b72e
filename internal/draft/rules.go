package draft

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/registry/rest"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/monoplane/monoplane/internal/compose/fieldpath"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xrd"
)

// metadataSchema says how the metadata of a custom kind is merged. A CRD leaves that to the API server.
var metadataSchema = json.RawMessage(`{"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": {
	"labels": {"type": "object", "additionalProperties": {"type": "string"}},
	"annotations": {"type": "object", "additionalProperties": {"type": "string"}},
	"finalizers": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"},
	"ownerReferences": {"type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["uid"],
		"items": {"type": "object", "x-kubernetes-map-type": "atomic", "x-kubernetes-preserve-unknown-fields": true, "properties": {"uid": {"type": "string"}}}}}}`)

// rules are how an API server treats one version of a kind.
type rules struct {
	types  managedfields.TypeConverter
	fields *managedfields.FieldManager
	// shape and strategy are nil for one of Kubernetes' own kinds.
	shape    *xrd.Shape
	strategy rest.RESTCreateUpdateStrategy
}

type lazyRules struct {
	once  sync.Once
	rules *rules
	err   error
}

func (w *World) rulesOf(ctx context.Context, kind schema.GroupVersionKind) (*rules, error) {
	known, _ := w.rules.LoadOrStore(kind, &lazyRules{})
	lazy := known.(*lazyRules)
	lazy.once.Do(func() { lazy.rules, lazy.err = w.newRules(ctx, kind) })
	return lazy.rules, lazy.err
}

func (w *World) newRules(ctx context.Context, kind schema.GroupVersionKind) (*rules, error) {
	mapping, err := w.Client.Mapping(ctx, kind)
	if err != nil {
		return nil, err
	}
	crds, err := w.Client.CRDsOf(ctx, kind.GroupKind())
	if err != nil {
		return nil, err
	}
	openAPI, err := w.Client.Schema(ctx, kind)
	if err != nil {
		return nil, err
	}
	r := &rules{types: managedfields.NewDeducedTypeConverter()}
	if len(crds) > 0 {
		if r.shape, err = xrd.NewShape(openAPI); err != nil {
			return nil, err
		}
		validator := validation.NewSchemaValidatorFromOpenAPI(r.shape.Structural().ToKubeOpenAPI())
		r.strategy = customresource.NewStrategy(nil, mapping.Namespaced, kind, validator, nil, r.shape.Structural(), nil, nil, nil)
		openAPI = asPublished(openAPI, kind)
	}
	if openAPI != nil {
		if r.types, err = typesOf(openAPI); err != nil {
			return nil, fmt.Errorf("cannot read the schema of %s: %w", kind.Kind, err)
		}
	}
	all := anyVersion{w}
	r.fields, err = managedfields.NewDefaultCRDFieldManager(all, all, all, all, kind, kind.GroupVersion(), "", nil)
	return r, err
}

// asPublished adds to a CRD's schema what the API server does.
func asPublished(openAPI map[string]any, kind schema.GroupVersionKind) map[string]any {
	declared, _ := openAPI["properties"].(map[string]any)
	properties := map[string]any{"apiVersion": map[string]any{"type": "string"}, "kind": map[string]any{"type": "string"}}
	maps.Copy(properties, declared)
	properties["metadata"] = metadataSchema
	published := maps.Clone(openAPI)
	published["properties"] = properties
	published["x-kubernetes-group-version-kind"] = []any{map[string]any{"group": kind.Group, "version": kind.Version, "kind": kind.Kind}}
	return published
}

func typesOf(openAPI map[string]any) (managedfields.TypeConverter, error) {
	encoded, err := json.Marshal(openAPI)
	if err != nil {
		return nil, err
	}
	var model spec.Schema
	if err := json.Unmarshal(encoded, &model); err != nil {
		return nil, err
	}
	return managedfields.NewTypeConverter(map[string]*spec.Schema{"kind": &model}, false)
}

// Applied returns what a forced server-side apply makes of an object, which is nil if it is new. It stores nothing.
func (w *World) Applied(ctx context.Context, manager string, before, given *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	kind := given.GroupVersionKind()
	r, err := w.rulesOf(ctx, kind)
	if err != nil {
		return nil, err
	}
	live := emptyOf(kind)
	if before != nil {
		live = shallow(before)
	}
	given = shallow(given)
	delete(given.Object, "status")
	merged, err := r.fields.Apply(live, given, manager, true)
	if err != nil {
		return nil, err
	}
	// What was merged shares parts with the stored object.
	after := merged.(*unstructured.Unstructured).DeepCopy()
	if r.shape == nil {
		if err = w.options.Stock(ctx, after); apierrors.IsInvalid(err) && external.IsGuessed(bodyOf(after)) {
			err = nil
		}
		return after, err
	}
	r.shape.Conform(after.Object)
	var problems field.ErrorList
	if before == nil {
		problems = r.strategy.Validate(ctx, after)
	} else {
		problems = r.strategy.ValidateUpdate(ctx, after, before)
	}
	if problems = slices.DeleteFunc(problems, func(problem *field.Error) bool { return isAboutGuess(problem, after) }); len(problems) > 0 {
		return nil, apierrors.NewInvalid(kind.GroupKind(), after.GetName(), problems)
	}
	return after, nil
}

// isAboutGuess reports whether a made-up value is at fault. The real one may well be valid.
func isAboutGuess(problem *field.Error, object *unstructured.Unstructured) bool {
	path, err := fieldpath.Parse(problem.Field)
	if err != nil || problem.Field == (*field.Path)(nil).String() {
		return external.IsGuessed(bodyOf(object))
	}
	value, _ := path.Get(object.Object)
	return external.IsGuessed(value)
}

// Reread prunes and defaults the objects of a kind by its present schema, as reading them does after a CRD's edit.
func (w *World) Reread(ctx context.Context, kind schema.GroupVersionKind) error {
	r, err := w.rulesOf(ctx, kind)
	if err != nil {
		return err
	}
	objects, err := w.Client.List(ctx, kind, "", nil)
	for _, before := range objects {
		after := before.DeepCopy()
		r.shape.Conform(after.Object)
		w.commit(ctx, kube.VerbApply, before, after)
	}
	return err
}

func emptyOf(kind schema.GroupVersionKind) *unstructured.Unstructured {
	return kube.Ref{Kind: kind}.Empty()
}

// anyVersion is all that a field manager asks about kinds. Its managers may have used any version.
type anyVersion struct{ world *World }

func (a anyVersion) ObjectToTyped(object runtime.Object, options ...typed.ValidationOptions) (*typed.TypedValue, error) {
	r, err := a.world.rulesOf(context.Background(), object.GetObjectKind().GroupVersionKind())
	if err != nil {
		return nil, err
	}
	return r.types.ObjectToTyped(object, options...)
}

func (anyVersion) TypedToObject(value *typed.TypedValue) (runtime.Object, error) {
	return managedfields.NewDeducedTypeConverter().TypedToObject(value)
}

func (a anyVersion) ConvertToVersion(in runtime.Object, target runtime.GroupVersioner) (runtime.Object, error) {
	object := in.(*unstructured.Unstructured)
	kind, _ := target.KindForGroupVersionKinds([]schema.GroupVersionKind{object.GroupVersionKind()})
	if kind == object.GroupVersionKind() {
		return in, nil
	}
	if _, err := a.world.Client.Mapping(context.Background(), kind); err != nil {
		return nil, runtime.NewNotRegisteredErrForKind("draft", kind)
	}
	return a.world.Convert(object, kind), nil
}

func (anyVersion) Convert(_, _, _ any) error {
	return fmt.Errorf("a draft converts only whole objects")
}

func (anyVersion) ConvertFieldLabel(_ schema.GroupVersionKind, label, value string) (string, string, error) {
	return label, value, nil
}

func (anyVersion) Default(runtime.Object) {}

func (anyVersion) New(kind schema.GroupVersionKind) (runtime.Object, error) {
	return emptyOf(kind), nil
}
