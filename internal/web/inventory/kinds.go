package inventory

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
	approval "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	pkgv1alpha1 "github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/web/feed"
)

const (
	// kindsPoll is for users who may not watch CRDs, and for noticing that the server has gone.
	kindsPoll = 5 * time.Second
	// discoveryLag is how long discovery usually takes to follow a CRD.
	discoveryLag = 300 * time.Millisecond
)

// A Kind is one that the inventory knows, at its preferred version.
type Kind struct {
	schema.GroupVersionKind
	Plural     string
	Namespaced bool
	Class      Class
}

var fixedClasses = map[schema.GroupKind]Class{
	pkg.ProviderGroupVersionKind.GroupKind():                              Package,
	pkg.ConfigurationGroupVersionKind.GroupKind():                         Package,
	pkg.FunctionGroupVersionKind.GroupKind():                              Package,
	pkgv1alpha1.TerraformProviderGroupVersionKind.GroupKind():             Package,
	apiextensions.CompositeResourceDefinitionGroupVersionKind.GroupKind(): Definition,
	approval.ApprovalGroupVersionKind.GroupKind():                         Approval,
}

// classOf goes by categories, which every user may read, unlike XRDs and CRDs.
func classOf(kind schema.GroupKind, categories []string) Class {
	for _, class := range []Class{Claim, Composite, Managed} {
		if slices.Contains(categories, string(class)) {
			return class
		}
	}
	return fixedClasses[kind]
}

// followKinds rests while no page is open, since discovery is large where there are many kinds.
func (inv *Inventory) followKinds(ctx context.Context) {
	go inv.watchCRDs(ctx)
	for {
		if inv.hasListeners() {
			inv.discover(ctx)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(kindsPoll):
		case <-inv.kindsDue:
			time.Sleep(discoveryLag)
		}
	}
}

func (inv *Inventory) watchCRDs(ctx context.Context) {
	for {
		if events, err := inv.names.Resource(extv1.SchemeGroupVersion.WithResource("customresourcedefinitions")).Watch(ctx, metav1.ListOptions{}); err == nil {
			for range events.ResultChan() {
				wake(inv.kindsDue)
			}
			events.Stop()
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Minute):
		}
	}
}

// discover starts a feed for each new kind, and stops those of the kinds that have gone.
func (inv *Inventory) discover(ctx context.Context) {
	lists, err := inv.served.ServerPreferredResources()
	// One aggregated API that is down must not hide the others.
	partial, isPartial := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err)
	if isPartial {
		err = nil
	}
	kinds := kindsIn(lists)
	inv.mu.Lock()
	changed := !inv.discovery.Tried || err != nil || inv.discovery.Err != nil
	inv.discovery = feed.State{Tried: true, Err: err}
	for name, s := range inv.shelves {
		if doubtful := err != nil || isPartial && partial.Groups[s.GroupVersion()] != nil; !doubtful && kinds[name] != s.Kind {
			s.stop()
			delete(inv.shelves, name)
			changed = true
		}
	}
	for name, kind := range kinds {
		if inv.shelves[name] == nil {
			inv.shelves[name], changed = inv.newShelf(ctx, kind), true
		}
	}
	inv.mu.Unlock()
	if changed {
		inv.notify(Claim, Composite, Managed, Package, Definition, Approval)
	}
}

func kindsIn(lists []*metav1.APIResourceList) map[schema.GroupKind]Kind {
	kinds := map[schema.GroupKind]Kind{}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			name := schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind)
			if class := classOf(name.GroupKind(), resource.Categories); class != "" && !strings.Contains(resource.Name, "/") {
				kinds[name.GroupKind()] = Kind{name, resource.Name, resource.Namespaced, class}
			}
		}
	}
	return kinds
}

func (inv *Inventory) newShelf(ctx context.Context, kind Kind) *shelf {
	s, namespaces := &shelf{Kind: kind}, []string{metav1.NamespaceAll}
	ctx, s.stop = context.WithCancel(ctx)
	switch {
	case kind.Namespaced && inv.scope.Only:
		namespaces = []string{inv.scope.Namespace}
	case kind.Namespaced:
		namespaces = append(namespaces, inv.scope.Namespace)
	case inv.scope.Only && (kind.Class == Composite || kind.Class == Managed):
		return s
	}
	s.rows = &feed.Feed[Row]{
		Resource: inv.objects.Resource(kind.GroupVersion().WithResource(kind.Plural)), Namespaces: namespaces,
		Digest:  func(object *unstructured.Unstructured) Row { return RowOf(kind.Class, object) },
		Changed: func() { inv.notify(kind.Class) },
	}
	if kind.Class == Managed {
		s.rows.Selector, s.rows.Turns = "!"+crossplane.LabelComposite, inv.turns
	}
	if kind.Class == Approval && inv.scope.Only {
		s.rows.Digest = func(object *unstructured.Unstructured) Row { return approvalRow(object, inv.scope.Namespace) }
	}
	go s.rows.Run(ctx)
	return s
}
