package e2e

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// checkApprovalOfPackagedKinds uses a kind of managed resource that the plane does not reconcile.
func checkApprovalOfPackagedKinds(r approvalRig) {
	t := r.t
	r.waitCondition(t, r.put(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: disks.NS.example.org},
  spec: {group: NS.example.org, scope: Namespaced, names: {kind: Disk, plural: disks, categories: [managed]}, versions: [{name: v1, served: true, storage: true, ` + packagedSchema + `}]}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS, labels: {rbac.crossplane.io/aggregate-to-crossplane: "true"}},
  rules: [{apiGroups: [NS.example.org], resources: [disks], verbs: ["*"]}]}`)[0], "Established", "True")
	policy := r.policy(`actions: [create, update, delete], kinds: [{group: NS.example.org, kind: "*"}], selector: {matchLabels: {stage: live}}`)
	r.define("Host")
	r.composeWith("Host", approvalChild("disk", "NS.example.org/v1", "Disk", "  name: {{ $name }}\n  labels: {stage: live}\nspec:\n  text: {{ $text }}")+
		approvalChild("notes", "v1", "ConfigMap", "  name: {{ $name }}\ndata:\n  text: {{ $text }}"))
	disk, notes := objectRef(r.ns+".example.org/v1", "Disk", r.ns, "x0"), objectRef("v1", "ConfigMap", r.ns, "x0")

	xr := r.instances("Host", 1, "small")[0]
	creation := r.pending("create Disk")
	r.waitCondition(t, xr, "ChangesApproved", "False", creation)
	r.waitField(t, notes, "small", "data", "text")
	r.wantAbsent(t, disk)
	r.run("approve", creation)
	r.waitPhase(creation, "Applied")

	wantHeld(t, r.cleanPlan(t, r.instance("Host", "x0", "large"), "-n", r.ns), "Disk")
	r.instances("Host", 1, "large")
	update := r.pending("update Disk")
	if shown := r.run("approvals", update); !strings.Contains(shown, `spec.text: "small" -> "large"`) || strings.Contains(shown, "metadata") {
		t.Errorf("want only spec.text to differ in:\n%s", shown)
	}
	r.waitField(t, notes, "large", "data", "text")
	r.waitField(t, disk, "small", "spec", "text")
	r.run("approve", update)
	r.waitField(t, disk, "large", "spec", "text")
	r.waitUnheld(xr)

	_, err := r.tryPatch(t, disk, "{metadata: {labels: {stage: test}}}")
	wantError(t, err, "waits for Approval")
	r.run("reject", r.pending("update Disk"))

	r.delete(t, xr)
	deletion := r.pending("delete Disk")
	r.waitCondition(t, xr, "ChangesApproved", "False", deletion)
	wantError(t, r.tryDelete(t, disk, metav1.DeletePropagationBackground), deletion)
	r.run("reject", deletion)
	r.waitGone(t, xr)
	if owners := r.get(t, disk).GetOwnerReferences(); len(owners) > 0 {
		t.Fatalf("the disk is still owned by %v", owners)
	}

	eventually(t, func() error {
		return holdsAll(fmt.Sprint(r.tryDelete(t, disk, metav1.DeletePropagationBackground)), []string{"try again"})
	})
	again := r.pending("delete Disk", deletion)
	wantText(t, r.run("approve", again), "tries again")

	// The approval is not for whatever the object is made to stand for afterwards.
	r.patch(t, disk, "{metadata: {annotations: {crossplane.io/external-name: production}}}")
	wantError(t, r.tryDelete(t, disk, metav1.DeletePropagationBackground), "try again")
	last := r.pending("delete Disk", again)
	wantText(t, r.run("approvals", last), "production")
	r.run("approve", last)
	eventually(t, func() error { return r.tryDelete(t, disk, metav1.DeletePropagationBackground) })
	r.waitPhase(last, "Applied")
	r.removeAll(t, policy)
}
