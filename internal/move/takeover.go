package move

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/api/pkg/v1alpha1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/rbac"
)

const webhookGroup = "admissionregistration.k8s.io"

// takeOver removes what owns the CRDs, and then marks them as the plane's. Owners are deleted so that they orphan
// what they own: a CRD that went with one would take every resource along.
func (m *Move) takeOver(ctx context.Context, to Successor) error {
	for _, revision := range m.Revisions {
		if err := m.remove(ctx, revision); err != nil {
			return err
		}
	}
	if len(m.Revisions) > 0 {
		return nil
	}
	for _, definition := range m.definitions {
		if err := m.orphan(ctx, definition); err != nil {
			return err
		}
	}
	if len(m.definitions) > 0 {
		return nil
	}
	// Configs go last, since the bridge starts as soon as it has those.
	for _, configs := range []bool{false, true} {
		for _, stored := range m.crds {
			if isConfig(stored) != configs {
				continue
			}
			if err := m.take(ctx, to, stored); err != nil {
				return err
			}
		}
	}
	return nil
}

func (m *Move) orphan(ctx context.Context, owner *unstructured.Unstructured) (err error) {
	if owner.GetDeletionTimestamp() == nil {
		_, err = m.client.DeleteUnchanged(ctx, owner, metav1.DeletePropagationOrphan)
	}
	return err
}

// remove deletes a revision, with the webhooks that lead to its program and the roles that it ran with.
func (m *Move) remove(ctx context.Context, object *unstructured.Unstructured) error {
	revision, err := kube.Decode[pkg.ProviderRevision](object)
	if err != nil {
		return err
	}
	if err := m.orphan(ctx, object); err != nil {
		return err
	}
	leftovers := rbac.OfRevisionRefs(revision.Name)
	for _, ref := range revision.Status.ObjectRefs {
		if kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind); kind.Group == webhookGroup {
			leftovers = append(leftovers, kube.Ref{Kind: kind, Name: ref.Name})
		}
	}
	for _, ref := range leftovers {
		leftover, err := m.client.Untracked().Get(ctx, ref)
		if leftover != nil {
			_, err = m.client.Delete(ctx, leftover, metav1.DeletePropagationBackground)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// take leaves a CRD's schema to the successor, which writes its own before it starts.
func (m *Move) take(ctx context.Context, to Successor, stored *unstructured.Unstructured) error {
	objects, err := m.client.ListLive(ctx, custody.StoredKind(stored), "", 1)
	if err != nil {
		return err
	}
	var next *counterpart
	// A cloud has hundreds of unused kinds, and the bridge serves each again once it is used.
	if len(objects) > 0 || to.Bridge == nil || isConfig(stored) {
		if next, err = to.counterpartOf(stored); err != nil {
			return err
		}
	}
	if next == nil && len(objects) == 0 {
		_, err := m.client.DeleteUnchanged(ctx, stored, metav1.DeletePropagationBackground)
		return err
	}
	annotations := map[string]any{custody.AnnotationImported: nil, custody.AnnotationYielded: nil}
	metadata := map[string]any{
		"resourceVersion": stored.GetResourceVersion(), "annotations": annotations,
		"ownerReferences": slices.DeleteFunc(stored.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
			return custody.IsPackages(owner) || owner.Kind == pkg.ProviderGroupVersionKind.Kind
		}),
	}
	if next != nil {
		annotations[custody.AnnotationDigest] = custody.DigestOutdated
		if to.Bridge != nil {
			metadata["labels"] = map[string]any{v1alpha1.LabelProviderType: to.Bridge.Type}
		}
	}
	_, err = m.client.Patch(ctx, kube.RefOf(stored), map[string]any{"metadata": metadata})
	return err
}
