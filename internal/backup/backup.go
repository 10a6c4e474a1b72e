// Package backup takes a plane's objects out through its API, and puts them into another plane.
//
// Connect to a plane, which may run in either mode. Plane.Save writes all of it as it was at one revision.
// Plane.Restore pauses an empty plane and fills it. The file format is package archive's, and the pause package pause's.
package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/monoplane/monoplane/internal/backup/archive"
	"github.com/monoplane/monoplane/internal/backup/pause"
)

const (
	// upNamespace is the plane's own under `up`. In a cluster, that is the one with the lease.
	upNamespace = "monoplane-system"
	leaseName   = "crossplane-leader-election-core"
)

// The resources that get special treatment, as the archive names them.
const (
	crds                = "customresourcedefinitions.apiextensions.k8s.io"
	namespaces          = "namespaces"
	secrets             = "secrets"
	configMaps          = "configmaps"
	clusterRoles        = "clusterroles.rbac.authorization.k8s.io"
	clusterRoleBindings = "clusterrolebindings.rbac.authorization.k8s.io"
	validatingWebhooks  = "validatingwebhookconfigurations.admissionregistration.k8s.io"
	mutatingWebhooks    = "mutatingwebhookconfigurations.admissionregistration.k8s.io"
	apiServices         = "apiservices.apiregistration.k8s.io"
	compositions        = "compositions.apiextensions.crossplane.io"
	definitions         = "compositeresourcedefinitions.apiextensions.crossplane.io"
	approvals           = "approvals.monoplane.dev"
)

// A Plane is a way into a running one, with an administrator's rights.
type Plane struct {
	Mode archive.Mode
	// Namespace is the plane's own.
	Namespace string

	objects dynamic.Interface
	typed   kubernetes.Interface
	// served has the kinds that can be listed and created, by resource, each in its preferred version.
	served map[string]kind
}

type kind struct {
	resource schema.GroupVersionResource
	name     string
	// acts is set for managed resources and packages.
	acts bool
}

func (k kind) String() string { return k.resource.GroupResource().String() }

// Connect asks a plane how it runs, and what it serves.
func Connect(ctx context.Context, config *rest.Config) (_ *Plane, err error) {
	config = rest.CopyConfig(config)
	config.QPS, config.WarningHandlerWithContext = -1, rest.NoWarnings{}
	p := &Plane{Mode: archive.Up, Namespace: upNamespace}
	if p.objects, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	if p.typed, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	if err := p.discover(); err != nil {
		return nil, fmt.Errorf("cannot ask the plane what it serves: %w", err)
	}
	if _, found := p.served["pods"]; found {
		p.Mode = archive.Cluster
		leases, err := p.typed.CoordinationV1().Leases("").List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=" + leaseName})
		if err != nil {
			return nil, fmt.Errorf("cannot look for the plane's namespace: %w", err)
		}
		if len(leases.Items) != 1 {
			return nil, fmt.Errorf("this cluster has %d Leases named %s, and one with Monoplane has one: install the chart, or pass another --kubeconfig",
				len(leases.Items), leaseName)
		}
		p.Namespace = leases.Items[0].Namespace
	}
	return p, nil
}

func (p *Plane) discover() error {
	lists, err := p.typed.Discovery().ServerPreferredResources()
	p.served = map[string]kind{}
	for _, list := range discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list", "create"}}, lists) {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return err
		}
		for _, resource := range list.APIResources {
			found := kind{version.WithResource(resource.Name), resource.Kind, slices.Contains(resource.Categories, "managed") || slices.Contains(resource.Categories, "pkg")}
			p.served[found.String()] = found
		}
	}
	// An aggregated API that does not answer stores nothing here.
	if p.serves(secrets) && p.serves(crds) && (err == nil || discovery.IsGroupDiscoveryFailedError(err)) {
		return nil
	}
	if err == nil {
		err = errors.New("it has no Secrets or no CRDs")
	}
	return err
}

func (p *Plane) serves(resource string) bool {
	_, found := p.served[resource]
	return found
}

// Resume ends the pause of a restore, and reports whether there was one.
func (p *Plane) Resume(ctx context.Context) (bool, error) {
	paused, err := pause.Get(ctx, p.typed)
	if paused == nil {
		return false, err
	}
	return true, paused.End(ctx)
}
