// Package function says on each Function what answers for it and whether that is well, and keeps the certificates
// of those that run elsewhere. It has the package manager install those that must be pulled. Call Start once.
package function

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/catalog"
	"github.com/monoplane/monoplane/internal/catalog/trust"
	"github.com/monoplane/monoplane/internal/controller/packages"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

const (
	// renewalInterval is how often certificates are checked for their age.
	renewalInterval = 12 * time.Hour
	// probeInterval keeps the cause current while an endpoint is away. Its return needs no timer.
	probeInterval = 3 * time.Second
)

// Start runs the controller until the context ends or stop is called.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger, functions *catalog.Catalog, manager packages.Manager) (stop func()) {
	running := loop.Start(ctx, client, log, loop.Spec{
		Name: "function", Kind: pkg.FunctionGroupVersionKind, Pausable: true, Reconcile: reconciler{functions, manager}.reconcile,
		Gone: func(ref kube.Ref) { functions.Connections.Disconnect(ref.Name) },
	})
	functions.Connections.OnChange(func(name string) { running.Wake("", name) })
	return func() {
		functions.Connections.OnChange(nil)
		running.Stop()
	}
}

type reconciler struct {
	functions *catalog.Catalog
	manager   packages.Manager
}

func (r reconciler) reconcile(ctx context.Context, pass *loop.Pass) error {
	installed, err := kube.Decode[pkg.Function](pass.Object)
	if err != nil {
		return err
	}
	choice, err := catalog.Choose(installed.Name, installed)
	setStatus(pass, installed, choice)
	if err != nil {
		r.functions.Connections.Disconnect(installed.Name)
		pass.SetCondition(crossplane.False(pkg.TypeInstalled, pkg.ReasonInactive, err.Error()))
		return loop.Waiting(unhealthy(pass, err))
	}
	switch pulled, err := catalog.NeedsPackage(ctx, pass.Client, installed.Name, choice); {
	case err != nil:
		return err
	case pulled:
		return r.manager.Install(ctx, pass, choice.Doubt)
	case choice.Endpoint == "":
		r.functions.Connections.Disconnect(installed.Name)
	}
	if err := packages.Uninstall(ctx, pass); err != nil {
		return err
	}
	active := crossplane.True(pkg.TypeInstalled, pkg.ReasonActive)
	active.Message = describe(installed, choice)
	pass.SetCondition(active)

	if choice.Endpoint != "" {
		if err := r.reach(ctx, pass, choice); err != nil {
			return unhealthy(pass, err)
		}
	}
	pass.SetCondition(crossplane.True(pkg.TypeHealthy, pkg.ReasonHealthy))
	return nil
}

// reach makes sure that a Function's endpoint can be called. A change of health wakes all who use the Function.
func (r reconciler) reach(ctx context.Context, pass *loop.Pass, choice catalog.Choice) error {
	name := pass.Object.GetName()
	if !choice.Insecure {
		replaced, err := r.functions.Certificates.Issue(ctx, pass.Client, pass.Stored(), time.Now())
		if err != nil {
			return fmt.Errorf("cannot issue certificates: %w", err)
		}
		if replaced {
			secret := kube.SecretRef(r.functions.Certificates.Namespace, trust.ServerSecret(name))
			pass.Event("CertificateRenewed", secret.String()+" has new content; restart the function with it")
		}
		pass.Poll(renewalInterval)
	}
	connection, err := r.functions.Connect(ctx, pass.Client, name, choice)
	if err != nil {
		return err
	}
	pass.Slowly(func() { err = connection.Reachable(ctx) })
	if err != nil {
		pass.Poll(probeInterval)
	}
	return loop.Waiting(err)
}

func unhealthy(pass *loop.Pass, cause error) error {
	pass.SetCondition(crossplane.False(pkg.TypeHealthy, pkg.ReasonUnhealthy, cause.Error()))
	return loop.WithReason(pkg.ReasonUnhealthy, cause)
}

func setStatus(pass *loop.Pass, installed *pkg.Function, choice catalog.Choice) {
	fields := map[string]string{"currentIdentifier": installed.Spec.Package, "builtIn": choice.BuiltIn, "endpoint": choice.Endpoint, "tlsServerSecretName": ""}
	if choice.Endpoint != "" && !choice.Insecure {
		fields["tlsServerSecretName"] = trust.ServerSecret(installed.Name)
	}
	for field, value := range fields {
		pass.SetStatus(field, value)
	}
}

func describe(installed *pkg.Function, choice catalog.Choice) string {
	endpoint := "the function at " + choice.Endpoint + ", over mutual TLS"
	if choice.Insecure {
		endpoint = "the function at " + choice.Endpoint + ", in plaintext"
	}
	message := "Calls go to " + endpoint
	if choice.BuiltIn != "" {
		message = "The built-in " + choice.BuiltIn + " stands in for the package"
		if choice.Endpoint != "" {
			message += "; inputs that need its image go to " + endpoint
		}
	}
	if idle := idleFields(installed.Spec); len(idle) > 0 {
		message += ". No package is pulled or run, so these have no effect: " + strings.Join(idle, ", ")
	}
	return message
}

// idleFields names the settings for pulling and running a package that are not at their defaults.
func idleFields(spec pkg.FunctionSpec) []string {
	var idle []string
	note := func(field string, set bool) {
		if set {
			idle = append(idle, "spec."+field)
		}
	}
	note("packagePullPolicy", spec.PackagePullPolicy != "" && spec.PackagePullPolicy != "IfNotPresent")
	note("packagePullSecrets", len(spec.PackagePullSecrets) > 0)
	note("revisionActivationPolicy", spec.RevisionActivationPolicy == "Manual")
	note("revisionHistoryLimit", spec.RevisionHistoryLimit != nil && *spec.RevisionHistoryLimit != 1)
	note("ignoreCrossplaneConstraints", spec.IgnoreCrossplaneConstraints)
	note("skipDependencyResolution", spec.SkipDependencyResolution)
	note("commonLabels", len(spec.CommonLabels) > 0)
	note("commonAnnotations", len(spec.CommonAnnotations) > 0)
	note("runtimeConfigRef", spec.RuntimeConfigRef != nil && spec.RuntimeConfigRef.Name != "default")
	note("controllerConfigRef", spec.ControllerConfigRef != nil)
	return idle
}
