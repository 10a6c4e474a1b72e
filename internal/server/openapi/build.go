package openapi

import (
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/emicklei/go-restful/v3"
	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdbuilder "k8s.io/apiextensions-apiserver/pkg/controller/openapi/builder"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/klog/v2"
	"k8s.io/kube-openapi/pkg/builder"
	"k8s.io/kube-openapi/pkg/builder3"
	"k8s.io/kube-openapi/pkg/common/restfuladapter"
	"k8s.io/kube-openapi/pkg/handler"
	"k8s.io/kube-openapi/pkg/spec3"
	"k8s.io/kube-openapi/pkg/validation/spec"
)

// A source is what one document is built from.
type source struct {
	serverVersion string
	services      []*restful.WebService
	kinds         []customKind
}

type customKind struct {
	crd     *extv1.CustomResourceDefinition
	version string
}

// hash changes whenever the document would, and is known without building it.
func (s source) hash() string {
	text := fmt.Appendln(nil, s.serverVersion)
	for _, kind := range s.kinds {
		text = fmt.Appendln(text, kind.crd.UID, kind.crd.Generation, kind.version)
	}
	return fmt.Sprintf("%X", sha256.Sum256(text))
}

// sources returns the source of every document, by its path.
func (h *Handler) sources() map[string]source {
	sources, all := map[string]source{}, source{serverVersion: h.Version}
	for _, service := range h.Services {
		// Each server of the chain has some routes that the others have too, such as /version.
		if at := path.Join(V3, service.RootPath()); sources[at].services == nil {
			sources[at] = source{serverVersion: h.Version, services: []*restful.WebService{service}}
			all.services = append(all.services, service)
		}
	}
	crds, _ := h.CRDs.List(labels.Everything()) // Listing a cache cannot fail.
	slices.SortFunc(crds, func(a, b *extv1.CustomResourceDefinition) int { return strings.Compare(a.Name, b.Name) })
	for _, crd := range crds {
		for _, version := range crd.Spec.Versions {
			at := path.Join(V3, "apis", crd.Spec.Group, version.Name)
			if version.Served && apihelpers.IsCRDConditionTrue(crd, extv1.Established) && sources[at].services == nil {
				kind := customKind{crd, version.Name}
				sources[at] = source{serverVersion: h.Version, kinds: append(sources[at].kinds, kind)}
				all.kinds = append(all.kinds, kind)
			}
		}
	}
	sources[V2] = all
	return sources
}

func (h *Handler) buildV2(from source) (any, error) {
	builtIn, err := builder.BuildOpenAPISpecFromRoutes(restfuladapter.AdaptWebServices(from.services), h.V2Config)
	if err != nil {
		return nil, err
	}
	custom := buildEach[spec.Swagger](from.kinds, crdbuilder.BuildOpenAPIV2, true)
	for _, part := range append(custom, builtIn) {
		part.Definitions = handler.PruneDefaults(part.Definitions)
	}
	return crdbuilder.MergeSpecs(builtIn, custom...)
}

func (h *Handler) buildV3(from source) (any, error) {
	if from.services != nil {
		return builder3.BuildOpenAPISpecFromRoutes(restfuladapter.AdaptWebServices(from.services), h.V3Config)
	}
	return crdbuilder.MergeSpecsV3(buildEach[spec3.OpenAPI](from.kinds, crdbuilder.BuildOpenAPIV3, false)...)
}

// buildEach leaves out a kind that cannot be described, so that it does not take the others with it.
func buildEach[T any](kinds []customKind, build func(*extv1.CustomResourceDefinition, string, crdbuilder.Options) (*T, error), v2 bool) []*T {
	var parts []*T
	for _, kind := range kinds {
		part, err := build(kind.crd, kind.version, crdbuilder.Options{V2: v2, IncludeSelectableFields: true})
		if err != nil {
			klog.ErrorS(err, "Cannot describe a kind in OpenAPI", "crd", kind.crd.Name, "version", kind.version)
			continue
		}
		parts = append(parts, part)
	}
	return parts
}
