package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/monoplane/monoplane/internal/pki"
)

func TestFunctionOverMutualTLS(t *testing.T) {
	t.Parallel()
	r, running := newReports(t, sharedPlane(t)), newReporter(t)
	claim, report := r.make(t, "Report", "weekly", "source: facts")
	installed := r.install(t, "monoplane.dev/endpoint: '"+running.address+"'", "")
	r.waitCondition(t, installed, "Healthy", "False", running.address, "refuses the connection")
	certificates := certificatesOf(t, r.testPlane, installed)
	running.start(t, certificates)
	r.waitCondition(t, installed, "Healthy", "True")

	r.waitCondition(t, claim, "Ready", "True")
	r.waitCondition(t, claim, "Reported", "True", "Written", "The report is written")
	r.waitEvent(t, claim, "Warning Gap", "mind the gap")
	composed := r.get(t, report)
	for key, want := range map[string]string{
		"user": "ada", "input": "Settings", "source": "missing", "schema": "object", "tagged": "true",
		"capabilities": "[CAPABILITY_CAPABILITIES CAPABILITY_REQUIRED_RESOURCES CAPABILITY_CREDENTIALS CAPABILITY_CONDITIONS CAPABILITY_REQUIRED_SCHEMAS]",
	} {
		if got := fieldOf(composed, "data", key); got != want {
			t.Errorf("the function saw %s %q, want %q", key, got, want)
		}
	}
	r.apply(t, r.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: facts}, data: {sky: blue}}")
	r.waitField(t, report, "map[sky:blue]", "data", "source")
	wantText(t, r.metrics(t)["function_run_function_response_total"].String(), running.address, r.ns, "Warning")

	xr := r.list(t, r.ns+".example.org/v1", "XReport", "", "")[0]
	running.stop()
	r.waitCondition(t, xr, "Synced", "False", `step "report"`, "refuses the connection")
	r.apply(t, r.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: facts}, data: {sky: grey}}")
	running.start(t, certificates)
	r.waitField(t, report, "map[sky:grey]", "data", "source")

	for misbehaviour, want := range map[string]string{"oversize": "over the limit of 16 MiB", "fatal": "told to fail"} {
		r.patch(t, claim, "spec: {misbehave: "+misbehaviour+"}")
		r.waitCondition(t, xr, "Synced", "False", want)
	}
	r.delete(t, installed)
	r.waitCondition(t, xr, "Synced", "False", "there is no function "+r.ns)
	r.waitGone(t, serverSecretOf(installed))
	if now := r.get(t, report); now.GetUID() != composed.GetUID() || now.GetDeletionTimestamp() != nil {
		t.Errorf("the child did not outlast its function's troubles:\n%s", asYAML(now))
	}
}

func TestFunctionIsTrustedOnlyWithItsOwnCertificate(t *testing.T) {
	t.Parallel()
	r, running := newReports(t, sharedPlane(t)), newReporter(t)
	endpoint := "monoplane.dev/endpoint: '" + running.address + "'"
	installed := r.install(t, endpoint, "")
	xr, report := r.make(t, "XReport", "guarded", "")
	ours := certificatesOf(t, r.testPlane, installed)

	stranger, _, err := pki.Keep("Stranger", pki.Pair{}, time.Now())
	noError(t, err)
	forged, err := stranger.Server(r.ns+".monoplane-system", time.Now())
	noError(t, err)
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(ours, name))
		noError(t, err)
		return string(content)
	}
	folder := func(certificate, key, authority string) string {
		return writeTree(t, t.TempDir(), map[string]string{"tls.crt": certificate, "tls.key": key, "ca.crt": authority})
	}
	other := r.apply(t, "", functionManifest(r.ns+"-other", endpoint, ""))[0]
	others := certificatesOf(t, r.testPlane, other)
	r.delete(t, other)

	for _, c := range []struct {
		certificates, want string
		args               []string
	}{
		{certificates: folder(string(forged.Certificate), string(forged.Key), read("ca.crt")), want: "is not trusted (certificate signed by unknown authority"},
		{certificates: others, want: "is not trusted (certificate is valid for " + other.GetName()},
		{certificates: folder(read("tls.crt"), read("tls.key"), string(stranger.Certificate())), want: "hangs up on the plane's certificate"},
		{args: []string{"--insecure"}, want: "monoplane.dev/insecure"},
	} {
		running.start(t, c.certificates, c.args...)
		r.waitCondition(t, installed, "Healthy", "False", c.want)
		r.waitCondition(t, xr, "Synced", "False", c.want)
	}
	if calls := running.count("called", "guarded"); calls > 0 {
		t.Errorf("an untrusted function was called %d times", calls)
	}

	running.start(t, ours)
	r.waitField(t, report, "ada", "data", "user")
	r.install(t, endpoint+`, monoplane.dev/insecure: "true"`, "")
	r.waitCondition(t, installed, "Healthy", "False", "hangs up on plaintext")
	running.start(t, "", "--insecure")
	r.waitCondition(t, installed, "Healthy", "True")
	r.waitCondition(t, xr, "Synced", "True")
	r.waitCondition(t, installed, "Installed", "True", "in plaintext")
}

func TestFunctionOfV1beta1AtAnEndpointThatMoves(t *testing.T) {
	t.Parallel()
	r := newReports(t, sharedPlane(t))
	first, second := plaintextReporter(t, r.testPlane, r.ns), newReporter(t)
	r.make(t, "XReport", "stuck", "misbehave: hang")
	first.waitCount(t, "called", "stuck", 1)

	installed := r.install(t, "monoplane.dev/endpoint: 'dns:///"+second.address+"'", "")
	first.waitCount(t, "cancelled", "stuck", 1)
	second.start(t, certificatesOf(t, r.testPlane, installed), "--beta-only")
	xr, _ := r.make(t, "XReport", "old", "ttl: 1s")
	r.waitCondition(t, xr, "Ready", "True")
	second.waitCount(t, "called", "old", second.count("called", "old")+3)
	r.delete(t, xr)

	second.waitCount(t, "called", "stuck", 1)
	r.delete(t, installed)
	second.waitCount(t, "cancelled", "stuck", 1)
}

func TestFunctionThatHangsHoldsNoWorker(t *testing.T) {
	t.Parallel()
	const moreThanTheWorkers = 20
	r := newReports(t, sharedPlane(t))
	running := plaintextReporter(t, r.testPlane, r.ns)
	for i := range moreThanTheWorkers {
		r.make(t, "XReport", fmt.Sprint("stuck-", i), "misbehave: hang")
	}
	for i := range moreThanTheWorkers {
		running.waitCount(t, "called", fmt.Sprint("stuck-", i), 1)
	}
	xr, _ := r.make(t, "XReport", "quick", "")
	r.waitCondition(t, xr, "Ready", "True")
	r.delete(t, objectRef("pkg.crossplane.io/v1", "Function", "", r.ns))
}

func TestFunctionHasABuiltInStandIn(t *testing.T) {
	t.Parallel()
	r := newReports(t, sharedPlane(t))
	r.patch(t, objectRef("apiextensions.crossplane.io/v1", "Composition", "", r.ns), strings.ReplaceAll(`
spec:
  pipeline:
    - step: patch
      functionRef: {name: NS}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources: [{name: a, base: {apiVersion: v1, kind: ConfigMap, metadata: {name: patched, namespace: NS}}, readinessChecks: [{type: None}]}]`, "NS", r.ns))
	xr, _ := r.make(t, "XReport", "patched", "")
	const known = "package: 'crossplane-contrib/function-patch-and-transform:v0.8.2'"

	older := strings.Replace(functionManifest(r.ns, "", known+", packagePullSecrets: [{name: a}], runtimeConfigRef: {name: big}"), "/v1,", "/v1beta1,", 1)
	installed := r.apply(t, "", older)[0]
	r.waitCondition(t, installed, "Installed", "True", "built-in function-patch-and-transform", "no effect: spec.packagePullSecrets, spec.runtimeConfigRef")
	r.waitCondition(t, installed, "Healthy", "True")
	r.waitCondition(t, xr, "Ready", "True")
	wantText(t, r.kubectl(t, "get", "pkg"), r.ns, "BUILT-IN")

	r.install(t, `monoplane.dev/builtin: "false"`, known)
	r.waitCondition(t, installed, "Installed", "False", "cannot resolve crossplane-contrib/")
	r.waitCondition(t, xr, "Synced", "False", "cannot run", "cannot resolve crossplane-contrib/")
	r.install(t, "", known)
	r.waitCondition(t, xr, "Synced", "True")
}

// TestFunctionsPage follows docs/functions/README.md, on a plane whose writes can be counted.
func TestFunctionsPage(t *testing.T) {
	t.Parallel()
	p, running, folder := startPlane(t), newReporter(t), t.TempDir()
	for _, block := range codeBlocks(t, "docs/functions/README.md") {
		switch block.language {
		case "yaml":
			p.apply(t, "", strings.ReplaceAll(block.text, "localhost:9443", running.address))
		case "sh":
			_, err := runProgram(append(isolatedEnv(p.home), "FOLDER="+folder), "cd \"$FOLDER\"\n"+block.script(), "sh", "-e")
			noError(t, err)
		}
	}
	running.start(t, filepath.Join(folder, "certs"))
	installed := objectRef("pkg.crossplane.io/v1", "Function", "", "function-report")
	p.waitCondition(t, installed, "Healthy", "True")
	p.waitField(t, objectRef("pkg.crossplane.io/v1", "Function", "", "patches"), "function-patch-and-transform", "status", "builtIn")

	p.settledWrites(t)
	p.restart(t)
	for what, count := range p.settledWrites(t) {
		if strings.Contains(what, "functions") || strings.Contains(what, "secrets") {
			t.Errorf("a restart made %d of %s", count, what)
		}
	}

	p.delete(t, objectRef("v1", "Secret", "monoplane-system", "function-authority"))
	p.waitEvent(t, installed, "CertificateRenewed")
	p.waitCondition(t, installed, "Healthy", "False", "is not trusted")
	running.start(t, certificatesOf(t, p, installed))
	p.waitCondition(t, installed, "Healthy", "True")
}
