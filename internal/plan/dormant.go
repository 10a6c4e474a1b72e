package plan

import (
	"context"
	"errors"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	api "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed/crd"
)

var errDormant = errors.New("its kind is not activated, so admission cannot be asked: have it added to spec.activate of its TerraformProvider")

// missingKinds are those that a plan's passes would have had activated.
type missingKinds struct{ kinds sync.Map }

// note is a gather.Activator.
func (m *missingKinds) note(kind schema.GroupKind) (provider string) {
	m.kinds.Store(kind, true)
	return ""
}

// serveMissing serves the kinds that the last passes failed for want of, and has those tried again.
func (r *run) serveMissing(ctx context.Context, passed []kube.Ref) error {
	failed := slices.DeleteFunc(passed, func(ref kube.Ref) bool { return r.subjects[ref] == nil || r.subjects[ref].err == nil })
	for _, ref := range failed {
		if missing, found := errors.AsType[*kube.NotServedError](r.subjects[ref].err); found {
			r.missing.note(missing.Kind.GroupKind())
		}
	}
	before := len(r.kinds)
	for kind := range r.missing.kinds.Range {
		if _, err := r.awaken(ctx, kind.(schema.GroupKind)); err != nil {
			return err
		}
	}
	if len(r.kinds) > before {
		for _, ref := range failed {
			r.wake(ref)
		}
	}
	return nil
}

// awaken serves on the draft alone a kind that a provider has but has not activated. No pass may be running.
func (r *run) awaken(ctx context.Context, wanted schema.GroupKind) (bool, error) {
	if served, tried := r.awoken[wanted]; tried {
		return served, nil
	}
	r.awoken[wanted] = false
	if crds, err := r.world.Client.CRDsOf(ctx, wanted); err != nil || len(crds) > 0 {
		return false, err
	}
	provider, kind, err := r.planner.Dormant(wanted)
	if err != nil || provider == nil || !r.rehearsal.Add(provider, kind) {
		return false, err
	}
	for _, definition := range crd.Managed(provider.Name, kind) {
		// A package may have the other scope.
		if stored, err := r.world.Client.Get(ctx, kube.Ref{Kind: kube.CRDKind, Name: definition.Name}); err != nil {
			return false, err
		} else if stored != nil {
			continue
		}
		definition.SetGroupVersionKind(kube.CRDKind)
		if err := r.establish(ctx, definition, nil); err != nil {
			return false, err
		}
		served := schema.GroupKind{Group: definition.Spec.Group, Kind: definition.Spec.Names.Kind}
		r.awoken[served] = true
		r.kinds[served] = controlled{role: roleManaged, spec: r.rehearsal.Specs[served], scout: r.rehearsal.Scouts[served]}
	}
	return r.awoken[wanted], nil
}

// activate does nothing for a user who could not have a kind activated by a Composition either.
func (p *Planner) activate(ctx context.Context, who *caller, manifests []api.Manifest) (*api.Plan, error) {
	if who.administers(ctx) {
		for _, manifest := range manifests {
			p.Activate((&unstructured.Unstructured{Object: manifest.Object}).GroupVersionKind().GroupKind())
		}
	}
	return (&outcome{}).plan(), who.failure()
}
