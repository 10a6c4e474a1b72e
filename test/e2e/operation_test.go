package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const operationsVersion = "ops.crossplane.io/v1alpha1"

// chores are Operations that call a reporter, whose Function is named like their namespace.
type chores struct {
	*testPlane
	*reporter
	ns string
}

func newChores(t *testing.T, p *testPlane) chores {
	t.Helper()
	ns := p.namespace(t)
	return chores{p, plaintextReporter(t, p, ns), ns}
}

func (c chores) pipeline(report, settings string) string {
	return fmt.Sprintf("pipeline: [{step: report, functionRef: {name: %[1]s}, input: {apiVersion: example.org/v1, kind: Chore, name: %[2]s, namespace: %[1]s, %[3]s}}]",
		c.ns, report, settings)
}

func (c chores) put(t *testing.T, kind, name, spec string) *unstructured.Unstructured {
	t.Helper()
	return c.apply(t, "", fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: %s-%s}, spec: {%s}}", operationsVersion, kind, c.ns, name, spec))[0]
}

// series applies a CronOperation or WatchOperation.
func (c chores) series(t *testing.T, kind, name, spec, settings string) *unstructured.Unstructured {
	t.Helper()
	return c.put(t, kind, name, spec+", operationTemplate: {metadata: {labels: {team: a}}, spec: {retryLimit: 1, "+c.pipeline(name, settings)+"}}")
}

// waitMade waits until an owner has exactly so many Operations.
func (c chores) waitMade(t *testing.T, owner *unstructured.Unstructured, want int) (made []*unstructured.Unstructured) {
	t.Helper()
	eventually(t, func() error {
		made = c.list(t, operationsVersion, "Operation", "", "team=a,ops.crossplane.io/"+strings.ToLower(owner.GetKind())+"="+owner.GetName())
		if len(made) != want {
			return fmt.Errorf("%s has %d Operations, want %d", nameOf(owner), len(made), want)
		}
		return nil
	})
	return made
}

// settle returns once the object has been reconciled again.
func (c chores) settle(t *testing.T, object *unstructured.Unstructured) {
	t.Helper()
	token := "after-" + c.get(t, object).GetResourceVersion()
	c.patch(t, object, "metadata: {annotations: {crossplane.io/reconcile-requested-at: "+token+"}}")
	c.waitField(t, object, token, "status", "lastHandledReconcileAt")
}

func (c chores) wantCalls(t *testing.T, report string, want int) {
	t.Helper()
	c.waitCount(t, "called", report, want)
	if got := c.count("called", report); got != want {
		t.Errorf("the function was called for %s %d times, want %d", report, got, want)
	}
}

func TestOperationRunsOnce(t *testing.T) {
	t.Parallel()
	c := newChores(t, sharedPlane(t))
	report := c.apply(t, c.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: once}, data: {input: theirs, other: kept}}")[0]
	operation := c.waitCondition(t, c.put(t, "Operation", "once", c.pipeline("once", "")), "Succeeded", "True", "PipelineSuccess")
	wantText(t, fieldOf(operation, "status"), "output:map[report:once] step:report", "kind:ConfigMap name:once namespace:"+c.ns)
	c.waitEvent(t, operation, "Warning Gap", "mind the gap")

	c.put(t, "Operation", "once", c.pipeline("once", "edited: yes"))
	c.settle(t, operation)
	c.delete(t, operation)
	c.waitGone(t, operation)
	if report = c.get(t, report); fieldOf(report, "data", "input") != "Chore" || fieldOf(report, "data", "other") != "kept" || len(report.GetOwnerReferences()) > 0 {
		t.Errorf("got:\n%s", asYAML(report))
	}

	operation.SetResourceVersion("")
	operation.SetUID("")
	delete(operation.Object, "status")
	c.waitCondition(t, c.apply(t, "", asYAML(operation))[0], "Succeeded", "False", "restore", "not repeated")
	c.wantCalls(t, "once", 1)
}

func TestOperationRetriesUpToItsLimit(t *testing.T) {
	t.Parallel()
	c := newChores(t, sharedPlane(t))
	failing := c.put(t, "Operation", "failing", "retryLimit: 2, "+c.pipeline("failing", "misbehave: fatal"))
	mended := c.put(t, "Operation", "mended", "retryLimit: 20, "+c.pipeline("mended", "misbehave: fatal"))
	halfKnown := c.put(t, "Operation", "half", "retryLimit: 0, "+strings.TrimSuffix(c.pipeline("half", ""), "]")+", {step: next, functionRef: {name: unheard-of}}]")
	nameless := c.put(t, "Operation", "nameless", "retryLimit: 1, "+c.pipeline(`""`, ""))

	c.waitCondition(t, mended, "Synced", "False", "told to fail")
	c.put(t, "Operation", "mended", "retryLimit: 20, "+c.pipeline("mended", ""))
	c.waitCondition(t, mended, "Succeeded", "True")
	c.waitCondition(t, nameless, "Succeeded", "False", `resource "report"`, "metadata.name")
	c.waitCondition(t, halfKnown, "ValidPipeline", "False", "there is no function unheard-of")
	c.wantCalls(t, "half", 0)
	c.waitCondition(t, failing, "Succeeded", "False", "PipelineError", "attempt 2 of 2", "told to fail")
	c.settle(t, failing)
	c.waitField(t, failing, "2", "status", "failures")
	c.wantCalls(t, "failing", 2)
}

func TestOperationKeepsItsOutcomeThroughAnEdit(t *testing.T) {
	t.Parallel()
	c := newChores(t, sharedPlane(t))
	operation := c.put(t, "Operation", "edited", "retryLimit: 1, "+c.pipeline("edited", "misbehave: hang"))
	c.wantCalls(t, "edited", 1)
	c.patch(t, operation, "metadata: {labels: {seen: 'true'}}")
	c.reporter.stop()
	c.waitCondition(t, operation, "Succeeded", "False", "attempt 1 of 1: ", c.address)
}

func TestOperationsOnASchedule(t *testing.T) {
	t.Parallel()
	c := newChores(t, sharedPlane(t))
	const often = "schedule: '@every 1s'"
	kept := c.series(t, "CronOperation", "kept", often+", successfulHistoryLimit: 2", "")
	forbid := c.series(t, "CronOperation", "forbid", often+", concurrencyPolicy: Forbid", "misbehave: hang")
	replace := c.series(t, "CronOperation", "replace", often+", concurrencyPolicy: Replace", "misbehave: hang")
	invalid := c.series(t, "CronOperation", "invalid", "schedule: '61 * * * *'", "")

	c.waitCondition(t, invalid, "Scheduling", "False", "spec.schedule", "61")
	c.waitCount(t, "cancelled", "replace", 2)
	c.waitMade(t, replace, 1)
	c.delete(t, replace)

	c.waitCount(t, "called", "kept", 4)
	c.patch(t, kept, "spec: {schedule: '@yearly'}")
	for _, operation := range c.waitMade(t, kept, 2) {
		if !regexp.MustCompile(`^` + kept.GetName() + `-\d{10}$`).MatchString(operation.GetName()) {
			t.Errorf("an Operation is named %s", operation.GetName())
		}
	}
	eventually(t, func() error {
		if managers := c.get(t, objectRef("v1", "ConfigMap", c.ns, "kept")).GetManagedFields(); len(managers) != 1 {
			return fmt.Errorf("the Operations left %d field managers behind", len(managers))
		}
		return holdsAll(fieldOf(c.get(t, kept), "status"), []string{"lastScheduleTime", "lastSuccessfulTime"})
	})

	c.wantCalls(t, "forbid", 1)
	running := c.waitMade(t, forbid, 1)[0]
	c.waitField(t, forbid, "[map[name:"+running.GetName()+"]]", "status", "runningOperationRefs")
	c.delete(t, running)
	c.wantCalls(t, "forbid", 2)
	c.delete(t, forbid)
	c.waitMade(t, forbid, 0)
}

func TestOperationsThatWereMissed(t *testing.T) {
	t.Parallel()
	c := newChores(t, sharedPlane(t))
	late := c.series(t, "CronOperation", "late", "schedule: '@every 8760h', startingDeadlineSeconds: 60", "")
	c.waitCondition(t, late, "Scheduling", "True")
	last := time.Now().Add(-(3*8760 + 1) * time.Hour)
	c.patch(t, late, "status: {lastScheduleTime: '"+last.UTC().Format(time.RFC3339)+"'}", "status")
	c.waitEvent(t, late, "MissedSchedule")

	c.patch(t, late, "{metadata: {annotations: {crossplane.io/paused: 'true'}}, spec: {startingDeadlineSeconds: null}}")
	c.waitCondition(t, late, "Synced", "False", "ReconcilePaused")
	c.waitMade(t, late, 0)
	c.patch(t, late, "metadata: {annotations: {crossplane.io/paused: null}}")
	c.settle(t, late)
	if got, want := c.waitMade(t, late, 1)[0].GetName(), fmt.Sprint(late.GetName(), "-", last.Add(3*8760*time.Hour).Unix()); got != want {
		t.Errorf("got %s, want only the latest, %s", got, want)
	}
}

func TestOperationsOnAChange(t *testing.T) {
	t.Parallel()
	c := newChores(t, sharedPlane(t))
	secret := func(name, label, value string) *unstructured.Unstructured {
		return c.apply(t, c.ns, fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s, labels: {watch: %s}}, stringData: {k: %s}}", name, label, value))[0]
	}
	secret("a", "me", "one")
	secret("ignored", "not-me", "one")
	watch := "watch: {apiVersion: v1, kind: Secret, namespace: " + c.ns + ", matchLabels: {watch: me}}"
	all := c.series(t, "WatchOperation", "all", watch+", successfulHistoryLimit: 10", "")
	c.waitMade(t, all, 1)
	secret("a", "me", "two")
	c.waitMade(t, all, 2)
	b := secret("b", "me", "one")
	c.waitMade(t, all, 3)
	c.waitField(t, all, "2", "status", "watchingResources")

	forbid := c.series(t, "WatchOperation", "forbid", watch+", concurrencyPolicy: Forbid", "misbehave: hang")
	replace := c.series(t, "WatchOperation", "replace", watch+", concurrencyPolicy: Replace", "misbehave: hang")
	c.wantCalls(t, "replace", 2)
	c.wantCalls(t, "forbid", 1)
	c.delete(t, c.waitMade(t, forbid, 1)[0])
	c.wantCalls(t, "forbid", 2)

	secret("a", "not-me", "two")
	c.delete(t, b)
	c.wantCalls(t, "replace", 3)
	c.waitMade(t, replace, 2)
	c.waitField(t, all, "", "status", "handled", c.ns+"/b")
	c.settle(t, all)
	var seen string
	for _, operation := range c.waitMade(t, all, 4) {
		seen += fmt.Sprintln(operation.GetAnnotations(), fieldOf(operation, "spec"))
	}
	wantText(t, seen, "name:b ops.crossplane.io/watched-resource-namespace:"+c.ns+" ops.crossplane.io/watched-resource-resourceversion:ops.crossplane.io/synthetic-deleted",
		"requirementName:ops.crossplane.io/watched-resource")
	c.delete(t, forbid)
	c.delete(t, replace)

	early := c.series(t, "WatchOperation", "early", "watch: {apiVersion: "+c.ns+".example.org/v1, kind: Unserved}", "")
	c.waitCondition(t, early, "Watching", "False", "is not served")
}

// TestOperationsPage follows docs/operations.md, and then restarts the plane both ways.
func TestOperationsPage(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	for _, block := range shellBlocks(t, "docs/operations.md") {
		_, err := runProgram(append(isolatedEnv(p.home), "REPOSITORY="+repository), "cd \"$REPOSITORY\"\n"+block.script(), "sh", "-e")
		noError(t, err)
	}
	nightly := objectRef(operationsVersion, "CronOperation", "", "rotate-token")
	p.patch(t, nightly, "spec: {schedule: '@every 1s'}")
	p.waitFor(t, objectRef("v1", "Secret", "default", "nightly-token"), nil)
	p.patch(t, nightly, "spec: {schedule: '@yearly'}")

	c := newChores(t, p)
	watched := p.apply(t, c.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {example.org/checksum: wanted}}, data: {k: v}}")[0]
	p.waitField(t, watched, "666c1aa02e8068c6d5cc1d3295009432c16790bec28ec8ce119d0d1a18d61319", "metadata", "annotations", "example.org/checksum")
	c.series(t, "WatchOperation", "forgetful", "successfulHistoryLimit: 0, watch: {apiVersion: v1, kind: ConfigMap, matchLabels: {example.org/checksum: wanted}}", "")
	p.waitCondition(t, c.put(t, "Operation", "done", c.pipeline("done", "")), "Succeeded", "True")
	c.waitCount(t, "called", "forgetful", 1)

	p.settledWrites(t)
	p.restart(t)
	for what, count := range p.settledWrites(t) {
		if strings.Contains(what, "operations") || strings.Contains(what, "events") {
			t.Errorf("a restart made %d of %s", count, what)
		}
	}

	cut := c.put(t, "Operation", "cut", c.pipeline("cut", "misbehave: hang"))
	c.wantCalls(t, "cut", 1)
	p.interrupt(t)
	p.waitLog(t, "running Operation "+cut.GetName())
	p.kill()
	p.start(t)
	p.waitCondition(t, cut, "Succeeded", "False", "crash", "not repeated")
	for _, report := range []string{"cut", "done", "forgetful"} {
		c.wantCalls(t, report, 1)
	}
}
