package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	approvalapi "github.com/monoplane/monoplane/api/approval/v1alpha1"
)

// An approvalRig is one test's namespace. NS in a manifest stands for its name.
type approvalRig struct {
	*testPlane
	t  *testing.T
	ns string
}

func newApprovalRig(t *testing.T, p *testPlane) approvalRig {
	return approvalRig{p, t, p.namespace(t)}
}

func (r approvalRig) put(manifests string) []*unstructured.Unstructured {
	r.t.Helper()
	return r.apply(r.t, r.ns, strings.ReplaceAll(manifests, "NS", r.ns))
}

// policy applies one for the namespace, and waits until it is in force.
func (r approvalRig) policy(spec string) *unstructured.Unstructured {
	r.t.Helper()
	policy := r.put("{apiVersion: monoplane.dev/v1alpha1, kind: ApprovalPolicy, metadata: {name: NS}, spec: {namespaces: [NS], " + spec + "}}")[0]
	return r.waitCondition(r.t, policy, "Ready", "True")
}

func (r approvalRig) run(args ...string) string {
	r.t.Helper()
	output, err := r.monoplane(args...)
	noError(r.t, err)
	return output
}

// pending waits for the namespace's only undecided Approval to have a summary, and to be none of those given.
func (r approvalRig) pending(summary string, not ...string) (name string) {
	r.t.Helper()
	eventually(r.t, func() error {
		found := r.undecided()
		if len(found) != 1 || !strings.Contains(found[0].Spec.Summary, summary) || strings.Contains(" "+strings.Join(not, " ")+" ", " "+found[0].Name+" ") {
			return fmt.Errorf("want one new approval to %q, and these are pending: %+v", summary, found)
		}
		name = found[0].Name
		return nil
	})
	return name
}

func (r approvalRig) undecided() (found []approvalapi.Approval) {
	for _, object := range r.list(r.t, "monoplane.dev/v1alpha1", "Approval", "", "") {
		encoded, err := json.Marshal(object.Object)
		noError(r.t, err)
		var a approvalapi.Approval
		noError(r.t, json.Unmarshal(encoded, &a))
		if a.Phase() == approvalapi.Pending && (a.Spec.Namespace == r.ns || a.Spec.Changes[0].Object.Namespace == r.ns) {
			found = append(found, a)
		}
	}
	return found
}

func approvalRef(name string) *unstructured.Unstructured {
	return objectRef("monoplane.dev/v1alpha1", "Approval", "", name)
}

func (r approvalRig) waitPhase(name, phase string) *unstructured.Unstructured {
	r.t.Helper()
	return r.waitField(r.t, approvalRef(name), phase, "status", "phase")
}

func (r approvalRig) waitUnheld(object *unstructured.Unstructured) {
	r.t.Helper()
	r.waitFor(r.t, object, func(o *unstructured.Unstructured) error {
		if held := conditionOf(o, approvalapi.TypeApproved); held.Status != "" {
			return fmt.Errorf("it is still held: %s", held.Message)
		}
		return nil
	})
}

func (r approvalRig) path(name string) string { return filepath.Join(r.localRoot(), r.ns, name) }

// content is "(none)" for a file that does not exist.
func (r approvalRig) content(name string) string {
	text, err := os.ReadFile(r.path(name))
	if os.IsNotExist(err) {
		return "(none)"
	}
	noError(r.t, err)
	return string(text)
}

func (r approvalRig) wantContent(name, want string) {
	r.t.Helper()
	if got := r.content(name); got != want {
		r.t.Fatalf("%s holds %q, want %q", name, got, want)
	}
}

func (r approvalRig) waitContent(name, want string) {
	r.t.Helper()
	eventually(r.t, func() error {
		if got := r.content(name); got != want {
			return fmt.Errorf("%s holds %q, want %q", name, got, want)
		}
		return nil
	})
}

func approvalFile(name, labels, parameters string) string {
	return fmt.Sprintf("{apiVersion: local.m.monoplane.dev/v1alpha1, kind: File, metadata: {name: %s, labels: {%s}}, spec: {forProvider: {%s}}}", name, labels, parameters)
}

// define serves a namespaced kind of XR in the group NS.example.org.
func (r approvalRig) define(kind string) {
	r.t.Helper()
	r.waitCondition(r.t, r.put(fmt.Sprintf(`{apiVersion: apiextensions.crossplane.io/v2, kind: CompositeResourceDefinition, metadata: {name: %[2]ss.NS.example.org},
  spec: {group: NS.example.org, names: {kind: %[1]s, plural: %[2]ss}, versions: [{name: v1, served: true, referenceable: true,
    schema: {openAPIV3Schema: {properties: {spec: {properties: {text: {type: string}}}}}}}]}}`, kind, strings.ToLower(kind)))[0], "Established", "True")
}

// composeWith applies a kind's Composition. Its template has $name and $text from the XR, and $env.
func (r approvalRig) composeWith(kind, template string) {
	r.t.Helper()
	const prelude = `{{ $xr := .observed.composite.resource }}{{ $name := $xr.metadata.name }}{{ $text := $xr.spec.text }}{{ $env := index .context "apiextensions.crossplane.io/environment" }}`
	r.put("{apiVersion: apiextensions.crossplane.io/v1beta1, kind: EnvironmentConfig, metadata: {name: NS}}")
	r.put(fmt.Sprintf(`{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: NS-%s}, spec: {compositeTypeRef: {apiVersion: NS.example.org/v1, kind: %s}, pipeline: [
  {step: environment, functionRef: {name: function-environment-configs}, input: {apiVersion: environmentconfigs.fn.crossplane.io/v1beta1, kind: Input, spec: {environmentConfigs: [{type: Reference, ref: {name: NS}}]}}},
  {step: template, functionRef: {name: function-go-templating}, input: {apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, source: Inline, inline: {template: %q}}},
  {step: ready, functionRef: {name: function-auto-ready}}]}}`, strings.ToLower(kind), kind, prelude+template))
}

// approvalChild is one resource of a template.
func approvalChild(name, apiVersion, kind, rest string) string {
	return fmt.Sprintf("\n---\napiVersion: %s\nkind: %s\nmetadata:\n  annotations:\n    gotemplating.fn.crossplane.io/composition-resource-name: %s\n    monoplane.dev/replace: allow\n%s\n", apiVersion, kind, name, rest)
}

// instances applies XRs called x0, x1 and so on.
func (r approvalRig) instances(kind string, count int, text string) []*unstructured.Unstructured {
	r.t.Helper()
	var manifests []string
	for i := range count {
		manifests = append(manifests, fmt.Sprintf("{apiVersion: NS.example.org/v1, kind: %s, metadata: {name: x%d}, spec: {text: %q}}", kind, i, text))
	}
	return r.put(strings.Join(manifests, "\n---\n"))
}

func (r approvalRig) waitAll(objects []*unstructured.Unstructured, conditionType, status string, parts ...string) {
	r.t.Helper()
	for _, object := range objects {
		r.waitCondition(r.t, object, conditionType, status, parts...)
	}
}
