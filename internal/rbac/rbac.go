// Package rbac says which ClusterRoles go with providers and XRDs, under Crossplane's names and labels. It reads and writes nothing.
package rbac

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	approval "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/kube"
)

// The kinds that rights are kept in.
var (
	RoleKind    = rbacv1.SchemeGroupVersion.WithKind("ClusterRole")
	BindingKind = rbacv1.SchemeGroupVersion.WithKind("ClusterRoleBinding")
)

const aggregateTo = "rbac.crossplane.io/aggregate-to-"

var (
	everything = []string{rbacv1.VerbAll}
	reading    = []string{"get", "list", "watch"}

	// planeGroups hold the kinds by which whoever can write them can run anything as the plane.
	planeGroups = []string{"apiextensions.crossplane.io", "ops.crossplane.io", "pkg.crossplane.io", "protection.crossplane.io", "pkg.monoplane.dev"}
)

// Parse returns the resource that a CRD's name stands for, unless rights over that could be rights over more than a package's own kind.
func Parse(name string) (schema.GroupResource, error) {
	resource := schema.ParseGroupResource(name)
	under := func(domain string) bool {
		return resource.Group == domain || strings.HasSuffix(resource.Group, "."+domain)
	}
	switch {
	case len(validation.IsDNS1035Label(resource.Resource)) > 0 || len(validation.IsDNS1123Subdomain(resource.Group)) > 0:
		return resource, fmt.Errorf("%q is not the name of a CRD", name)
	case !strings.Contains(resource.Group, ".") || under("k8s.io") || under("kubernetes.io"):
		return resource, fmt.Errorf("%s is in a group of Kubernetes' own", name)
	case slices.Contains(planeGroups, resource.Group) || resource.Group == approval.Group:
		return resource, fmt.Errorf("%s is in a group of the control plane's own", name)
	}
	return resource, nil
}

// rules returns one rule a group, in a stable order. The empty suffix is the resource itself.
func rules(resources []schema.GroupResource, verbs []string, suffixes ...string) []rbacv1.PolicyRule {
	groups := map[string][]string{}
	for _, resource := range resources {
		for _, suffix := range suffixes {
			groups[resource.Group] = append(groups[resource.Group], resource.Resource+suffix)
		}
	}
	var all []rbacv1.PolicyRule
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		slices.Sort(groups[group])
		all = append(all, rule(verbs, []string{group}, slices.Compact(groups[group])...))
	}
	return all
}

func objectRules(resources []schema.GroupResource, verbs []string) []rbacv1.PolicyRule {
	return rules(resources, verbs, "", "/status")
}

// finalizerRules allow owner references that block deletion, where a cluster checks for that.
func finalizerRules(resources []schema.GroupResource) []rbacv1.PolicyRule {
	return rules(resources, []string{"update"}, "/finalizers")
}

func rule(verbs, groups []string, resources ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{Verbs: verbs, APIGroups: groups, Resources: resources}
}

func role(name string, granted []rbacv1.PolicyRule, into ...string) *rbacv1.ClusterRole {
	built := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: granted}
	built.SetGroupVersionKind(RoleKind)
	for _, target := range into {
		metav1.SetMetaDataLabel(&built.ObjectMeta, aggregateTo+target, "true")
	}
	return built
}

func binding(name string, subjects []rbacv1.Subject) *rbacv1.ClusterRoleBinding {
	built := &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: name}, Subjects: subjects,
		RoleRef: rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: RoleKind.Kind, Name: name},
	}
	built.SetGroupVersionKind(BindingKind)
	return built
}

// OfComposite returns the roles of an XRD, for its composite resources and, if it has them, its claims.
func OfComposite(xrd string, composites, claims []schema.GroupResource) []*rbacv1.ClusterRole {
	prefix := "crossplane:composite:" + xrd + ":aggregate-to-"
	var system, edit, view []rbacv1.PolicyRule
	for _, resources := range [][]schema.GroupResource{composites, claims} {
		system = slices.Concat(system, objectRules(resources, everything), finalizerRules(resources))
		edit, view = append(edit, objectRules(resources, everything)...), append(view, objectRules(resources, reading)...)
	}
	return []*rbacv1.ClusterRole{
		role(prefix+"crossplane", system, "crossplane"),
		role(prefix+"edit", edit, "admin", "ns-admin", "edit", "ns-edit"),
		role(prefix+"view", view, "view", "ns-view"),
		role(prefix+"browse", objectRules(composites, reading), "browse"),
	}
}

// OfLeaving returns the role for the kinds of all XRDs that are being deleted.
func OfLeaving(resources []schema.GroupResource) *rbacv1.ClusterRole {
	return role("monoplane:leaving:aggregate-to-crossplane", slices.Concat(objectRules(resources, everything), finalizerRules(resources)), "crossplane")
}

func revisionPrefix(revision string) string { return "crossplane:provider:" + revision + ":" }

// OfRevision returns the roles of a ProviderRevision, for its own kinds and those of its family.
func OfRevision(revision string, resources []schema.GroupResource, safeStart bool) []*rbacv1.ClusterRole {
	system := slices.Concat(objectRules(resources, []string{"get", "list", "watch", "update", "patch", "create"}), finalizerRules(resources), []rbacv1.PolicyRule{
		rule(everything, []string{""}, "configmaps", "events", "secrets"),
		rule(everything, []string{"coordination.k8s.io"}, "leases"),
	})
	if safeStart {
		system = append(system, rule(reading, []string{kube.CRDKind.Group}, "customresourcedefinitions"))
	}
	own := role(revisionPrefix(revision)+"system", system)
	if len(validation.IsValidLabelValue(revision)) == 0 {
		own.Labels = map[string]string{"rbac.crossplane.io/system": revision}
	}
	return append(ofProvided(revisionPrefix(revision), resources), own)
}

// RevisionBinding gives service accounts the role that a revision's program needs.
func RevisionBinding(revision, namespace string, accounts []string) *rbacv1.ClusterRoleBinding {
	var subjects []rbacv1.Subject
	for _, name := range slices.Compact(slices.Sorted(slices.Values(accounts))) {
		subjects = append(subjects, rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: namespace, Name: name})
	}
	return binding(revisionPrefix(revision)+"system", subjects)
}

// OfRevisionRefs names the roles and the binding of a revision.
func OfRevisionRefs(revision string) []kube.Ref {
	refs := []kube.Ref{{Kind: BindingKind, Name: RevisionBinding(revision, "", nil).Name}}
	for _, built := range OfRevision(revision, nil, false) {
		refs = append(refs, kube.Ref{Kind: RoleKind, Name: built.Name})
	}
	return refs
}

// OfSubstitutes returns the roles for the kinds of all built-in and Terraform providers.
func OfSubstitutes(resources []schema.GroupResource) []*rbacv1.ClusterRole {
	const prefix = "monoplane:providers:"
	return append(ofProvided(prefix, resources), role(prefix+"aggregate-to-crossplane", finalizerRules(resources), "crossplane"))
}

func ofProvided(prefix string, resources []schema.GroupResource) []*rbacv1.ClusterRole {
	return []*rbacv1.ClusterRole{
		role(prefix+"aggregate-to-edit", objectRules(resources, everything), "crossplane", "admin", "edit"),
		role(prefix+"aggregate-to-view", objectRules(resources, reading), "view"),
	}
}
