// Package packagerevision pulls and checks the image of each package revision, and establishes the active one's objects.
//
// It sets RevisionHealthy, and status.digest for as long as the image may be run. Running it is another controller's job.
package packagerevision

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/controller/lock"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/runner"
	"github.com/monoplane/monoplane/internal/xpkg"
)

// A Controller looks after the revisions of all three kinds.
type Controller struct {
	Packages *xpkg.Client
	// Namespace holds the Secrets, and the Services of packages.
	Namespace string
	// Yield returns nil once nothing built in looks after the kinds of the CRDs any more, so that a provider may.
	Yield func(ctx context.Context, client *kube.Client, revision *unstructured.Unstructured, crdNames []string) error
}

// Start runs the controllers until the context ends or stop is called.
func (c Controller) Start(ctx context.Context, client *kube.Client, log *slog.Logger) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var loops []*loop.Loop
	remembered := &memories{}
	reconcile := func(ctx context.Context, pass *loop.Pass) error {
		return c.reconcile(ctx, pass, remembered.of(pass.Ref()))
	}
	for _, kind := range pkg.Kinds() {
		loops = append(loops, loop.Start(ctx, client, log, loop.Spec{
			Name: strings.ToLower(kind.Kind) + "revision", Kind: pkg.RevisionKindOf(kind), Pausable: true, Reconcile: reconcile,
			Finalizer: pkg.RevisionFinalizer, Finalize: finalize, Gone: remembered.forget,
		}))
	}
	var sweeping sync.WaitGroup
	sweeping.Go(func() { c.keepCacheSmall(ctx, client, log) })
	return func() {
		cancel()
		for _, running := range loops {
			running.Stop()
		}
		sweeping.Wait()
	}
}

// finalize only waits for the program to stop: the package still owns the objects, and the Lock follows by itself.
func finalize(_ context.Context, pass *loop.Pass) (done bool, err error) {
	if running := pass.Condition(pkg.TypeRuntimeHealthy); running.Status == "" || running.Reason == runner.ReasonStopped {
		return true, nil
	}
	return false, unstructured.SetNestedField(pass.Object.Object, pkg.StateInactive, "spec", "desiredState")
}

// work is one pass over one revision.
type work struct {
	Controller
	*loop.Pass
	// revision has the fields that all three kinds share.
	revision *pkg.ConfigurationRevision
	parent   *unstructured.Unstructured
	memory   *memory
	// pull reads the accepted image's package, at most once.
	pull func() (*xpkg.Package, error)
	// caBundle is set if the package has webhooks.
	caBundle string
	// note is what there is to say of a healthy revision.
	note string
}

// A pendingError is a wait for another controller, which is no news.
type pendingError string

func (e pendingError) Error() string { return string(e) }

func (c Controller) reconcile(ctx context.Context, pass *loop.Pass, remembered *memory) error {
	revision, err := kube.Decode[pkg.ConfigurationRevision](pass.Object)
	if err != nil {
		return err
	}
	w := &work{Controller: c, Pass: pass, revision: revision, memory: remembered}
	parentKind := pkg.GroupVersion.WithKind(strings.TrimSuffix(revision.Kind, "Revision"))
	w.parent, err = pass.Client.Get(ctx, kube.Ref{Kind: parentKind, Name: revision.Labels[pkg.LabelPackage]})
	if w.parent == nil || w.parent.GetDeletionTimestamp() != nil || err != nil {
		// All stays as it is, for the instances that the package waits for or that were orphaned.
		return err
	}
	switch err = w.converge(ctx); {
	case loop.IsStale(err):
		return err
	case err != nil:
		w.SetCondition(crossplane.False(pkg.TypeRevisionHealthy, pkg.ReasonUnhealthy, err.Error()))
		if errors.As(err, new(pendingError)) {
			return nil
		}
		return loop.WithReason(pkg.ReasonUnhealthy, err)
	}
	healthy := crossplane.True(pkg.TypeRevisionHealthy, pkg.ReasonHealthy)
	healthy.Message = w.note
	w.SetCondition(healthy)
	return nil
}

func (w *work) parentSays(field string) string {
	value, _, _ := unstructured.NestedString(w.parent.Object, "status", field)
	return value
}

func (w *work) converge(ctx context.Context) error {
	if w.revision.Spec.DesiredState != pkg.StateActive {
		return w.rest(ctx)
	}
	if err := w.accept(ctx); err != nil {
		return err
	}
	if err := w.checkDependencies(ctx); err != nil {
		return err
	}
	return w.establish(ctx)
}

// rest keeps an inactive revision ready if it is next in line. Any other has to be accepted afresh if it returns.
func (w *work) rest(ctx context.Context) error {
	w.memory.established = nil
	// A successor takes control in one write, which leaves no moment for another package to take it.
	if w.parentSays("activeRevision") == "" {
		if err := w.release(ctx); err != nil {
			return err
		}
	}
	if w.parentSays("currentRevision") != w.revision.Name {
		delete(w.Status(), "digest")
		return nil
	}
	return w.accept(ctx)
}

// checkDependencies first waits for the Lock, which lets in one revision of one package for each repository.
func (w *work) checkDependencies(ctx context.Context) error {
	report, listed, err := lock.Dependencies(ctx, w.Client, w.Stored())
	if err != nil {
		return err
	}
	if !listed || w.parentSays("activeRevision") != w.revision.Name {
		if err := lock.CheckUnique(ctx, w.Client, w.parent, w.revision.Spec.Image); err != nil {
			return err
		}
		return pendingError("waiting for the Lock to list revision " + w.revision.Name)
	}
	if w.revision.Spec.SkipDependencyResolution {
		report.Found, report.Installed, report.Invalid, report.Err = 0, 0, 0, nil
	} else if report.Err == nil && report.Found == 0 && w.Status()["dependencies"] != nil {
		return pendingError("waiting for the Lock to list the dependencies of revision " + w.revision.Name)
	}
	for field, count := range map[string]int{"foundDependencies": report.Found, "installedDependencies": report.Installed, "invalidDependencies": report.Invalid} {
		w.SetStatus(field, int64(count))
	}
	if report.Err != nil {
		return pendingError(report.Err.Error())
	}
	return nil
}
