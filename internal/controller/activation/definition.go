package activation

import (
	"context"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/apiextensions/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/apply"
	"github.com/monoplane/monoplane/internal/holdings"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

func reconcileDefinition(ctx context.Context, pass *loop.Pass) error {
	if !IsActive(pass.Object) {
		pass.SetCondition(crossplane.False(v1alpha1.TypeEstablished, v1alpha1.ReasonInactive,
			"To serve the kind, name it in a ManagedResourceActivationPolicy, or set spec.state to Active"))
		return nil
	}
	crd, err := serve(ctx, pass)
	switch {
	case loop.IsStale(err):
	case err != nil:
		pass.SetCondition(crossplane.False(v1alpha1.TypeEstablished, v1alpha1.ReasonPending, err.Error()))
	case crd.GetDeletionTimestamp() != nil:
		pass.SetCondition(crossplane.False(v1alpha1.TypeEstablished, v1alpha1.ReasonTerminating, "Its CRD is being deleted, and is made again once it is gone"))
	case crossplane.ConditionOf(crd.Object, "Established").IsTrue():
		pass.SetCondition(crossplane.True(v1alpha1.TypeEstablished, v1alpha1.ReasonEstablished))
	default:
		if names := crossplane.ConditionOf(crd.Object, "NamesAccepted"); names.IsFalse() {
			pass.SetCondition(crossplane.False(v1alpha1.TypeEstablished, v1alpha1.ReasonPending, "Its names clash with another kind's: "+names.Message))
		}
	}
	return err
}

// serve returns the definition's CRD, once it is as the definition says.
func serve(ctx context.Context, pass *loop.Pass) (*unstructured.Unstructured, error) {
	wanted := crdOf(pass.Object)
	live, err := pass.Client.Get(ctx, kube.RefOf(wanted))
	if err != nil || live != nil && live.GetDeletionTimestamp() != nil {
		return live, err
	}
	if live != nil {
		if !metav1.IsControlledBy(live, pass.Object) {
			if err := holdings.CheckFree(ctx, pass.Client, live, holdings.PackageOf(pass.Object)); err != nil {
				return nil, err
			}
		}
		if live, err = holdings.SetOwners(ctx, pass.Client, live, wanted.GetOwnerReferences()...); err != nil {
			return nil, err
		}
	}
	holdings.KeepStoredVersions(wanted, live)
	if live, err = apply.Object(ctx, pass.Client, holdings.FieldManager, wanted, live); err != nil {
		return nil, fmt.Errorf("cannot apply its CRD: %w", err)
	}
	return live, nil
}

// crdOf lets the package own the CRD too, so that a definition which is deleted by mistake takes nothing with it.
func crdOf(definition *unstructured.Unstructured) *unstructured.Unstructured {
	crd := kube.Ref{Kind: kube.CRDKind, Name: definition.GetName()}.Empty()
	spec, _ := definition.Object["spec"].(map[string]any)
	spec = maps.Clone(spec)
	delete(spec, "state")
	delete(spec, "connectionDetails")
	crd.Object["spec"] = spec
	crd.SetLabels(definition.GetLabels())
	annotations := definition.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	crd.SetAnnotations(annotations)
	owners := []metav1.OwnerReference{*metav1.NewControllerRef(definition, definitionKind)}
	if parent := holdings.PackageOf(definition); parent != nil {
		owners = append(owners, *parent)
	}
	crd.SetOwnerReferences(owners)
	return crd
}
