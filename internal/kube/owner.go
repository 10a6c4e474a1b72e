package kube

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Adopt makes owner the controller of an object in place of any other, as is needed after a restore, which
// changes UIDs. The caller has made sure that the object is the owner's. It writes nothing if that is already so.
func (c *Client) Adopt(ctx context.Context, object, owner *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if metav1.IsControlledBy(object, owner) {
		return object, nil
	}
	others := slices.DeleteFunc(object.GetOwnerReferences(), func(reference metav1.OwnerReference) bool {
		return reference.UID == owner.GetUID() || reference.Controller != nil && *reference.Controller
	})
	adopted := object.DeepCopy()
	adopted.SetOwnerReferences(append(others, *metav1.NewControllerRef(owner, owner.GroupVersionKind())))
	adopted, err := c.Update(ctx, adopted)
	if err != nil {
		return nil, fmt.Errorf("cannot adopt %s: %w", RefOf(object), err)
	}
	return adopted, nil
}
