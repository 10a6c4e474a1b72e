package server

import (
	"context"
	"net/http"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	kubeadmission "k8s.io/apiserver/pkg/admission"

	"github.com/monoplane/monoplane/internal/server/etcd"
)

// roomPlugin refuses a write that the database has no room for, with a status that clients can read.
type roomPlugin struct{ database *etcd.Server }

var writes = map[kubeadmission.Operation]etcd.Write{kubeadmission.Create: etcd.Create, kubeadmission.Update: etcd.Update, kubeadmission.Delete: etcd.Delete}

func (roomPlugin) Handles(operation kubeadmission.Operation) bool {
	return operation != kubeadmission.Connect
}

func (p roomPlugin) Validate(_ context.Context, write kubeadmission.Attributes, _ kubeadmission.ObjectInterfaces) error {
	// Reviews and tokens are not stored.
	if group := write.GetKind().Group; write.IsDryRun() || group == authenticationv1.GroupName || group == authorizationv1.GroupName {
		return nil
	}
	if err := p.database.Room(writes[write.GetOperation()]); err != nil {
		return &apierrors.StatusError{ErrStatus: metav1.Status{
			Status: metav1.StatusFailure, Code: http.StatusInsufficientStorage, Reason: "InsufficientStorage", Message: err.Error(),
		}}
	}
	return nil
}
