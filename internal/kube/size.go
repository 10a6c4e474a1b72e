package kube

import (
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// ErrTooLarge says plainly what the errors of IsTooLarge mean.
var ErrTooLarge = errors.New("it is too large to store, where the usual limit is 1.5 MiB; split it, or keep the bulk elsewhere")

// IsTooLarge reports whether a write was refused for its size. The API server passes etcd's two refusals on as text.
func IsTooLarge(err error) bool {
	return err != nil && (apierrors.IsRequestEntityTooLargeError(err) ||
		strings.Contains(err.Error(), "etcdserver: request is too large") || strings.Contains(err.Error(), "trying to send message larger than max"))
}
