// Package conversion converts managed resources between the versions of their kind, which differ only in
// whether a block of at most one item is a list or an object.
//
// It goes by the schemas in the CRD alone, so it works before any provider has started. A CRD names it
// through Webhook. The embedded API server calls Handler directly; in a cluster, a Service must lead to it.
package conversion

import (
	"fmt"
	"io"
	"net/http"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
)

// The Service that CRDs name, and the path below which each has its own.
const (
	ServiceNamespace = "monoplane-system"
	ServiceName      = "monoplane"
	Path             = "/convert/"
)

// Webhook returns the conversion settings for the CRD of a name.
func Webhook(crd string) *extv1.CustomResourceConversion {
	return &extv1.CustomResourceConversion{Strategy: extv1.WebhookConverter, Webhook: &extv1.WebhookConversion{
		ConversionReviewVersions: []string{"v1"},
		ClientConfig: &extv1.WebhookClientConfig{
			Service: &extv1.ServiceReference{Namespace: ServiceNamespace, Name: ServiceName, Path: new(Path + crd), Port: new(int32(443))},
		},
	}}
}

// Handler answers ConversionReviews, given a way to get a CRD by name. The caller limits who may ask.
func Handler(definition func(name string) (*extv1.CustomResourceDefinition, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review extv1.ConversionReview
		body, err := io.ReadAll(r.Body)
		if err != nil || json.Unmarshal(body, &review) != nil || review.Request == nil {
			http.Error(w, "want a ConversionReview", http.StatusBadRequest)
			return
		}
		response := &extv1.ConversionResponse{UID: review.Request.UID, Result: metav1.Status{Status: metav1.StatusSuccess}}
		crd, err := definition(strings.TrimPrefix(r.URL.Path, Path))
		if err == nil {
			response.ConvertedObjects, err = convertAll(crd, review.Request)
		}
		if err != nil {
			response.Result = metav1.Status{Status: metav1.StatusFailure, Message: err.Error()}
		}
		review.Request, review.Response = nil, response
		w.Header().Set("Content-Type", runtime.ContentTypeJSON)
		_ = json.NewEncoder(w).Encode(review) // The API server reports an answer that is cut short.
	})
}

func convertAll(crd *extv1.CustomResourceDefinition, request *extv1.ConversionRequest) ([]runtime.RawExtension, error) {
	converted := make([]runtime.RawExtension, len(request.Objects))
	for i, raw := range request.Objects {
		var object map[string]any
		err := json.Unmarshal(raw.Raw, &object)
		if err == nil {
			err = Convert(crd, object, request.DesiredAPIVersion)
		}
		if err == nil {
			converted[i].Raw, err = json.Marshal(object)
		}
		if err != nil {
			return nil, err
		}
	}
	return converted, nil
}

// Convert edits an object into another version of its kind.
func Convert(crd *extv1.CustomResourceDefinition, object map[string]any, apiVersion string) error {
	_, version, _ := strings.Cut(apiVersion, "/")
	schema, err := apihelpers.GetSchemaForVersion(crd, version)
	if err != nil || schema == nil || schema.OpenAPIV3Schema == nil || object == nil {
		return fmt.Errorf("cannot convert to %s, for which %s has no schema", apiVersion, crd.Name)
	}
	reshape(object, schema.OpenAPIV3Schema)
	object["apiVersion"] = apiVersion
	return nil
}

// reshape returns nil for an empty list that is to be an object. It leaves a longer one for validation to refuse.
func reshape(value any, want *extv1.JSONSchemaProps) any {
	items, isList := value.([]any)
	fields, isObject := value.(map[string]any)
	switch wantsList := want.Items != nil && want.Items.Schema != nil; {
	case isObject && wantsList:
		return []any{reshape(fields, want.Items.Schema)}
	case isList && want.Type == "object" && len(items) == 0:
		return nil
	case isList && want.Type == "object" && len(items) == 1:
		return reshape(items[0], want)
	case isList && wantsList:
		for i, item := range items {
			items[i] = reshape(item, want.Items.Schema)
		}
	}
	for name, field := range fields {
		child, described := want.Properties[name]
		if entries := want.AdditionalProperties; entries != nil && entries.Schema != nil {
			child, described = *entries.Schema, true
		}
		if described && field != nil {
			if fields[name] = reshape(field, &child); fields[name] == nil {
				delete(fields, name)
			}
		}
	}
	return value
}
