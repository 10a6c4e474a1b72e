package packages

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	apiextensions "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/holdings"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/xpkg/substitute"
	"github.com/monoplane/monoplane/internal/xrd"
)

const (
	typeTerminating = "Terminating"
	reasonInUse     = "InUse"
	// finalizerInUse is what a provider puts on its ProviderConfigs.
	finalizerInUse = "in-use.crossplane.io"
)

// finalize waits for the instances of the package's kinds, and then removes its objects and its revisions, in that
// order: a provider has to run until the last of its resources is gone.
func finalize(ctx context.Context, pass *loop.Pass) (done bool, err error) {
	w, err := newWork(ctx, pass)
	if err != nil || slices.Contains(w.object.Finalizers, metav1.FinalizerOrphanDependents) {
		return err == nil, err
	}
	defer func() {
		if err != nil && !loop.IsStale(err) {
			w.setWaiting("Deletion is held up: " + err.Error())
		}
	}()
	// Foreground deletion would have the garbage collector keep trying the reverse order.
	w.Object.SetFinalizers(slices.DeleteFunc(w.Object.GetFinalizers(), func(name string) bool { return name == metav1.FinalizerDeleteDependents }))
	if err := w.Save(ctx); err != nil {
		return false, err
	}
	if waiting, err := w.awaitSubstituted(ctx); waiting || err != nil {
		return false, err
	}
	// Those that have been orphaned stay, with all that they hold.
	w.revisions = slices.DeleteFunc(w.revisions, func(r *revision) bool { return !metav1.IsControlledBy(r.object, w.Stored()) })
	held, err := holdings.Of(ctx, w.Client, w.Ref().Kind.Kind, append(objectsOf(w.revisions), w.Stored())...)
	if err != nil {
		return false, err
	}
	users, err := holdings.Users(ctx, w.Client, held)
	if err != nil {
		return false, err
	}
	if len(users) > 0 {
		return false, w.awaitUsers(ctx, users)
	}
	remaining, err := holdings.Remove(ctx, w.Client, held)
	if err != nil {
		return false, err
	}
	if len(remaining) > 0 {
		w.setWaiting("Waiting for " + kube.NameSome(remaining) + " to go")
		return false, w.releaseConfigs(ctx, remaining)
	}
	return true, w.deleteRevisions(ctx, w.revisions)
}

func (w *work) setWaiting(message string) {
	waiting := crossplane.True(typeTerminating, reasonInUse)
	waiting.Message = message
	w.SetCondition(waiting)
}

func (w *work) awaitUsers(ctx context.Context, users []*unstructured.Unstructured) error {
	if !xrd.Consents(w.Object, apiextensions.AnnotationDeleteInstances) {
		w.setWaiting(fmt.Sprintf("Deletion waits for %s; delete those, or have them deleted with: %s", kube.NameSome(users),
			xrd.HowToConsent(strings.ToLower(w.Ref().Kind.Kind)+".pkg", w.object.Name, apiextensions.AnnotationDeleteInstances)))
		w.Warn(reasonInUse, w.Condition(typeTerminating).Message)
		return nil
	}
	w.setWaiting("Waiting for " + kube.NameSome(users) + " to go")
	for _, user := range users {
		// What has a controller would be made again, and what records a config's use goes with the user.
		if user.GetDeletionTimestamp() != nil || metav1.GetControllerOf(user) != nil {
			continue
		}
		remaining, err := w.Client.Delete(ctx, user, metav1.DeletePropagationBackground)
		if err != nil {
			return fmt.Errorf("cannot delete %s: %w", kube.RefOf(user), err)
		}
		if remaining == nil {
			// A pass is not woken by its own deletion.
			w.After(time.Millisecond)
		}
	}
	return nil
}

// releaseConfigs lets unused ProviderConfigs go with their CRDs even if their provider is not running.
func (w *work) releaseConfigs(ctx context.Context, leaving []*unstructured.Unstructured) error {
	configs, err := holdings.Instances(ctx, w.Client, leaving)
	for _, config := range configs {
		if !holdings.IsConfig(config.GetKind()) || !slices.Contains(config.GetFinalizers(), finalizerInUse) || config.GetDeletionTimestamp() == nil {
			continue
		}
		released := config.DeepCopy()
		released.SetFinalizers(slices.DeleteFunc(config.GetFinalizers(), func(name string) bool { return name == finalizerInUse }))
		if _, err := w.Client.Update(ctx, released); err != nil {
			return fmt.Errorf("cannot release %s: %w", kube.RefOf(config), err)
		}
	}
	return err
}

// awaitSubstituted holds the last Provider that a substitute stands in for, as the substitute may act under its
// service account. The kinds are the plane's and not the package's, so no annotation has their instances deleted.
func (w *work) awaitSubstituted(ctx context.Context) (waiting bool, err error) {
	s := substitute.Named(substitute.KindProvider, w.object.Status.CurrentIdentifier)
	if w.object.Status.BuiltIn == "" || s == nil {
		return false, nil
	}
	providers, err := w.Client.List(ctx, pkg.ProviderGroupVersionKind, "", nil)
	if err != nil || slices.ContainsFunc(providers, func(other *unstructured.Unstructured) bool {
		builtIn, _, _ := unstructured.NestedString(other.Object, "status", "builtIn")
		return builtIn == w.object.Status.BuiltIn && other.GetDeletionTimestamp() == nil
	}) {
		return false, err
	}
	crds, err := w.Client.List(ctx, kube.CRDKind, "", nil)
	if err != nil {
		return false, err
	}
	users, err := holdings.Users(ctx, w.Client, slices.DeleteFunc(crds, func(crd *unstructured.Unstructured) bool {
		_, group, _ := strings.Cut(crd.GetName(), ".")
		return substitute.ForGroup(group) != s
	}))
	if len(users) > 0 {
		w.setWaiting(fmt.Sprintf("Deletion waits for %s; delete those, or keep them by removing the finalizer %s", kube.NameSome(users), finalizer))
		w.Warn(reasonInUse, w.Condition(typeTerminating).Message)
	}
	return len(users) > 0, err
}
