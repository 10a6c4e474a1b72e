package e2e

import (
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const usageVersion = "apiVersion: protection.crossplane.io/v1beta1"

func usageOf(kind, name, spec string) string {
	return fmt.Sprintf("{%s, kind: %s, metadata: {name: %s}, spec: {%s}}", usageVersion, kind, name, spec)
}

func configMapEnd(name string) string {
	return "{apiVersion: v1, kind: ConfigMap, resourceRef: {name: " + name + "}}"
}

func (s shelves) configMap(t *testing.T, name string) *unstructured.Unstructured {
	t.Helper()
	return s.put(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: "+name+", labels: {is: "+name+"}}}")
}

func (s shelves) wantInUse(t *testing.T, object *unstructured.Unstructured, parts ...string) {
	t.Helper()
	// Every attempt is refused, but the replica that answers may not have heard of all the usages yet.
	eventually(t, func() error {
		err := s.tryDelete(t, object, metav1.DeletePropagationBackground)
		wantError(t, err, "This resource is in-use by")
		if !apierrors.IsConflict(err) {
			t.Fatalf("the refusal is not a conflict: %v", err)
		}
		return holdsAll(err.Error(), parts)
	})
}

func TestAUsageRefusesDeletionUntilTheLastOneGoes(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	first := s.put(t, usageOf("Usage", "first", "reason: production data, of: "+configMapEnd("db")))
	s.waitCondition(t, first, "Ready", "False", "ConfigMap "+s.ns+"/db does not exist")
	db := s.configMap(t, "db")
	second := s.put(t, usageOf("Usage", "second", "reason: audit, of: {apiVersion: v1, kind: ConfigMap, resourceSelector: {matchLabels: {is: db}}}"))
	s.waitCondition(t, first, "Ready", "True")
	s.waitCondition(t, second, "Ready", "True")
	s.wantInUse(t, db, "production data", "audit")
	wantText(t, s.kubectl(t, "get", "usages.protection.crossplane.io", "-n", s.ns), "DETAILS", "production data")

	s.patch(t, db, `{metadata: {labels: {crossplane.io/in-use: null}}}`)
	s.waitField(t, db, "true", "metadata", "labels", "crossplane.io/in-use")
	s.delete(t, first)
	s.waitGone(t, first)
	s.wantInUse(t, db, "audit")
	s.delete(t, second)
	s.waitField(t, db, "", "metadata", "labels", "crossplane.io/in-use")
	s.waitGone(t, second)
	s.wantUntouched(t, db)
	s.delete(t, db)
}

func TestARefusedDeletionIsReplayed(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	db, spare, web := s.configMap(t, "db"), s.configMap(t, "spare"), s.configMap(t, "web")
	var usages []*unstructured.Unstructured
	for _, name := range []string{"db", "spare"} {
		usage := s.put(t, usageOf("Usage", name, "replayDeletion: true, of: "+configMapEnd(name)+", by: "+configMapEnd("web")))
		usages = append(usages, s.waitCondition(t, usage, "Ready", "True"))
	}
	s.wantInUse(t, db, "ConfigMap "+s.ns+"/web")
	_, err := s.tryKubectl(t, "", "delete", "configmap", "spare", "-n", s.ns, "--dry-run=server")
	wantError(t, err, "in-use")

	s.delete(t, web)
	s.waitGone(t, db)
	s.waitGone(t, usages[1])
	s.wantUntouched(t, spare)
}

func TestClusterScopedUsages(t *testing.T) {
	t.Parallel()
	s := newShelves(t, sharedPlane(t))
	config := s.put(t, "{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: $NS}, data: {a: {b: [1]}}}")
	of := "reason: shared, of: {apiVersion: apiextensions.crossplane.io/v1alpha1, kind: EnvironmentConfig, resourceRef: {name: $NS}}"
	wantError(t, s.tryPut(t, usageOf("Usage", "wrong", of)), "cluster-scoped", "ClusterUsage")
	wantError(t, s.tryPut(t, usageOf("ClusterUsage", "$NS", "reason: x, of: "+configMapEnd("x"))), "namespaced", "use a Usage")

	for _, manifest := range []string{
		usageOf("ClusterUsage", "$NS", of),
		"{apiVersion: apiextensions.crossplane.io/v1alpha1, kind: Usage, metadata: {name: $NS}, spec: {" + of + "}}",
	} {
		usage := s.waitCondition(t, s.put(t, manifest), "Ready", "True")
		s.wantInUse(t, config, "shared")
		s.delete(t, usage)
		s.waitGone(t, usage)
	}
	s.delete(t, config)
}

func TestAUsageReachesAnotherNamespaceOnlyWithRightsThere(t *testing.T) {
	t.Parallel()
	s, other := newShelves(t, sharedPlane(t)), newShelves(t, sharedPlane(t))
	db := other.configMap(t, "db")
	s.configMap(t, "web")
	of := "of: {apiVersion: v1, kind: ConfigMap, resourceRef: {name: db, namespace: " + other.ns + "}}"
	manifest := usageOf("Usage", "far", of+", by: "+configMapEnd("web"))
	wantError(t, s.tryPut(t, usageOf("Usage", "far", "reason: x, "+of)), "needs spec.by")

	s.kubectl(t, "create", "role", "usages", "-n", s.ns, "--verb=*", "--resource=usages.protection.crossplane.io")
	s.kubectl(t, "create", "rolebinding", "usages", "-n", s.ns, "--role=usages", "--user="+s.ns)
	tenant := s.as(t, s.ns)
	eventually(t, func() error {
		_, err := tenant.tryApply(t, s.ns, manifest)
		return holdsAll(fmt.Sprint(err), []string{"may not update"})
	})
	s.waitCondition(t, s.put(t, manifest), "Ready", "True")
	other.wantInUse(t, db)
}

const composedUsage = `{name: usage, base: {` + usageVersion + `, kind: Usage, spec: {
	of: {apiVersion: v1, kind: ConfigMap, resourceSelector: {matchControllerRef: true, matchLabels: {part: a}}},
	by: {apiVersion: v1, kind: ConfigMap, resourceSelector: {matchControllerRef: true, matchLabels: {part: b}}}}}}`

func TestAComposedUsageOrdersDeletion(t *testing.T) {
	t.Parallel()
	for _, policy := range []metav1.DeletionPropagation{metav1.DeletePropagationBackground, metav1.DeletePropagationForeground} {
		t.Run(string(policy), func(t *testing.T) {
			t.Parallel()
			a := newApps(t, sharedPlane(t), part("a", ""), part("b", ""), composedUsage)
			xr := a.readyApp(t, "shop", "")
			used, user := a.part(t, "a"), a.part(t, "b")
			release := a.holdDeletion(t, user)
			noError(t, a.tryDelete(t, xr, policy))
			a.waitDeleting(t, user)
			a.waitCondition(t, xr, "Synced", "False", "in-use")
			a.wantUntouched(t, used)
			release()
			a.waitGone(t, xr)
			a.waitGone(t, used)
		})
	}
}

func TestAUsageThatIsNoLongerComposedGoes(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", ""), part("b", ""), composedUsage)
	xr := a.readyApp(t, "shop", "")
	a.wantInUse(t, a.part(t, "a"))
	a.compose(t, "App", "App", "", part("a", ""), part("b", ""))
	a.waitRefs(t, xr, a.part(t, "a"), a.part(t, "b"))
	a.waitField(t, a.part(t, "a"), "", "metadata", "labels", "crossplane.io/in-use")
}
