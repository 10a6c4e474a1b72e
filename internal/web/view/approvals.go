package view

import (
	"context"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/mask"
	"github.com/monoplane/monoplane/internal/web/inventory"
)

const (
	approvalsOnAPage = 10
	mostChanges      = 25
)

// Approvals is a page of those that are open, oldest first.
type Approvals struct {
	Paged[Approval]
	Refused bool `json:"refused,omitempty"`
}

// An Approval is a held change, with its diff.
type Approval struct {
	Name  string    `json:"name"`
	Phase api.Phase `json:"phase"`
	// Created is in seconds since 1970.
	Created     int64          `json:"created"`
	Summary     string         `json:"summary"`
	Policies    []string       `json:"policies,omitempty"`
	Brake       string         `json:"brake,omitempty"`
	RequestedBy string         `json:"requestedBy,omitempty"`
	Decisions   []api.Decision `json:"decisions,omitempty"`
	Changes     []api.Change   `json:"changes"`
	Omitted     int            `json:"omitted,omitempty"`
}

// Approvals is a Page. Its query has page.
func (v *Viewer) Approvals(ctx context.Context, query url.Values, show func(Approvals, error)) {
	namespace := ""
	if v.scope.Only {
		namespace = v.scope.Namespace
	}
	v.follow(ctx, []inventory.Class{inventory.Approval}, func() {
		open, err := v.desk.List(ctx, namespace, false)
		all := make([]Approval, len(open))
		for i, held := range open {
			all[i] = approvalOf(held)
		}
		page := Approvals{Paged: pageOf(all, query, approvalsOnAPage), Refused: apierrors.IsForbidden(err)}
		if page.Refused {
			err = nil
		}
		show(page, err)
	})
}

// approvalOf hides what an object's page would. The plane has masked the values of Secrets before storing the diff.
func approvalOf(held *api.Approval) Approval {
	changes := first(held.Spec.Changes, mostChanges)
	for _, change := range changes {
		for i, field := range change.Fields {
			if field.Sensitive || mask.NamesCredential(field.Path) || strings.Contains(field.Path, corev1.LastAppliedConfigAnnotation) ||
				slices.ContainsFunc([]string{field.From, field.To}, mask.QuotesSecret) {
				change.Fields[i].From, change.Fields[i].To, change.Fields[i].Sensitive = "", "", true
			}
		}
	}
	return Approval{
		Name: held.Name, Phase: held.Phase(), Created: held.CreationTimestamp.Unix(), Summary: held.Spec.Summary,
		Policies: held.Spec.Policies, Brake: held.Spec.Brake, RequestedBy: held.Spec.RequestedBy, Decisions: held.Spec.Decisions,
		Changes: changes, Omitted: len(held.Spec.Changes) - len(changes),
	}
}
