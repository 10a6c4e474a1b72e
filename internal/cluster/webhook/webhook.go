// Package webhook hooks an admission.Reviewer into a cluster's API server.
//
// Handler answers as Resource, and Configurations says which writes are sent there.
//
// An API server does not identify itself to an ordinary webhook, and a secret in the address would show in its errors.
// So it is told to call itself, and passes the review on to an aggregated API, with the certificate that it has for those.
package webhook

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/authentication/user"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"

	"github.com/monoplane/monoplane/internal/admission"
)

// Resource is the aggregated API that takes reviews.
var Resource = schema.GroupVersionResource{Group: "admission.monoplane.dev", Version: "v1alpha1", Resource: "reviews"}

// maxReview holds the largest object that an API server takes, twice.
const maxReview = 8 << 20

// Handler answers AdmissionReviews, if the request's context names the API server itself as the user. A review is
// taken at its word: it can leave a deletion to be replayed, or use up an Approval.
func Handler(reviewer admission.Reviewer) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if caller, known := apirequest.UserFrom(r.Context()); !known || caller.GetName() != user.APIServerUser || !slices.Contains(caller.GetGroups(), user.SystemPrivilegedGroup) {
			http.Error(w, "only the API server itself may ask for a review", http.StatusForbidden)
			return
		}
		var review admissionv1.AdmissionReview
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxReview))
		if err != nil || json.Unmarshal(body, &review) != nil || review.Request == nil {
			http.Error(w, "want an AdmissionReview of at most 8 MiB", http.StatusBadRequest)
			return
		}
		review.Request, review.Response = nil, respond(r.Context(), reviewer, *review.Request)
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		_ = json.NewEncoder(w).Encode(review) // The API server reports an answer that is cut short.
	})
}

func respond(ctx context.Context, reviewer admission.Reviewer, review admissionv1.AdmissionRequest) *admissionv1.AdmissionResponse {
	response := &admissionv1.AdmissionResponse{UID: review.UID}
	request, err := newRequest(review)
	if err == nil {
		response.Warnings, err = reviewer.Review(ctx, request)
	}
	if response.Allowed = err == nil; response.Allowed {
		return response
	}
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		status = apierrors.NewForbidden(schema.GroupResource{Group: review.Resource.Group, Resource: review.Resource.Resource}, review.Name, err)
	}
	response.Result = new(status.Status())
	return response
}

func newRequest(review admissionv1.AdmissionRequest) (admission.Request, error) {
	object, objectErr := decode(review.Object)
	old, oldErr := decode(review.OldObject)
	request := admission.Request{
		Operation: review.Operation, Kind: schema.GroupVersionKind(review.Kind), Object: object, Old: old,
		DryRun: review.DryRun != nil && *review.DryRun, User: review.UserInfo,
	}
	if err := errors.Join(objectErr, oldErr); err != nil {
		return request, err
	}
	if (object == nil) != (review.Operation == admissionv1.Delete) || (old == nil) != (review.Operation == admissionv1.Create) {
		return request, errors.New("the objects in the review do not fit its operation")
	}
	if review.Operation != admissionv1.Delete || len(review.Options.Raw) == 0 {
		return request, nil
	}
	var options metav1.DeleteOptions
	err := json.Unmarshal(review.Options.Raw, &options)
	request.Propagation = admission.Propagation(&options)
	return request, err
}

func decode(raw runtime.RawExtension) (*unstructured.Unstructured, error) {
	if len(raw.Raw) == 0 {
		return nil, nil
	}
	object := &unstructured.Unstructured{}
	return object, json.Unmarshal(raw.Raw, &object.Object)
}
