package e2e

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func TestUpAppliesManifestsInAnyOrder(t *testing.T) {
	t.Parallel()
	const secret = "{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: beach}, stringData: {user: a, password: b}}"
	folder := writeTree(t, t.TempDir(), map[string]string{
		"1-objects.yaml":   "{apiVersion: shell.example.org/v1, kind: Shell, metadata: {name: one, namespace: beach}, spec: {list: [{a: 1, b: 2}]}}",
		"2-secret.yaml":    secret,
		"3-kinds/crd.yaml": "\ufeff" + strings.ReplaceAll(plainCRD("Shell"), "\n", "\r\n"),
		"README.md":        "Not: a: manifest",
	})
	namespace := writeTree(t, t.TempDir(), map[string]string{"ns": `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "beach"}}`})
	shell, login := objectRef("shell.example.org/v1", "Shell", "beach", "one"), objectRef("v1", "Secret", "beach", "login")

	p := startPlane(t, "-f", folder, "-f", filepath.Join(namespace, "ns"))
	p.waitLog(t, "Applied manifests changed=4 unchanged=0 failed=0")
	p.get(t, shell)
	p.settledWrites(t)

	p.restart(t)
	p.waitLog(t, "Applied manifests changed=0 unchanged=4 failed=0")
	if writes := p.settledWrites(t); writes.total() > 0 {
		t.Errorf("a restart with the same files wrote %v", writes)
	}

	// What is taken out of a manifest goes, and what was edited by hand comes back.
	p.patch(t, login, "stringData: {user: edited}")
	writeTree(t, folder, map[string]string{
		"1-objects.yaml": "{apiVersion: shell.example.org/v1, kind: Shell, metadata: {name: one, namespace: beach}, spec: {list: [{a: 1}]}}",
	})
	p.restart(t)
	p.waitLog(t, "Applied manifests changed=2 unchanged=2 failed=0")
	p.waitField(t, shell, "[map[a:1]]", "spec", "list")
	p.waitField(t, login, "map[password:Yg== user:YQ==]", "data")

	writeTree(t, folder, map[string]string{"2-secret.yaml": strings.Replace(secret, ", password: b", "", 1)})
	p.restart(t)
	p.waitField(t, login, "map[user:YQ==]", "data")
}

func TestUpIsReadyOnlyOnceTheKindsOfItsManifestsAreServed(t *testing.T) {
	t.Parallel()
	p := startPlane(t, "-f", "examples/quickstart/definition.yaml")
	before, _, _ := strings.Cut(p.logs(), "Monoplane is ready")
	wantText(t, before, "Applied manifests changed=1")
	served, err := p.typed.Discovery().ServerResourcesForGroupVersion("quickstart.example.org/v1alpha1")
	noError(t, err)
	wantText(t, served.String(), "Name:websites,", "Name:xwebsites,")
}

func TestUpReportsBadManifestsAndAppliesTheRest(t *testing.T) {
	t.Parallel()
	file := filepath.Join(writeTree(t, t.TempDir(), map[string]string{"mixed.yaml": `{apiVersion: v1, kind: ConfigMap, metadata: {name: Bad_Name}}
---
a: b: c
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: misspelt}, date: {}}
---
{apiVersion: v1, kind: Secret, metadata: {name: pin}, stringData: {pin: 86427531}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {generateName: nameless-}}
---
{apiVersion: late.example.org/v1, kind: Late, metadata: {name: one}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: homeless, namespace: later}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: good}, data: {from: first}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: good}, data: {from: last}}
`}), "mixed.yaml")
	p := startPlane(t, "-f", file)
	p.waitField(t, objectRef("v1", "ConfigMap", "default", "good"), "last", "data", "from")
	for _, parts := range [][]string{
		{file + ":1: ConfigMap default/Bad_Name", "metadata.name: Invalid value"},
		{file + ":3: this is not valid YAML"},
		{file + ":5: ConfigMap default/misspelt", ".date"},
		{file + ":7: Secret default/pin", "stringData.pin is not text"},
		{file + ":9:", "metadata.name is missing"},
		{file + ":11: Late one is waiting for kind Late in late.example.org/v1"},
		{file + ":13: ConfigMap later/homeless is waiting for namespace later"},
		{file + ":17: ConfigMap good replaces the one at " + file + ":15"},
	} {
		eventually(t, func() error {
			for line := range strings.Lines(p.logs()) {
				if holdsAll(line, parts) == nil {
					return nil
				}
			}
			return errors.New("no line has " + strings.Join(parts, " and "))
		})
	}
	if strings.Contains(p.logs(), "86427531") {
		t.Error("a Secret is in the log")
	}

	p.apply(t, "", plainCRD("Late")+"---\n{apiVersion: v1, kind: Namespace, metadata: {name: later}}")
	p.waitLog(t, "Applied manifests changed=3 unchanged=0 failed=5")
	p.get(t, objectRef("late.example.org/v1", "Late", "default", "one"))
	p.get(t, objectRef("v1", "ConfigMap", "later", "homeless"))
}
