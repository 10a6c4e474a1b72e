package autoready

import (
	"slices"
	"time"

	"github.com/monoplane/monoplane/internal/function"
)

func ready(object function.Object) bool {
	return readyByKind(object) || holds(object, "Ready")
}

// readyByKind knows the kinds of Kubernetes that have no Ready condition. The server leaves out counts of zero.
func readyByKind(object function.Object) bool {
	status := function.Field[function.Object](object, "status")
	switch function.Field[string](object, "apiVersion") + " " + function.Field[string](object, "kind") {
	case "v1 ConfigMap", "v1 Secret", "v1 Namespace", "v1 ServiceAccount":
		return true
	case "v1 Service":
		return function.Field[string](object, "spec", "type") != "LoadBalancer" || hasAddress(status)
	case "networking.k8s.io/v1 Ingress":
		return hasAddress(status)
	case "v1 PersistentVolumeClaim":
		return status["phase"] == "Bound"
	case "v1 Pod":
		return status["phase"] == "Succeeded"
	case "apps/v1 Deployment":
		return allEqual(status, replicas(object), "updatedReplicas", "availableReplicas") && holds(object, "Available")
	case "apps/v1 StatefulSet":
		revision := function.Field[string](status, "currentRevision")
		return allEqual(status, replicas(object), "readyReplicas", "currentReplicas") && revision != "" && status["updateRevision"] == revision
	case "apps/v1 DaemonSet":
		// A new DaemonSet wants zero pods only because its controller has yet to count the nodes.
		wanted := count(status, "desiredNumberScheduled")
		return (wanted > 0 || count(status, "observedGeneration") > 0) &&
			allEqual(status, wanted, "numberReady", "updatedNumberScheduled", "numberAvailable")
	case "apps/v1 ReplicaSet":
		return count(status, "observedGeneration") >= count(object, "metadata", "generation") &&
			count(status, "availableReplicas") >= replicas(object) && !holds(object, "ReplicaFailure")
	case "batch/v1 Job":
		return holds(object, "Complete") && !holds(object, "Failed", "Suspended")
	case "batch/v1 CronJob":
		return function.Field[bool](object, "spec", "suspend") || lastRunIsWell(status)
	case "autoscaling/v2 HorizontalPodAutoscaler":
		return holds(object, "ScalingActive", "ScalingLimited") &&
			!holds(object, "FailedGetScale", "FailedUpdateScale", "FailedGetResourceMetric", "InvalidSelector")
	}
	return false
}

// holds reports whether any of the conditions is true.
func holds(object function.Object, conditionTypes ...string) bool {
	return slices.ContainsFunc(conditionTypes, func(conditionType string) bool {
		return function.StatusOf(object, conditionType) == function.ConditionTrue
	})
}

func hasAddress(status function.Object) bool {
	return len(function.Field[[]any](status, "loadBalancer", "ingress")) > 0
}

func count(object function.Object, keys ...string) int64 {
	number, _ := function.Copy(function.Field[any](object, keys...)).(int64)
	return number
}

func replicas(object function.Object) int64 {
	if function.Field[any](object, "spec", "replicas") == nil {
		return 1
	}
	return count(object, "spec", "replicas")
}

func allEqual(status function.Object, wanted int64, keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return count(status, key) != wanted })
}

// lastRunIsWell reports whether a CronJob's latest run is still going or has succeeded.
func lastRunIsWell(status function.Object) bool {
	scheduled, err := time.Parse(time.RFC3339, function.Field[string](status, "lastScheduleTime"))
	if err != nil {
		return false
	}
	succeeded, err := time.Parse(time.RFC3339, function.Field[string](status, "lastSuccessfulTime"))
	return len(function.Field[[]any](status, "active")) > 0 || (err == nil && !succeeded.Before(scheduled))
}
