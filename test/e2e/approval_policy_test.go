package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The cases have a plane of their own, since a policy wakes every resource.
func TestApprovalPolicies(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	for name, check := range map[string]func(approvalRig){
		"the docs":           checkApprovalDocs,
		"one change, once":   checkApprovalCoversOneChangeOnce,
		"no secret shows":    checkApprovalShowsNoSecret,
		"a right of its own": checkApprovalRights,
		"shown on the claim": checkApprovalShowsOnTheClaim,
		"plan and apply":     checkPlanSaysWhatWaits,
		"relabelled":         checkApprovalOfARelabelledResource,
		"unsettled output":   checkUnsettledOutputAsksForFewApprovals,
		"packaged kinds":     checkApprovalOfPackagedKinds,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(newApprovalRig(t, p))
		})
	}
}

func checkApprovalDocs(r approvalRig) {
	t, p := r.t, r.testPlane
	p.follow(t, "docs/approvals.md")
	record, err := p.monoplane("approvals", "--all", "-n", "default")
	noError(t, err)
	wantText(t, record, "Applied", "update File default/prices", "Rejected", "delete File default/prices")
	approvalRig{p, t, "default"}.wantContent("prices.txt", "12")
}

func checkApprovalCoversOneChangeOnce(r approvalRig) {
	t := r.t
	r.policy("actions: [create, update, delete], selector: {matchLabels: {stage: live}}")
	r.waitCondition(t, r.put(approvalFile("free", "", "content: free"))[0], "Ready", "True")

	file := r.put(approvalFile("held", "stage: live", "path: a, content: one"))[0]
	first := r.pending("create File")
	r.waitCondition(t, file, "Synced", "False", "ApprovalPending", first)
	wantText(t, r.run("approvals", first), `content: "one"`, "Held by policy "+r.ns)
	r.patch(t, file, "{spec: {forProvider: {content: two}}}")
	second := r.pending("create File", first)
	r.waitPhase(first, "Withdrawn")
	_, err := r.monoplane("approve", first)
	wantError(t, err, "finished as Withdrawn")
	r.wantContent("a", "(none)")
	r.run("approve", second)
	r.waitPhase(second, "Applied")
	r.wantContent("a", "two")

	// The same drift a second time is another change, and taking the label off frees nothing.
	r.patch(t, file, "{metadata: {labels: null}}")
	var used []string
	for round := range 2 {
		noError(t, os.WriteFile(r.path("a"), []byte("drifted"), 0o644))
		r.patch(t, file, fmt.Sprintf("{metadata: {annotations: {round: '%d'}}}", round))
		used = append(used, r.pending("update File", used...))
		r.run("reject", used[round], "--reason", "not yet")
		r.waitCondition(t, file, "ChangesApproved", "False", "ApprovalRejected", "not yet")
		r.wantContent("a", "drifted")
		r.run("approve", used[round])
		r.waitPhase(used[round], "Applied")
		r.wantContent("a", "two")
	}

	// One approval covers both halves of a replacement, and no annotation takes its place.
	r.patch(t, file, "{metadata: {annotations: {monoplane.dev/replace: allow}}, spec: {forProvider: {path: b}}}")
	replacement := r.pending("replace File")
	r.wantContent("a", "two")
	r.patch(t, file, "{metadata: {annotations: {monoplane.dev/replace: null}}}")
	r.run("approve", replacement)
	r.waitPhase(replacement, "Applied")
	r.wantContent("a", "(none)")
	r.wantContent("b", "two")
	r.waitUnheld(file)

	r.delete(t, objectRef("v1", "Namespace", "", r.ns))
	deletion := r.pending("delete File")
	r.waitContent("free", "(none)")
	r.wantContent("b", "two")
	r.run("approve", deletion)
	r.waitPhase(deletion, "Applied")
	r.wantContent("b", "(none)")
}

func checkApprovalShowsNoSecret(r approvalRig) {
	t := r.t
	r.policy("actions: [create, update]")
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: text}, stringData: {key: %s}}"
	r.put(fmt.Sprintf(secret, "first-secret-value"))
	r.put(approvalFile("file", "", "contentSecretRef: {name: text, key: key}"))
	creation := r.pending("create")
	r.run("approve", creation)
	r.waitPhase(creation, "Applied")
	r.put(fmt.Sprintf(secret, "second-secret-value"))
	update := r.pending("update")
	wantText(t, r.run("approvals", update), "(sensitive)")
	r.put(fmt.Sprintf(secret, "third-secret-value"))
	r.pending("update", update)
	r.wantContent("file", "first-secret-value")
	if record := r.run("approvals", "--all", "-n", r.ns, "-o", "json"); strings.Contains(record, "secret-value") {
		t.Errorf("a secret is in %s", record)
	}
}

func checkApprovalRights(r approvalRig) {
	t := r.t
	defer r.removeAll(t, r.policy("actions: [create]"))
	r.put(approvalFile("file", "", "content: text"))
	name := r.pending("create")
	writer, local, elsewhere := r.ns+"-writer", r.ns+"-local", r.ns+"-elsewhere"
	r.put(`
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS}, rules: [{apiGroups: [monoplane.dev], resources: [approvals], verbs: [get, list, create, update, patch, delete]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: NS}, roleRef: {kind: ClusterRole, name: NS}, subjects: [{kind: Group, name: NS}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: NS}, roleRef: {kind: ClusterRole, name: monoplane-approver}, subjects: [{kind: User, name: NS-local}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: NS, namespace: default}, roleRef: {kind: ClusterRole, name: monoplane-approver}, subjects: [{kind: User, name: NS-elsewhere}]}`)
	for _, user := range []string{writer, elsewhere} {
		kubeconfig := r.as(t, user, r.ns).kubeconfig
		eventually(t, func() error {
			_, err := r.monoplane("approve", name, "--kubeconfig", kubeconfig)
			return holdsAll(fmt.Sprint(err), []string{"lacks the verb approve", r.ns})
		})
	}

	approver := r.as(t, local, r.ns)
	decision := func(by string, at time.Time) string {
		return fmt.Sprintf("decisions: [{verdict: Approved, by: %s, at: %q}]", by, at.UTC().Format(time.RFC3339))
	}
	for patch, want := range map[string]string{
		"{status: {phase: Approved}}":                                   "nothing can be changed",
		"{metadata: {finalizers: [example.org/keep]}}":                  "nothing can be changed",
		"{spec: {summary: other, " + decision(local, time.Now()) + "}}": "nothing can be changed",
		"{spec: {" + decision("somebody", time.Now()) + "}}":            "who is making it",
		"{spec: {" + decision(local, time.Now().Add(-time.Hour)) + "}}": "the present time",
	} {
		_, err := approver.tryPatch(t, approvalRef(name), patch)
		wantError(t, err, want)
	}
	wantError(t, approver.tryDelete(t, approvalRef(name), metav1.DeletePropagationBackground), "it is a record")
	_, err := approver.tryApply(t, "", `{apiVersion: monoplane.dev/v1alpha1, kind: Approval, metadata: {name: own}, spec: {summary: a, digest: b,
  changes: [{action: create, object: {apiVersion: v1, kind: File, name: file}}]}}`)
	wantError(t, err, "only the control plane")
	_, err = r.tryApply(t, "", "{apiVersion: monoplane.dev/v1alpha1, kind: ApprovalPolicy, metadata: {name: bad}, spec: {actions: [delete], selector: {matchExpressions: [{key: a, operator: Is}]}}}")
	wantError(t, err, "spec.selector")
	r.wantContent("file", "(none)")

	r.run("approve", name, "--kubeconfig", approver.kubeconfig)
	r.waitPhase(name, "Applied")
	r.wantContent("file", "text")
	wantText(t, r.run("approvals", name), "Approved by "+local+" at "+time.Now().UTC().Format("2006-"))
}

func checkApprovalShowsOnTheClaim(r approvalRig) {
	t := r.t
	r.policy("actions: [update]")
	r.waitCondition(t, r.put(`
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xnotes.NS.example.org}
spec:
  group: NS.example.org
  names: {kind: XNote, plural: xnotes}
  claimNames: {kind: Note, plural: notes}
  versions: [{name: v1, served: true, referenceable: true, schema: {openAPIV3Schema: {properties: {spec: {properties: {text: {type: string}}}}}}}]`)[0], "Offered", "True")
	r.composeWith("XNote", approvalChild("file", "local.monoplane.dev/v1alpha1", "File", "spec:\n  forProvider:\n    path: NS/note\n    content: {{ $text }}"))
	claim := r.instances("Note", 1, "one")[0]
	r.waitCondition(t, claim, "Ready", "True")
	r.instances("Note", 1, "two")
	name := r.pending("update File")
	r.waitCondition(t, claim, "ChangesApproved", "False", "ApprovalPending", name)
	r.wantContent("note", "one")
	r.run("approve", name)
	r.waitContent("note", "two")
	r.waitUnheld(claim)
}

func checkApprovalOfARelabelledResource(r approvalRig) {
	t := r.t
	r.waitCondition(t, r.put("{apiVersion: monoplane.dev/v1alpha1, kind: ApprovalPolicy, metadata: {name: NS}, spec: {actions: [delete], selector: {matchLabels: {test: NS}}}}")[0], "Ready", "True")
	file := r.put(`{apiVersion: local.monoplane.dev/v1alpha1, kind: File, metadata: {name: NS, labels: {test: NS, crossplane.io/claim-namespace: production}},
  spec: {forProvider: {path: NS/file, content: kept}}}`)[0]
	r.waitCondition(t, file, "Ready", "True")
	r.patch(t, file, "{metadata: {labels: {crossplane.io/claim-namespace: "+r.ns+"}}}")
	r.delete(t, file)
	message := conditionOf(r.waitCondition(t, file, "ChangesApproved", "False"), "ChangesApproved").Message
	name := regexp.MustCompile(`delete-file-\w+`).FindString(message)
	if home := fieldOf(r.get(t, approvalRef(name)), "spec", "namespace"); home != "" {
		t.Errorf("the label let the approvers of %q decide", home)
	}
	r.wantContent("file", "kept")
}

func TestApprovalInACluster(t *testing.T) {
	t.Parallel()
	p := clusterPlane(t)
	checkApprovalRights(newApprovalRig(t, p))
	checkApprovalOfPackagedKinds(newApprovalRig(t, p))
	p.waitGone(t, objectRef("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "", "monoplane-approvals"))
}
