package rbac

import (
	"context"
	"errors"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/apiextensions/v1alpha1"
	"github.com/monoplane/monoplane/api/crossplane"
	pkg "github.com/monoplane/monoplane/api/pkg/v1"
	"github.com/monoplane/monoplane/internal/custody"
	"github.com/monoplane/monoplane/internal/holdings"
	"github.com/monoplane/monoplane/internal/identity"
	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/internal/loop"
	"github.com/monoplane/monoplane/internal/rbac"
	"github.com/monoplane/monoplane/internal/runner"
	"github.com/monoplane/monoplane/internal/xpkg"
)

type providers struct{ namespace string }

func (p providers) keep(ctx context.Context, pass *loop.Pass) error {
	revision, err := kube.Decode[pkg.ProviderRevision](pass.Object)
	if err != nil {
		return err
	}
	members, err := familyOf(ctx, pass.Client, revision)
	if err != nil {
		return err
	}
	var resources []schema.GroupResource
	for _, member := range members {
		owned, err := resourcesOf(ctx, pass, member)
		if err != nil {
			return err
		}
		resources = append(resources, owned...)
	}
	safeStart := xpkg.HasCapability(revision.Status.Capabilities, pkg.CapabilitySafeStart)
	if err := keepRoles(ctx, pass.Client, pass.Stored(), rbac.OfRevision(revision.Name, resources, safeStart)); err != nil {
		return loop.WithReason(reasonRoles, err)
	}
	accounts, err := p.accountsOf(ctx, pass, revision)
	if err != nil {
		return loop.WithReason(reasonRoles, err)
	}
	return loop.WithReason(reasonRoles, keep(ctx, pass.Client, pass.Stored(), rbac.RevisionBinding(revision.Name, p.namespace, accounts), "subjects"))
}

// familyOf returns a revision and those that share its family. Anyone can write the label, so they must also share its publisher.
func familyOf(ctx context.Context, client *kube.Client, revision *pkg.ProviderRevision) ([]*pkg.ProviderRevision, error) {
	members, family := []*pkg.ProviderRevision{revision}, revision.Labels[pkg.LabelProviderFamily]
	if family == "" {
		return members, nil
	}
	labelled, err := client.List(ctx, pkg.ProviderRevisionGroupVersionKind, "", map[string]string{pkg.LabelProviderFamily: family})
	for _, object := range labelled {
		member, decodeErr := kube.Decode[pkg.ProviderRevision](object)
		if err = errors.Join(err, decodeErr); decodeErr == nil && member.Name != revision.Name && samePublisher(member.Spec.Image, revision.Spec.Image) {
			members = append(members, member)
		}
	}
	return members, err
}

// samePublisher compares the registry, if the references have one, and the organisation.
func samePublisher(a, b string) bool {
	publisher := func(image string) string {
		parts := strings.Split(image, "/")
		if len(parts) > 2 && (strings.ContainsAny(parts[0], ".:") || parts[0] == "localhost") {
			return parts[0] + "/" + parts[1]
		}
		return parts[0]
	}
	return publisher(a) == publisher(b)
}

// resourcesOf returns the kinds that a revision lists and that its package really has.
func resourcesOf(ctx context.Context, pass *loop.Pass, revision *pkg.ProviderRevision) (resources []schema.GroupResource, err error) {
	siblings, err := pass.Client.List(ctx, pkg.ProviderRevisionGroupVersionKind, "", map[string]string{pkg.LabelPackage: revision.Labels[pkg.LabelPackage]})
	if err != nil {
		return nil, err
	}
	for _, ref := range revision.Status.ObjectRefs {
		kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind).GroupKind()
		if kind != kube.CRDKind.GroupKind() && kind != v1alpha1.ManagedResourceDefinitionGroupVersionKind.GroupKind() {
			continue
		}
		resource, err := rbac.Parse(ref.Name)
		if err != nil {
			pass.Warn(reasonRoles, "No role covers one of the package's kinds, since "+err.Error())
			continue
		}
		switch has, err := packageHas(ctx, pass.Client, revision, siblings, ref.Name); {
		case err != nil:
			return nil, err
		case has:
			resources = append(resources, resource)
		}
	}
	return resources, nil
}

// packageHas goes by the CRD where there is one, since a ManagedResourceDefinition could be named after anybody's.
func packageHas(ctx context.Context, client *kube.Client, revision *pkg.ProviderRevision, siblings []*unstructured.Unstructured, name string) (bool, error) {
	for _, kind := range []schema.GroupVersionKind{kube.CRDKind, v1alpha1.ManagedResourceDefinitionGroupVersionKind} {
		definition, err := client.Get(ctx, kube.Ref{Kind: kind, Name: name})
		if err != nil {
			return false, err
		}
		if definition == nil {
			continue
		}
		owner, err := custody.Revision(ctx, client, definition)
		if owner == "" {
			// A CRD is deleted after its ManagedResourceDefinition, and only once the plane has listed its kind, by these roles.
			parent := holdings.PackageOf(definition)
			return parent != nil && parent.Kind == pkg.ProviderGroupVersionKind.Kind && parent.Name == revision.Labels[pkg.LabelPackage], err
		}
		return owner == revision.Name || slices.ContainsFunc(siblings, func(sibling *unstructured.Unstructured) bool { return sibling.GetName() == owner }), err
	}
	return false, nil
}

// accountsOf returns the service accounts that a revision runs as. One that has been replaced keeps its rights until it has stopped.
func (p providers) accountsOf(ctx context.Context, pass *loop.Pass, revision *pkg.ProviderRevision) ([]string, error) {
	if revision.Spec.DesiredState != pkg.StateActive && crossplane.ConditionOf(pass.Object.Object, pkg.TypeRuntimeHealthy).Reason == runner.ReasonStopped {
		return nil, nil
	}
	var names []string
	if revision.Spec.DesiredState == pkg.StateActive {
		account, err := identity.AccountOf(ctx, pass.Client, p.namespace, pass.Object, revision.Spec.Image, revision.Name)
		if err != nil {
			return nil, err
		}
		names = append(names, account.Name)
	} else if bound, err := pass.Client.Get(ctx, kube.Ref{Kind: rbac.BindingKind, Name: rbac.RevisionBinding(revision.Name, "", nil).Name}); err != nil {
		return nil, err
	} else if bound != nil {
		subjects, _ := bound.Object["subjects"].([]any)
		for _, subject := range subjects {
			if fields, _ := subject.(map[string]any); fields["namespace"] == p.namespace {
				name, _ := fields["name"].(string)
				names = append(names, name)
			}
		}
	}
	// A Deployment that Crossplane made may run as another account, as by a ControllerConfig.
	deployments, err := pass.Client.List(ctx, appsv1.SchemeGroupVersion.WithKind("Deployment"), p.namespace, nil)
	for _, deployment := range deployments {
		if name, _, _ := unstructured.NestedString(deployment.Object, "spec", "template", "spec", "serviceAccountName"); name != "" && metav1.IsControlledBy(deployment, pass.Object) {
			names = append(names, name)
		}
	}
	if kube.IsNotServed(err) {
		err = nil
	}
	return names, err
}
