// Package definition serves the kinds that XRDs define: it keeps their CRDs, and runs the controllers of their
// composite resources and claims for as long as any may exist. Call Start once.
package definition

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/progress"
	"github.com/monoplane/monoplane/internal/xrd"
)

const (
	finalizerDefined = "defined.apiextensions.crossplane.io"
	finalizerOffered = "offered.apiextensions.crossplane.io"
	fieldManager     = "apiextensions.crossplane.io/definition"

	reasonCannotServe = "CannotServe"
)

// A Starter runs the controller of one kind until the context ends or stop is called.
type Starter func(ctx context.Context, definition xrd.Definition) (stop func(), err error)

// A role is one of the two kinds that an XRD may define.
type role struct {
	start Starter
	// condition is the type of the XRD's condition for this kind, and noun the end of its reasons.
	condition, noun string
	statusField     string
}

type reconciler struct {
	// roles are in the order of xrd.CRDs: composite resources, then claims.
	roles       []*role
	controllers *controllers
}

// Start runs the controller, and all those that it starts, until the context ends or stop is called.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger, composites, claims Starter) (stop func()) {
	r := &reconciler{
		controllers: newControllers(ctx),
		roles: []*role{
			{start: composites, condition: "Established", noun: "CompositeResource", statusField: "compositeResourceType"},
			{start: claims, condition: "Offered", noun: "CompositeResourceClaim", statusField: "compositeResourceClaimType"},
		},
	}
	definitions := loop.Start(ctx, client, log, loop.Spec{
		Name:      "definition",
		Kind:      v1.CompositeResourceDefinitionGroupVersionKind,
		Reconcile: r.reconcile,
		Finalizer: finalizerDefined,
		Finalize:  r.finalize,
		Gone:      func(ref kube.Ref) { r.controllers.stopAllOf(ref.Name) },
	})
	return func() {
		definitions.Stop()
		r.controllers.stopAll()
	}
}

func (r *reconciler) reconcile(ctx context.Context, pass *loop.Pass) error {
	x, err := xrd.Decode(pass.Object)
	if err != nil {
		return err
	}
	if x.Spec.ClaimNames != nil && !slices.Contains(x.Finalizers, finalizerOffered) {
		pass.Object.SetFinalizers(append(x.Finalizers, finalizerOffered))
	}
	if err := pass.Save(ctx); err != nil {
		return err
	}
	kinds, err := r.observe(ctx, pass.Client.Get, x)
	if err != nil {
		return err
	}

	// However the XRD is broken, what its CRDs already serve keeps being reconciled.
	wanted, invalid := xrd.CRDs(x)
	problems := make([]error, len(kinds))
	for i, kind := range kinds {
		switch {
		case invalid != nil:
			problems[i] = errors.Join(loop.Waiting(invalid), kind.adopt(ctx, pass))
		case i > 0 && kinds[0].crd == nil:
			problems[i] = loop.Waiting(errors.New("claims cannot be offered until the composite resource is established"))
		default:
			problems[i] = kind.converge(ctx, pass, wanted[i])
		}
	}
	if err := r.runControllers(pass, x, kinds); err != nil {
		return err
	}
	for i, kind := range kinds {
		kind.report(pass, problems[i])
	}
	return loop.WithReason(reasonCannotServe, cmp.Or(problems...))
}

// runControllers follows the CRDs' version, not the XRD's, which may be one that could not be applied.
func (r *reconciler) runControllers(pass *loop.Pass, x *v1.CompositeResourceDefinition, kinds []*definedKind) error {
	definition := xrd.Digest(x)
	for i, kind := range []*schema.GroupVersionKind{&definition.Composite, &definition.Claim}[:len(kinds)] {
		if kinds[i].crd != nil {
			*kind = xrd.StoredKind(kinds[i].crd)
		}
	}
	running := map[string]any{}
	for _, kind := range kinds {
		if !kind.served() {
			r.controllers.stop(x.Name, kind.role)
			continue
		}
		if err := r.controllers.run(definition, kind.role); err != nil {
			pass.SetCondition(crossplane.False(kind.condition, reasonCannotServe, err.Error()))
			return err
		}
		apiVersion, name := xrd.StoredKind(kind.crd).ToAPIVersionAndKind()
		running[kind.statusField] = map[string]any{"apiVersion": apiVersion, "kind": name}
	}
	if !progress.IsNew(pass.Object) || len(running) > 0 {
		pass.Status()["controllers"] = running
	}
	return nil
}
