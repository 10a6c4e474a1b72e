package packages

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/loop"
)

// trouble says what keeps a revision of a kind of package from being healthy, if anything does.
func (r *revision) trouble(kind string) string {
	healthy := crossplane.ConditionOf(r.object.Object, pkg.TypeRevisionHealthy)
	switch {
	case healthy.ObservedGeneration != r.Generation:
		return "waiting for revision " + r.Name
	case !healthy.IsTrue():
		return cmp.Or(healthy.Message, "revision "+r.Name+" is not healthy")
	case kind == pkg.ConfigurationGroupVersionKind.Kind || !r.isActive():
		return ""
	}
	if running := crossplane.ConditionOf(r.object.Object, pkg.TypeRuntimeHealthy); !running.IsTrue() {
		return cmp.Or(running.Message, "waiting for the program of revision "+r.Name+" to start")
	}
	return ""
}

// refuse reports that the package that the spec names is not installed. The active revision may be nil.
func (w *work) refuse(cause error, active *revision) error {
	message := cause.Error()
	if active != nil {
		message += fmt.Sprintf(" (%s stays in use)", active.Spec.Image)
	}
	w.SetCondition(crossplane.False(pkg.TypeInstalled, pkg.ReasonUnpacking, message))
	w.SetCondition(crossplane.False(pkg.TypeHealthy, pkg.ReasonUnhealthy, message))
	return loop.WithReason(pkg.ReasonUnhealthy, cause)
}

func (w *work) report(current, active *revision, doubt string) {
	kind := w.Ref().Kind.Kind
	if crossplane.ConditionOf(current.object.Object, crossplane.TypeStalled).IsTrue() {
		w.MadeOf(current.object)
	}
	if current.Status.Digest == "" {
		if trouble := current.trouble(kind); trouble != "" {
			if active == current {
				active = nil
			}
			// The revision has the event, and its next change is all that can cure this.
			_ = w.refuse(withDoubt(errors.New(trouble), doubt), active)
			return
		}
	}
	installed := crossplane.True(pkg.TypeInstalled, pkg.ReasonActive)
	if doubt != "" {
		installed.Message = "The real package runs, as " + doubt
	}
	if w.object.Spec.ControllerConfigRef != nil {
		installed.Message = strings.TrimPrefix(installed.Message+". spec.controllerConfigRef has no effect: move its settings to a DeploymentRuntimeConfig", ". ")
	}
	if active != current {
		installed = crossplane.False(pkg.TypeInstalled, pkg.ReasonInactive, fmt.Sprintf(
			`spec.revisionActivationPolicy is Manual; activate %s with: kubectl patch %srevision %s --type merge -p '{"spec":{"desiredState":"Active"}}'`,
			current.Spec.Image, strings.ToLower(kind), current.Name))
	}
	w.SetCondition(installed)
	if trouble := cmp.Or(active, current).trouble(kind); trouble != "" {
		w.SetCondition(crossplane.False(pkg.TypeHealthy, pkg.ReasonUnhealthy, trouble))
		return
	}
	w.SetCondition(crossplane.True(pkg.TypeHealthy, pkg.ReasonHealthy))
}
