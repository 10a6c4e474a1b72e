package server

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/storage"
)

const (
	cachePatience = 30 * time.Second
	cachePause    = 5 * time.Millisecond
)

// patientStorage has the server's own lists of a custom kind wait for its cache to fill.
//
// Deleting the CRD of a dormant kind builds its storage, and lists it at once. If that is refused,
// Kubernetes' finalizer can lose its retry, and the CRD then stays for five minutes.
type patientStorage struct{ storage.Interface }

func (s patientStorage) GetList(ctx context.Context, key string, options storage.ListOptions, list runtime.Object) error {
	// A client is told when to come back, and holds nothing here meanwhile.
	_, fromClient := request.RequestInfoFrom(ctx)
	for deadline := time.Now().Add(cachePatience); ; time.Sleep(cachePause) {
		err := s.Interface.GetList(ctx, key, options, list)
		if fromClient || !apierrors.IsTooManyRequests(err) || ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
