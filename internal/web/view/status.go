package view

import (
	"context"
	"net/url"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/monoplane/monoplane/internal/trace"
	"github.com/monoplane/monoplane/internal/web/inventory"
)

// judged are the classes whose health is shown.
var judged = []inventory.Class{inventory.Claim, inventory.Composite, inventory.Managed, inventory.Package, inventory.Definition}

// Status is what stands beside every page.
type Status struct {
	Server string `json:"server"`
	// User is empty until the server has said.
	User      string `json:"user,omitempty"`
	Stuck     int    `json:"stuck"`
	Approvals int    `json:"approvals"`
	// Coverage is that of claims and composite resources.
	Coverage inventory.Coverage `json:"coverage"`
}

// Status is a Page.
func (v *Viewer) Status(ctx context.Context, _ url.Values, show func(Status, error)) {
	status := Status{Server: v.config.Host}
	v.follow(ctx, append([]inventory.Class{inventory.Approval}, judged...), func() {
		status.Stuck = tallyOf(topmost(v.inventory.Rows(judged...))).Stuck
		status.Approvals = tallyOf(v.inventory.Rows(inventory.Approval)).Waiting
		status.Coverage = v.inventory.Coverage(inventory.Claim, inventory.Composite)
		if status.User == "" && status.Coverage.Failure == "" {
			if self, err := v.typed.AuthenticationV1().SelfSubjectReviews().Create(ctx, &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{}); err == nil {
				status.User = self.Status.UserInfo.Username
			}
		}
		show(status, nil)
	})
}

// A Tally counts objects by state.
type Tally struct {
	Healthy int `json:"healthy"`
	Waiting int `json:"waiting"`
	Stuck   int `json:"stuck"`
}

func (t *Tally) add(state trace.State) {
	switch state {
	case trace.Healthy:
		t.Healthy++
	case trace.Waiting:
		t.Waiting++
	case trace.Stuck:
		t.Stuck++
	}
}

func (t Tally) total() int { return t.Healthy + t.Waiting + t.Stuck }

func tallyOf(rows []inventory.Row) (t Tally) {
	for i := range rows {
		t.add(rows[i].State)
	}
	return t
}
