package approval

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	api "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	"github.com/monoplane/monoplane/internal/approval"
	"github.com/monoplane/monoplane/internal/function"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
)

// finalizer keeps a policy until the webhook's rules no longer have its kinds.
const finalizer = "monoplane.dev/approval-policy"

var configurationKind = registration.SchemeGroupVersion.WithKind("ValidatingWebhookConfiguration")

// Webhooks says how the API server is led to admission in a cluster.
type Webhooks struct {
	// Model names the plane's own ValidatingWebhookConfiguration, and Name the one that Build makes from it.
	Model, Name string
	Build       func(model *registration.ValidatingWebhookConfiguration, resources []schema.GroupResource) *registration.ValidatingWebhookConfiguration
}

// A webhook sends admission the writes that policies guard, where the API server reaches admission by webhooks.
// It fails closed, so it has rules for the selected kinds alone.
type webhook struct {
	Webhooks
	mu sync.Mutex
}

func (w *webhook) reconcile(ctx context.Context, pass *loop.Pass) error {
	policy, err := approval.NewPolicy(pass.Stored())
	if err == nil {
		err = w.sync(ctx, pass.Client)
	}
	if err != nil {
		pass.SetCondition(crossplane.False(crossplane.TypeReady, api.ReasonNotEnforced, err.Error()))
		return err
	}
	served, err := servedKinds(ctx, pass.Client, []approval.Policy{policy})
	if err != nil {
		return err
	}
	for i, pattern := range policy.Spec.Kinds {
		if !slices.ContainsFunc(served, func(kind servedKind) bool { return approval.Matches(pattern, kind.Kind) }) {
			pass.SetCondition(crossplane.False(crossplane.TypeReady, api.ReasonUnknownKind, fmt.Sprintf(
				"spec.kinds[%d]: no kind %s of group %q is served, so check the spelling; the policy is in force, also for kinds that come later", i, pattern.Kind, pattern.Group)))
			return nil
		}
	}
	pass.SetCondition(crossplane.True(crossplane.TypeReady, api.ReasonEnforced))
	return nil
}

func (w *webhook) finalize(ctx context.Context, pass *loop.Pass) (bool, error) {
	err := w.sync(ctx, pass.Client)
	return err == nil, err
}

type servedKind struct {
	approval.Kind
	resource string
}

// servedKinds returns the kinds of all CRDs, and those of Kubernetes' own that the policies name.
func servedKinds(ctx context.Context, client *kube.Client, policies []approval.Policy) ([]servedKind, error) {
	crds, err := client.List(ctx, kube.CRDKind, "", nil)
	if err != nil {
		return nil, err
	}
	var served []servedKind
	for _, crd := range crds {
		served = append(served, servedKind{approval.KindDefinedBy(crd), function.Field[string](crd.Object, "spec", "names", "plural")})
	}
	for _, policy := range policies {
		for _, pattern := range policy.Spec.Kinds {
			kind := approval.Kind{GroupKind: schema.GroupKind{Group: pattern.Group, Kind: pattern.Kind}}
			if strings.Contains(kind.String(), "*") || slices.ContainsFunc(served, func(other servedKind) bool { return other.GroupKind == kind.GroupKind }) {
				continue
			}
			if mapping, err := client.Mapping(ctx, kind.WithVersion("v1")); err == nil {
				served = append(served, servedKind{kind, mapping.Resource.Resource})
			} else if !kube.IsNotServed(err) {
				return nil, err
			}
		}
	}
	return served, nil
}

func guardedResources(ctx context.Context, client *kube.Client) ([]schema.GroupResource, error) {
	policies, err := approval.Policies(ctx, client)
	if err != nil {
		return nil, err
	}
	served, err := servedKinds(ctx, client, policies)
	var resources []schema.GroupResource
	for _, kind := range served {
		if slices.ContainsFunc(policies, func(p approval.Policy) bool { return p.Guards(kind.Kind) }) {
			resources = append(resources, schema.GroupResource{Group: kind.Group, Resource: kind.resource})
		}
	}
	return resources, err
}

func (w *webhook) sync(ctx context.Context, client *kube.Client) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	ref := kube.Ref{Kind: configurationKind, Name: w.Model}
	found, err := client.Get(ctx, ref)
	if found == nil {
		if kube.IsNotServed(err) {
			return nil
		}
		return err
	}
	model, err := kube.Decode[registration.ValidatingWebhookConfiguration](found)
	if err != nil || len(model.Webhooks) == 0 {
		return err
	}
	resources, err := guardedResources(ctx, client)
	if err != nil {
		return err
	}
	ref.Name = w.Name
	stored, err := client.Get(ctx, ref)
	switch {
	case err != nil || stored == nil && len(resources) == 0:
	case len(resources) == 0:
		_, err = client.Delete(ctx, stored, metav1.DeletePropagationBackground)
	default:
		err = write(ctx, client, w.Build(model, resources), stored)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s, so deletions of kinds that packages provide may not be held: %w", ref, err)
	}
	return nil
}

func write(ctx context.Context, client *kube.Client, wanted *registration.ValidatingWebhookConfiguration, stored *unstructured.Unstructured) error {
	send := client.Create
	if stored != nil {
		current, err := kube.Decode[registration.ValidatingWebhookConfiguration](stored)
		if err != nil || equality.Semantic.DeepEqual(current.Webhooks, wanted.Webhooks) && equality.Semantic.DeepEqual(current.OwnerReferences, wanted.OwnerReferences) {
			return err
		}
		send, wanted.ResourceVersion = client.Update, current.ResourceVersion
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(wanted)
	if err != nil {
		return err
	}
	object := &unstructured.Unstructured{Object: content}
	object.SetGroupVersionKind(configurationKind)
	_, err = send(ctx, object)
	return err
}
