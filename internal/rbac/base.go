package rbac

import (
	"slices"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	approval "github.com/monoplane/monoplane/api/approval/v1alpha1"
	"github.com/monoplane/monoplane/internal/kube"
)

const adminRole = "crossplane-admin"

// Aggregates returns the roles that gather the others, and that people are bound to.
func Aggregates() []*rbacv1.ClusterRole {
	var all []*rbacv1.ClusterRole
	for _, target := range []string{"crossplane", "admin", "edit", "view", "browse"} {
		built := role("crossplane-"+target, nil)
		if target == "crossplane" {
			built.Name = target
		}
		built.AggregationRule = &rbacv1.AggregationRule{ClusterRoleSelectors: []metav1.LabelSelector{{MatchLabels: map[string]string{aggregateTo + target: "true"}}}}
		all = append(all, built)
	}
	return all
}

// Masters returns the binding that makes a group's members administrators.
func Masters() *rbacv1.ClusterRoleBinding {
	return binding(adminRole, []rbacv1.Subject{{APIGroup: rbacv1.GroupName, Kind: rbacv1.GroupKind, Name: "crossplane:masters"}})
}

// Base returns what each aggregate holds before anything is installed, and the role of those who approve changes.
func Base() []*rbacv1.ClusterRole {
	const prefix = "monoplane:aggregate-to-"
	core := []string{""}
	look := rule(reading, core, "events", "namespaces")
	approvals := []string{approval.Group}
	watchApprovals := rule(reading, approvals, rbacv1.ResourceAll)
	approve := rule([]string{"patch", "update", approval.VerbApprove}, approvals, approval.ApprovalResource.Resource)
	edit := []rbacv1.PolicyRule{look, watchApprovals, rule(everything, core, "secrets"), rule(everything, planeGroups, rbacv1.ResourceAll)}
	return []*rbacv1.ClusterRole{
		role(prefix+"admin", slices.Concat(edit, []rbacv1.PolicyRule{
			approve, rule(everything, approvals, "approvalpolicies"),
			rule(everything, core, "namespaces"),
			rule(everything, []string{rbacv1.GroupName}, "clusterrolebindings", "rolebindings"),
			rule(reading, []string{rbacv1.GroupName}, "clusterroles", "roles"),
			rule(reading, []string{kube.CRDKind.Group}, "customresourcedefinitions"),
		}), "admin"),
		role(prefix+"edit", edit, "edit"),
		role(prefix+"view", []rbacv1.PolicyRule{look, watchApprovals, rule(reading, planeGroups, rbacv1.ResourceAll)}, "view"),
		role(prefix+"browse", []rbacv1.PolicyRule{rule(reading, core, "events"), rule(reading, []string{"apiextensions.crossplane.io"}, rbacv1.ResourceAll)}, "browse"),
		role("monoplane-approver", []rbacv1.PolicyRule{watchApprovals, approve}),
	}
}
