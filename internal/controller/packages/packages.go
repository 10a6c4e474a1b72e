// Package packages turns each Provider, Configuration and Function into revisions, and says which of them is active.
//
// Manager.Start runs the controllers of Providers and Configurations. That of Functions has more to decide, and
// calls Manager.Install for those that are to be pulled.
package packages

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/controller/lock"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/xpkg"
	"github.com/monoplane/monoplane/internal/xpkg/substitute"
)

// finalizer keeps a package for as long as its kinds have instances.
const finalizer = "monoplane.dev/package"

// A Manager installs packages.
type Manager struct {
	Packages *xpkg.Client
	// Namespace holds the pull Secrets.
	Namespace string
}

// Start runs the controllers until the context ends or stop is called.
func (m Manager) Start(ctx context.Context, client *kube.Client, log *slog.Logger) (stop func()) {
	start := func(name string, kind schema.GroupVersionKind, reconcile func(context.Context, *loop.Pass) error) *loop.Loop {
		return loop.Start(ctx, client, log, loop.Spec{Name: name, Kind: kind, Pausable: true, Reconcile: reconcile, Finalizer: finalizer, Finalize: finalize})
	}
	providers := start("provider", pkg.ProviderGroupVersionKind, m.reconcileProvider)
	configurations := start("configuration", pkg.ConfigurationGroupVersionKind, func(ctx context.Context, pass *loop.Pass) error {
		return m.Install(ctx, pass, "")
	})
	return func() {
		providers.Stop()
		configurations.Stop()
	}
}

// work is one pass over one package.
type work struct {
	*loop.Pass
	// object has a Provider's type whatever its kind, since that has the fields of all three.
	object *pkg.Provider
	// revisions are the package's own, the oldest first.
	revisions []*revision
}

func newWork(ctx context.Context, pass *loop.Pass) (*work, error) {
	object, err := kube.Decode[pkg.Provider](pass.Object)
	if err != nil {
		return nil, err
	}
	w := &work{Pass: pass, object: object}
	return w, w.readRevisions(ctx)
}

// Install gives a package the revision that its spec asks for, and reports on it. A doubt, if there is one, says why
// nothing built in stands in for the package.
func (m Manager) Install(ctx context.Context, pass *loop.Pass, doubt string) error {
	if err := pass.Save(ctx); err != nil {
		return err
	}
	w, err := newWork(ctx, pass)
	if err != nil {
		return err
	}
	current, err := m.currentRevision(ctx, w)
	if loop.IsStale(err) {
		return err
	}
	// Whatever is wrong with the version that is asked for, one that is installed can still be switched on and off.
	active, activationErr := w.activate(ctx, current)
	if activationErr != nil {
		return activationErr
	}
	if err != nil {
		return w.refuse(withDoubt(err, doubt), active)
	}
	w.report(current, active, doubt)
	return w.trimHistory(ctx, current, active)
}

func withDoubt(err error, doubt string) error {
	if doubt == "" {
		return err
	}
	return fmt.Errorf(`%w. What is built in does not stand in for the package, as %s; if the two are alike, annotate it %s: "true"`, err, doubt, pkg.AnnotationBuiltIn)
}

// Uninstall removes the revisions of a Function that no longer needs its package.
func Uninstall(ctx context.Context, pass *loop.Pass) error {
	if err := lock.Ensure(ctx, pass.Client); err != nil {
		return err
	}
	w, err := newWork(ctx, pass)
	if err != nil {
		return err
	}
	w.forgetRevisions()
	return w.deleteRevisions(ctx, w.revisions)
}

func (w *work) forgetRevisions() {
	for _, field := range []string{"currentRevision", "activeRevision", "resolvedPackage", "appliedImageConfigRefs"} {
		delete(w.Status(), field)
	}
}

func (m Manager) reconcileProvider(ctx context.Context, pass *loop.Pass) error {
	w, err := newWork(ctx, pass)
	if err != nil {
		return err
	}
	pulled, err := lock.PulledProviders(ctx, pass.Client)
	if err != nil {
		return err
	}
	decision, err := substitute.Decide(substitute.Package{
		Kind: substitute.KindProvider, Reference: w.object.Spec.Package, Annotations: w.object.Annotations, Pulled: pulled,
	})
	switch {
	case err != nil:
		return w.refuse(loop.Waiting(err), nil)
	case decision.Substitute == nil:
		w.SetStatus("builtIn", "")
		return m.Install(ctx, pass, decision.Doubt)
	case decision.Moving:
		w.SetStatus("builtIn", "")
		w.SetCondition(crossplane.False(pkg.TypeInstalled, pkg.ReasonInactive, "Its resources are moving to the built-in "+decision.Substitute.String()))
		return nil
	}
	return w.standIn(ctx, decision.Substitute)
}

// standIn leaves Healthy to the controller that runs the substitute.
func (w *work) standIn(ctx context.Context, s *substitute.Substitute) error {
	if err := lock.CheckUnique(ctx, w.Client, w.Stored(), w.object.Spec.Package); err != nil {
		if errors.As(err, new(lock.DuplicateError)) {
			w.SetStatus("builtIn", "")
			return w.refuse(loop.Waiting(err), nil)
		}
		return err
	}
	// These are of whatever spec.package named before.
	if err := w.setStates(ctx, nil); err != nil {
		return err
	}
	w.forgetRevisions()
	w.SetStatus("builtIn", s.String())
	w.SetStatus("currentIdentifier", w.object.Spec.Package)
	installed := crossplane.True(pkg.TypeInstalled, pkg.ReasonActive)
	installed.Message = "The built-in " + s.String() + " stands in for the package"
	w.SetCondition(installed)
	return nil
}

func objectsOf(revisions []*revision) []*unstructured.Unstructured {
	objects := make([]*unstructured.Unstructured, len(revisions))
	for i, r := range revisions {
		objects[i] = r.object
	}
	return objects
}

// newest returns the last of the package's revisions that passes a test, or nil.
func (w *work) newest(test func(*revision) bool) *revision {
	for _, r := range slices.Backward(w.revisions) {
		if test(r) {
			return r
		}
	}
	return nil
}
