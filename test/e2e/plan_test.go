package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	planapi "github.com/monoplane/monoplane/api/plan/v1alpha1"
)

func TestThePageOnPlansCanBeFollowed(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	p.follow(t, filepath.Join("docs", "plan.md"))

	// The page has left the quickstart applied.
	claim := repositoryFile(t, "examples", "quickstart", "claim.yaml")
	wantChanges(t, p.cleanPlan(t, claim))
	edited := strings.Replace(claim, "Hello from", "Goodbye from", 1)
	wantChanges(t, p.cleanPlan(t, edited), "update Website", "update XWebsite", "update File/page external update")
	wantChanges(t, p.cleanPlan(t, claim, "--delete"), "delete Website", "delete XWebsite",
		"delete Directory/folder external delete", "delete File/page external delete", "delete File/style external delete")
	for manifests, want := range map[string]int{claim: 0, edited: 2, strings.Replace(claim, "Hello from", "<b>", 1): 1} {
		if output, status := p.command(t, manifests, "plan", "-f", "-", "--detailed-exitcode"); status != want {
			t.Errorf("got status %d, want %d:\n%s", status, want, output)
		}
	}

	file := filepath.Join(t.TempDir(), "claim.yaml")
	noError(t, os.WriteFile(file, []byte(edited), 0o600))
	page := filepath.Join(p.localRoot(), "default", "hello", "index.html")
	for _, answer := range []struct{ given, says, leaves string }{{"", "nothing was applied", "Hello"}, {"no\n", "nothing was applied", "Hello"}, {"yes\n", "Website default/hello: ready", "Goodbye"}} {
		output, _ := p.command(t, answer.given, "apply", "-f", file)
		content, err := os.ReadFile(page)
		noError(t, err)
		wantText(t, output+string(content), answer.says, "<h1>"+answer.leaves)
	}
}

func TestPlanShowsTheReachOfSharedInputs(t *testing.T) {
	t.Parallel()
	planSharedInputs(t, sharedPlane(t))
}

func TestPlanInACluster(t *testing.T) {
	t.Parallel()
	planSharedInputs(t, clusterPlane(t))
}

func planSharedInputs(t *testing.T, p *testPlane) {
	const group = "reach.plan.example.org"
	ns := p.namespace(t)
	environment, step := plannedEnvironment(group, "north")
	definition := plannedXRD(group, "Shop")
	composition := plannedComposition(group, "Shop", step, plannedConfigMap("settings", "x", fromEnvironment, "{fromFieldPath: spec.b, toFieldPath: data.b}"))
	shops := plannedXR(group, "Shop", "one", "a: x") + plannedXR(group, "Shop", "two", "a: x") +
		plannedXR(group, "Shop", "pinned", "b: own, crossplane: {compositionUpdatePolicy: Manual}")

	all := shops + composition + environment + definition
	plan := p.cleanPlan(t, all, "-n", ns)
	wantField(t, plan, "Shop", "spec.c", planapi.Field{To: "usual"})
	wantField(t, plan, "ConfigMap", "data.region", planapi.Field{To: "north"})
	refused, output := p.planOf(t, definition+composition+environment+plannedXR(group, "Shop", "bad", "z: x")+plannedXR(group, "Shop", "good", ""), "-n", ns)
	if wantText(t, output, "spec.z", `"name": "good"`); len(refused.Errors) != 1 {
		t.Fatalf("want one error:\n%s", output)
	}
	p.rollOut(t, all, "-n", ns)
	wantChanges(t, p.cleanPlan(t, all, "-n", ns))

	const settings = "update ConfigMap/settings"
	moved, _ := plannedEnvironment(group, "south")
	wantChanges(t, p.cleanPlan(t, moved), "update EnvironmentConfig", settings, settings, settings)
	text, _ := p.command(t, moved, "plan", "-f", "-")
	wantText(t, text, `update 3 × ConfigMap "settings"`, ns+"/pinned", `data.region: "north" → "south"`)
	wantChanges(t, p.cleanPlan(t, strings.Replace(composition, `fixed: "x"`, `fixed: "y"`, 1)), "update Composition", settings, settings)
	wantChanges(t, p.cleanPlan(t, strings.Replace(definition, "b: {type: string}", "b: {type: string, default: fresh}", 1)),
		"update CompositeResourceDefinition", "update Shop", "update Shop", settings, settings)
}

func TestAValueReachesASiblingThroughTheStatus(t *testing.T) {
	t.Parallel()
	const group = "sibling.plan.example.org"
	p := sharedPlane(t)
	ns := p.namespace(t)
	p.rollOut(t, plannedXRD(group, "Pair")+plannedXR(group, "Pair", "pair", "")+plannedComposition(group, "Pair", "",
		plannedConfigMap("source", "passed on", "{type: ToCompositeFieldPath, fromFieldPath: data.fixed, toFieldPath: status.a}"),
		plannedConfigMap("target", "x", "{fromFieldPath: status.a, toFieldPath: data.taken}")), "-n", ns)
	wantText(t, p.kubectl(t, "get", "configmaps", "-n", ns, "-o", "jsonpath={.items[*].data.taken}"), "passed on")
}

func TestPlanKnowsWhatKubectlApplySet(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	_, err := p.tryKubectl(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {kept: a, dropped: b}}", "apply", "-n", ns, "-f", "-")
	noError(t, err)
	object := p.patch(t, objectRef("v1", "ConfigMap", ns, "c"), "data: {foreign: c}")
	const shorter = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {kept: a}}"
	plan := p.cleanPlan(t, shorter, "-n", ns)
	if wantField(t, plan, "ConfigMap", "data.dropped", planapi.Field{From: "b"}); len(plan.Changes[0].Fields) != 1 {
		t.Errorf("want one field, got %+v", plan.Changes)
	}
	p.rollOut(t, shorter, "-n", ns)
	if got := fieldOf(p.get(t, object), "data"); got != "map[foreign:c kept:a]" {
		t.Errorf("got %s", got)
	}
}

func TestApplyEndsWithTheCauseWhenStuck(t *testing.T) {
	t.Parallel()
	const group = "stuck.plan.example.org"
	p := sharedPlane(t)
	manifests := plannedXRD(group, "Store") + plannedXR(group, "Store", "shop", "") + plannedComposition(group, "Store", "",
		"{name: db, base: {apiVersion: "+postgresqlNamespaced+", kind: Database, spec: {forProvider: {}, providerConfigRef: {kind: ProviderConfig, name: absent}}}}")
	output, status := p.command(t, manifests, "apply", "--yes", "-f", "-", "-n", p.namespace(t), "--stuck-after", "1s")
	if _, verdict, _ := strings.Cut(output, "Error: stuck"); status != 1 || holdsAll(verdict, []string{"Store", "absent", "does not exist"}) != nil {
		t.Fatalf("status %d:\n%s", status, output)
	}
}

func TestPlanSaysWhatItCannotAskOrFinish(t *testing.T) {
	t.Parallel()
	const group = "packaged.plan.example.org"
	p := sharedPlane(t)
	ns := p.namespace(t)
	crd := `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: queues.` + group + `}, spec: {group: ` + group + `, scope: Namespaced,
	  names: {kind: Queue, plural: queues, categories: [managed]}, versions: [{name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {
	  spec: {type: object, x-kubernetes-preserve-unknown-fields: true}, status: {type: object, properties: {atProvider: {type: object, properties: {arn: {type: string}}}}}}}}}]}}`
	plan, output := p.planOf(t, strings.ReplaceAll(crd, "\t", " ")+"\n---\n"+plannedXRD(group, "Inbox")+plannedXR(group, "Inbox", "mail", "")+plannedComposition(group, "Inbox", "",
		"{name: queue, base: {apiVersion: "+group+"/v1, kind: Queue, spec: {forProvider: {size: 1}}}, patches: [{type: ToCompositeFieldPath, fromFieldPath: status.atProvider.arn, toFieldPath: status.a}]}",
		plannedConfigMap("settings", "x", "{fromFieldPath: status.a, toFieldPath: data.hash, transforms: [{type: string, string: {type: Convert, convert: ToSha1}}]}")), "-n", ns)
	wantText(t, output, "cannot be asked")
	wantField(t, plan, "Queue", "spec.forProvider.size", planapi.Field{To: 1})
	wantField(t, plan, "ConfigMap", "data.hash", planapi.Field{Unknown: true})

	_, output = p.planOf(t, plannedXRD(group, "Doll")+plannedXR(group, "Doll", "outer", "")+
		plannedComposition(group, "Doll", "", "{name: inner, base: {apiVersion: "+group+"/v1, kind: Doll, spec: {}}}"), "-n", ns)
	wantText(t, output, "composes itself")
}
