package server

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	kubeadmission "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/warning"

	"github.com/monoplane/monoplane/internal/admission"
)

// installed lists the resources that are written while a plane sets itself up, before it has a reviewer.
var installed = []string{
	"namespaces",
	"customresourcedefinitions.apiextensions.k8s.io",
	"apiservices.apiregistration.k8s.io",
	"clusterroles.rbac.authorization.k8s.io",
	"clusterrolebindings.rbac.authorization.k8s.io",
}

// reviewPlugin puts every write to a Reviewer. The API server calls it once for each item of a deleted collection.
type reviewPlugin struct {
	reviewer atomic.Pointer[admission.Reviewer]
}

func (*reviewPlugin) Handles(operation kubeadmission.Operation) bool {
	return operation != kubeadmission.Connect
}

func (p *reviewPlugin) Validate(ctx context.Context, write kubeadmission.Attributes, objects kubeadmission.ObjectInterfaces) error {
	if write.GetSubresource() != "" {
		return nil
	}
	resource, operation := write.GetResource().GroupResource(), admissionv1.Operation(write.GetOperation())
	reviewer := p.reviewer.Load()
	if reviewer == nil {
		if operation != admissionv1.Delete && slices.Contains(installed, resource.String()) {
			return nil
		}
		return apierrors.NewServiceUnavailable("the plane is still starting")
	}

	stored := write.GetOldObject()
	if stored == nil {
		stored = write.GetObject()
	}
	subject, err := meta.Accessor(stored)
	if err != nil {
		return apierrors.NewInternalError(err)
	}
	if !(*reviewer).Concerns(write.GetKind().GroupKind(), operation, subject.GetLabels()) {
		return nil
	}
	request, err := newRequest(write, objects)
	if err != nil {
		return apierrors.NewInternalError(err)
	}
	warnings, err := (*reviewer).Review(ctx, request)
	for _, text := range warnings {
		warning.AddWarning(ctx, "", text)
	}
	var status apierrors.APIStatus
	switch {
	case err == nil:
		return nil
	case errors.As(err, &status):
		return &apierrors.StatusError{ErrStatus: status.Status()}
	}
	return apierrors.NewForbidden(resource, subject.GetName(), err)
}

func newRequest(write kubeadmission.Attributes, objects kubeadmission.ObjectInterfaces) (admission.Request, error) {
	convert := func(object runtime.Object) (*unstructured.Unstructured, error) {
		if object == nil {
			return nil, nil
		}
		object = object.DeepCopyObject()
		if metadata, err := meta.Accessor(object); err == nil {
			metadata.SetManagedFields(nil) // No review reads them, and converting them costs more than all the rest.
		}
		versioned, err := kubeadmission.ConvertToGVK(object, write.GetKind(), objects)
		if err != nil {
			return nil, err
		}
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(versioned)
		return &unstructured.Unstructured{Object: content}, err
	}
	object, objectErr := convert(write.GetObject())
	old, oldErr := convert(write.GetOldObject())
	return admission.Request{
		Operation:   admissionv1.Operation(write.GetOperation()),
		Kind:        write.GetKind(),
		Object:      object,
		Old:         old,
		Propagation: propagation(write.GetOperationOptions()),
		DryRun:      write.IsDryRun(),
		User:        requester(write.GetUserInfo()),
	}, errors.Join(objectErr, oldErr)
}

func requester(who user.Info) authenticationv1.UserInfo {
	info := authenticationv1.UserInfo{Username: who.GetName(), UID: who.GetUID(), Groups: who.GetGroups(), Extra: map[string]authenticationv1.ExtraValue{}}
	for key, values := range who.GetExtra() {
		info.Extra[key] = values
	}
	return info
}

func propagation(options runtime.Object) *metav1.DeletionPropagation {
	deletion, ok := options.(*metav1.DeleteOptions)
	if !ok || deletion == nil {
		return nil
	}
	return admission.Propagation(deletion)
}

const backdating = 3 * time.Second

// establishPlugin backdates a CRD's Established condition. The API server delays the first objects
// of a kind established in the last two seconds so that other servers can catch up, and here there are none.
type establishPlugin struct{}

func (establishPlugin) Handles(operation kubeadmission.Operation) bool {
	return operation == kubeadmission.Update
}

func (establishPlugin) Admit(_ context.Context, write kubeadmission.Attributes, _ kubeadmission.ObjectInterfaces) error {
	crd, ok := write.GetObject().(*apiextensions.CustomResourceDefinition)
	if !ok || write.GetSubresource() != "status" {
		return nil
	}
	earlier := time.Now().Add(-backdating)
	if condition := apiextensions.FindCRDCondition(crd, apiextensions.Established); condition != nil && condition.LastTransitionTime.After(earlier) {
		condition.LastTransitionTime = metav1.NewTime(earlier)
	}
	return nil
}
