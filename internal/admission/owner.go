package admission

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/approval"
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
	named := api.Object{APIVersion: controller.APIVersion, Kind: controller.Kind, Namespace: request.Object.GetNamespace(), Name: controller.Name, UID: controller.UID}
	if owner, _, err := approval.Find(ctx, o.Client, named); owner != nil || err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("metadata.ownerReferences names %s %s by a UID that does not exist, so this would be deleted at once; "+
		"remove metadata.ownerReferences, and its composite resource adopts it", controller.Kind, controller.Name)
}
