// Package plane wires Monoplane's kinds, controllers, providers and functions to an API server.
//
// Install puts the kinds in place. Once the API server puts writes to Plane.Reviewer, Plane.Start runs the
// controllers. Nothing here knows whether that server is embedded or a cluster's. What runs is listed in controllers.go.
package plane

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/catalog"
	"github.com/monoplane/monoplane/internal/controller/handover"
	"github.com/monoplane/monoplane/internal/controller/terraformprovider"
	"github.com/monoplane/monoplane/internal/identity"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed"
	"github.com/monoplane/monoplane/internal/provider/terraform/install"
	"github.com/monoplane/monoplane/internal/provider/workspace"
	"github.com/monoplane/monoplane/internal/runner"
)

// Namespace is only the default of Options.Namespace, which is the one to use.
const Namespace = "monoplane-system"

// Options are the plane's settings.
type Options struct {
	// Namespace holds what is the plane's own, such as providers' state. Any but the default must exist.
	Namespace string
	// AddressCRD, if set, tells a CRD where in the cluster its conversion is served.
	AddressCRD func(*extv1.CustomResourceDefinition)
	// Runner runs the programs of packages; by default, as Deployments.
	Runner runner.Runner
	// PollInterval is how often an external resource is checked for drift.
	PollInterval time.Duration
	// LocalRoot is the absolute path of the folder to which provider local is confined.
	LocalRoot string
	// Workspaces says where modules run, and whether tenants may run them.
	Workspaces workspace.Options
	// Packages says where packages are kept, and how their dependencies and kinds are handled.
	Packages PackageOptions
	// Approvals says when the brake holds changes.
	Approvals ApprovalOptions
	// Plugins says where Terraform providers come from, and where they are kept.
	Plugins install.Installer
	Logger  *slog.Logger
}

// A Plane is a set of controllers.
type Plane struct {
	options Options
	config  *rest.Config
	client  *kube.Client
	// functions is shared by all that runs or checks a pipeline.
	functions *catalog.Catalog
	terraform *terraformprovider.Controller
	handover  *handover.Controller
	accounts  identity.Accounts
	approvals *approval.Gate
	// managedChanges is shared by all providers.
	managedChanges managed.Changes

	cancel context.CancelFunc
	// wait returns once the controllers, whose context has ended, have too.
	wait func()
	// mu guards the two lists, which are made again when a pause ends.
	mu sync.Mutex
	// stops wait for controllers, whose context has ended, to finish and record what they were doing.
	stops []func()
	// changes each describe external changes that are under way.
	changes []func() []string
}

// Metrics returns the controllers' metrics.
func Metrics() prometheus.Gatherer { return metrics.Registry }

// New returns a plane that can review writes. It makes no request.
func New(config *rest.Config, options Options) (*Plane, error) {
	options.Namespace = cmp.Or(options.Namespace, Namespace)
	client, err := kube.New(config)
	if err != nil {
		return nil, err
	}
	p := &Plane{options: options, config: config, client: client, functions: catalog.New(options.Namespace), cancel: func() {}, wait: func() {}}
	p.approvals = p.newApprovals(options.Approvals)
	p.terraform = p.newTerraformProviders()
	return p, p.prepareProviders()
}

// Install creates the plane's namespace and kinds, and returns once the kinds are served.
// It writes only what is missing or has changed.
func (p *Plane) Install(ctx context.Context) error {
	definitions, err := crds(p.options)
	if err != nil {
		return err
	}
	if p.options.Namespace == Namespace {
		if err := installNamespace(ctx, p.config); err != nil {
			return err
		}
	}
	if err := installPublicRoles(ctx, p.config); err != nil {
		return err
	}
	if definitions, err = p.handover.Installable(ctx, definitions); err != nil {
		return err
	}
	return p.installCRDs(ctx, definitions)
}

// installCRDs is how every CRD of the plane's own is written.
func (p *Plane) installCRDs(ctx context.Context, definitions []*extv1.CustomResourceDefinition) error {
	if p.options.AddressCRD != nil {
		for _, definition := range definitions {
			p.options.AddressCRD(definition)
		}
	}
	return installCRDs(ctx, p.config, definitions)
}

// Start runs the controllers, but while a restore pauses them, until Stop. That must be called even if Start fails.
func (p *Plane) Start(ctx context.Context) error {
	ctx, p.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return p.superviseControllers(ctx)
}

// Stop ends the controllers. It returns once every external change that had begun has finished and been
// recorded, so the API server must stay up until then.
func (p *Plane) Stop() {
	p.cancel()
	p.wait()
}

// Close ends the plane's watches. The reviewer needs them for as long as the API server takes writes.
func (p *Plane) Close() {
	p.functions.Connections.Close()
	p.accounts.Tokens.Close()
	p.client.Close()
}

// ExternalChanges describes the creates, updates and deletes that are under way in external systems.
func (p *Plane) ExternalChanges() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	var all []string
	for _, changes := range p.changes {
		all = append(all, changes()...)
	}
	return all
}
