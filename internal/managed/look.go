package managed

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/cause"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/managed/config"
	"github.com/monoplane/monoplane/internal/managed/pool"
	"github.com/monoplane/monoplane/internal/state"
)

// Reasons of events.
const (
	reasonCreated          = "CreatedExternalResource"
	reasonUpdated          = "UpdatedExternalResource"
	reasonDeleted          = "DeletedExternalResource"
	reasonAdopted          = "AdoptedExternalResource"
	reasonPending          = "PendingExternalResource"
	reasonCannotObserve    = "CannotObserveExternalResource"
	reasonCannotCreate     = "CannotCreateExternalResource"
	reasonCannotUpdate     = "CannotUpdateExternalResource"
	reasonCannotDelete     = "CannotDeleteExternalResource"
	reasonCannotConnect    = "CannotConnectToProvider"
	reasonCannotResolve    = "CannotResolveResourceReferences"
	reasonCannotInitialize = "CannotInitializeManagedResource"
	reasonCannotSave       = "CannotUpdateManagedResource"
	reasonCannotPublish    = "CannotPublishConnectionDetails"
)

const (
	// readTimeout bounds the calls that change nothing.
	readTimeout = 2 * time.Minute
	// settlingPoll is the pace of looks at a resource that is on its way up or down.
	settlingPoll = 3 * time.Second
)

type (
	request     = external.Resource[external.Fields]
	observation = external.Observation[external.Fields, external.Fields]
)

// A look is one pass over one managed resource.
type look struct {
	*engine
	pass   *loop.Pass
	kind   external.Kind
	policy policy
	lane   pool.Lane
	store  state.Store
	record *state.Record
	visit  *approval.Visit
	// guards are what the record is to have, even if it is begun anew.
	guards []string

	// Set by connect.
	config     config.Found
	connection external.Connection
	release    func()
	server     string

	// secrets are the values of the secret inputs that the spec names.
	secrets map[string]string
	// supplied are the keys of secrets whose passwords are generated.
	supplied []string
	// prepared is what Kind.Prepare returned.
	prepared external.Fields
	// identity is that of the resource that the spec asks for. It is empty until the resource has a name.
	identity string
	// alias is the identity as the spec gives it, once the resource has turned out to have another.
	alias string
}

// with runs a step for an object that its policies do not pause.
func (e *engine) with(ctx context.Context, pass *loop.Pass, kind external.Kind, step func(*look, context.Context) error) error {
	policy, err := policyOf(pass.Object)
	if err != nil {
		return loop.Waiting(loop.WithReason(reasonCannotInitialize, err))
	}
	if len(policy) == 0 {
		pass.SetCondition(crossplane.False(crossplane.TypeSynced, crossplane.ReasonReconcilePaused,
			"Paused, deletion included, because spec.managementPolicies is empty"))
		return nil
	}
	if kind.ObserveOnly {
		policy = []resource.Action{resource.ActionObserve}
	}
	pass.Poll(pass.PollInterval(e.PollInterval))

	l := &look{engine: e, pass: pass, kind: kind, policy: policy, store: state.Store{Client: pass.Client.Unpaced(), Namespace: e.Namespace}, release: func() {}}
	defer func() { l.release() }()
	if e.wakers.forget(pass.Ref()) || pass.Condition(crossplane.TypeSynced).ObservedGeneration != pass.Object.GetGeneration() ||
		!pass.Condition(crossplane.TypeReady).IsTrue() {
		l.lane = pool.Urgent
	}
	if err := l.recall(ctx); err != nil {
		return loop.WithReason(reasonCannotInitialize, err)
	}
	if err := l.checkHeir(); err != nil {
		return loop.WithReason(reasonCannotInitialize, err)
	}
	return l.visiting(ctx, step)
}

// connect reaches the server that the config names today, and checks that it is the recorded one.
func (l *look) connect(ctx context.Context) error {
	ref, err := config.RefOf(l.provider.Config, l.pass.Object)
	if err != nil {
		return loop.Waiting(err)
	}
	l.wakers.follow(l.pass.Ref(), topic{config: ref})
	if l.config, err = config.Find(ctx, l.pass.Client.Untracked(), l.provider.Config, ref); err != nil {
		return err
	}
	if err := l.config.Protect(ctx, l.pass.Client.Untracked()); err != nil {
		return err
	}
	settings, err := l.config.Read(ctx, l.pass.Client)
	if err != nil {
		return err
	}
	l.pass.Slowly(func() {
		if err = l.awaitRate(ctx, poolName(ref)); err == nil {
			err = l.dial(ctx, settings)
		}
	})
	if loop.IsStale(err) {
		return err
	}
	if err != nil {
		return cause.Mark(cause.ConnectionFailed, ref.Object(), fmt.Errorf("cannot connect with %s: %w", ref, err))
	}
	return l.checkServer(ctx)
}

// awaitRate keeps a user's change from waiting behind polls and bulk work, even that of its own object.
func (l *look) awaitRate(ctx context.Context, name string) error {
	if l.lane == pool.Urgent && !l.pass.InBulk() {
		return l.pool.Wait(ctx, name, pool.Urgent)
	}
	return l.pass.UnlessEdited(ctx, func(ctx context.Context) error { return l.pool.Wait(ctx, name, pool.Routine) })
}

func (l *look) dial(ctx context.Context, settings external.Config) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	connection, release, err := l.pool.Get(ctx, poolName(l.config.Ref), settings)
	if err != nil {
		return err
	}
	l.connection, l.release = connection, release
	l.server, err = connection.Server(ctx)
	return err
}

// observe finds nothing for a resource that has no name yet.
func (l *look) observe(ctx context.Context, identity string, r request) (found observation, err error) {
	if r.ExternalName == "" {
		return found, nil
	}
	l.wakers.follow(l.pass.Ref(), topic{identity: identity})
	err = l.ask(ctx, r, func(ctx context.Context) (err error) {
		found, err = l.kind.Handler.Observe(ctx, l.connection, r)
		return err
	})
	if err != nil {
		return found, loop.WithReason(reasonCannotObserve, fmt.Errorf("cannot observe %s: %w", identity, err))
	}
	return found, nil
}

// save stores the edits to the object.
func (l *look) save(ctx context.Context) error {
	return loop.WithReason(reasonCannotSave, l.pass.Save(ctx))
}

func (l *look) place(identity string) state.Place {
	return state.Place{Provider: l.provider.Config.Group, Server: l.server, Identity: identity}
}

// tenant is the namespace on whose behalf the object exists, or empty if it is the administrator's.
func (l *look) tenant() string {
	return cmp.Or(l.pass.Object.GetNamespace(), l.pass.Object.GetLabels()[crossplane.LabelClaimNamespace])
}

func (l *look) annotation(name string) string { return l.pass.Object.GetAnnotations()[name] }

// annotate removes an annotation for an empty value.
func (l *look) annotate(name, value string) {
	if l.annotation(name) == value {
		return
	}
	annotations := map[string]string{name: value}
	for key, other := range l.pass.Object.GetAnnotations() {
		if key != name {
			annotations[key] = other
		}
	}
	if value == "" {
		delete(annotations, name)
	}
	l.pass.Object.SetAnnotations(annotations)
}

func (l *look) setReady(reason, message string) {
	l.pass.SetCondition(crossplane.False(crossplane.TypeReady, reason, message))
}

// edited reports whether anything that steers the life cycle differs between two versions of an object.
func edited(before, after *unstructured.Unstructured) bool {
	return before.GetUID() != after.GetUID() || before.GetGeneration() != after.GetGeneration() ||
		!maps.Equal(before.GetAnnotations(), after.GetAnnotations())
}
