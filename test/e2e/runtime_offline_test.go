package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/monoplane/monoplane/test/registry"
)

func TestPackagedFunctionsRunWithNoPlane(t *testing.T) {
	t.Parallel()
	packages, dir := registry.Start(t), t.TempDir()
	good := packages.PushWithRuntime(t, "acme/reporter:v1.0.0", functionStream, scriptImage(t, announcing, true))
	broken := packages.PushWithRuntime(t, "acme/broken:v1.0.0", functionStream, scriptImage(t, "echo out of luck; exit 7", false))
	const step = "pipeline: [{step: report, functionRef: {name: reporter}, input: {apiVersion: example.org/v1, kind: Settings, name: memo, namespace: team}}]"
	for name, text := range map[string]string{
		"xr.yaml":          "{apiVersion: example.org/v1, kind: XReport, metadata: {name: one}, spec: {name: weekly, namespace: team}}",
		"composition.yaml": "{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: reports}, spec: {compositeTypeRef: {apiVersion: example.org/v1, kind: XReport}, " + step + "}}",
		"operation.yaml":   "{apiVersion: ops.crossplane.io/v1alpha1, kind: Operation, metadata: {name: once}, spec: {mode: Pipeline, " + step + "}}",
		"functions.yaml":   functionManifest("reporter", "", fmt.Sprintf("package: %q", good)),
		"broken.yaml":      functionManifest("reporter", "", fmt.Sprintf("package: %q", broken)),
		"report.test.yaml": "{name: packaged, xr: xr.yaml, composition: composition.yaml, functions: functions.yaml, expect: {resources: {report: {data: {input: Settings}}}}}",
	} {
		noError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	home := t.TempDir()
	run := func(line string) (string, error) {
		return runProgram(append(isolatedEnv(home), "DIR="+dir, "TMPDIR="+home), `cd "$DIR" && monoplane `+line, "bash")
	}
	succeeds := func(line string, parts ...string) {
		t.Helper()
		output, err := run(line)
		noError(t, err)
		wantText(t, output, parts...)
	}

	_, err := run("render xr.yaml composition.yaml broken.yaml --cache-dir cache")
	wantError(t, err, "cannot run package "+broken, "exit status 7", "out of luck")
	succeeds("render xr.yaml composition.yaml functions.yaml", "kind: ConfigMap", "name: weekly")
	packages.Stop()
	_, err = run("test --cache-dir cache 1>&2")
	wantError(t, err, "cannot run package "+good)
	noError(t, os.RemoveAll(filepath.Join(dir, "cache")))
	succeeds("operation render operation.yaml functions.yaml", "name: memo")
	succeeds("test", "1 passed")
	if left, _ := filepath.Glob(filepath.Join(home, "monoplane-*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
