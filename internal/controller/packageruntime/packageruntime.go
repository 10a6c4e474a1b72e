// Package packageruntime runs the program of each active ProviderRevision and FunctionRevision, stops the others', and
// says how that goes in the RuntimeHealthy condition. Call Start once.
package packageruntime

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/catalog/trust"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/runner"
)

const (
	// reasonWaiting is for a program that has not been started since its revision became active.
	reasonWaiting = "AwaitingStart"

	renewalInterval = 12 * time.Hour
	stopTimeout     = 10 * time.Second
)

// Start runs the controller until stop is called, which also closes the runner.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger, programs runner.Runner, certificates *trust.Store) (stop func()) {
	r := reconciler{runner: programs, certificates: certificates}
	loops := map[schema.GroupVersionKind]*loop.Loop{}
	for _, kind := range []schema.GroupVersionKind{pkg.ProviderRevisionGroupVersionKind, pkg.FunctionRevisionGroupVersionKind} {
		loops[kind] = loop.Start(ctx, client, log, loop.Spec{
			Name: "runtime/" + strings.ToLower(kind.Kind), Kind: kind, Reconcile: r.reconcile,
			// A deleted provider is needed until its resources are gone. The revision's own controller knows when that is:
			// it then makes the revision inactive, and removes the finalizer.
			Finalizer: pkg.RevisionFinalizer,
			Finalize:  func(ctx context.Context, pass *loop.Pass) (bool, error) { return false, r.reconcile(ctx, pass) },
			Gone: func(revision kube.Ref) {
				ctx, cancel := context.WithTimeout(ctx, stopTimeout)
				defer cancel()
				if _, err := programs.Stop(ctx, client, revision); err != nil {
					log.Debug("Cannot stop a deleted revision; the garbage collector is left to", "revision", revision.String(), "err", err)
				}
				if err := programs.Tidy(ctx, client); err != nil && ctx.Err() == nil {
					log.Warn("Cannot remove the logs of a deleted package", "err", err)
				}
			},
		})
	}
	programs.OnChange(func(revision kube.Ref) { loops[revision.Kind].Wake("", revision.Name) })
	return func() {
		programs.OnChange(nil)
		for _, running := range loops {
			running.Stop()
		}
		programs.Close()
	}
}

type reconciler struct {
	runner       runner.Runner
	certificates *trust.Store
}

// A revision is of either kind: a provider's only lacks the endpoint.
type revision struct {
	*pkg.FunctionRevision
	pass *loop.Pass
}

func (r revision) function() bool { return r.pass.Ref().Kind == pkg.FunctionRevisionGroupVersionKind }

func (r revision) packageName() string { return r.Labels[pkg.LabelPackage] }

// started outlasts a restart of the plane.
func (r revision) started() bool {
	reason := r.pass.Condition(pkg.TypeRuntimeHealthy).Reason
	return reason == pkg.ReasonHealthy || reason == pkg.ReasonUnhealthy
}

func (r revision) established() bool {
	healthy := r.pass.Condition(pkg.TypeRevisionHealthy)
	return healthy.Status == metav1.ConditionTrue && healthy.ObservedGeneration == r.Generation
}

func (r revision) notRunning(message string) {
	reason := reasonWaiting
	if r.started() {
		reason = pkg.ReasonUnhealthy
	}
	r.pass.SetCondition(crossplane.False(pkg.TypeRuntimeHealthy, reason, message))
}

func (r reconciler) reconcile(ctx context.Context, pass *loop.Pass) error {
	decoded, err := kube.Decode[pkg.FunctionRevision](pass.Object)
	if err != nil {
		return err
	}
	subject := revision{FunctionRevision: decoded, pass: pass}
	if subject.Spec.DesiredState == pkg.StateActive {
		err = r.run(ctx, subject)
	} else {
		err = r.stop(ctx, subject, "The revision is inactive")
	}
	if err != nil && !loop.IsStale(err) {
		subject.notRunning(err.Error())
	}
	return loop.WithReason(pkg.ReasonUnhealthy, err)
}

func (r reconciler) stop(ctx context.Context, subject revision, why string) error {
	subject.pass.SetStatus("endpoint", "")
	stopped, err := r.runner.Stop(ctx, subject.pass.Client, subject.pass.Ref())
	condition := crossplane.False(pkg.TypeRuntimeHealthy, "Stopping", "Waiting for the program to end")
	if stopped {
		condition = crossplane.False(pkg.TypeRuntimeHealthy, runner.ReasonStopped, why)
	}
	subject.pass.SetCondition(condition)
	return err
}

func (r reconciler) run(ctx context.Context, subject revision) error {
	if subject.packageName() == "" {
		return loop.Waiting(errors.New("the revision lacks the label " + pkg.LabelPackage + "; install a package, which makes its own revisions"))
	}
	if newer, err := r.superseded(ctx, subject); err != nil {
		return err
	} else if newer != "" {
		subject.pass.SetStatus("endpoint", "")
		subject.pass.SetCondition(crossplane.False(pkg.TypeRuntimeHealthy, reasonWaiting, "Revision "+newer+" is active too, and runs instead; make one of them Inactive"))
		_, err := r.runner.Stop(ctx, subject.pass.Client, subject.pass.Ref())
		return err
	}
	if subject.pass.Condition(pkg.TypeVerified).IsFalse() {
		return r.stop(ctx, subject, "The image has not passed verification; see Verified")
	}
	// These come first, because the revision's webhooks cannot be put in place without them.
	certificate, err := r.issue(ctx, subject)
	if err != nil {
		return err
	}
	if reason, err := r.mustWait(ctx, subject); err != nil {
		return err
	} else if reason != "" {
		subject.notRunning(reason)
		return nil
	}
	workload, err := r.describe(ctx, subject, certificate)
	if err != nil {
		return err
	}
	status, err := r.runner.Run(ctx, subject.pass.Client, workload)
	if err == nil {
		report(subject, status, slices.Concat(workload.Ignored, status.Ignored))
	}
	return err
}

// superseded names another active revision of the package that is to run in place of this one.
func (r reconciler) superseded(ctx context.Context, subject revision) (string, error) {
	others, err := subject.others(ctx)
	for _, other := range others {
		later := other.Spec.Revision > subject.Spec.Revision || other.Spec.Revision == subject.Spec.Revision && other.Name > subject.Name
		if later && other.Spec.DesiredState == pkg.StateActive {
			return other.Name, nil
		}
	}
	return "", err
}

func (r revision) others(ctx context.Context) (others []*pkg.FunctionRevision, err error) {
	all, err := r.pass.Client.List(ctx, r.pass.Ref().Kind, "", map[string]string{pkg.LabelPackage: r.packageName()})
	for _, object := range all {
		// One that cannot be read cannot be run either.
		if other, err := kube.Decode[pkg.FunctionRevision](object); err == nil && other.Name != r.Name {
			others = append(others, other)
		}
	}
	return others, err
}

func (r reconciler) issue(ctx context.Context, subject revision) (certificate string, err error) {
	program := trust.Program{Package: subject.packageName(), Calls: !subject.function()}
	if !subject.disowning() {
		program.Owner = subject.pass.Stored()
	}
	if certificate, err = r.certificates.IssueTo(ctx, subject.pass.Client, program, time.Now()); err != nil {
		return "", fmt.Errorf("cannot issue certificates: %w", err)
	}
	subject.pass.Poll(renewalInterval)
	subject.pass.SetStatus("tlsServerSecretName", trust.ServerSecret(program.Package))
	if program.Calls {
		subject.pass.SetStatus("tlsClientSecretName", trust.ClientSecret(program.Package))
	}
	return certificate, nil
}

// mustWait says why the program may not be started yet. One that runs already is left running, as on a takeover.
func (r reconciler) mustWait(ctx context.Context, subject revision) (string, error) {
	switch {
	case subject.Status.Digest == "":
		return "Waiting for the image to be pulled and accepted; see RevisionHealthy", nil
	case subject.function():
		return "", nil
	case !subject.started() && !subject.established():
		return "Waiting for the revision's kinds to be in place; see RevisionHealthy", nil
	}
	// Two of a provider's revisions at once could each create the same thing.
	others, err := subject.others(ctx)
	for _, other := range others {
		ref := kube.Ref{Kind: subject.pass.Ref().Kind, Name: other.Name}
		if stopped, err := r.runner.Stop(ctx, subject.pass.Client, ref); !stopped {
			subject.pass.After(time.Second)
			return "Waiting for the program of revision " + other.Name + " to end", err
		}
	}
	return "", err
}

func report(subject revision, status runner.Status, ignored []string) {
	if subject.function() {
		subject.pass.SetStatus("endpoint", status.Endpoint)
	}
	condition := crossplane.False(pkg.TypeRuntimeHealthy, pkg.ReasonUnhealthy, status.Message)
	if status.Ready {
		condition.Status, condition.Reason = metav1.ConditionTrue, pkg.ReasonHealthy
	}
	if len(ignored) > 0 {
		condition.Message += ". These parts of the runtime config have no effect here: " + strings.Join(ignored, ", ")
	}
	subject.pass.SetCondition(condition)
}
