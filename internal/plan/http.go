package plan

import (
	"context"
	"fmt"
	"net/http"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/endpoint"
)

// Requests past these limits are refused.
const (
	MaxBytes     = 16 << 20
	MaxManifests = 5000
	// MaxPlans are made at once, and MaxPlansPerUser of them for one user. A client waits for its turn.
	MaxPlans        = 4
	MaxPlansPerUser = 2
	MaxTime         = 10 * time.Minute
)

var call = endpoint.Call[api.Request, api.Plan]{
	Resource: schema.GroupResource{Group: api.Group, Resource: api.Resource}, Path: api.Path,
	Name: "plan", Less: "plan fewer files, or one namespace, at once",
	MaxBytes: MaxBytes, MaxAtOnce: MaxPlans, MaxPerUser: MaxPlansPerUser, MaxTime: MaxTime,
}

// A Service makes plans, as Planner.Plan does.
type Service = endpoint.Service[api.Request, api.Plan]

// Handler answers at api.Path. The request's context must name the user.
func Handler(plan Service) http.Handler {
	return call.Handler(func(ctx context.Context, user authenticationv1.UserInfo, asked api.Request) (*api.Plan, error) {
		switch {
		case len(asked.Manifests) > MaxManifests:
			return nil, apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("plan takes at most %d manifests: %s", MaxManifests, call.Less))
		case asked.Delete && len(asked.Manifests) == 0:
			return nil, apierrors.NewBadRequest("a deletion needs manifests")
		}
		return plan(ctx, user, asked)
	})
}

// Ask gets a plan from a plane, waiting for its turn.
func Ask(ctx context.Context, client rest.Interface, asked api.Request) (*api.Plan, error) {
	return call.Ask(ctx, client, asked)
}
