package plan

import (
	"context"
	"slices"

	extv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	v1 "github.com/monoplane/monoplane/api/apiextensions/v1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
)

// attend does what the garbage collector and the packaged providers would.
func (r *run) attend(ctx context.Context) error {
	for len(r.unattended) > 0 {
		event := r.unattended[0]
		r.unattended = r.unattended[1:]
		var err error
		switch {
		case event.After != nil:
			err = r.provision(ctx, event.After)
		case r.roleOf(kube.RefOf(event.Before)) == roleComposition:
			err = r.touchRevisions(ctx, event.Before.GetName())
		case r.roleOf(kube.RefOf(event.Before)) != 0:
			err = r.collectSecrets(ctx, event.Before)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// touchRevisions wakes the composite resources that use a Composition, which they know by its revisions.
func (r *run) touchRevisions(ctx context.Context, composition string) error {
	revisions, err := r.world.Client.List(ctx, v1.CompositionRevisionGroupVersionKind, "", map[string]string{crossplane.LabelCompositionName: v1.CompositionNameLabel(composition)})
	for _, revision := range revisions {
		r.world.Touch(revision)
	}
	return err
}

func (r *run) collectSecrets(ctx context.Context, owner *unstructured.Unstructured) error {
	secrets, err := r.world.Client.ListByIndex(ctx, kube.SecretKind, byOwner, string(owner.GetUID()))
	for _, secret := range secrets {
		if err == nil {
			_, err = r.world.Client.Delete(ctx, secret, metav1.DeletePropagationBackground)
		}
	}
	return err
}

var byOwner = &kube.Index{Values: func(object *unstructured.Unstructured) []string {
	if owners := object.GetOwnerReferences(); len(owners) == 1 {
		return []string{string(owners[0].UID)}
	}
	return nil
}}

// isPackaged reports whether a kind is a managed resource whose provider cannot be asked.
func (r *run) isPackaged(ctx context.Context, ref kube.Ref) bool {
	if r.roleOf(ref) != 0 {
		return false
	}
	crds, _ := r.world.Client.CRDsOf(ctx, ref.Kind.GroupKind()) // They were read before any object was.
	return slices.ContainsFunc(crds, custody.IsManaged)
}

// provision takes a packaged provider's new resource to become ready, so that what waits for it is planned too.
func (r *run) provision(ctx context.Context, created *unstructured.Unstructured) error {
	ref := kube.RefOf(created)
	if !r.isPackaged(ctx, ref) {
		return nil
	}
	object, err := r.world.Client.Get(ctx, ref)
	if object == nil {
		return err
	}
	openAPI, err := r.world.Client.Schema(ctx, ref.Kind)
	if err != nil {
		return err
	}
	status, err := kube.Decode[extv1.JSONSchemaProps](&unstructured.Unstructured{Object: function.Field[function.Object](openAPI, "properties", "status")})
	if err != nil {
		return err
	}
	object = object.DeepCopy()
	object.Object["status"] = map[string]any{
		"atProvider": map[string]any(r.guess.Status(*status)),
		"conditions": []any{map[string]any{"type": crossplane.TypeReady, "status": string(metav1.ConditionTrue), "reason": crossplane.ReasonAvailable}},
	}
	_, err = r.world.Client.UpdateStatus(ctx, object)
	return err
}
