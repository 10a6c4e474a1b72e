package runner

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/monoplane/monoplane/internal/kube"
)

// An Object is a pointer to one of Kubernetes' own Go types.
type Object[T any] interface {
	*T
	runtime.Object
	metav1.Object
}

// Keep creates an object, or else adds its labels, annotations and owner to the one that exists, and lets edit change
// the rest. What others have put there stays, and nothing is written if nothing changes. It returns what is stored.
func Keep[T any, O Object[T]](ctx context.Context, client *kube.Client, desired O, edit func(live O) error) (O, error) {
	ref := kube.Ref{Kind: desired.GetObjectKind().GroupVersionKind(), Namespace: desired.GetNamespace(), Name: desired.GetName()}
	stored, err := client.Get(ctx, ref)
	if err != nil {
		return nil, err
	}
	if stored == nil {
		return write(ctx, client.Create, ref, desired)
	}
	live, err := kube.Decode[T](stored)
	if err != nil {
		return nil, err
	}
	edited := O(live).DeepCopyObject().(O)
	if err := edit(edited); err != nil {
		return nil, err
	}
	edited.SetLabels(labels.Merge(edited.GetLabels(), desired.GetLabels()))
	edited.SetAnnotations(labels.Merge(edited.GetAnnotations(), desired.GetAnnotations()))
	for _, owner := range desired.GetOwnerReferences() {
		edited.SetOwnerReferences(withOwner(edited.GetOwnerReferences(), owner))
	}
	if equality.Semantic.DeepEqual(O(live), edited) {
		return live, nil
	}
	return write(ctx, client.Update, ref, edited)
}

func write[T any, O Object[T]](ctx context.Context, send func(context.Context, *unstructured.Unstructured) (*unstructured.Unstructured, error), ref kube.Ref, object O) (O, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, err
	}
	written, err := send(ctx, &unstructured.Unstructured{Object: content})
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", ref, err)
	}
	return kube.Decode[T](written)
}

// withOwner puts a controller in place of any other.
func withOwner(owners []metav1.OwnerReference, owner metav1.OwnerReference) []metav1.OwnerReference {
	if slices.ContainsFunc(owners, func(o metav1.OwnerReference) bool { return o.UID == owner.UID }) {
		return owners
	}
	return append(slices.DeleteFunc(owners, func(o metav1.OwnerReference) bool {
		return o.Kind == owner.Kind && o.Name == owner.Name || owner.Controller != nil && o.Controller != nil && *o.Controller
	}), owner)
}

// KeepAccount makes the workload's service account, if that is the plane's to make.
func (w Workload) KeepAccount(ctx context.Context, client *kube.Client) error {
	if w.Account == nil {
		return nil
	}
	_, err := Keep(ctx, client, w.Account, func(live *corev1.ServiceAccount) error {
		for _, secret := range w.Account.ImagePullSecrets {
			live.ImagePullSecrets = withPullSecrets(live.ImagePullSecrets, []string{secret.Name})
		}
		return nil
	})
	return err
}
