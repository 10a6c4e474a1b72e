package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/test/postgres"
)

const aboveTheBrake = 12

// connect makes the ProviderConfig main.
func (r approvalRig) connect(server *postgres.Server) {
	r.put(postgresqlSecret("server", server, server.Admin))
	r.put(`{apiVersion: postgresql.sql.m.crossplane.io/v1alpha1, kind: ProviderConfig, metadata: {name: main},
  spec: {sslMode: disable, credentials: {source: PostgreSQLConnectionSecret, connectionSecretRef: {name: server}}}}`)
}

func TestBrakeDropsNoDatabaseUntilApproved(t *testing.T) {
	t.Parallel()
	const count = 50
	r, server := newApprovalRig(t, startPlane(t, "--approval-retention=3s")), postgres.Start(t)
	r.connect(server)
	named := func(resource string) {
		r.composeWith("Store", approvalChild(resource, postgresqlNamespaced, "Database", "spec:\n  providerConfigRef: {kind: ProviderConfig, name: main}\n  forProvider: {}"))
	}
	oids := func() string {
		return server.SQL(t, "SELECT oid FROM pg_database WHERE datname LIKE 'x%' ORDER BY 1")
	}
	r.define("Store")
	named("database")
	xrs := r.instances("Store", count, "")
	r.waitAll(xrs, "Ready", "True")
	original := oids()
	untouched := func() {
		t.Helper()
		if now := oids(); now != original || len(strings.Fields(now)) != count {
			t.Fatalf("the databases were %q, and are %q", original, now)
		}
	}
	held := func(not ...string) string {
		t.Helper()
		name := r.pending("delete 50 resources", not...)
		r.waitAll(xrs, "ChangesApproved", "False", name)
		untouched()
		return name
	}

	named("db")
	first := held()
	if all := r.run("approvals", "--all", "-o", "name"); all != first+"\n" {
		t.Errorf("want one approval, and there are:\n%s", all)
	}
	if shown := r.run("approvals", first); strings.Count(shown, "delete Database") != count || !strings.Contains(shown, "CompositionRevision") {
		t.Errorf("want the cause and %d deletions in:\n%s", count, shown)
	}
	named("database")
	r.waitGone(t, approvalRef(first))
	for _, xr := range xrs {
		r.waitUnheld(xr)
	}
	untouched()

	named("db")
	second := held()
	r.kill()
	r.start(t)
	for _, xr := range xrs {
		r.patch(t, xr, "{spec: {text: edited}, metadata: {annotations: {crossplane.io/reconcile-requested-at: again}}}")
	}
	for _, xr := range xrs {
		r.waitField(t, xr, "again", "status", "lastHandledReconcileAt")
	}
	if held() != second {
		t.Error("the restart made another approval")
	}
	before := r.settledWrites(t)
	if writes := r.settledWrites(t).since(before); writes.total() > 0 {
		t.Errorf("waiting made the writes %v", writes)
	}

	r.run("approve", second)
	eventually(t, func() error {
		now := strings.Fields(oids())
		if len(now) != count || strings.Contains(original, now[0]) {
			return fmt.Errorf("the databases are %q", now)
		}
		return nil
	})
	r.waitGone(t, approvalRef(second))
}

// The cases share a plane in turn, since the brake counts all that is pending on one.
func TestBrake(t *testing.T) {
	t.Parallel()
	p := startPlane(t)
	for name, check := range map[string]func(approvalRig){
		"replacements from an EnvironmentConfig": checkBrakeOnReplacements,
		"a step's credentials":                   checkBrakeOnCredentials,
		"nested composite resources":             checkBrakeOnNestedComposites,
		"what it leaves alone":                   checkBrakeLeavesAlone,
	} {
		t.Run(name, func(t *testing.T) { check(newApprovalRig(t, p)) })
	}
}

func approvalFileChild(path string) string {
	return approvalChild("file", "local.m.monoplane.dev/v1alpha1", "File", "spec:\n  forProvider:\n    content: kept\n    path: "+path)
}

func (r approvalRig) waitFiles(format, want string) {
	r.t.Helper()
	for i := range aboveTheBrake {
		r.waitContent(fmt.Sprintf(format, i), want)
	}
}

func checkBrakeOnReplacements(r approvalRig) {
	t := r.t
	r.define("Page")
	r.composeWith("Page", approvalFileChild(`{{ $name }}{{ $text }}{{ $env.suffix | default "" }}`))
	xrs := r.instances("Page", aboveTheBrake, "")
	r.waitAll(xrs, "Ready", "True")
	environment := objectRef("apiextensions.crossplane.io/v1beta1", "EnvironmentConfig", "", r.ns)

	// As when a whole folder is planned, the XRs are among the files, unchanged.
	files := "{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: " + r.ns + "}, data: {suffix: .a}}\n---\n" + r.instance("Page", "x0", "")
	wantText(t, fmt.Sprint(r.cleanPlan(t, files, "-n", r.ns).Warnings), "the brake", "12 deletions and replacements")
	var edits string
	for _, xr := range xrs {
		edits += r.instance("Page", xr.GetName(), ".own")
	}
	if plan := r.cleanPlan(t, edits, "-n", r.ns); plan.Summary.External["replace"] != aboveTheBrake || len(plan.Warnings) > 0 {
		t.Errorf("the XRs' own edits make %v, with the warnings %v", plan.Summary, plan.Warnings)
	}

	r.patch(t, environment, "{data: {suffix: .a}}")
	first := r.pending("replace 12 resources")
	r.waitAll(xrs, "ChangesApproved", "False", first)
	wantText(t, r.run("approvals", first), "EnvironmentConfig "+r.ns, "x0.a")

	// What was approved is no longer what would happen.
	r.patch(t, environment, "{data: {suffix: .b}}")
	for _, file := range r.list(t, "local.m.monoplane.dev/v1alpha1", "File", r.ns, "") {
		r.waitField(t, file, file.GetLabels()["crossplane.io/composite"]+".b", "spec", "forProvider", "path")
	}
	r.run("approve", first)
	second := r.pending("replace 12 resources", first)
	r.waitAll(xrs, "ChangesApproved", "False", second)
	r.waitFiles("x%d", "kept")
	r.run("approve", second)
	r.waitFiles("x%d.b", "kept")
	r.waitFiles("x%d", "(none)")
	r.waitPhase(second, "Applied")
}

func checkBrakeOnCredentials(r approvalRig) {
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: plan}, stringData: {files: %q}}"
	r.define("Shop")
	r.put(fmt.Sprintf(secret, "some"))
	r.put(fmt.Sprintf(`{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: NS}, spec: {compositeTypeRef: {apiVersion: NS.example.org/v1, kind: Shop}, pipeline: [
  {step: template, functionRef: {name: function-go-templating}, credentials: [{name: plan, source: Secret, secretRef: {namespace: NS, name: plan}}],
    input: {apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, source: Inline, inline: {template: %q}}}, {step: ready, functionRef: {name: function-auto-ready}}]}}`,
		`{{ if (getCredentialData . "plan").files }}`+approvalFileChild("{{ .observed.composite.resource.metadata.name }}")+"{{ end }}"))
	xrs := r.instances("Shop", aboveTheBrake, "")
	r.waitAll(xrs, "Ready", "True")
	r.put(fmt.Sprintf(secret, ""))
	name := r.pending("delete 12 resources")
	wantText(r.t, r.run("approvals", name), "Secret "+r.ns+"/plan")
	r.put(fmt.Sprintf(secret, "some"))
	r.waitPhase(name, "Withdrawn")
	r.waitFiles("x%d", "kept")
}

func checkBrakeOnNestedComposites(r approvalRig) {
	r.define("Inner")
	r.define("Outer")
	r.composeWith("Inner", `{{ if ne $text "empty" }}`+approvalFileChild("{{ $text }}")+"{{ end }}")
	inner := func(text string) string {
		return approvalChild("inner", "NS.example.org/v1", "Inner", "spec:\n  text: "+text)
	}
	r.composeWith("Outer", inner("{{ $name }}"))
	xrs := r.instances("Outer", aboveTheBrake, "")
	r.waitAll(xrs, "Ready", "True")

	r.composeWith("Outer", inner("empty"))
	emptying := r.pending("delete 12 resources")
	r.run("reject", emptying)
	r.waitAll(xrs, "ChangesApproved", "False", "ApprovalRejected", emptying)
	r.waitFiles("x%d", "kept")
	r.composeWith("Outer", inner("{{ $name }}"))
	for _, xr := range xrs {
		r.waitUnheld(xr)
	}

	r.composeWith("Outer", "")
	removal := r.pending("delete 12 resources", emptying)
	r.waitAll(xrs, "ChangesApproved", "False", removal)
	r.waitFiles("x%d", "kept")
	r.run("approve", removal)
	r.waitFiles("x%d", "(none)")
}

func TestBrakeOnAnotherFunction(t *testing.T) {
	t.Parallel()
	r := newApprovalRig(t, startPlane(t))
	r.define("Blog")
	r.put(`{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: NS}, spec: {compositeTypeRef: {apiVersion: NS.example.org/v1, kind: Blog}, pipeline: [
  {step: file, functionRef: {name: function-patch-and-transform}, input: {apiVersion: pt.fn.crossplane.io/v1beta1, kind: Resources, resources: [
    {name: file, base: {apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, spec: {forProvider: {content: kept}}}, patches: [{fromFieldPath: metadata.name, toFieldPath: spec.forProvider.path}]}]}},
  {step: last, functionRef: {name: function-auto-ready}}]}}`)
	xrs := r.instances("Blog", aboveTheBrake, "")
	r.waitAll(xrs, "Ready", "True")

	// This one drops what the steps before it composed.
	plaintextReporter(t, r.testPlane, "function-auto-ready")
	name := r.pending("delete 12 resources")
	wantText(t, r.run("approvals", name), "Function function-auto-ready")
	r.waitAll(xrs, "ChangesApproved", "False", name)
	r.removeAll(t, objectRef("pkg.crossplane.io/v1", "Function", "", "function-auto-ready"))
	r.waitPhase(name, "Withdrawn")
	r.waitFiles("x%d", "kept")
}

func checkBrakeLeavesAlone(r approvalRig) {
	t := r.t
	settings := func(name string) string { return approvalChild(name, "v1", "ConfigMap", "data: {name: "+name+"}") }
	file := `{{ if ne $text "none" }}` + approvalFileChild("{{ $name }}{{ $text }}") + "{{ end }}"
	r.define("Site")
	r.composeWith("Site", settings("old")+file)
	xrs := r.instances("Site", aboveTheBrake, ".a")
	r.waitFiles("x%d.a", "kept")

	r.composeWith("Site", settings("new")+file)
	eventually(t, func() error {
		var names []string
		for _, object := range r.list(t, "v1", "ConfigMap", r.ns, "crossplane.io/composite") {
			names = append(names, fieldOf(object, "data", "name"))
		}
		if strings.Join(names, "") != strings.Repeat("new", aboveTheBrake) {
			return fmt.Errorf("the ConfigMaps are %q", names)
		}
		return nil
	})
	r.instances("Site", aboveTheBrake, ".b")
	r.waitFiles("x%d.b", "kept")
	r.instances("Site", aboveTheBrake, "none")
	r.waitFiles("x%d.b", "(none)")
	r.instances("Site", aboveTheBrake, ".c")
	r.waitFiles("x%d.c", "kept")
	r.removeAll(t, xrs[3:]...)

	r.composeWith("Site", settings("new"))
	r.waitFiles("x%d.c", "(none)")
	if made := r.run("approvals", "--all", "-n", r.ns, "-o", "name"); made != "" {
		t.Errorf("these were held:\n%s", made)
	}
}
