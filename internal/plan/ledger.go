package plan

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/draft"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/managed/crd"
)

// An entry is what a run has done to one object.
type entry struct {
	// before is nil for an object that does not really exist, and after for one that would be gone.
	before, after *unstructured.Unstructured
	// applies are the writes of users, claims and Compositions. What a controller fills in by itself is no news.
	applies []draft.Event
}

// written keeps the ledger, and introduces an object and its owner to their controllers.
func (r *run) written(_ context.Context, event draft.Event) {
	object := event.After
	if object == nil {
		object = event.Before
	}
	ref := kube.RefOf(object).Unversioned()
	owner, _, owned := r.ownerOf(object)
	if owned && r.kinds[owner.Kind.GroupKind()].role == roleComposite && r.kinds[owner.Kind.GroupKind()].definition.Scope != v1.ScopeNamespaced {
		owner.Namespace = ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	e := r.ledger[ref]
	if e == nil {
		e = &entry{before: event.Before}
		r.ledger[ref] = e
	}
	if e.after = event.After; event.After != nil && (event.Verb == kube.VerbApply || object.GroupVersionKind() == kube.SecretKind) {
		e.applies = append(e.applies, event)
	}
	if event.Before == nil || event.After == nil {
		r.unattended = append(r.unattended, event)
	}
	// Once an object has had a pass, its tracker wakes it.
	if r.roleOf(ref) != 0 && r.subjects[ref] == nil {
		r.pending[ref] = true
	}
	if owner = owner.Unversioned(); owned && r.roleOf(owner) != roleManaged && r.subjects[owner] == nil {
		r.pending[owner] = true
	}
}

// isMachinery reports whether an object is the plane's own bookkeeping, unless the caller gave it.
func (r *run) isMachinery(object *unstructured.Unstructured) bool {
	ref := kube.RefOf(object)
	switch {
	case r.given[ref.Unversioned()]:
		return false
	case ref.Kind == kube.SecretKind:
		_, _, owned := r.ownerOf(object)
		return !owned && ref.Namespace == r.planner.Managed.Namespace || strings.HasPrefix(function.Field[string](object.Object, "type"), "monoplane.dev/")
	}
	_, _, owned := r.ownerOf(object)
	return ref.Kind.Kind == crd.KindUsage || ref.Kind.GroupKind() == v1.CompositionRevisionGroupVersionKind.GroupKind() || ref.Kind == kube.CRDKind && !owned
}
