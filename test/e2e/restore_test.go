package e2e

import (
	"path/filepath"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestASavedChildIsNotLeftToTheGarbageCollector(t *testing.T) {
	t.Parallel()
	a := newApps(t, sharedPlane(t), part("a", ""))
	xr := a.readyApp(t, "shop", "")
	child := a.part(t, "a")
	const stale = "ownerReferences: [{apiVersion: $GROUP/v1, kind: App, name: shop, uid: of-the-old-plane, controller: true}]"
	_, err := a.tryPatch(t, child, a.text("metadata: {"+stale+"}"))
	wantError(t, err, "App shop", "remove metadata.ownerReferences")
	for _, kind := range []string{"kind: App", "kind: NotYetServed"} {
		wantError(t, a.tryPut(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: saved, labels: {crossplane.io/composite: shop}, "+stale+"}}", "kind: App", kind),
			"remove metadata.ownerReferences")
	}
	a.waitControlledBy(t, child, xr)
}

func TestUpDropsTheOwnersOfASavedObject(t *testing.T) {
	t.Parallel()
	folder := writeTree(t, t.TempDir(), map[string]string{"saved.yaml": `{apiVersion: v1, kind: Secret, metadata: {name: saved, uid: old,
ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: owner, uid: also-old, controller: true}]}}`})
	p := startPlane(t, "-f", filepath.Join(folder, "saved.yaml"))
	p.waitLog(t, "Applied manifests changed=1")
	if owner := metav1.GetControllerOf(p.get(t, objectRef("v1", "Secret", "default", "saved"))); owner != nil {
		t.Errorf("it still belongs to %v", owner)
	}
}

func TestDeletingAManagedKindNeedsConsent(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	file := p.apply(t, p.namespace(t), "{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: kept}, spec: {forProvider: {}}}")[0]
	p.waitCondition(t, file, "Ready", "True")
	_, err := p.tryKubectl(t, "", "delete", "crd", "files.local.m.monoplane.dev", "--dry-run=server")
	wantError(t, err, "would also delete", "monoplane.dev/delete-instances=allow")
}
