package e2e

import "testing"

func TestARestoreKeepsTheBrakeOn(t *testing.T) {
	t.Parallel()
	r := newApprovalRig(t, startPlane(t, "--brake-threshold", "2"))
	named := func(resource string) {
		r.composeWith("Store", approvalChild(resource, "local.m.monoplane.dev/v1alpha1", "File", "spec:\n  forProvider: {content: kept}"))
	}
	r.define("Store")
	named("first")
	xrs := r.instances("Store", 3, "")
	r.waitAll(xrs, "Ready", "True")
	files := r.list(t, "local.m.monoplane.dev/v1alpha1", "File", r.ns, "")
	named("second")
	held := r.pending("delete 3 resources")
	r.run("reject", held, "--reason", "not these")
	r.waitAll(xrs, "ChangesApproved", "False", "rejected")
	r.stop(t)
	file := r.backUp(t, "--data-dir", r.dataDir)

	// Here three are too few to trip it.
	r.testPlane = newPlane(t)
	r.says(t, "restore", file, "--data-dir", r.dataDir)
	r.start(t)
	r.says(t, "resume")
	for _, xr := range xrs {
		r.patch(t, xr, "metadata: {annotations: {crossplane.io/reconcile-requested-at: again}}")
		r.waitField(t, xr, "again", "status", "lastHandledReconcileAt")
	}
	r.waitAll(xrs, "ChangesApproved", "False", "rejected", held)
	for _, file := range files {
		if r.get(t, file).GetDeletionTimestamp() != nil {
			t.Fatalf("%s is being deleted", nameOf(file))
		}
	}
	r.run("approve", held)
	for _, file := range files {
		r.waitGone(t, file)
	}
}
