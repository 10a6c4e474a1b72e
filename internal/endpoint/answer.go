package endpoint

import (
	"errors"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
)

// Answer ends a request with its result, as JSON.
func Answer[T any](w http.ResponseWriter, content T) { write(w, http.StatusOK, content) }

// Refuse ends a request as the API server would. An error that is no API status is an internal one.
func Refuse(w http.ResponseWriter, err error) {
	failure, isStatus := errors.AsType[*apierrors.StatusError](err)
	if !isStatus {
		failure = apierrors.NewInternalError(err)
	}
	status := failure.ErrStatus
	status.TypeMeta = metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}
	write(w, int(status.Code), status)
}

func write[T any](w http.ResponseWriter, code int, content T) {
	w.Header().Set("Content-Type", runtime.ContentTypeJSON)
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(content) // The client may have left.
}
