// Package usage marks the resources that Usages protect, and lifts the protection when the last one ends.
// Admission does the refusing.
package usage

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	protection "github.com/monoplane/monoplane/api/protection/v1beta1"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/usage"
)

const finalizer = "usage.apiextensions.crossplane.io"

// Start runs the controllers until the context ends or stop is called.
func Start(ctx context.Context, client *kube.Client, log *slog.Logger) (stop func()) {
	var loops []*loop.Loop
	for _, kind := range usage.Kinds {
		loops = append(loops, loop.Start(ctx, client, log, loop.Spec{
			Name: "usage/" + strings.ToLower(kind.GroupKind().String()), Kind: kind,
			Reconcile: reconcile, Finalizer: finalizer, Finalize: finalize,
		}))
	}
	return func() {
		for _, running := range loops {
			running.Stop()
		}
	}
}

func reconcile(ctx context.Context, pass *loop.Pass) error {
	if err := protect(ctx, pass); err != nil {
		pass.SetCondition(crossplane.False(crossplane.TypeReady, crossplane.ReasonUnavailable, err.Error()))
		return err
	}
	pass.SetCondition(crossplane.True(crossplane.TypeReady, crossplane.ReasonAvailable))
	return nil
}

func protect(ctx context.Context, pass *loop.Pass) error {
	u, err := usage.Decode(pass.Object)
	if err != nil {
		return err
	}
	if err := u.Check(ctx, pass.Client); err != nil {
		return err
	}
	used, err := resolve(ctx, pass, u, "of", &u.Spec.Of)
	if err != nil {
		return err
	}
	// The resource is protected even while its user is still to come.
	userErr := tieToUser(ctx, pass, u)
	if err := pass.Save(ctx); err != nil {
		return err
	}
	if !cause.IsProtected(used) {
		if err := mark(ctx, pass.Client, used, "true"); err != nil {
			return err
		}
	}
	return userErr
}

// tieToUser has the usage deleted with its user. It does not hold up the user's deletion, which it waits for.
func tieToUser(ctx context.Context, pass *loop.Pass, u usage.Usage) error {
	details := u.Spec.Reason
	if u.Spec.By != nil {
		user, err := resolve(ctx, pass, u, "by", u.Spec.By)
		if err != nil {
			return err
		}
		if owners := pass.Object.GetOwnerReferences(); !slices.ContainsFunc(owners, func(o metav1.OwnerReference) bool { return o.UID == user.GetUID() }) {
			pass.Object.SetOwnerReferences(append(owners, metav1.OwnerReference{APIVersion: user.GetAPIVersion(), Kind: user.GetKind(), Name: user.GetName(), UID: user.GetUID()}))
		}
		if details == "" {
			details = fmt.Sprintf("%s/%s uses %s/%s", user.GetKind(), user.GetName(), u.Spec.Of.Kind, u.Spec.Of.ResourceRef.Name)
		}
	}
	return unstructured.SetNestedField(pass.Object.Object, details, "metadata", "annotations", protection.AnnotationDetails)
}

// resolve returns the resource at one end, and saves the name of one that a selector found.
func resolve(ctx context.Context, pass *loop.Pass, u usage.Usage, field string, end *protection.Resource) (*unstructured.Unstructured, error) {
	ref := u.Ref(end)
	if ref.Name != "" {
		found, err := u.Find(ctx, pass.Client, end)
		if err == nil && found == nil {
			err = loop.Waiting(fmt.Errorf("spec.%s: %s does not exist; create it, or correct resourceRef", field, ref))
		}
		return found, err
	}
	if end.ResourceSelector == nil {
		return nil, loop.Waiting(fmt.Errorf("spec.%s.resourceRef.name is empty; name the resource", field))
	}
	candidates, err := pass.Client.List(ctx, ref.Kind, ref.Namespace, end.ResourceSelector.MatchLabels)
	if err != nil {
		return nil, fmt.Errorf("spec.%s: %w", field, err)
	}
	controller := metav1.GetControllerOfNoCopy(u)
	for _, candidate := range candidates {
		theirs := metav1.GetControllerOfNoCopy(candidate)
		if !end.ResourceSelector.MatchControllerRef || controller != nil && theirs != nil && controller.UID == theirs.UID {
			end.ResourceRef = &protection.ResourceRef{Name: candidate.GetName()}
			return candidate, unstructured.SetNestedField(pass.Object.Object, candidate.GetName(), "spec", field, "resourceRef", "name")
		}
	}
	return nil, loop.Waiting(fmt.Errorf("spec.%s: no %s matches resourceSelector; create one, or correct the selector", field, end.Kind))
}

// mark sets the in-use label, or with nil removes it.
func mark(ctx context.Context, client *kube.Client, used *unstructured.Unstructured, value any) error {
	metadata := map[string]any{"uid": string(used.GetUID()), "labels": map[string]any{protection.LabelInUse: value}}
	if value == nil {
		// A refused deletion must not be replayed by some later usage.
		metadata["annotations"] = map[string]any{protection.AnnotationDeletionAttempt: nil}
	}
	if _, err := client.Patch(ctx, kube.RefOf(used), map[string]any{"metadata": metadata}); err != nil {
		return fmt.Errorf("cannot label %s: %w", kube.RefOf(used), err)
	}
	return nil
}

func finalize(ctx context.Context, pass *loop.Pass) (done bool, err error) {
	u, err := usage.Decode(pass.Object)
	if err != nil {
		return false, err
	}
	if holds, err := u.Holds(ctx, pass.Client); err != nil {
		return false, err
	} else if holds {
		pass.SetCondition(crossplane.False(crossplane.TypeReady, crossplane.ReasonDeleting, "Waiting for "+u.Ref(u.Spec.By).String()+" to be deleted"))
		return false, nil
	}
	if u.Check(ctx, pass.Client) != nil {
		return true, nil // It has never protected anything.
	}
	used, err := u.Find(ctx, pass.Client, &u.Spec.Of)
	if err != nil || used == nil {
		return err == nil, err
	}
	if others, err := usage.Protecting(ctx, pass.Client, kube.RefOf(used)); err != nil || len(others) > 0 {
		return err == nil, err
	}
	// A refusal that the cache does not show yet must be replayed too.
	if used, err = pass.Client.GetLive(ctx, kube.RefOf(used)); err != nil || used == nil {
		return err == nil, err
	}
	if policy := used.GetAnnotations()[protection.AnnotationDeletionAttempt]; policy != "" && u.Spec.ReplayDeletion {
		if used, err = pass.Client.Delete(ctx, used, metav1.DeletionPropagation(policy)); err != nil || used == nil {
			return err == nil, err
		}
	}
	return true, mark(ctx, pass.Client, used, nil)
}
