// Package plan tells what a change would do, all the way down to the external systems, and does none of it.
//
// It puts the change on a draft of the plane's objects, and runs the controllers' own reconcilers on that until nothing
// moves, with providers that only observe. So a plan cannot disagree with the controllers. What is known only after
// apply is made up; if anything was, a second run makes up other values, and whatever differs is reported as unknown.
//
// Planner.Plan answers a user, within that user's rights, and Handler serves it. Planner.Impact is for controllers.
package plan

import (
	"context"
	"errors"
	"log/slog"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/backup/pause"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/managed"
	"github.com/monoplane/monoplane/internal/xrd"
)

const planePaused = "a restore has paused the plane, so its providers cannot be asked: edit objects with kubectl, and plan after 'monoplane resume'"

// A Planner makes plans for one plane. It is safe for concurrent use.
type Planner struct {
	Client *kube.Client
	// Config is the plane's own, and may impersonate users.
	Config *rest.Config
	Log    *slog.Logger
	// Managed has the options that the providers run with.
	Managed managed.Options
	// BrakeThreshold is that of the gate of approvals.
	BrakeThreshold int
	// Stock defaults an object of one of Kubernetes' own kinds in place, or refuses it.
	Stock func(ctx context.Context, object *unstructured.Unstructured) error
	// Dormant finds a kind that a provider has but does not serve yet, and activates nothing. The provider may be nil.
	Dormant func(kind schema.GroupKind) (*external.Provider, external.Kind, error)
	// Activate is called only for a request that asks for it.
	Activate func(kind schema.GroupKind) (provider string)
	// Controllers is called once for each plan. What it returns shares no cache or connection with the running ones.
	// Missing takes the place of whatever activates kinds.
	Controllers func(missing gather.Activator) Controllers
}

// Controllers are the reconcilers that a plan rehearses, besides those of managed resources.
type Controllers struct {
	Composition      loop.Spec
	Composite, Claim func(xrd.Definition) loop.Spec
	// Review is the admission of a Composition, for one whose XRD changes in the same plan.
	Review func(ctx context.Context, client *kube.Client, old, composition *unstructured.Unstructured) (warnings []string, err error)
	Close  func()
}

// Plan answers a user's request. What is wrong with a manifest or a resource is in the plan, not in the error.
func (p *Planner) Plan(ctx context.Context, user authenticationv1.UserInfo, request api.Request) (*api.Plan, error) {
	who, err := newCaller(p.Client, p.Config, user)
	if err != nil {
		return nil, err
	}
	// No provider runs then, so a plan would find nothing to do.
	if paused, err := p.Client.GetLive(ctx, pause.Ref); err != nil {
		return nil, err
	} else if paused != nil {
		return (&outcome{errors: []api.Message{{Text: planePaused}}}).plan(), nil
	}
	if request.Activate {
		return p.activate(ctx, who, request.Manifests)
	}
	given := who.try(ctx, request)
	return p.rehearse(ctx, who, func(r *run) error { return r.begin(ctx, request, given) })
}

// Impact tells what the controllers are about to do to all composite or managed resources of some kinds, as after a
// change to a stored input or a provider's upgrade.
//
// It covers every tenant. Change.Destructive picks out the deletions and replacements.
func (p *Planner) Impact(ctx context.Context, kinds ...schema.GroupKind) (*api.Plan, error) {
	if len(kinds) == 0 {
		return nil, errors.New("an impact needs a kind")
	}
	return p.rehearse(ctx, nil, func(r *run) error { return r.wakeKinds(ctx, kinds) })
}

func (p *Planner) rehearse(ctx context.Context, who *caller, begin func(*run) error) (*api.Plan, error) {
	missing := &missingKinds{}
	controllers, preview := p.Controllers(missing.note), managed.NewPreview(p.Managed)
	defer controllers.Close()
	defer preview.Close()
	once := func(guess external.Guess) (*outcome, error) {
		r, err := newRun(ctx, p, controllers, preview.Rehearse(guess), who, guess)
		if err != nil {
			return nil, err
		}
		defer r.world.Client.Close()
		r.missing = missing
		if err := begin(r); err != nil {
			return nil, err
		}
		if err := r.settle(ctx); err != nil {
			return nil, err
		}
		return r.outcome(ctx), who.failure()
	}
	first, err := once(0)
	if err != nil {
		return nil, err
	}
	if first.guessed {
		second, err := once(1)
		if err != nil {
			return nil, err
		}
		first.doubt(second)
	}
	return first.plan(), nil
}
