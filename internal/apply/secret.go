package apply

import (
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
)

// annotationTenant is the namespace of the claim that a connection Secret was published for. It outlasts the owner
// reference, which orphaning and a restore take away.
const annotationTenant = "monoplane.dev/tenant"

// ConnectionSecret makes the Secret namespace/name hold exactly the data, controlled by the owner, and then deletes
// any that the owner published under another name. An empty name publishes nothing, and only deletes.
// It reports whether it wrote the Secret.
//
// A Secret that is something else's, or that is not of the connection type, is never overwritten.
func ConnectionSecret(ctx context.Context, client *kube.Client, owner *unstructured.Unstructured, namespace, name string, data map[string][]byte) (wrote bool, err error) {
	target := kube.SecretRef(namespace, name)
	if name != "" {
		if wrote, err = publish(ctx, client, owner, target, data); err != nil {
			return false, fmt.Errorf("cannot publish connection details to %s: %w", target, err)
		}
	}
	published, err := client.Untracked().ListByIndex(ctx, kube.SecretKind, kube.ByController, string(owner.GetUID()))
	if err != nil {
		return wrote, err
	}
	for _, secret := range published {
		_, composed := secret.GetAnnotations()[crossplane.AnnotationResourceName]
		if kube.RefOf(secret) == target || composed || secret.Object["type"] != crossplane.SecretTypeConnection || secret.GetDeletionTimestamp() != nil {
			continue
		}
		if _, err := client.Delete(ctx, secret, metav1.DeletePropagationBackground); err != nil {
			return wrote, fmt.Errorf("cannot delete the former connection %s: %w", kube.RefOf(secret), err)
		}
	}
	return wrote, nil
}

func publish(ctx context.Context, client *kube.Client, owner *unstructured.Unstructured, target kube.Ref, data map[string][]byte) (bool, error) {
	encoded := make(map[string]any, len(data))
	for key, value := range data {
		encoded[key] = base64.StdEncoding.EncodeToString(value)
	}
	controller := *metav1.NewControllerRef(owner, owner.GroupVersionKind())

	live, err := client.Get(ctx, target)
	if err != nil {
		return false, err
	}
	if live == nil {
		secret := target.Empty()
		secret.SetOwnerReferences([]metav1.OwnerReference{controller})
		markTenant(secret, owner)
		secret.Object["type"], secret.Object["data"] = crossplane.SecretTypeConnection, encoded
		if _, err = client.Create(ctx, secret); !apierrors.IsAlreadyExists(err) {
			return err == nil, err
		}
		if live, _ = client.GetLive(ctx, target); live == nil {
			return false, err
		}
	}

	if err := MayPublishTo(live, owner); err != nil {
		return false, err
	}
	current, _ := live.Object["data"].(map[string]any)
	if metav1.IsControlledBy(live, owner) && maps.Equal(current, encoded) && !isAnothers(live, owner) {
		return false, nil
	}
	secret := live.DeepCopy()
	secret.Object["data"] = encoded
	markTenant(secret, owner)
	secret.SetOwnerReferences(append(slices.DeleteFunc(secret.GetOwnerReferences(), isController), controller))
	_, err = client.Update(ctx, secret)
	return err == nil, err
}

// MayPublishTo says why an existing Secret is not for an owner's connection details, if it is not.
func MayPublishTo(secret, owner *unstructured.Unstructured) error {
	const wayOut = "name another in writeConnectionSecretToRef, or delete that one"
	controller := metav1.GetControllerOfNoCopy(secret)
	switch {
	case controller != nil && !Names(*controller, owner):
		return fmt.Errorf("it belongs to %s %s; %s", controller.Kind, controller.Name, wayOut)
	case controller == nil && secret.Object["type"] != crossplane.SecretTypeConnection:
		return fmt.Errorf("it exists and is not a connection Secret; %s", wayOut)
	case !metav1.IsControlledBy(secret, owner) && isAnothers(secret, owner):
		return fmt.Errorf("it was published for a claim in another namespace; %s", wayOut)
	}
	return nil
}

// tenantOf is empty for a namespaced owner, whose Secret is in its own namespace.
func tenantOf(owner *unstructured.Unstructured) string {
	if owner.GetNamespace() != "" {
		return ""
	}
	return owner.GetLabels()[crossplane.LabelClaimNamespace]
}

func markTenant(secret, owner *unstructured.Unstructured) {
	if tenant := tenantOf(owner); tenant != "" {
		_ = unstructured.SetNestedField(secret.Object, tenant, "metadata", "annotations", annotationTenant) // A Secret's metadata is an object.
	}
}

func isAnothers(secret, owner *unstructured.Unstructured) bool {
	marked, tenant := secret.GetAnnotations()[annotationTenant], tenantOf(owner)
	return marked != "" && tenant != "" && marked != tenant
}

func isController(reference metav1.OwnerReference) bool {
	return reference.Controller != nil && *reference.Controller
}

// Names reports whether an owner reference names an object, whatever its UID: a restore gives objects new ones.
func Names(reference metav1.OwnerReference, owner *unstructured.Unstructured) bool {
	kind := schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind).GroupKind()
	return kind == owner.GroupVersionKind().GroupKind() && reference.Name == owner.GetName()
}
