package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

// builtInKinds looks up the kinds that Kubernetes itself defines. They are fixed while an API server runs.
type builtInKinds struct {
	rest     rest.Interface
	versions sync.Map // schema.GroupVersion to []metav1.APIResource
	schemas  sync.Map // schema.GroupVersionKind to map[string]any
}

func (b *builtInKinds) mapping(ctx context.Context, kind schema.GroupVersionKind) (Mapping, error) {
	// Discovery lags behind CRDs both ways, so it is not asked about any group that a CRD could have.
	if strings.Contains(kind.Group, ".") && !strings.HasSuffix(kind.Group, ".k8s.io") {
		return Mapping{}, &NotServedError{Kind: kind}
	}
	resources, err := b.resources(ctx, kind.GroupVersion())
	if err != nil {
		return Mapping{}, fmt.Errorf("cannot look up %s: %w", kind.GroupVersion(), err)
	}
	for _, resource := range resources {
		if resource.Kind == kind.Kind && !strings.Contains(resource.Name, "/") {
			return Mapping{Resource: kind.GroupVersion().WithResource(resource.Name), Namespaced: resource.Namespaced}, nil
		}
	}
	return Mapping{}, &NotServedError{Kind: kind}
}

func (b *builtInKinds) resources(ctx context.Context, version schema.GroupVersion) ([]metav1.APIResource, error) {
	if known, found := b.versions.Load(version); found {
		return known.([]metav1.APIResource), nil
	}
	if len(rest.IsValidPathSegmentName(version.Group))+len(rest.IsValidPathSegmentName(version.Version)) > 0 {
		return nil, nil
	}
	body, err := b.rest.Get().AbsPath(pathOf(version)).SetHeader("Accept", "application/json").DoRaw(ctx)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var list metav1.APIResourceList
	if err := json.Unmarshal(body, &list); err != nil {
		return nil, err
	}
	b.versions.Store(version, list.APIResources)
	return list.APIResources, nil
}

func pathOf(version schema.GroupVersion) string {
	if version.Group == "" {
		return path.Join("/api", version.Version)
	}
	return path.Join("/apis", version.Group, version.Version)
}
