// Package standin does all that follows when a substitute stands in for a Provider: it keeps its service account
// and its TerraformProvider, says how healthy it is, and moves the real package's resources into it when asked. Call Start once.
package standin

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/identity"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/move"
	"github.com/monoplane/monoplane/internal/xpkg/substitute"
)

// Options are what the controller needs of the plane.
type Options struct {
	Namespace string
	// Successor returns a substitute ready to look at resources, and false while its Terraform provider is not loaded.
	Successor func(*substitute.Substitute) (move.Successor, bool)
}

// Start runs the controller until the context ends or stop is called.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger, options Options) (stop func()) {
	return loop.Start(ctx, client, log, loop.Spec{Name: "substitute", Kind: pkg.ProviderGroupVersionKind, Reconcile: options.reconcile}).Stop
}

// work is one pass over one Provider that is named like a substitute.
type work struct {
	Options
	*loop.Pass
	substitute *substitute.Substitute
	// family are the Providers of the same substitute, this one included.
	family []*unstructured.Unstructured
	move   *move.Move
}

// newWork returns nil for a Provider that has no substitute.
func (o Options) newWork(ctx context.Context, pass *loop.Pass) (w *work, err error) {
	w = &work{Options: o, Pass: pass, substitute: substitute.Named(substitute.KindProvider, identity.Package(pass.Object))}
	if w.substitute == nil {
		return nil, nil
	}
	if w.family, err = identity.Providers(ctx, pass.Client, w.substitute); err != nil {
		return nil, err
	}
	if w.move, err = move.Find(ctx, pass.Client, o.Namespace, w.substitute); err != nil {
		return nil, err
	}
	return w, nil
}

// standsIn reports whether the substitute answers for the Provider, or is to. An annotation that is wrong is the package manager's to report.
func (w *work) standsIn() bool {
	described := substitute.Package{Kind: substitute.KindProvider, Reference: identity.Package(w.Object), Annotations: w.Object.GetAnnotations()}
	for _, revision := range w.move.Revisions {
		described.Pulled = append(described.Pulled, function.Field[string](revision.Object, "spec", "image"))
	}
	decision, _ := substitute.Decide(described)
	return decision.Substitute != nil
}

func (o Options) reconcile(ctx context.Context, pass *loop.Pass) error {
	w, err := o.newWork(ctx, pass)
	if err == nil && w != nil && w.standsIn() {
		return w.serve(ctx)
	}
	if err != nil {
		return err
	}
	if pass.RemoveCondition(TypeMoved); w != nil {
		return w.move.Undo(ctx)
	}
	return nil
}

func (w *work) serve(ctx context.Context) error {
	unwell := errors.Join(w.keepAccount(ctx), w.checkHealth(ctx))
	if loop.IsStale(unwell) {
		return unwell
	}
	moveErr := w.advanceMove(ctx)
	switch {
	case len(w.move.Revisions) > 0:
		// Its health is still that of the real package, and the substitute cannot be well until that has gone.
		return moveErr
	case unwell != nil:
		w.SetCondition(crossplane.False(pkg.TypeHealthy, pkg.ReasonUnhealthy, unwell.Error()))
	default:
		w.SetCondition(crossplane.True(pkg.TypeHealthy, pkg.ReasonHealthy))
	}
	if errors.Is(unwell, errInstalling) {
		return moveErr
	}
	return errors.Join(moveErr, loop.WithReason(pkg.ReasonUnhealthy, unwell))
}

func (w *work) checkHealth(ctx context.Context) error {
	var bridgeErr error
	if w.substitute.Bridge != nil {
		bridgeErr = w.keepBridge(ctx)
	}
	if !w.move.Done() {
		return loop.Waiting(fmt.Errorf(`a real package has left its CRDs: to import their resources, annotate this Provider with %s: "true"`, pkg.AnnotationBuiltIn))
	}
	if w.substitute.Bridge != nil {
		return bridgeErr
	}
	crds, err := w.Client.ListByIndex(ctx, kube.CRDKind, move.BySubstitute, w.substitute.Name)
	if i := slices.IndexFunc(crds, func(crd *unstructured.Unstructured) bool { return custody.Owner(crd) != nil }); i >= 0 {
		owner, err := custody.Revision(ctx, w.Client, crds[i])
		return errors.Join(err, loop.Waiting(fmt.Errorf("%s belongs to ProviderRevision %s, which runs in place of what is built in: delete one of the two Providers", kube.RefOf(crds[i]), owner)))
	}
	return err
}

// own adds the Provider to an object's owners, and reports whether it was missing.
func (w *work) own(object *unstructured.Unstructured) bool {
	owners := object.GetOwnerReferences()
	if slices.ContainsFunc(owners, func(owner metav1.OwnerReference) bool { return owner.UID == w.Object.GetUID() }) {
		return false
	}
	object.SetOwnerReferences(append(owners, metav1.OwnerReference{
		APIVersion: w.Object.GetAPIVersion(), Kind: w.Object.GetKind(), Name: w.Object.GetName(), UID: w.Object.GetUID(),
	}))
	return true
}
