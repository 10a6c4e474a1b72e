package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// retryingKubectl looks the kinds up afresh for each try: it fails to list a category if another test's kind has gone since.
const retryingKubectl = `kubectl() {
	for try in $(seq 10); do command kubectl -n %s --cache-dir "$(mktemp -d %q/XXXXXX)" "$@" && return; done
	return 1
}
`

func TestManagedDocs(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	for page, file := range map[string]string{
		"managed-resources.md": "reports/report",
		"safety.md":            "notes-2.txt",
		"providers/local.md":   "www/site/index.html",
	} {
		ns := p.namespace(t)
		for _, block := range codeBlocks(t, "docs/"+page) {
			if block.language == "sh" {
				shell(t, append(isolatedEnv(p.home), "KUBECONFIG="+p.kubeconfig), fmt.Sprintf(retryingKubectl, ns, t.TempDir())+block.script())
			}
			if block.language != "yaml" {
				continue
			}
			for _, object := range p.apply(t, ns, block.text) {
				if kind := object.GetKind(); kind == "File" || kind == "Directory" {
					p.waitCondition(t, object, "Ready", "True")
				}
			}
		}
		_, err := os.Stat(filepath.Join(p.localRoot(), ns, file))
		noError(t, err)
	}
}

func TestManagedKindsInKubectl(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	file := p.readyLocal(t, ns, "File", "shown", "path: a/shown.txt")
	for _, category := range []string{"managed", "crossplane", "local"} {
		// Other tests' kinds of the category come and go. Kubectl fails for those, and still prints the rest.
		text, err := p.tryKubectl(t, "", "get", category, "-n", ns, "--cache-dir", t.TempDir())
		if missing := holdsAll(text, []string{"SYNCED", "READY", "EXTERNAL-NAME", "PATH", ns + "/a/shown.txt"}); missing != nil {
			t.Fatal(missing, err)
		}
	}
	eventually(t, func() error {
		text, _ := p.tryKubectl(t, "", "explain", "--api-version=local.m.monoplane.dev/v1alpha1", "file.spec.forProvider")
		return holdsAll(text, []string{"contentSecretRef", "directorySelector", "Permissions in octal"})
	})
	p.patch(t, file, "metadata: {annotations: {crossplane.io/reconcile-requested-at: now}}")
	p.waitField(t, file, "now", "status", "lastHandledReconcileAt")

	for _, refused := range []string{"deletionPolicy: Orphan", "writeConnectionSecretToRef: {name: a, namespace: kube-system}"} {
		_, err := p.tryApply(t, ns, "{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: x}, spec: {forProvider: {}, "+refused+"}}")
		wantError(t, err, "not declared in schema")
	}
}

func TestManagedOwnershipAcrossScopes(t *testing.T) {
	t.Parallel()
	p := sharedPlane(t)
	ns := p.namespace(t)
	p.readyLocal(t, ns, "File", "owner", "path: shared, content: first")
	second := p.apply(t, "", fmt.Sprintf(
		"{apiVersion: local.monoplane.dev/v1alpha1, kind: File, metadata: {name: %[1]s}, spec: {forProvider: {path: %[1]s/./shared, content: second}}}", ns))[0]
	p.waitCondition(t, second, "Synced", "False", "already owned by File "+ns+"/owner")

	found := filepath.Join(p.localRoot(), ns, "found")
	noError(t, os.WriteFile(found, []byte("precious"), 0o600))
	grab := p.apply(t, ns, localManifest("File", "found", "content: mine"))[0]
	p.waitCondition(t, grab, "Synced", "False", "monoplane.dev/allow-adoption")

	p.delete(t, second)
	p.delete(t, grab)
	p.waitGone(t, second)
	p.waitGone(t, grab)
	waitLocalFile(t, filepath.Join(p.localRoot(), ns, "shared"), "first", 0o644)
	waitLocalFile(t, found, "precious", 0o600)
}

func TestManagedResourcesSurviveAKill(t *testing.T) {
	t.Parallel()
	const count = 20
	p := startPlane(t, "--poll-interval", "1s")
	ns := p.namespace(t)
	var manifests []string
	for i := range count {
		manifests = append(manifests, localManifest("File", fmt.Sprint("f", i), "content: text"))
	}
	files := p.apply(t, ns, strings.Join(manifests, "\n---\n"))
	p.waitCondition(t, files[0], "Ready", "True")
	p.kill()
	p.start(t)
	for _, file := range files {
		p.waitCondition(t, file, "Ready", "True")
		waitLocalFile(t, filepath.Join(p.localRoot(), ns, file.GetName()), "text", 0o644)
	}

	const kind = "local.m.monoplane.dev/v1alpha1, Kind=File"
	metric := func(name, label string) (total float64) {
		for _, m := range p.metrics(t)[name].GetMetric() {
			if strings.Contains(m.String(), label) {
				total += m.GetGauge().GetValue() + m.GetCounter().GetValue() + float64(m.GetHistogram().GetSampleCount())
			}
		}
		return total
	}
	reaches := func(name, label string, want float64) {
		t.Helper()
		eventually(t, func() error {
			if got := metric(name, label); got < want {
				return fmt.Errorf("%s is %v, want %v", name, got, want)
			}
			return nil
		})
	}
	idle := p.settledWrites(t)
	const loop = "managed/file.local.m.monoplane.dev"
	reaches("monoplane_reconcile_total", loop, metric("monoplane_reconcile_total", loop)+2*count)
	if more := p.writes(t).since(idle); len(more) > 0 {
		t.Errorf("polling wrote: %v", more)
	}

	for _, gauge := range []string{"exists", "ready", "synced"} {
		if got := metric("crossplane_managed_resource_"+gauge, kind); got != count {
			t.Errorf("%s is %v, want %d", gauge, got, count)
		}
	}
	file := p.readyLocal(t, ns, "File", "measured", "content: text")
	noError(t, os.WriteFile(filepath.Join(p.localRoot(), ns, "measured"), nil, 0o600))
	reaches("crossplane_managed_resource_drift_seconds", kind, 1)
	p.delete(t, file)
	for _, histogram := range []string{"first_time_to_reconcile", "first_time_to_readiness", "deletion"} {
		reaches("crossplane_managed_resource_"+histogram+"_seconds", kind, 1)
	}
}
