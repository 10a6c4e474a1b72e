// Package runner says what it is to run a provider's or function's package.
//
// Describe turns a revision and its DeploymentRuntimeConfig into a Workload, and a Runner keeps that running:
// runner/deployment in a cluster, and runner/local as a process on this machine.
package runner

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// Port is where a function takes calls, and a provider answers webhooks.
const Port = 9443

// ReasonStopped is that of a revision's RuntimeHealthy once nothing runs for it any more.
const ReasonStopped = "Stopped"

// Labels of a package's pods. The first two hold the package's name.
const (
	LabelProvider = "pkg.crossplane.io/provider"
	LabelFunction = "pkg.crossplane.io/function"
	LabelRevision = "pkg.crossplane.io/revision"
)

// A Runner keeps workloads running. It is safe for concurrent use, and no method but Close waits for a program.
type Runner interface {
	// Run makes the workload the one that runs for its package, and says how it is. It reads through the client,
	// so the caller is woken by what matters in the API server.
	Run(ctx context.Context, client *kube.Client, workload Workload) (Status, error)
	// Stop ends what runs for a revision, and reports whether nothing does any more.
	Stop(ctx context.Context, client *kube.Client, revision kube.Ref) (stopped bool, err error)
	// Tidy removes what is kept on this machine for packages that have no revision any more.
	Tidy(ctx context.Context, client *kube.Client) error
	// OnChange sets what is called for a change that the API server knows nothing of. It must not block.
	OnChange(changed func(revision kube.Ref))
	// Close ends what is not to outlive the plane, and waits until it has ended. After it, OnChange opens the runner again.
	Close()
}

// A Workload is one revision of a package, described as a cluster would run it.
type Workload struct {
	Revision kube.Ref
	// Package is the name of the Provider or Function, and of its Service.
	Package string
	// Function tells a function from a provider.
	Function bool
	// Serves says that the program is of no use until it answers at Port.
	Serves bool

	Deployment *appsv1.Deployment
	Service    *corev1.Service
	// Account is nil if the runtime config names a service account that somebody else keeps.
	Account *corev1.ServiceAccount
	// Configured is the part of Deployment that the runtime config wrote.
	Configured appsv1.DeploymentSpec
	// Ignored names the fields of the runtime config that no runner applies.
	Ignored []string

	// Image is the container's, by digest where that is known, for a runner that has no kubelet to fetch it.
	Image xpkg.Source
}

// Status is how a workload is.
type Status struct {
	Ready bool
	// Message says how it runs or, if it is not ready, why not.
	Message string
	// Endpoint is where the plane reaches Port.
	Endpoint string
	// Ignored names the fields of the runtime config that this runner cannot apply.
	Ignored []string
}
