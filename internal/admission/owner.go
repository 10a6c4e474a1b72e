package admission

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/kube"
)

// Owners refuses to give a composed resource a controller that does not exist, as a manifest from a backup would.
// The garbage collector would delete the resource at once, and with it whatever it stands for.
type Owners struct {
	Client *kube.Client
}

// Concerns implements Reviewer.
func (Owners) Concerns(_ schema.GroupKind, operation admissionv1.Operation, labels map[string]string) bool {
	return operation != admissionv1.Delete && labels[crossplane.LabelComposite] != ""
}

// Review implements Reviewer.
func (o Owners) Review(ctx context.Context, request Request) ([]string, error) {
	controller := metav1.GetControllerOfNoCopy(request.Object)
	if controller == nil {
		return nil, nil
	}
	if request.Old != nil {
		if former := metav1.GetControllerOfNoCopy(request.Old); former != nil && former.UID == controller.UID {
			return nil, nil
		}
	}
	if exists, err := o.exists(ctx, *controller, request.Object.GetNamespace()); exists || err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("metadata.ownerReferences names %s %s by a UID that does not exist, so this would be deleted at once; "+
		"remove metadata.ownerReferences, and its composite resource adopts it", controller.Kind, controller.Name)
}

func (o Owners) exists(ctx context.Context, reference metav1.OwnerReference, namespace string) (bool, error) {
	kind, err := o.Client.AnyVersion(ctx, schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind))
	if kube.IsNotServed(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	ref := kube.Ref{Kind: kind, Namespace: namespace, Name: reference.Name}
	owner, err := o.Client.Get(ctx, ref)
	if err == nil && (owner == nil || owner.GetUID() != reference.UID) {
		owner, err = o.Client.GetLive(ctx, ref)
	}
	return owner != nil && owner.GetUID() == reference.UID, err
}
