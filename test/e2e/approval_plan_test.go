package e2e

import (
	"slices"
	"strings"
	"testing"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
	"github.com/monoplane/monoplane/internal/plan"
)

// instance is the manifest of one XR, with no namespace.
func (r approvalRig) instance(kind, name, text string) string {
	return plannedXR(r.ns+".example.org", kind, name, "text: '"+text+"'")
}

// waitRevision waits until a kind's Composition has its first revision, which a plan does not make for it.
func (r approvalRig) waitRevision(kind string) {
	r.t.Helper()
	composition := r.get(r.t, objectRef("apiextensions.crossplane.io/v1", "Composition", "", r.ns+"-"+strings.ToLower(kind)))
	shelves{testPlane: r.testPlane}.revision(r.t, composition, "1")
}

// wantHeld compares the kinds of the changes that a plan says would wait for approval.
func wantHeld(t *testing.T, planned *planapi.Plan, want ...string) {
	t.Helper()
	var got []string
	for _, change := range planned.Changes {
		if slices.Contains(change.Notes, plan.NoteHeld) {
			got = append(got, change.Object.Kind)
		}
	}
	if !slices.Equal(got, want) || len(planned.Changes) == 0 {
		t.Fatalf("got %q held, want %q, of %+v", got, want, planned.Changes)
	}
}

func checkPlanSaysWhatWaits(r approvalRig) {
	t := r.t
	r.policy("actions: [update, delete]")
	r.define("Memo")
	r.composeWith("Memo", approvalChild("file", "local.m.monoplane.dev/v1alpha1", "File", "spec:\n  forProvider:\n    path: memo\n    content: {{ $text }}"))
	r.waitRevision("Memo")
	one, two := r.instance("Memo", "x0", "one"), r.instance("Memo", "x0", "two")
	wantHeld(t, r.cleanPlan(t, one, "-n", r.ns))
	r.rollOut(t, one, "-n", r.ns)
	wantHeld(t, r.cleanPlan(t, two, "-n", r.ns), "File")
	wantHeld(t, r.cleanPlan(t, one, "-n", r.ns, "--delete"), "File")

	r.waitCondition(t, r.put(approvalFile("plain", "", "path: here"))[0], "Ready", "True")
	moved := r.cleanPlan(t, approvalFile("plain", "", "path: there"), "-n", r.ns)
	if wantHeld(t, moved, "File"); moved.Changes[0].External.Waits != "" {
		t.Errorf("a replacement that waits for approval also asks for consent: %s", moved.Changes[0].External.Waits)
	}
	if made := r.run("approvals", "--all", "-n", r.ns, "-o", "name"); made != "" {
		t.Errorf("planning asked for these:\n%s", made)
	}

	output, status := r.command(t, two, "apply", "--yes", "--stuck-after", "1s", "-n", r.ns, "-f", "-")
	if wantText(t, output, plan.NoteHeld, "stuck", "waits for Approval "+r.pending("update File")); status != 1 {
		t.Errorf("apply ended with status %d", status)
	}
	r.wantContent("memo", "one")
}
