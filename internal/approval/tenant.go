package approval

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/api/crossplane"
)

// wasIn starts a guard that names a namespace for whose claim a cluster-scoped resource was selected. Only a label
// says whose such a resource is, and whoever can write that label must not thereby choose who approves.
const wasIn = "in "

func claimNamespace(object *unstructured.Unstructured) string {
	return object.GetLabels()[crossplane.LabelClaimNamespace]
}

// tenant is the namespace that a cluster-scoped resource is for by now, if any.
func (s Subject) tenant() string { return cmp.Or(s.Tenant, claimNamespace(s.Object)) }

func (s Subject) isIn(namespace string) bool {
	return namespace == s.Object.GetNamespace() || namespace == s.Tenant || namespace == claimNamespace(s.Object) || slices.Contains(s.Guards, wasIn+namespace)
}

// tenancies are the guards for the present tenant of a cluster-scoped resource, and for each earlier one.
func (s Subject) tenancies() []string {
	if s.Object.GetNamespace() != "" {
		return nil
	}
	earlier := slices.DeleteFunc(slices.Clone(s.Guards), func(guard string) bool { return !strings.HasPrefix(guard, wasIn) })
	return append(earlier, wasIn+s.tenant())
}

// changesTenant reports whether an update gives a cluster-scoped resource to a namespace that did not have it.
func (r Request) changesTenant() bool {
	now := claimNamespace(r.Object)
	return r.Former != nil && r.Object.GetNamespace() == "" && now != "" && now != claimNamespace(r.Former)
}

// home is the namespace whose approvers may decide. There is none for a resource that has changed hands.
func (r Request) home() string {
	if namespace := r.Object.GetNamespace(); namespace != "" {
		return namespace
	}
	if r.changesTenant() || slices.ContainsFunc(r.tenancies(), func(guard string) bool { return guard != wasIn+r.tenant() }) {
		return ""
	}
	return r.tenant()
}
