// Package desk reads Approvals and decides on them, with the caller's own credentials.
package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/dynamic"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/kube"
)

// A Desk is one user's view of a plane's Approvals.
type Desk struct {
	approvals dynamic.ResourceInterface
	self      authentication.SelfSubjectReviewInterface
}

// New makes no request.
func New(config *rest.Config) (*Desk, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	users, err := authentication.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Desk{approvals: objects.Resource(api.ApprovalResource), self: users.SelfSubjectReviews()}, nil
}

// List returns the open Approvals, or all of them, oldest first. An empty namespace means any.
func (d *Desk) List(ctx context.Context, namespace string, finished bool) ([]*api.Approval, error) {
	list, err := d.approvals.List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot list the approvals: %w", err)
	}
	found := []*api.Approval{}
	for i := range list.Items {
		a, err := kube.Decode[api.Approval](&list.Items[i])
		if err != nil {
			return nil, err
		}
		if a.ManagedFields = nil; Concerns(a, namespace) && (finished || a.Open()) {
			found = append(found, a)
		}
	}
	slices.SortStableFunc(found, func(a, b *api.Approval) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return found, nil
}

// Concerns reports whether an Approval has a change in a namespace. An empty one means any.
func Concerns(a *api.Approval, namespace string) bool {
	return namespace == "" || a.Spec.Namespace == namespace || slices.ContainsFunc(a.Spec.Changes, func(c api.Change) bool { return c.Object.Namespace == namespace })
}

// Get returns Approvals by name. A name may start as kubectl prints it.
func (d *Desk) Get(ctx context.Context, names ...string) ([]*api.Approval, error) {
	found := make([]*api.Approval, len(names))
	for i, name := range names {
		object, err := d.approvals.Get(ctx, strings.TrimPrefix(name, "approval."+api.Group+"/"), metav1.GetOptions{})
		if apierrors.IsNotFound(err) {
			return nil, fmt.Errorf("there is no approval %q: 'monoplane approvals' lists them", name)
		} else if err != nil {
			return nil, err
		}
		if found[i], err = kube.Decode[api.Approval](object); err != nil {
			return nil, err
		}
		found[i].ManagedFields = nil
	}
	return found, nil
}

// Decide adds a decision, under the name and at the time that the API server gives.
func (d *Desk) Decide(ctx context.Context, name string, verdict api.Phase, reason string) (decided *api.Approval, err error) {
	err = retry.OnError(retry.DefaultRetry, kube.IsLostRace, func() error {
		found, err := d.Get(ctx, name)
		if err != nil {
			return err
		}
		self, err := d.self.Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		if err != nil {
			return fmt.Errorf("cannot ask the API server who you are: %w", err)
		}
		decision := api.Decision{Verdict: verdict, By: self.Status.UserInfo.Username, At: self.CreationTimestamp, Reason: reason}
		patch, err := json.Marshal(map[string]any{
			"metadata": map[string]any{"resourceVersion": found[0].ResourceVersion},
			"spec":     map[string]any{"decisions": append(found[0].Spec.Decisions, decision)},
		})
		var object *unstructured.Unstructured
		if err == nil {
			object, err = d.approvals.Patch(ctx, found[0].Name, types.MergePatchType, patch, metav1.PatchOptions{})
		}
		if err == nil {
			decided, err = kube.Decode[api.Approval](object)
		}
		return err
	})
	return decided, err
}
