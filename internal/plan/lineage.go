package plan

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/gather"
	"github.com/monoplane/monoplane/internal/kube"
)

// ownerOf names the claim, composite resource or managed resource that an object was made for. A claim has no UID here.
func (r *run) ownerOf(object *unstructured.Unstructured) (owner kube.Ref, uid types.UID, has bool) {
	reference := metav1.GetControllerOfNoCopy(object)
	if others := object.GetOwnerReferences(); reference == nil && len(others) > 0 && object.GroupVersionKind() == kube.SecretKind {
		reference = &others[0] // A generated password.
	}
	if reference != nil {
		owner = kube.Ref{Kind: schema.FromAPIVersionAndKind(reference.APIVersion, reference.Kind), Namespace: object.GetNamespace(), Name: reference.Name}
		return owner, reference.UID, r.roleOf(owner) > roleComposition
	}
	kind, claim := r.kinds[object.GroupVersionKind().GroupKind()], function.Field[function.Object](object.Object, "spec", "claimRef")
	owner = kube.Ref{Kind: kind.definition.Claim, Namespace: function.Field[string](claim, "namespace"), Name: function.Field[string](claim, "name")}
	return owner, "", kind.role == roleComposite && kind.definition.Scope == v1.ScopeLegacyCluster && kind.definition.OffersClaim() && owner.Name != ""
}

// owner also finds one that the plan has deleted.
func (r *run) owner(ctx context.Context, object *unstructured.Unstructured) *unstructured.Unstructured {
	ref, uid, has := r.ownerOf(object)
	if !has {
		return nil
	}
	matches := func(owner *unstructured.Unstructured) bool {
		return owner != nil && (uid == "" || owner.GetUID() == uid)
	}
	if owner := r.get(ctx, ref); matches(owner) {
		return owner
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, namespace := range []string{ref.Namespace, ""} {
		ref.Namespace = namespace
		if e := r.ledger[ref.Unversioned()]; e != nil && matches(e.before) {
			return e.before
		}
	}
	return nil
}

// lineage returns an object after its owners, from the outermost that the caller may see. It is empty if that is none
// of them. Everything that a plan runs or shows passes through here.
func (r *run) lineage(ctx context.Context, object *unstructured.Unstructured) []*unstructured.Unstructured {
	var line []*unstructured.Unstructured
	for ; object != nil && len(line) <= maxNesting; object = r.owner(ctx, object) {
		line = append(line, object)
	}
	slices.Reverse(line)
	for i, link := range line {
		if ref := kube.RefOf(link); r.given[ref.Unversioned()] || r.caller.sees(ctx, ref) {
			return line[i:]
		}
	}
	return nil
}

// tree returns an object of a controlled kind, and those below it that are of one.
func (r *run) tree(ctx context.Context, ref kube.Ref) []*unstructured.Unstructured {
	root := r.get(ctx, ref)
	if root == nil {
		return nil
	}
	all, seen := []*unstructured.Unstructured{root}, map[types.UID]bool{root.GetUID(): true}
	for i := 0; i < len(all); i++ {
		var below []kube.Ref
		switch kind := r.kinds[all[i].GroupVersionKind().GroupKind()]; kind.role {
		case roleClaim:
			below = []kube.Ref{{Kind: kind.definition.Composite, Name: function.Field[string](all[i].Object, "spec", "resourceRef", "name")}}
		case roleComposite:
			below = gather.Composite{Unstructured: all[i], Definition: kind.definition}.Refs()
		}
		for _, ref := range below {
			if child := r.get(ctx, ref); child != nil && !seen[child.GetUID()] && r.owner(ctx, child) == all[i] {
				all, seen[child.GetUID()] = append(all, child), true
			}
		}
	}
	return all
}
