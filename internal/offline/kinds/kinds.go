// Package kinds stands in for what an API server knows of kinds: their scopes, their schemas, and what it refuses.
//
// New gives Kubernetes' kinds and Monoplane's own. Learn adds those of XRDs and CRDs.
package kinds

import (
	"fmt"
	"strings"
	"sync"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/manifest"
	"github.com/monoplane/monoplane/internal/plane"
	"github.com/monoplane/monoplane/internal/server/stock"
	"github.com/monoplane/monoplane/internal/xrd"
)

// A Set is the kinds that are known. It is not safe for concurrent use.
type Set struct {
	given       customKinds
	definitions map[schema.GroupKind]xrd.Definition
	openAPI     []map[string]any
}

// New returns the kinds that need not be given.
func New() *Set {
	return &Set{given: customKinds{}, definitions: map[schema.GroupKind]xrd.Definition{}}
}

// own holds the plane's kinds as customKinds by group, each read when it is first asked for.
var own sync.Map

// IsXRD reports whether an object is a CompositeResourceDefinition of any version.
func IsXRD(object *unstructured.Unstructured) bool {
	return object.GroupVersionKind().GroupKind() == v1.CompositeResourceDefinitionGroupVersionKind.GroupKind()
}

// Defines reports whether an object is an XRD or a CRD.
func Defines(object *unstructured.Unstructured) bool {
	return IsXRD(object) || object.GroupVersionKind() == kube.CRDKind
}

// Learn adds the kinds that a document defines, if it defines any.
func (s *Set) Learn(document manifest.Document) error {
	if !Defines(document.Object) {
		return nil
	}
	crds, definition, err := crdsOf(document.Object)
	if err != nil {
		return fmt.Errorf("%s: %s %s: %w", document.Position, document.Object.GetKind(), document.Object.GetName(), err)
	}
	s.given.add(crds...)
	if IsXRD(document.Object) {
		for _, crd := range crds {
			s.definitions[groupKindOf(crd)] = definition
		}
	}
	return nil
}

// Learned returns the CRDs of the kinds that Learn has added, in no order.
func (s *Set) Learned() []*extv1.CustomResourceDefinition {
	var crds []*extv1.CustomResourceDefinition
	for _, kind := range s.given {
		crds = append(crds, kind.crd)
	}
	return crds
}

// LearnOpenAPI adds the schemas in an OpenAPI v3 document. They come before all others, but only for Schema.
func (s *Set) LearnOpenAPI(document map[string]any) { s.openAPI = append(s.openAPI, document) }

func crdsOf(object *unstructured.Unstructured) ([]*extv1.CustomResourceDefinition, xrd.Definition, error) {
	if !IsXRD(object) {
		crd, err := kube.Decode[extv1.CustomResourceDefinition](object)
		return []*extv1.CustomResourceDefinition{crd}, xrd.Definition{}, err
	}
	x, err := xrd.Decode(object)
	if err != nil {
		return nil, xrd.Definition{}, err
	}
	crds, err := xrd.CRDs(x)
	return crds, xrd.Digest(x), err
}

// Definition returns the XRD of a kind of composite resource or claim.
func (s *Set) Definition(kind schema.GroupKind) (definition xrd.Definition, known bool) {
	definition, known = s.definitions[kind]
	return definition, known
}

// Namespaced tells a kind's scope, if that is known.
func (s *Set) Namespaced(kind schema.GroupVersionKind) (namespaced, known bool, err error) {
	if stock.Has(kind) {
		return stock.Namespaced(kind), true, nil
	}
	found, err := s.custom(kind.GroupKind())
	if found == nil {
		return false, kind == kube.CRDKind, err
	}
	return found.crd.Spec.Scope == extv1.NamespaceScoped, true, nil
}

// Schema returns a kind's OpenAPI v3 schema, and nil for an unknown kind.
func (s *Set) Schema(kind schema.GroupVersionKind) (map[string]any, error) {
	for _, document := range s.openAPI {
		if found := kube.SchemaIn(document, kind); found != nil {
			return found, nil
		}
	}
	if stock.Has(kind) {
		return stock.Schema(kind)
	}
	served, err := s.served(kind)
	if served == nil {
		return nil, err
	}
	return served.schema()
}

// Conform changes an object of a custom kind into what the API server would store, and returns the paths of the
// fields that it dropped. It leaves any other object as it is.
func (s *Set) Conform(kind schema.GroupVersionKind, object map[string]any) (dropped []string, err error) {
	served, err := s.served(kind)
	if served == nil {
		return nil, err
	}
	shape, err := served.shape()
	if err != nil {
		return nil, err
	}
	return shape.Conform(object), nil
}

func (s *Set) served(kind schema.GroupVersionKind) (*version, error) {
	found, err := s.custom(kind.GroupKind())
	if found == nil {
		return nil, err
	}
	return found.versions[kind.Version], nil
}

// custom returns nil for a kind that no CRD defines.
func (s *Set) custom(kind schema.GroupKind) (*customKind, error) {
	if found := s.given[kind]; found != nil || !strings.HasSuffix(kind.Group, ".crossplane.io") && !strings.HasSuffix(kind.Group, ".monoplane.dev") {
		return found, nil
	}
	group, known := own.Load(kind.Group)
	if !known {
		crds, err := plane.CRDsOf(kind.Group)
		if err != nil {
			return nil, err
		}
		read := customKinds{}
		read.add(crds...)
		group, _ = own.LoadOrStore(kind.Group, read)
	}
	return group.(customKinds)[kind], nil
}

type customKinds map[schema.GroupKind]*customKind

type customKind struct {
	crd *extv1.CustomResourceDefinition
	// versions are those that are served.
	versions map[string]*version
}

// A version makes each form of its schema when it is first needed.
type version struct {
	schema func() (map[string]any, error)
	shape  func() (*xrd.Shape, error)
	rules  func() (*rules, error)
}

func groupKindOf(crd *extv1.CustomResourceDefinition) schema.GroupKind {
	return schema.GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}
}

func (c customKinds) add(crds ...*extv1.CustomResourceDefinition) {
	for _, crd := range crds {
		added := &customKind{crd: crd, versions: map[string]*version{}}
		for _, declared := range crd.Spec.Versions {
			if declared.Served && declared.Schema != nil && declared.Schema.OpenAPIV3Schema != nil {
				added.versions[declared.Name] = newVersion(crd, declared)
			}
		}
		c[groupKindOf(crd)] = added
	}
}

func newVersion(crd *extv1.CustomResourceDefinition, declared extv1.CustomResourceDefinitionVersion) *version {
	v := &version{}
	v.schema = sync.OnceValues(func() (map[string]any, error) {
		return runtime.DefaultUnstructuredConverter.ToUnstructured(declared.Schema.OpenAPIV3Schema)
	})
	v.shape = sync.OnceValues(func() (*xrd.Shape, error) {
		content, err := v.schema()
		if err != nil {
			return nil, err
		}
		return xrd.NewShape(content)
	})
	v.rules = sync.OnceValues(func() (*rules, error) {
		shape, err := v.shape()
		if err != nil {
			return nil, err
		}
		return newRules(crd, declared, shape)
	})
	return v
}
