package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/monoplane/monoplane/internal/kube"
	"github.com/monoplane/monoplane/test/ports"
	"github.com/monoplane/monoplane/test/tether"
)

// The programs in test/fixtures, whose settings are described there.
var buildReporter, buildNotes = fixture("function"), fixture("provider")

// fixture returns what builds a program once, and gives its path.
func fixture(name string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		path := filepath.Join(scratch, "fixture-"+name)
		build := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-s -w", "-o", path, "./"+name)
		// An image has no C library.
		build.Dir, build.Env = filepath.Join(repository, "test", "fixtures"), append(os.Environ(), "CGO_ENABLED=0")
		if output, err := build.CombinedOutput(); err != nil {
			return "", fmt.Errorf("cannot build the %s: %w\n%s", name, err, output)
		}
		return path, nil
	})
}

// A reporter is the function at one address, over any number of starts.
type reporter struct {
	address string
	output  logBuffer
	process *exec.Cmd
}

func newReporter(t *testing.T) *reporter {
	t.Helper()
	port, err := ports.Reserve()
	noError(t, err)
	r := &reporter{address: fmt.Sprint("127.0.0.1:", port)}
	t.Cleanup(r.stop)
	return r
}

// start runs the function with the certificates in a folder, in place of any that is running.
func (r *reporter) start(t *testing.T, certificates string, args ...string) {
	t.Helper()
	path, err := buildReporter()
	noError(t, err)
	r.stop()
	process := exec.CommandContext(context.Background(), path, append(args, "--address", r.address)...)
	process.Env = []string{"TLS_SERVER_CERTS_DIR=" + certificates}
	process.Stderr = &r.output
	tether.ToTests(process)
	noError(t, process.Start())
	r.process = process
}

func (r *reporter) stop() {
	if r.process != nil {
		_ = r.process.Process.Kill() // It may have ended already.
		_ = r.process.Wait()
		r.process = nil
	}
}

// count says how often the function was "called" or "cancelled" for a report.
func (r *reporter) count(what, report string) int {
	return strings.Count(r.output.String(), what+" for "+report+".")
}

func (r *reporter) waitCount(t *testing.T, what, report string, atLeast int) {
	t.Helper()
	eventually(t, func() error {
		if got := r.count(what, report); got < atLeast {
			return fmt.Errorf("the function was %s for %s %d times, want %d:\n%s", what, report, got, atLeast, &r.output)
		}
		return nil
	})
}

func functionManifest(name, annotations, spec string) string {
	return fmt.Sprintf("{apiVersion: pkg.crossplane.io/v1, kind: Function, metadata: {name: %s, annotations: {%s}}, spec: {%s}}", name, annotations, spec)
}

// plaintextReporter runs the function, and returns once a Function of that name reaches it.
func plaintextReporter(t *testing.T, p *testPlane, name string) *reporter {
	t.Helper()
	r := newReporter(t)
	r.start(t, "", "--insecure")
	installed := p.apply(t, "", functionManifest(name, `monoplane.dev/insecure: "true", monoplane.dev/endpoint: "`+r.address+`"`, ""))[0]
	p.waitCondition(t, installed, "Healthy", "True")
	return r
}

func serverSecretOf(installed *unstructured.Unstructured) *unstructured.Unstructured {
	return objectRef("v1", "Secret", "monoplane-system", installed.GetName()+"-tls-server")
}

// certificatesOf writes a Function's Secret to a folder.
func certificatesOf(t *testing.T, p *testPlane, installed *unstructured.Unstructured) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range kube.SecretData(p.waitFor(t, serverSecretOf(installed), nil)) {
		noError(t, os.WriteFile(filepath.Join(folder, name), content, 0o600))
	}
	return folder
}

// reports is an API of its own for one test, composed by the Function named like its namespace.
type reports struct {
	*testPlane
	ns string
}

const reportsAPI = `
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xreports.NS.example.org}
spec:
  group: NS.example.org
  names: {kind: XReport, plural: xreports}
  claimNames: {kind: Report, plural: reports}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties: {name: {type: string}, namespace: {type: string}, source: {type: string}, ttl: {type: string}, misbehave: {type: string}}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {user: ada}}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: NS}
spec:
  compositeTypeRef: {apiVersion: NS.example.org/v1, kind: XReport}
  pipeline:
    - step: report
      functionRef: {name: NS}
      input: {apiVersion: example.org/v1, kind: Settings}
      credentials: [{name: login, source: Secret, secretRef: {namespace: NS, name: login}}]
`

func newReports(t *testing.T, p *testPlane) reports {
	t.Helper()
	r := reports{p, p.namespace(t)}
	p.apply(t, r.ns, strings.ReplaceAll(reportsAPI, "NS", r.ns))
	return r
}

// make applies a Report or XReport, and names the ConfigMap that it leads to.
func (r reports) make(t *testing.T, kind, name, settings string) (made, report *unstructured.Unstructured) {
	t.Helper()
	made = r.apply(t, r.ns, fmt.Sprintf("{apiVersion: %[1]s.example.org/v1, kind: %[2]s, metadata: {name: %[3]s}, spec: {name: %[3]s, namespace: %[1]s, %[4]s}}",
		r.ns, kind, name, settings))[0]
	return made, objectRef("v1", "ConfigMap", r.ns, name)
}

func (r reports) install(t *testing.T, annotations, spec string) *unstructured.Unstructured {
	t.Helper()
	return r.apply(t, "", functionManifest(r.ns, annotations, spec))[0]
}
