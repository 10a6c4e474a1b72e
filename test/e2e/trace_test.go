package e2e

import (
	"encoding/json"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/monoplane/monoplane/internal/trace"
)

var columnGap = regexp.MustCompile(` {3,}([^ └├])`)

// cells parts a table's columns with a bar.
func cells(table string) string { return columnGap.ReplaceAllString(table, "|$1") }

func TestTraceShowsTheTreeInEveryFormat(t *testing.T) {
	t.Parallel()
	c := newClinic(t, sharedPlane(t))
	app := c.waitCondition(t, c.app(t, stepMaking(
		localThing("Directory", "site", "forProvider: {}"),
		localThing("File", "notes", "writeConnectionSecretToRef: {name: where}, forProvider: {}"),
		"{apiVersion: v1, kind: Secret, metadata: {name: token, annotations: {copy: hush}}, stringData: {key: hush}}, readinessChecks: [{type: None}]",
	)), "Ready", "True")

	table := c.run(t, c.testClient, "trace", app)
	wantText(t, cells(table), c.fill("NAME|SYNCED|READY|STATUS\nApp/shop (ID)|True|True|Available\n├─ "), c.fill("─ File/notes (ID)|True|True|Available\n"), c.fill("─ Secret/token (ID)|-|-"))
	if strings.Contains(table, "where") {
		t.Errorf("a connection Secret is shown unasked:\n%s", table)
	}
	wantText(t, cells(c.run(t, c.testClient, "beta trace", app, "-s", "-o", "wide")), "NAME|RESOURCE|SYNCED", c.fill("File/notes (ID)|r1|True"), c.fill("  └─ Secret/where (ID)|-|-"))
	wantText(t, c.run(t, c.testClient, "resource trace", app, "-o", "dot"), "graph {\n", `n1[label="Name: App/shop\n`, "n1--n2;")

	var tree trace.Node
	encoded := c.run(t, c.testClient, "trace", app, "-s", "-o", "json")
	noError(t, json.Unmarshal([]byte(encoded), &tree))
	if tree.Object.GetUID() != app.GetUID() || len(tree.Children) != 3 || strings.Contains(encoded, "hush") || strings.Contains(encoded, `"data"`) {
		t.Errorf("want the App, three children and no Secret's values:\n%s", encoded)
	}

	all, err := c.monoplane("trace", "file", "-n", c.id, "-o", "json")
	noError(t, err)
	wantText(t, all, `"items": [`, `"name": "notes"`)
	apart, err := c.monoplane("trace", c.fill("apps.v1.ID.example.org"), "shop", "-n", c.id)
	noError(t, err)
	wantText(t, apart, "App/shop")

	partial := cells(c.run(t, c.tenant(t, "get", "apps", "files"), "trace", app))
	wantText(t, partial, c.fill("Directory/site (ID)|-|-|Error: you may not read it"), c.fill("File/notes (ID)|True|True|Available"))

	for want, args := range map[string]string{
		`no kind "rocket"`: "trace rocket/a", "found no File nothing in namespace": "why file/nothing", "name one object": "why file",
		"pass default, wide, json or dot": "trace file -o yaml", "pass active, all or none": "trace file --show-package-revisions unique",
	} {
		_, err := c.monoplane(strings.Fields(args)...)
		wantError(t, err, want)
	}
}

func TestTraceShowsPackages(t *testing.T) {
	t.Parallel()
	c := newClinic(t, sharedPlane(t))
	c.publish(t, "Configuration", "base:v1.2.0", "")
	top := c.install(t, "Configuration", "top", c.publish(t, "Configuration", "top:v1.0.0", "dependsOn: [{configuration: HOST/ID/base, version: '>=v1.0.0'}]"))
	c.waitCondition(t, top, "Healthy", "True")
	wantText(t, cells(c.run(t, c.testClient, "trace", top, "-o", "wide")), "NAME|PACKAGE|VERSION|INSTALLED|HEALTHY|STATE|STATUS\n",
		c.fill("Configuration/ID-top|HOST/ID/top|v1.0.0|True|True|-|HealthyPackageRevision\n├─ ConfigurationRevision/ID-top-"), "|v1.0.0|-|True|Active|HealthyPackageRevision",
		"\n└─ Configuration/", c.fill("|HOST/ID/base|v1.2.0|"), "\n   └─ ConfigurationRevision/")
	if bare := c.run(t, c.testClient, "trace", top, "--show-package-revisions=none", "--show-package-dependencies=none"); strings.Contains(bare, "─") {
		t.Errorf("want the package alone:\n%s", bare)
	}
}

func TestTraceWatchesUntilTheObjectIsDeleted(t *testing.T) {
	t.Parallel()
	for name, verbs := range map[string]string{"by watching": "get, watch", "by polling": "get"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newClinic(t, sharedPlane(t))
			app := c.app(t, stepMaking(localThing("File", "notes", "forProvider: {directoryRef: {name: site}}")))
			tenant := c.tenant(t, verbs, "apps", "files")
			c.wantWhy(t, tenant, app, verdict{"ReferenceMissing", "Directory ID/site", "", ""})

			var output logBuffer
			watch := exec.CommandContext(t.Context(), binary, "trace", argumentFor(app), "-w", "-n", c.id, "--kubeconfig", tenant.kubeconfig)
			watch.Env, watch.Stdout, watch.Stderr = isolatedEnv(c.home), &output, &output
			noError(t, watch.Start())
			shows := func(text string) {
				eventually(t, func() error { return holdsAll(cells(output.String()), []string{c.fill(text)}) })
			}
			shows("File/notes (ID)|False|")
			c.add(t, localThing("Directory", "site", "forProvider: {}"))
			shows("File/notes (ID)|True|True|Available")
			c.delete(t, app)
			shows("has been deleted")
			noError(t, watch.Wait())
		})
	}
}
