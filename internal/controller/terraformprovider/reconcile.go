package terraformprovider

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/provider/terraform/install"
)

// verifyInterval is how soon Healthy tells of a changed program. It is also checked before each start.
const verifyInterval = time.Minute

// quietPoll is how often a change of version looks for a moment without external changes.
const quietPoll = 5 * time.Second

// work is one pass over one TerraformProvider.
type work struct {
	*Controller
	*loop.Pass
	object   *v1alpha1.TerraformProvider
	provider *provider
}

func (c *Controller) newWork(pass *loop.Pass) (*work, error) {
	object, err := kube.Decode[v1alpha1.TerraformProvider](pass.Object)
	return &work{Controller: c, Pass: pass, object: object}, err
}

func (c *Controller) reconcile(ctx context.Context, pass *loop.Pass) error {
	if err := pass.Save(ctx); err != nil {
		return err
	}
	w, err := c.newWork(pass)
	if err != nil {
		return err
	}
	if err := w.claim(ctx); err != nil {
		return w.reportInstall(err)
	}
	return w.keepRunning(ctx)
}

// keepRunning serves the version that is loaded, whatever becomes of the one that is wanted.
func (w *work) keepRunning(ctx context.Context) error {
	if current := w.provider.current.Load(); current != nil && errors.As(w.checkCustody(ctx, current), new(conflictError)) {
		w.Slowly(w.provider.halt)
	}
	installErr := w.reportInstall(w.install(ctx))
	current := w.provider.current.Load()
	if current == nil || loop.IsStale(installErr) {
		return installErr
	}
	w.Poll(verifyInterval)
	var err error
	w.Slowly(func() { err = errors.Join(withWayOut(current.files.Verify()), w.serve(ctx, current)) })
	w.Status()["kinds"] = int64(len(current.Kinds()))
	w.Status()["activeKinds"] = int64(current.countActive())
	if err != nil {
		w.SetCondition(crossplane.False(pkg.TypeHealthy, pkg.ReasonUnhealthy, err.Error()))
		return loop.WithReason(pkg.ReasonUnhealthy, err)
	}
	w.SetCondition(crossplane.True(pkg.TypeHealthy, pkg.ReasonHealthy))
	return installErr
}

func (w *work) reportInstall(err error) error {
	reason := v1alpha1.ReasonInstallFailed
	switch {
	case err == nil:
		w.SetCondition(crossplane.True(pkg.TypeInstalled, pkg.ReasonActive))
		return nil
	case loop.IsStale(err):
		return err
	case errors.Is(err, errLoading):
		// After a restart, what the conditions say stands until the load says otherwise.
		if said := w.Condition(pkg.TypeInstalled); said.ObservedGeneration != w.object.Generation || said.Reason == v1alpha1.ReasonConflict {
			w.SetCondition(crossplane.False(pkg.TypeInstalled, v1alpha1.ReasonInstalling, "Fetching the provider and reading its schema"))
		}
		if w.provider.current.Load() == nil {
			w.Undecided()
		}
		return nil
	case errors.As(err, new(conflictError)):
		reason = v1alpha1.ReasonConflict
	}
	w.SetCondition(crossplane.False(pkg.TypeInstalled, reason, err.Error()))
	if w.provider == nil || w.provider.current.Load() == nil {
		w.SetCondition(crossplane.False(pkg.TypeHealthy, pkg.ReasonUnhealthy, "It is not installed: "+err.Error()))
	}
	return loop.WithReason(reason, err)
}

func (w *work) isPinned() bool { return w.object.Status.Version != "" }

// install brings in the version that the spec asks for.
func (w *work) install(ctx context.Context) error {
	status := w.object.Status
	pinned := request{version: status.Version, pin: install.Pin{Version: status.Version, Platform: status.Platform, Hash: status.Hash}}
	pinned.source, _ = install.ParseSource(status.Source) // It is empty until something is pinned.

	source, sourceErr := install.ParseSource(w.object.Spec.Source)
	constraint, constraintErr := install.ParseConstraint(w.object.Spec.Version)
	pinHolds := sourceErr == nil && constraintErr == nil && source == pinned.source && constraint.Allows(status.Version)
	current := w.provider.current.Load()
	if current != nil && pinHolds && current.source == source && current.files.Pin == pinned.pin {
		w.Slowly(w.provider.abandonLoad)
		return nil
	}
	if current == nil && w.isPinned() && !pinHolds && !w.provider.cannotResume {
		// The plane has started in the middle of an upgrade, which may be slow or hopeless.
		if err := w.switchTo(ctx, pinned); errors.Is(err, errLoading) || loop.IsStale(err) {
			return err
		} else if err != nil {
			w.provider.cannotResume = true
		}
	}
	if sourceErr != nil {
		return loop.Waiting(fmt.Errorf("spec.source: %w", sourceErr))
	}
	wanted := request{source: source, version: w.object.Spec.Version}
	if source == pinned.source {
		wanted.pin = pinned.pin
	}
	return w.switchTo(ctx, wanted)
}

// switchTo pins a release before any of it runs, since it may rewrite the resources' state for good.
func (w *work) switchTo(ctx context.Context, wanted request) error {
	next, err := w.await(wanted)
	if err != nil {
		return loop.Waiting(err)
	}
	w.provider.standby.Store(next)
	if err := w.checkFit(ctx, next); err != nil {
		return err
	}
	previous := w.provider.current.Load()
	if previous != nil {
		w.SetCondition(crossplane.False(pkg.TypeInstalled, v1alpha1.ReasonInstalling,
			fmt.Sprintf("Waiting for the external changes that version %s is making", previous.files.Version)))
		if previous.Changing() {
			// Stopping it now would stall all its resources until the slowest change has ended.
			w.After(quietPoll)
			return errLoading
		}
	}
	status := w.Status()
	status["source"], status["version"], status["platform"], status["hash"] = next.source.String(), next.files.Version, next.files.Platform, next.files.Hash
	if err := w.SaveStatus(ctx); err != nil {
		return err
	}
	w.Slowly(w.provider.halt)
	w.provider.current.Store(next)
	if previous != nil {
		w.Event("Upgraded", fmt.Sprintf("Changed from %s %s to %s %s", previous.source, previous.files.Version, next.source, next.files.Version))
	}
	if err := w.options.Installer.Prune(w.provider.name, next.files); err != nil {
		w.Log().Warn("cannot remove the files of an earlier version", "error", err)
	}
	return nil
}

// checkFit refuses a release whose kinds are another's, or that would leave objects with no controller.
func (w *work) checkFit(ctx context.Context, next *release) error {
	if err := w.checkCustody(ctx, next); err != nil {
		return err
	}
	owned, err := w.ownCRDs(ctx)
	if err != nil {
		return err
	}
	stranded, err := custody.Objects(ctx, w.Client, next.lacks(owned))
	if err == nil && len(stranded) > 0 {
		err = loop.Waiting(strandedError(next, stranded))
	}
	return err
}
