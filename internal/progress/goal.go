package progress

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/monoplane/monoplane/api/crossplane"
)

// A Goal gives the conditions that hold once an object is done. The first that does not is the one to report.
type Goal func(object *unstructured.Unstructured) []string

const (
	typeSucceeded       = "Succeeded"
	typeEstablished     = "Established"
	typeOffered         = "Offered"
	typeInstalled       = "Installed"
	typeHealthy         = "Healthy"
	typeRevisionHealthy = "RevisionHealthy"
)

// goals go by kind, not by controller, since two controllers of one kind must not undo each other's verdict.
var goals = map[string]Goal{
	"CompositeResourceDefinition.apiextensions.crossplane.io":     when(isSet("claimNames"), typeOffered, typeEstablished),
	"CompositionRevision.apiextensions.crossplane.io":             all("ValidPipeline"),
	"ManagedResourceDefinition.apiextensions.crossplane.io":       when(isActive("state"), typeEstablished),
	"ManagedResourceActivationPolicy.apiextensions.crossplane.io": all(typeHealthy),
	"Usage.apiextensions.crossplane.io":                           all(crossplane.TypeReady),
	"Usage.protection.crossplane.io":                              all(crossplane.TypeReady),
	"ClusterUsage.protection.crossplane.io":                       all(crossplane.TypeReady),
	"Provider.pkg.crossplane.io":                                  all(typeInstalled, typeHealthy),
	"Function.pkg.crossplane.io":                                  all(typeInstalled, typeHealthy),
	"Configuration.pkg.crossplane.io":                             all(typeInstalled, typeHealthy),
	"ProviderRevision.pkg.crossplane.io":                          when(isActive("desiredState"), "RuntimeHealthy", typeRevisionHealthy),
	"FunctionRevision.pkg.crossplane.io":                          when(isActive("desiredState"), "RuntimeHealthy", typeRevisionHealthy),
	"ConfigurationRevision.pkg.crossplane.io":                     all(typeRevisionHealthy),
	"Lock.pkg.crossplane.io":                                      all("Resolved"),
	"TerraformProvider.pkg.monoplane.dev":                         all(typeInstalled, typeHealthy),
	"ApprovalPolicy.monoplane.dev":                                all(crossplane.TypeReady),
	"Operation.ops.crossplane.io":                                 all(typeSucceeded),
	"CronOperation.ops.crossplane.io":                             all(crossplane.TypeSynced, "Scheduling"),
	"WatchOperation.ops.crossplane.io":                            all(crossplane.TypeSynced, "Watching"),
}

// GoalOf returns the goal of one of the plane's own kinds, or else that of claims, composite and managed resources
// if the kind has a Synced condition. It is nil for a kind with nothing to wait for.
func GoalOf(kind schema.GroupKind, synced bool) Goal {
	if goal, own := goals[kind.String()]; own || !synced {
		return goal
	}
	return all(crossplane.TypeSynced, crossplane.TypeReady)
}

func all(types ...string) Goal {
	return func(*unstructured.Unstructured) []string { return types }
}

// when asks for one more condition of the objects whose spec passes a test.
func when(test func(spec map[string]any) bool, more string, always ...string) Goal {
	both := slices.Concat(always, []string{more})
	return func(object *unstructured.Unstructured) []string {
		if spec, _ := object.Object["spec"].(map[string]any); test(spec) {
			return both
		}
		return always
	}
}

func isSet(field string) func(map[string]any) bool {
	return func(spec map[string]any) bool { return spec[field] != nil }
}

func isActive(field string) func(map[string]any) bool {
	return func(spec map[string]any) bool { return spec[field] == "Active" }
}
