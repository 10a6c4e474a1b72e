package managed

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/managed/config"
	"github.com/monoplane/monoplane/internal/managed/pool"
	"github.com/monoplane/monoplane/internal/managed/reference"
	"github.com/monoplane/monoplane/internal/state"
)

// An Import takes over resources that another program has managed. Check each, and if none is refused, Store them all.
// It has no way to create, change or delete anything outside.
type Import struct {
	store state.Store

	mu      sync.Mutex
	pools   map[*external.Provider]*pool.Pool
	records map[state.Place]*state.Record
}

// NewImport returns an import that keeps state in a namespace. It must be closed.
func NewImport(client *kube.Client, namespace string) *Import {
	return &Import{
		store: state.Store{Client: client, Namespace: namespace},
		pools: map[*external.Provider]*pool.Pool{}, records: map[state.Place]*state.Record{},
	}
}

// Close ends the import's connections.
func (i *Import) Close() {
	for _, connections := range i.pools {
		connections.Close()
	}
}

// Check fails unless an object's resource exists and needs no change. It writes nothing, and is safe for concurrent use.
func (i *Import) Check(ctx context.Context, provider *external.Provider, kind external.Kind, object *unstructured.Unstructured) error {
	l := &look{
		engine: &engine{provider: provider, pool: i.poolOf(provider)}, kind: kind, release: func() {},
		pass: &loop.Pass{Object: object.DeepCopy(), Client: i.store.Client}, record: &state.Record{Key: state.KeyOf(kube.RefOf(object))},
	}
	defer func() { l.release() }()
	found, err := l.inspect(ctx)
	switch {
	case err != nil || !l.policy.changes():
		return err
	case !found.Exists:
		return fmt.Errorf("%s was not found, and is not going to be created: correct the annotation %s, or delete the object", l.identity, crossplane.AnnotationExternalName)
	case len(found.Changes) > 0 && l.policy.allows(resource.ActionUpdate):
		return fmt.Errorf("%s of %s would be changed: make the spec say what the resource has", found.Changes, l.identity)
	}
	if found.ExternalName != "" {
		r := l.wanted()
		r.ExternalName = found.ExternalName
		identity, err := l.identityOf(r)
		if err != nil {
			return redact(err, r)
		}
		if identity != l.identity {
			l.record.Alias, l.record.Place = l.identity, l.place(identity)
		}
	}
	l.keep(external.Result{Private: found.Private})
	return i.add(ctx, l.record)
}

func (i *Import) poolOf(provider *external.Provider) *pool.Pool {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.pools[provider] == nil {
		i.pools[provider] = pool.New(provider.Connect, defaultRate)
	}
	return i.pools[provider]
}

func (i *Import) add(ctx context.Context, record *state.Record) error {
	lock, err := i.store.LockOf(ctx, record.Place)
	if err != nil {
		return err
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if rival := i.records[record.Place]; rival != nil {
		lock = &state.Lock{Holder: rival.Key}
	}
	if lock.Bars(record.Key) {
		return fmt.Errorf("%s is also managed by %s: set spec.managementPolicies of one of them to [Observe]", record.Place.Identity, lock.Holder)
	}
	i.records[record.Place] = record
	return nil
}

// Store makes each checked object the owner of its resource. What was recorded before the other program's time is dropped.
func (i *Import) Store(ctx context.Context) error {
	for _, record := range i.records {
		former, err := i.store.Load(ctx, record.Key)
		if err == nil && former.Place != record.Place {
			err = i.store.Unlock(ctx, former.Place, former.Key)
		}
		if err == nil {
			err = i.store.Overwrite(ctx, record)
		}
		if err != nil {
			return err
		}
		if lock, err := i.store.Take(ctx, record.Place, record.Key); err != nil {
			return err
		} else if lock != nil {
			return fmt.Errorf("%s has just been taken by %s", record.Place.Identity, lock.Holder)
		}
	}
	return nil
}

// inspect observes the resource as the first look after the import is going to, and leaves in the look the record for that.
func (l *look) inspect(ctx context.Context) (found observation, err error) {
	object := l.pass.Object
	if l.policy, err = policyOf(object); err != nil {
		return found, err
	}
	switch {
	case object.GetDeletionTimestamp() != nil:
		return found, errors.New("it is being deleted: wait until it is gone")
	case l.kind.ObserveOnly:
		l.policy = []resource.Action{resource.ActionObserve}
	case len(l.policy) == 0:
		return found, errors.New("spec.managementPolicies is empty, so it is not known what it may do later: set them")
	case l.policy.changes() && l.annotation(crossplane.AnnotationExternalName) == "":
		return found, errors.New("it has no annotation " + crossplane.AnnotationExternalName + ": wait until it has been created, or delete it")
	}
	if err := l.readInputs(ctx); err != nil {
		return found, err
	}
	if err := l.connectDirectly(ctx); err != nil {
		return found, err
	}
	if err := l.identify(); err != nil || l.identity == "" {
		return found, err
	}
	r := l.wanted()
	l.record.Phase, l.record.Place, l.record.UID = state.Exists, l.place(l.identity), string(object.GetUID())
	l.record.Tenant, l.record.OwnCredentials = l.tenant(), l.config.Tenant()
	l.record.ExternalName, l.record.Parameters = r.ExternalName, r.Parameters
	// Only the other program's word tells that what cannot be read back, such as a password, is as the spec says.
	if synced := crossplane.ConditionOf(object.Object, crossplane.TypeSynced); synced.IsTrue() &&
		(synced.ObservedGeneration == 0 || synced.ObservedGeneration == object.GetGeneration()) {
		l.noteApplied()
		r = l.wanted()
	}
	ctx, cancel := context.WithTimeout(ctx, max(l.kind.ObserveTimeout, readTimeout))
	defer cancel()
	found, err = l.kind.Handler.Observe(ctx, l.connection, r)
	return found, redact(err, r)
}

// readInputs is resolve with no writes: a password that is missing is not made up.
func (l *look) readInputs(ctx context.Context) error {
	parameters, err := reference.Resolve(ctx, l.pass.Client, l.kind, l.pass.Object)
	if err != nil {
		return err
	}
	l.setParameters(parameters)
	l.secrets = map[string]string{}
	for _, use := range config.SecretUses(parameters, l.kind.Secrets, l.pass.Object.GetNamespace()) {
		if parameters[use.Input.GenerateIf] == true {
			l.supplied = append(l.supplied, use.Path)
		}
		if l.secrets[use.Path], err = use.Read(ctx, l.pass.Client); err != nil {
			return fmt.Errorf("spec.forProvider.%w", err)
		}
	}
	_, err = l.prepare(ctx)
	return err
}

// connectDirectly is connect outside a loop, and with no finalizer put on the config.
func (l *look) connectDirectly(ctx context.Context) error {
	ref, err := config.RefOf(l.provider.Config, l.pass.Object)
	if err != nil {
		return err
	}
	if l.config, err = config.Find(ctx, l.pass.Client, l.provider.Config, ref); err != nil {
		return err
	}
	settings, err := l.config.Read(ctx, l.pass.Client)
	if err != nil {
		return err
	}
	if err := l.dial(ctx, settings); err != nil {
		return fmt.Errorf("cannot connect with %s: %w", ref, err)
	}
	return nil
}
